"""The operator that makes an OSL material."""

from ...shaders.source import STRENGTH
from ..data import datablocks
from ..data.properties import props
from ..data.types import Context
from ..live import osl_materials, scheduler
from ..nodes import osl_scripts
from .recipe_operators import RecipeOperator

_SURFACES = ("MESH", "CURVE", "SURFACE", "FONT", "META", "CURVES", "POINTCLOUD")


class NOISELOOM_OT_create_osl_material(RecipeOperator):
    """Give the selected objects a Cycles material that runs the recipe as OSL, and follows it"""

    bl_idname = "noiseloom.create_osl_material"
    bl_label = "Create OSL Material"

    strength: props.FloatProperty(
        name="Strength", description="The height of a value of 1", default=STRENGTH, step=1, precision=3, unit="LENGTH"
    )
    use_displacement: props.BoolProperty(
        name="True Displacement", description="Let Cycles move the vertices too; the mesh needs enough of them"
    )

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return osl_scripts.obstacle() or super().obstacle(context)

    def run(self, context: Context) -> None:
        scene = context.scene
        objects = [obj for obj in context.selected_objects if obj.type in _SURFACES]
        if linked := [obj.name for obj in objects if not (obj.is_editable and obj.data.is_editable)]:
            raise ValueError(f"{linked[0]} is linked from another file; make it local first")
        material = osl_materials.create(scene.noiseloom_recipe, scene, self.strength, self.use_displacement)
        for obj in objects:
            datablocks.replace_active_material(obj, material)
        material.use_fake_user = not objects
        scheduler.settle()
        scene.render.engine, scene.cycles.shading_system = "CYCLES", True
        self.report({"INFO"}, f"Made {material.name}, and switched to Cycles with OSL (CPU or OptiX)")


CLASSES = (NOISELOOM_OT_create_osl_material,)
