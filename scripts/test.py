"""Run the tests in headless Blender, setting up whatever is missing. Other arguments go to pytest."""

import argparse
import os
import shutil
from pathlib import Path

import environment
from system import ROOT


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, parents=[environment.OPTIONS], allow_abbrev=False)
    parser.add_argument("--blender", metavar="PATH", help="a Blender executable to test the built zips in as well")
    options, pytest_arguments = parser.parse_known_args()
    if options.blender:
        blender = shutil.which(options.blender) or parser.error(f"--blender: {options.blender} is not an executable")
        os.environ["NOISELOOM_BLENDER"] = str(Path(blender).absolute())
    python = environment.bpy_environment(options.bpy or environment.DEFAULT_BPY)
    if not Path.cwd().is_relative_to(ROOT / "tests"):
        os.chdir(ROOT)
    os.execv(python, [str(python), "-m", "pytest", *pytest_arguments])


if __name__ == "__main__":
    main()
