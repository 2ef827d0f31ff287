"""Blender's types, as the type checker should see them here. At run time each is the class from `bpy.types`.

The stubs know nothing of the properties that the add-on registers, and call many pointers optional that Blender
always fills. These subclasses say both, so that the rest of the code needs neither `Any` nor a cast.
"""

# mypy: disable-error-code="override, assignment"

from typing import TYPE_CHECKING, Any, Literal, cast

import bpy
from bpy.types import ID, Depsgraph, Event, UILayout

__all__ = [
    "ID",
    "Attribute",
    "Context",
    "Depsgraph",
    "Event",
    "Icon",
    "Image",
    "Material",
    "MaterialSlot",
    "Mesh",
    "Modifier",
    "Node",
    "NodeSocket",
    "NodeTree",
    "Object",
    "Operator",
    "Outcome",
    "PropertyGroup",
    "Scene",
    "Texture",
    "UILayout",
    "blend_data",
    "current_context",
]

Outcome = set[Literal["RUNNING_MODAL", "CANCELLED", "FINISHED", "PASS_THROUGH", "INTERFACE"]]

if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Generic, TypeVar

    from bpy.stub_internal.rna_enums import IconItems as Icon

    T = TypeVar("T")

    class _HasKeys:
        def __contains__(self, key: str) -> bool: ...

    class _Open(_HasKeys):
        """Its other properties depend on a kind that is named by a string, or are generated from a record."""

        def __getattr__(self, name: str) -> Any: ...
        def __setattr__(self, name: str, value: Any) -> None: ...

    class _Collection(_Open, Generic[T]):
        def __iter__(self) -> Iterator[T]: ...
        def __len__(self) -> int: ...
        def __contains__(self, name: str) -> bool: ...
        def __getitem__(self, key: int | str) -> T: ...
        def get(self, name: str) -> T | None: ...
        def remove(self, item: T, /) -> None: ...
        def new(self, *arguments: object, **options: object) -> T: ...

    class Operator(_Open, bpy.types.Operator): ...

    class PropertyGroup(_Open, bpy.types.PropertyGroup):
        id_data: _Open

    class _DisplacementSettings(PropertyGroup):
        recipe: "Texture"
        space_object: "Object"

    class _ImageSettings(PropertyGroup):
        recipe: "Texture"
        object: "Object"

    class _MaterialSettings(PropertyGroup):
        recipe: "Texture"

    class Attribute(_Open, bpy.types.Attribute): ...

    class NodeSocket(_Open, bpy.types.NodeSocket):
        node: "Node"
        links: tuple["_Link", ...]

    class _Link(bpy.types.NodeLink):
        from_node: "Node"
        to_node: "Node"
        from_socket: NodeSocket
        to_socket: NodeSocket

    class Node(_Open, bpy.types.Node):
        inputs: _Collection[NodeSocket]
        outputs: _Collection[NodeSocket]

    class NodeTree(bpy.types.NodeTree):
        nodes: _Collection[Node]
        links: _Collection[_Link]
        interface: _Open

    class Modifier(_Open, bpy.types.Modifier):
        id_data: "Object"
        node_group: NodeTree

    class Texture(_HasKeys, bpy.types.Texture):
        noiseloom: PropertyGroup
        noiseloom_look: PropertyGroup
        color_ramp: bpy.types.ColorRamp

    class Image(bpy.types.Image):
        noiseloom: _ImageSettings
        pixels: _Collection[float]

    class Material(_HasKeys, bpy.types.Material):
        noiseloom: _MaterialSettings
        node_tree: NodeTree
        cycles: PropertyGroup

    class MaterialSlot(bpy.types.MaterialSlot):
        id_data: "Object"
        material: Material

    class Mesh(_HasKeys, bpy.types.Mesh):
        attributes: _Collection[Attribute]
        color_attributes: _Collection[Attribute]

    class Object(bpy.types.Object):
        noiseloom: _DisplacementSettings
        data: Mesh  # The code checks `type` before it treats an object as a mesh.
        modifiers: _Collection[Modifier]
        material_slots: _Collection[MaterialSlot]
        active_material: Material
        active_material_index: int
        original: "Object"

        def to_mesh(self) -> Mesh: ...

    class _ViewLayer(bpy.types.ViewLayer):
        depsgraph: Depsgraph

    class _RenderSettings(bpy.types.RenderSettings):
        engine: str

    class Scene(bpy.types.Scene):
        noiseloom_recipe: Texture
        noiseloom_bake: PropertyGroup
        noiseloom_export: PropertyGroup
        noiseloom_parity: PropertyGroup
        noiseloom_preview: PropertyGroup
        noiseloom_thumbnail: PropertyGroup
        noiseloom_was_locked: bool
        render: _RenderSettings
        view_layers: _Collection[_ViewLayer]
        cycles: PropertyGroup

    class Context(bpy.types.Context):
        scene: Scene
        view_layer: bpy.types.ViewLayer
        window_manager: bpy.types.WindowManager
        preferences: bpy.types.Preferences
        collection: bpy.types.Collection
        active_object: Object
        selected_objects: list[Object]
        area: bpy.types.Area
        region_data: bpy.types.RegionView3D
        space_data: _Open

    class BlendData(bpy.types.BlendData):
        images: _Collection[Image]
        materials: _Collection[Material]
        meshes: _Collection[Mesh]
        node_groups: _Collection[NodeTree]
        objects: _Collection[Object]
        scenes: _Collection[Scene]
        texts: _Collection[bpy.types.Text]
        cameras: _Collection[bpy.types.Camera]
        textures: _Collection[Texture]

else:
    Icon = str
    from bpy.types import (
        Attribute,
        BlendData,
        Context,
        Image,
        Material,
        MaterialSlot,
        Mesh,
        Modifier,
        Node,
        NodeSocket,
        NodeTree,
        Object,
        Operator,
        PropertyGroup,
        Scene,
        Texture,
    )


def blend_data() -> BlendData:
    return cast(BlendData, bpy.data)


def current_context() -> Context:
    return cast(Context, bpy.context)
