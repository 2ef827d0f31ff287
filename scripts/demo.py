"""Do the main job in headless Blender: displace, bake, export both shaders, render, and save the file."""

import argparse
from pathlib import Path
from typing import Any

import environment

environment.enter()

import bpy

import noiseloom

ops: Any = bpy.ops
context: Any = bpy.context


def add_objects() -> None:
    ops.noiseloom.add_planet(size=1.25, resolution=8)
    context.active_object.location = (2.3, 0.2, 0.5)
    ops.noiseloom.add_rock(size=1.05, resolution=7)
    context.active_object.location = (-2.35, -0.3, 0.2)
    ops.noiseloom.add_terrain(size=2.6, resolution=640, use_sea_level=True, sea_level=-0.45)
    context.active_object.rotation_euler.z = 0.55


def set_stage() -> None:
    scene = context.scene
    ops.object.camera_add(location=(0.05, -8.6, 4.2), rotation=(1.135, 0, 0))
    scene.camera = context.active_object
    scene.camera.data.lens = 53
    ops.object.light_add(type="SUN", rotation=(1.0, 0, -1.0))
    context.active_object.data.energy, context.active_object.data.color = 5.5, (1, 0.93, 0.82)
    scene.world = bpy.data.worlds.new("Sky")
    if scene.world.node_tree is None:  # before Blender 5
        scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (0.05, 0.07, 0.115, 1)
    scene.render.engine, scene.cycles.samples, scene.cycles.max_bounces = "CYCLES", 24, 2
    scene.cycles.use_denoising = False  # it would smooth the very detail that this shows
    scene.render.resolution_x, scene.render.resolution_y = 1400, 560


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, parents=[environment.OPTIONS])
    parser.add_argument("--output", type=Path, default=Path("out"), help="the folder to fill (default: out)")
    parser.add_argument("--scale", type=int, default=100, help="the render's size in percent (default: 100)")
    options = parser.parse_args()
    folder = options.output.resolve()
    folder.mkdir(parents=True, exist_ok=True)

    ops.wm.read_homefile(use_empty=True)
    noiseloom.register()
    add_objects()
    ops.noiseloom.export_recipe(filepath=str(folder / "terrain.json"))
    ops.noiseloom.bake(width=1024, height=1024, strength=0.3)
    ops.noiseloom.export_maps(filepath=str(folder / "terrain.png"), width=1024, height=1024, overwrite=True)
    for language in ("glsl", "osl"):
        ops.noiseloom.export_shader(language=language, filepath=str(folder / f"terrain.{language}"))
    set_stage()
    context.scene.render.resolution_percentage = options.scale
    context.scene.render.filepath = str(folder / "render.png")
    ops.render.render(write_still=True)
    context.preferences.filepaths.save_version = 0
    ops.wm.save_as_mainfile(filepath=str(folder / "demo.blend"), compress=True)
    print(f"Wrote {', '.join(sorted(path.name for path in folder.iterdir()))} to {folder}")


if __name__ == "__main__":
    main()
