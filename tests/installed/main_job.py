"""Run inside a fresh Blender: install a zip, do the main job with it, and report what happened.

Arguments, after `--`: the zip, and a folder for the results. If an earlier session installed the zip, that is used.
"""

import importlib
import json
import os
import sys
import threading
from pathlib import Path

import bpy
import numpy as np

archive, folder = sys.argv[-2], Path(sys.argv[-1])
started = []
start = threading.Thread.start
threading.Thread.start = lambda thread: (started.append(thread.name), start(thread))

if not (folder / "profile" / "config" / "userpref.blend").exists():
    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
elif not hasattr(bpy.types, "NOISELOOM_OT_displace"):
    bpy.ops.wm.read_userpref()  # The bpy module always starts with the factory's preferences.
loaded_early = "llvmlite" in sys.modules
started.clear()
bpy.ops.noiseloom.import_recipe(filepath=str(folder / "recipe.json"))
bpy.ops.mesh.primitive_grid_add(x_subdivisions=300, y_subdivisions=300)
bpy.ops.noiseloom.displace(strength=0.25)
mesh = bpy.context.active_object.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
points, normals = np.empty((2, len(mesh.vertices), 3), np.float32)
mesh.vertices.foreach_get("co", points.ravel())
mesh.vertex_normals.foreach_get("vector", normals.ravel())
bpy.ops.noiseloom.bake(width=320, height=256)
height = next(image for image in bpy.data.images if "height" in image.name.lower())
np.savez(folder / "results.npz", points=points, normals=normals, height=np.array(height.pixels)[::4].reshape(256, 320))
for language in ("GLSL", "OSL"):
    bpy.ops.noiseloom.export_shader(language=language, filepath=str(folder / f"noise.{language.lower()}"))
bpy.ops.noiseloom.export_recipe(filepath=str(folder / "exported.json"))
bpy.ops.wm.save_as_mainfile(filepath=str(folder / "job.blend"))

name = "bl_ext.user_default.noiseloom"
report = {
    "backend": importlib.import_module(f"{name}.backends.arrays").fastest_backend(),
    "llvmlite": getattr(sys.modules.get("llvmlite"), "__file__", None),
    "loaded_early": loaded_early,
    "threads": len(started),
    "cores": os.cpu_count(),
}
bpy.ops.preferences.addon_disable(module=name)
lists = [entry for entry in bpy.app.handlers if isinstance(entry, list)]
report["handlers_left"] = [f.__name__ for entry in lists for f in entry if name in f.__module__]
(folder / "report.json").write_text(json.dumps(report))
