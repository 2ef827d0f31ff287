"""Run inside a fresh Blender: install a zip, load its native code, and then make Blender replace its wheels.

Arguments, after `--`: the zip, and a folder. If that holds `old.zip`, the zip is installed over it, as an update.
"""

import importlib
import sys
from pathlib import Path

import bpy

archive, old = sys.argv[-2], Path(sys.argv[-1], "old.zip")
name = "bl_ext.user_default.noiseloom"


def install(path):
    bpy.ops.extensions.package_install_files(filepath=str(path), repo="user_default", enable_on_install=True)


def use_native_code():
    package = importlib.import_module(name)
    package.sample(package.Recipe(), [0.1, 0.2], backend="native")


install(old if old.exists() else archive)
use_native_code()
if old.exists():
    install(archive)
    use_native_code()
bpy.ops.preferences.addon_disable(module=name)
bpy.ops.preferences.addon_enable(module=name)
use_native_code()
bpy.ops.wm.save_userpref()
importlib.import_module(name).unregister()  # Blender 4.5's module would hang at exit.
