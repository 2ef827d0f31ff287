"""Operators that add, remove, apply and bake a displacement."""

from bpy.props import BoolProperty, IntProperty

from ...geometry.settings import Displacement
from ..data import datablocks, displacement_inputs, mesh_results, modifiers, properties, recipes
from ..data.datablocks import naming
from ..data.types import Context, Event, Object, Outcome
from ..live import baked_frames, displacement, scheduler
from ..nodes import baked_material
from ..tools import animation, applying, recipe_changes, subdividing
from . import displace_settings
from .base_operator import Operator
from .panel_parts import layout_of

_OPTIONS = displace_settings.options(update=None)
_MOST_FACES = 8_000_000


def _selected_meshes(context: Context) -> list[Object]:
    return [obj for obj in context.selected_objects if obj.type == "MESH"]


class MeshOperator(Operator):
    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        if context.mode != "OBJECT":
            return "Switch to Object Mode first; the displacement shows again when Edit Mode ends"
        if not context.selected_objects:
            return "Nothing is selected; select a mesh"
        if not _selected_meshes(context):
            return f"{context.selected_objects[0].name} is not a mesh; select a mesh, or convert it to one"
        linked = [obj.name for obj in _selected_meshes(context) if not datablocks.is_local(obj)]
        return f"{linked[0]} is linked from another file; make the object local first" if linked else None


class DisplacedOperator(MeshOperator):
    """Acts on the selected meshes that are displaced."""

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return super().obstacle(context) or (None if cls.objects(context) else "No selected mesh is displaced")

    @staticmethod
    def objects(context: Context) -> list[Object]:
        return list(filter(modifiers.find, _selected_meshes(context)))


class NOISELOOM_OT_displace(MeshOperator):
    """Displace the selected meshes by the active recipe, keeping their rest shape"""

    bl_idname = "noiseloom.displace"
    bl_label = "Displace"
    __annotations__ = dict(_OPTIONS)

    def invoke(self, context: Context, _event: Event) -> Outcome:
        # From the panel, an object that is displaced keeps its settings, and another starts at the recipe's strength.
        obj, texture = context.active_object, context.scene.noiseloom_recipe
        for key in [key for key in _OPTIONS if not self.properties.is_property_set(key)]:
            if obj and modifiers.find(obj):
                setattr(self, key, getattr(obj.noiseloom, key))
            elif key == "strength" and texture and texture.noiseloom_look.is_property_set(key):
                self.strength = texture.noiseloom_look.strength
            else:
                self.properties.property_unset(key)
        return self.execute(context)

    def draw(self, _context: Context) -> None:
        layout = layout_of(self)
        layout.use_property_split = True
        for key in ("strength", "mid_level", "direction", "side"):
            layout.prop(self, key)

    def run(self, context: Context) -> None:
        objects, options = _selected_meshes(context), {key: getattr(self, key) for key in _OPTIONS}
        properties.read(Displacement, self)
        animation.refuse_baked(objects)
        if context.scene.noiseloom_recipe:
            recipes.read(context.scene.noiseloom_recipe)
        for obj in objects:
            with naming(obj):
                displacement_inputs.check(obj, options["mask"], options["space"], options["uv_map"])
        texture = recipes.active(context.scene)
        context.view_layer.update()
        for obj in objects:
            recipe_changes.displace(obj, texture, **options)
            displacement.refresh_early(obj, context.scene)
            if problem := scheduler.problem(obj):
                self.report({"WARNING"}, f"{obj.name}: {problem}")
        context.view_layer.update()


class NOISELOOM_OT_remove_displacement(DisplacedOperator):
    """Give the selected meshes their rest shape back"""

    bl_idname = "noiseloom.remove_displacement"
    bl_label = "Remove"

    @staticmethod
    def objects(context: Context) -> list[Object]:
        # Deleting the modifier by hand leaves the attributes.
        return [obj for obj in _selected_meshes(context) if modifiers.find(obj) or mesh_results.state(obj.data)]

    def run(self, context: Context) -> None:
        for obj in self.objects(context):
            if texture := obj.noiseloom.recipe:
                baked_material.fit_relief(obj, texture, is_displaced=False)
            applying.remove(obj)


