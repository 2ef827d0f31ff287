"""Add a terrain, a planet or a rock, ready to render and still live."""

import math

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty

from ...presets.scaling import SIZE
from ..data import recipes
from ..data.types import Context, Icon, Object
from ..nodes import terrain_material
from ..tools import recipe_changes
from .base_operator import Operator
from .panel_parts import fields, layout_of

MOST_VERTICES = 20_000_000  # This counts all the objects of one call.
_ICONS: dict[str, Icon] = {"terrain": "RNDCURVE", "planet": "WORLD", "rock": "MESH_ICOSPHERE"}
_GAP = 1.25  # Objects stand this many sizes apart.


class AddOperator(Operator):
    preset: str
    relief: float  # This is the strength, as a share of the size.

    size: FloatProperty(name="Size", description="Width of each object", default=2, min=1e-3, max=1e5, unit="LENGTH")
    seed: IntProperty(name="Seed", description="Each seed gives another shape", min=-(10**9), max=10**9)
    count: IntProperty(
        name="Count", description="Add several, side by side, with seeds in a row", default=1, min=1, max=100
    )
    sea_level: FloatProperty(
        name="Sea Level", description="Land under this value of the noise is flooded", soft_min=-1, soft_max=1
    )

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return None if context.mode == "OBJECT" else "Switch to Object Mode first"

    def vertex_count(self) -> int:
        raise NotImplementedError

    def add_mesh(self) -> None:
        raise NotImplementedError

    def draw(self, _context: Context) -> None:
        layout = layout_of(self)
        layout.use_property_split = True
        fields(
            layout,
            self.properties,
            ("size", "resolution", "seed", "count", *["sea_level"] * hasattr(self, "use_sea_level")),
        )

    def run(self, context: Context) -> None:
        if (total := self.vertex_count() * self.count) > MOST_VERTICES:
            raise ValueError(
                f"That would be {total:,} vertices, and the limit is {MOST_VERTICES:,}; lower the resolution"
            )
        has_sea = getattr(self, "use_sea_level", False)
        options = {"strength": self.relief * self.size, "mid_level": self.sea_level * has_sea}
        options |= {"side": "OUTWARD"} if has_sea else {}
        self.add_mesh()
        first = context.active_object
        objects = [first, *(_copy(first, context) for _ in range(1, self.count))]
        for number, obj in enumerate(objects):
            row, column = divmod(number, math.ceil(math.sqrt(self.count)))
            obj.location.x += column * self.size * _GAP
            obj.location.y += row * self.size * _GAP
            obj.name = obj.data.name = self.bl_label
            obj.data.shade_smooth()
            texture = recipes.create_preset(self.preset, self.size / SIZE, self.seed + number)
            texture.name, texture.noiseloom_look.strength = obj.name, options["strength"]
            recipes.mark_untouched(texture)
            recipe_changes.displace(obj, texture, **options)
            obj.data.materials.append(first.active_material or terrain_material.create(first, self.preset))
        previous, context.scene.noiseloom_recipe = context.scene.noiseloom_recipe, first.noiseloom.recipe
        context.scene.noiseloom_thumbnail.size = self.size
        recipes.let_go(previous)


def _copy(obj: Object, context: Context) -> Object:
    twin = obj.copy()
    twin.data = obj.data.copy()
    context.collection.objects.link(twin)
    twin.select_set(True)
    return twin


class SphereOperator(AddOperator):
    resolution: IntProperty(
        name="Resolution", description="Subdivisions; each makes four times the vertices", default=8, min=1, max=10
    )

    def vertex_count(self) -> int:
        return int(10 * 4 ** (self.resolution - 1) + 2)

    def add_mesh(self) -> None:
        bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=self.resolution, radius=self.size / 2)


class NOISELOOM_OT_add_terrain(AddOperator):
    """Add a mountain landscape with a material"""

    bl_idname = "noiseloom.add_terrain"
    bl_label = "Terrain"
    preset, relief = "mountains", 0.11

    resolution: IntProperty(
        name="Resolution", description="Faces along each side", default=384, min=2, soft_max=1024, max=4096
    )
    use_sea_level: BoolProperty(name="Sea", description="Flood the low ground")

    def vertex_count(self) -> int:
        return int((self.resolution + 1) ** 2)

    def add_mesh(self) -> None:
        bpy.ops.mesh.primitive_grid_add(x_subdivisions=self.resolution, y_subdivisions=self.resolution, size=self.size)


class NOISELOOM_OT_add_planet(SphereOperator):
    """Add a planet with continents, a sea and a material"""

    bl_idname = "noiseloom.add_planet"
    bl_label = "Planet"
    preset, relief = "planet", 0.03

    use_sea_level: BoolProperty(name="Sea", description="Flood the low ground", default=True)


class NOISELOOM_OT_add_rock(SphereOperator):
    """Add a boulder with a material"""

    bl_idname = "noiseloom.add_rock"
    bl_label = "Rock"
    preset, relief = "rock", 0.09


class NOISELOOM_MT_add(bpy.types.Menu):
    bl_label = "Noiseloom"

    def draw(self, _context: Context) -> None:
        layout = layout_of(self)
        for name, icon in _ICONS.items():
            layout.operator(f"noiseloom.add_{name}", icon=icon)


def _draw_in_mesh_menu(menu: bpy.types.Menu, _context: Context) -> None:
    layout = layout_of(menu)
    layout.separator()
    layout.menu("NOISELOOM_MT_add", icon="FORCE_TURBULENCE")


CLASSES = (NOISELOOM_OT_add_terrain, NOISELOOM_OT_add_planet, NOISELOOM_OT_add_rock, NOISELOOM_MT_add)
MENUS = ((bpy.types.VIEW3D_MT_mesh_add, _draw_in_mesh_menu),)
