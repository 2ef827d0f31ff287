"""`noiseloom shader`."""

import argparse
from pathlib import Path
from typing import Any

from .. import shaders
from . import options as shared


def add_commands(commands: Any) -> None:
    parser = shared.add_command(commands, "shader", run, "print a recipe as shader code that gives the same values")
    shared.add_recipe(parser)
    add = parser.add_argument
    add("-o", "--output", type=Path, metavar="FILE", help="write this file instead")
    languages = ", ".join(shaders.LANGUAGES)
    add("-l", "--language", metavar="NAME", help=f"{languages} (default: by the file's ending, else glsl)")
    add("--prefix", default="noiseloom", metavar="NAME", help="starts every name in the shader (default: noiseloom)")
    add("--curl", action="store_true", help="add the divergence-free vector output")
    add("--uniforms", action="store_true", help="make the main settings inputs instead of constants")
    add("--overwrite", action="store_true", help="replace existing files")


def run(options: argparse.Namespace) -> None:
    recipe, path = shared.load_recipe(options.recipe), options.output
    language = shaders.language_of(options.language or shaders.language_for(path or ""))
    choices = {key: getattr(options, key) for key in ("prefix", "curl", "uniforms")}
    if path is None:
        print(shaders.shader(recipe, language, **choices), end="")
        return
    for target in (path, *[path.with_suffix(".preview.html")] * (language == "three")):
        if target.exists() and not options.overwrite:
            raise ValueError(f"{target} exists; use --overwrite to replace it")
    print("Wrote", " and ".join(map(str, shaders.save_shader(recipe, path, language, **choices))))
