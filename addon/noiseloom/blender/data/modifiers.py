"""Find our modifiers in an object's stack, see what stands around them, and reach their inputs."""

from typing import Any, NamedTuple

from .types import ID, Mesh, Modifier, Object, Texture

ROLE = "noiseloom_role"  # This key marks a node group as ours, whatever the user renames it to.
DISPLACE, FOLLOW = "displace", "follow"
CARRIERS = ("Viewport Carrier", "Render Carrier")
FRAMES = ("Viewport Frames", "Render Frames")

# These move vertices and make none.
DEFORMERS = {
    *("ARMATURE", "CAST", "CURVE", "DISPLACE", "HOOK", "LAPLACIANDEFORM", "LATTICE", "MESH_DEFORM", "SHRINKWRAP"),
    *("SIMPLE_DEFORM", "SMOOTH", "CORRECTIVE_SMOOTH", "LAPLACIANSMOOTH", "SURFACE_DEFORM", "WARP", "WAVE"),
    *("CLOTH", "SOFT_BODY", "MESH_CACHE"),
}
# These of them are meant to take relief away, which exact normals would go on showing.
_FLATTENERS = {"CAST", "SHRINKWRAP", "SMOOTH", "CORRECTIVE_SMOOTH", "LAPLACIANSMOOTH"}
# These read the mesh and pass it on.
_BYSTANDERS = {"COLLISION", "PARTICLE_SYSTEM", "SURFACE", "FLUID", "DYNAMIC_PAINT"}
# These leave every vertex and its normal as they are. Blender's others copy a fixed normal onto faces that they turn.
HARMLESS_TO_NORMALS = {
    *("COLLISION", "PARTICLE_SYSTEM", "SURFACE", "TRIANGULATE", "UV_PROJECT", "UV_WARP"),
    *("VERTEX_WEIGHT_EDIT", "VERTEX_WEIGHT_MIX", "VERTEX_WEIGHT_PROXIMITY"),
}
_SIMULATIONS = {"CLOTH", "SOFT_BODY", *_BYSTANDERS}


class Stack(NamedTuple):
    """The modifiers that show in the viewport or in renders, on each side of the displacement."""

    before: list[Modifier]
    after: list[Modifier]  # Any further copies of the displacement are among these.
    has_shape_keys: bool

    @property
    def builders(self) -> list[Modifier]:
        """Those that make the mesh that the displacement gets."""
        return [modifier for modifier in self.before if modifier.type not in DEFORMERS | _BYSTANDERS]

    @property
    def is_posed(self) -> bool:
        return self.has_shape_keys or any(modifier.type in DEFORMERS for modifier in self.before)

    @property
    def is_deformed_after(self) -> bool:
        return any(modifier.type in DEFORMERS for modifier in self.after)

    @property
    def keeps_normals(self) -> bool:
        return all(modifier.type in (DEFORMERS - _FLATTENERS) | HARMLESS_TO_NORMALS for modifier in self.after)

    @property
    def is_simulated(self) -> bool:
        return any(modifier.type in _SIMULATIONS for modifier in (*self.before, *self.after))


def role(modifier: Modifier) -> str | None:
    return modifier.node_group.get(ROLE) if modifier.type == "NODES" and modifier.node_group else None


def with_role(obj: Object, wanted: str) -> list[Modifier]:
    return [modifier for modifier in obj.modifiers if role(modifier) == wanted]


def find(obj: Object) -> Modifier | None:
    return next((modifier for modifier in obj.modifiers if role(modifier) == DISPLACE), None)


def ours(obj: Object) -> Modifier:
    """The displacement's modifier, where there has to be one."""
    if modifier := find(obj):
        return modifier
    raise LookupError(f"{obj.name} is not displaced")


def is_displaced_by(obj: Object | None, texture: Texture | None) -> bool:
    return bool(obj and texture and obj.type == "MESH" and find(obj) and obj.noiseloom.recipe == texture)


def is_baked(obj: Object) -> bool:
    return bool((modifier := find(obj)) and get_input(modifier, "Baked"))


def stack(obj: Object) -> Stack:
    own = find(obj)
    shown = [m for m in obj.modifiers if m == own or ((m.show_viewport or m.show_render) and role(m) != FOLLOW)]
    position = shown.index(own) if own else len(shown)
    return Stack(shown[:position], shown[position + 1 :], bool(obj.data.shape_keys))


def operands(obj: Object) -> list[Object]:
    """The objects whose meshes this one's modifiers merge into its own, with their normals."""
    found = []
    for modifier in obj.modifiers:
        if modifier.type == "ARRAY":
            found += [modifier.start_cap, modifier.end_cap]
        elif modifier.type == "BOOLEAN":
            found += [modifier.object, *(modifier.collection.all_objects if modifier.collection else ())]
    return list(filter(None, found))


def datablocks_of(modifier: Modifier) -> list[ID]:
    """All that its settings and inputs point to."""
    values = [getattr(modifier, prop.identifier) for prop in modifier.bl_rna.properties if prop.type == "POINTER"]
    items = modifier.node_group.interface.items_tree if modifier.type == "NODES" and modifier.node_group else ()
    pointers = [item for item in items if getattr(item, "in_out", "") == "INPUT" and hasattr(item, "default_value")]
    values += [_read_input(modifier, item.identifier) for item in pointers]
    return [value for value in values if isinstance(value, ID)]


def carriers(obj: Object, inputs: tuple[str, ...] = CARRIERS) -> list[Object]:
    modifier = find(obj)
    return [carrier for name in inputs if (carrier := get_input(modifier, name))] if modifier else []


def result_meshes(obj: Object) -> list[Mesh]:
    """The meshes that hold the object's attributes: the viewport's, then the render's if that differs."""
    return [carrier.data for carrier in carriers(obj)] or [obj.data]


def _identifier(modifier: Modifier, name: str) -> str:
    return str(modifier.node_group.interface.items_tree[name].identifier)


def get_input(modifier: Modifier, name: str) -> Any:
    return _read_input(modifier, _identifier(modifier, name))


def _read_input(modifier: Modifier, identifier: str) -> Any:
    if hasattr(modifier, "properties"):  # Blender 5.2 moved the inputs there.
        return getattr(getattr(modifier.properties.inputs, identifier, None), "value", None)
    return modifier.get(identifier)


def set_inputs(modifier: Modifier, values: dict[str, object]) -> None:
    """Leave equal values alone, since any assignment makes Blender run the modifiers again."""
    for name, value in values.items():
        if get_input(modifier, name) == value:
            continue
        if hasattr(modifier, "properties"):
            getattr(modifier.properties.inputs, _identifier(modifier, name)).value = value
        else:
            modifier[_identifier(modifier, name)] = value
        modifier.id_data.update_tag()
        modifier.show_viewport = modifier.show_viewport  # This makes Blender look for new dependencies.