class NOISELOOM_OT_apply_displacement(DisplacedOperator):
    """Make the displacement and its normals part of the mesh, along with the modifiers that build that mesh"""

    bl_idname = "noiseloom.apply_displacement"
    bl_label = "Apply"

    def run(self, context: Context) -> None:
        objects = self.objects(context)
        animation.refuse_baked(objects)
        scheduler.settle()
        for obj in objects:
            with naming(obj):
                applying.check(obj)
        for obj in objects:
            applying.keep_finest_levels(obj)
        scheduler.settle()  # The maps of these meshes have to be final, since they cannot be made again.
        depsgraph = context.evaluated_depsgraph_get()
        for plan in [applying.plan(obj, context.scene, depsgraph) for obj in objects]:
            applying.carry_out(plan, context.scene)
        scheduler.settle()


class NOISELOOM_OT_bake_animation(DisplacedOperator):
    """Store the displacement of every frame in the file, so that it plays without the add-on"""

    bl_idname = "noiseloom.bake_animation"
    bl_label = "Bake Animation"

    frame_start: IntProperty(name="Start", description="The first frame; by default the scene's", options={"SKIP_SAVE"})
    frame_end: IntProperty(name="End", description="The last frame; by default the scene's", options={"SKIP_SAVE"})

    def run(self, context: Context) -> None:
        for key in ("frame_start", "frame_end"):
            if not self.properties.is_property_set(key):
                setattr(self, key, getattr(context.scene, key))
        animation.bake(self.objects(context), context, range(self.frame_start, self.frame_end + 1))


class NOISELOOM_OT_free_animation(DisplacedOperator):
    """Discard the baked frames, and follow the recipe again"""

    bl_idname = "noiseloom.free_animation"
    bl_label = "Free Bake"

    def run(self, context: Context) -> None:
        for obj in filter(modifiers.is_baked, self.objects(context)):
            baked_frames.free(obj)
        scheduler.settle()


class NOISELOOM_OT_subdivide(DisplacedOperator):
    """Give the displacement more vertices, with a Subdivision modifier before it"""

    bl_idname = "noiseloom.subdivide"
    bl_label = "Subdivide"

    use_smoothing: BoolProperty(
        name="Smooth",
        description="Round the shape off; turn off to keep hard edges and exact sizes",
        default=True,
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: Context, _event: Event) -> Outcome:
        obj = self.objects(context)[0]
        if not self.properties.is_property_set("use_smoothing"):
            modifier, has_creases = (
                subdividing.subdivision(obj),
                mesh_results.has_corner_normals(modifiers.result_meshes(obj)[0]),
            )
            self.use_smoothing = modifier.subdivision_type != "SIMPLE" if modifier else not has_creases
        return self.execute(context)

    def run(self, context: Context) -> None:
        for obj in self.objects(context):
            if (corners := len(modifiers.result_meshes(obj)[-1].loops)) > _MOST_FACES:
                raise ValueError(f"{obj.name} would get {corners:,} faces; past {_MOST_FACES:,}, subdivide by hand")
        for obj in self.objects(context):
            modifier = subdividing.subdivide(obj)
            if self.properties.is_property_set("use_smoothing"):
                modifier.subdivision_type = "CATMULL_CLARK" if self.use_smoothing else "SIMPLE"


class NOISELOOM_OT_edit_object_recipe(Operator):
    """Make this object's recipe the active one"""

    bl_idname = "noiseloom.edit_object_recipe"
    bl_label = "Edit This Recipe"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        obj = context.active_object
        return None if obj and modifiers.find(obj) and obj.noiseloom.recipe else "The active object has no recipe"

    def run(self, context: Context) -> None:
        context.scene.noiseloom_recipe = context.active_object.noiseloom.recipe


CLASSES = (
    NOISELOOM_OT_displace,
    NOISELOOM_OT_remove_displacement,
    NOISELOOM_OT_apply_displacement,
    NOISELOOM_OT_bake_animation,
    NOISELOOM_OT_free_animation,
    NOISELOOM_OT_subdivide,
    NOISELOOM_OT_edit_object_recipe,
)
