"""Save two .blend files, a recipe and the list of stored properties, which every later release must still open.

Run it with the oldest supported Blender, once for each recipe format version. It never replaces a fixture.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import environment

environment.enter()

import bpy

import noiseloom
from noiseloom.noise.catalog import FAMILIES
from noiseloom.noise.fractals import FRACTALS
from noiseloom.recipe.model import VERSION
from noiseloom.recipe.modifiers import MASK_KEYS, SHAPE_KEYS
from stored_properties import stored_properties
from system import ROOT

ops: Any = bpy.ops
context: Any = bpy.context


def wide_recipe() -> noiseloom.Recipe:
    """Every family, fractal, shaping step and mask."""
    layers: list[dict[str, Any]] = [
        {"name": family, "family": family, "seed": 11 * number, "octaves": 2.5, "amplitude": 0.3}
        for number, family in enumerate(FAMILIES)
    ]
    for layer, fractal in zip(layers, FRACTALS, strict=False):
        layer["fractal"] = fractal
    for layer, kind in zip(layers, SHAPE_KEYS, strict=False):
        layer["shape"] = [{"kind": kind}]
    for layer, kind in zip(layers[1:], MASK_KEYS, strict=False):
        layer["masks"] = [{"kind": kind, "layer": layers[0]["name"]}]
    layers[-1] |= {"warp": {"octaves": 2}, "rotation": [0.25, 0.5, 1], "offset": [100, 2, 3], "drift": [0.5, 0, 0]}
    return noiseloom.Recipe.from_dict({"name": "Wide", "start_time": 2, "layers": layers})


def add_work() -> None:
    """One of each kind of result that a file stores, in each of its states."""
    ops.noiseloom.add_terrain(resolution=8, size=20)
    ops.noiseloom.bake_detail(width=16, height=16)
    ops.noiseloom.bake(width=8, height=8, maps={"HEIGHT", "COLOR", "SLOPE"})
    images: Any = bpy.data.images
    images["Terrain Color"].pixels[0], images["Terrain Slope"].noiseloom.use_live = 1, False
    ops.object.select_all(action="DESELECT")
    ops.noiseloom.new_recipe(preset="waves")
    for name in ("Baked", "Posed", "Applied", "Shaded", "Tiled"):
        (ops.mesh.primitive_cube_add if name == "Baked" else ops.mesh.primitive_grid_add)(size=3)
        obj = context.active_object
        obj.name = name
        if name == "Baked":
            obj.modifiers.new("Subdivision", "SUBSURF").subdivision_type = "SIMPLE"
        if name == "Posed":
            obj.modifiers.new("Twist", "SIMPLE_DEFORM")
        ops.noiseloom.displace(strength=0.2)
        if name == "Baked":
            ops.noiseloom.bake_animation(frame_end=3)
            ops.object.duplicate()
        elif name == "Posed":
            obj.modifiers.new("Bend", "SIMPLE_DEFORM")
        elif name == "Applied":
            ops.noiseloom.apply_displacement()
        elif name == "Shaded":
            ops.noiseloom.create_osl_material()
        else:
            for corner in obj.data.uv_layers[0].uv:
                corner.vector.x *= 2
            ops.noiseloom.bake(domain="SURFACE", width=8, height=8, maps={"HEIGHT"})
    layer = context.scene.noiseloom_recipe.noiseloom.layers[0]
    for frame in (1, 25):
        layer.amplitude *= 1.5
        layer.keyframe_insert("amplitude", frame=frame)
    context.scene.frame_set(1)
    ops.noiseloom.bake(width=8, height=8, maps={"MASK"}, frame_count=4, flipbook=True)


def save(path: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:  # A .blend records where it was saved.
        ops.wm.save_as_mainfile(filepath=f"{scratch}/{path.name}", compress=True)
        shutil.copy(f"{scratch}/{path.name}", path)


def main() -> None:
    folder = ROOT / "tests" / "blender" / "fixtures" / f"version{VERSION}"
    if folder.exists():
        sys.exit(f"{folder} exists already")
    folder.mkdir(parents=True)
    ops.wm.read_homefile(use_empty=True)
    noiseloom.register()
    wide_recipe().save(folder / "recipe.json")
    ops.noiseloom.import_recipe(filepath=str(folder / "recipe.json"))
    ops.mesh.primitive_ico_sphere_add(subdivisions=3)
    ops.noiseloom.displace(strength=0.1, detail="ALL")
    ops.mesh.primitive_cube_add(location=(3, 0, 0))
    context.active_object.modifiers.new("Subdivision", "SUBSURF")
    ops.noiseloom.displace(strength=0.2, space="WORLD", side="OUTWARD")
    ops.noiseloom.bake(width=16, height=16)
    save(folder / "scene.blend")
    ops.wm.read_homefile(use_empty=True)
    add_work()
    save(folder / "work.blend")
    entries = (f"{json.dumps(name)}: {json.dumps(facts)}" for name, facts in stored_properties().items())
    (folder / "properties.json").write_text("{\n" + ",\n".join(entries) + "\n}\n")


if __name__ == "__main__":
    main()
