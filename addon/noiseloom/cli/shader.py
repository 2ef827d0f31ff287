"""`noiseloom shader`."""

import argparse
from pathlib import Path
from typing import Any

from .. import shaders
from ..files import replacing
from . import options as shared


def add_commands(commands: Any) -> None:
    summary = "print a recipe as shader code that gives the same values"
    parser = commands.add_parser("shader", help=summary, description=f"{summary.capitalize()}.")
    parser.set_defaults(run=run)
    shared.add_recipe(parser)
    add = parser.add_argument
    add("-o", "--output", type=Path, metavar="FILE", help="write this file instead")
    add(
        "-l", "--language", type=str.lower, choices=shaders.LANGUAGES, help="(default: by the file's ending, else glsl)"
    )
    add("--prefix", default="noiseloom", metavar="NAME", help="starts every name in the shader (default: noiseloom)")
    add("--curl", action="store_true", help="add the divergence-free vector output")
    add("--overwrite", action="store_true", help="replace an existing file")


def run(options: argparse.Namespace) -> None:
    path = options.output
    fitting = (name for name, language in shaders.LANGUAGES.items() if path and language.suffix == path.suffix.lower())
    language = options.language or next(fitting, "glsl")
    source = shaders.shader(shared.load_recipe(options.recipe), language, prefix=options.prefix, curl=options.curl)
    if path is None:
        print(source, end="")
        return
    if path.exists() and not options.overwrite:
        raise ValueError(f"{path} exists; use --overwrite to replace it")
    with replacing(path) as draft:
        draft.write_text(source, encoding="utf-8")
