"""Render docs/images/fine-detail.jpg: a coarse displaced mesh, the same with its detail baked, and a fine one."""

import environment

environment.enter()

from typing import Any

import bpy

import noiseloom
from system import ROOT

ops: Any = bpy.ops
context: Any = bpy.context


def rock(x: float, levels: int) -> None:
    ops.mesh.primitive_cube_add(size=2.3, location=(x, 0, 0), rotation=(0.4, 0.3, 0.6))
    subdivision = context.object.modifiers.new("Subdivision", "SUBSURF")
    subdivision.levels = subdivision.render_levels = levels
    ops.noiseloom.displace(strength=0.2)


def main() -> None:
    ops.wm.read_homefile(use_empty=True)
    noiseloom.register()
    ops.noiseloom.new_recipe(preset="rock")
    rock(-2.25, levels=4)
    rock(0, levels=4)
    ops.noiseloom.bake_detail(width=2048, height=2048)
    rock(2.25, levels=8)
    ops.object.light_add(type="SUN", rotation=(0.6, -0.9, 0))
    context.object.data.energy = 2.8
    ops.object.camera_add(location=(0, -9, 0), rotation=(1.5708, 0, 0))
    scene = context.scene
    scene.camera, scene.world = context.object, bpy.data.worlds.new("World")
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 6.9
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 24, False
    scene.render.resolution_x, scene.render.resolution_y = 1200, 400
    scene.cycles.max_bounces, scene.view_settings.view_transform = 0, "Standard"
    scene.render.image_settings.file_format = "JPEG"
    scene.render.filepath = str(ROOT / "docs" / "images" / "fine-detail.jpg")
    ops.render.render(write_still=True)


if __name__ == "__main__":
    main()
