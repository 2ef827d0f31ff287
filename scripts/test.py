"""Run the tests in headless Blender, setting up whatever is missing. Other arguments go to pytest."""

import argparse
import os
import shutil
from pathlib import Path

import environment
import windows
from system import ROOT


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, parents=[environment.OPTIONS], allow_abbrev=False)
    parser.add_argument("--blender", metavar="PATH", help="a Blender executable to test the built zips in as well")
    parser.add_argument("--godot", metavar="PATH", help="a Godot 4 executable to run the exported shaders in as well")
    parser.add_argument("--windows", action="store_true", help="run in the Windows build of bpy, under Wine")
    options, pytest_arguments = parser.parse_known_args()
    if options.windows and (options.blender or options.godot or options.bpy not in (None, environment.WINDOWS_BPY)):
        parser.error(f"--windows runs bpy {environment.WINDOWS_BPY} only, without --blender or --godot")
    for name in ("blender", "godot"):
        if given := getattr(options, name):
            program = shutil.which(given) or parser.error(f"--{name}: {given} is not an executable")
            os.environ[f"NOISELOOM_{name.upper()}"] = str(Path(program).absolute())
    if not Path.cwd().is_relative_to(ROOT / "tests"):
        os.chdir(ROOT)
    if options.windows:
        windows.run(["-m", "pytest", *pytest_arguments])
    python = environment.bpy_environment(options.bpy or environment.DEFAULT_BPY)
    environment.shader_tools()
    os.execv(python, [str(python), "-m", "pytest", *pytest_arguments])


if __name__ == "__main__":
    main()
