"""`noiseloom info` and `noiseloom presets`."""

import argparse
import json
from typing import Any

from .. import presets
from ..backends import arrays
from ..grids import LONGEST_SIDE
from ..noise.fractals import FRACTALS
from ..recipe.layer import Layer
from ..recipe.model import Recipe
from . import options as shared


def add_commands(commands: Any) -> None:
    info = shared.add_command(commands, "info", print_info, "describe a recipe, or this installation")
    shared.add_recipe(info, nargs="?")
    summary = "list the presets, or print one as a recipe file to start from"
    listing = shared.add_command(commands, "presets", print_presets, summary)
    listing.add_argument("name", nargs="?", metavar="NAME", help="the preset to print")


def print_info(options: argparse.Namespace) -> None:
    fault = arrays.native_fault()
    engine = f"native, on {arrays.available_cores()} threads"
    if fault:
        engine = f"numpy; native code is faster, but needs llvmlite, which did not load: {fault}"
    rows = _recipe_rows(shared.load_recipe(options.recipe)) if options.recipe else []
    _print_table([*rows, ("Back end", engine), ("Size limit", f"{LONGEST_SIDE} x {LONGEST_SIDE} pixels in a file")])


def print_presets(options: argparse.Namespace) -> None:
    if options.name:
        print(json.dumps(presets.load(options.name).to_dict(), indent=2))
        return
    families = {
        name: dict.fromkeys(layer.noise.label for layer in presets.load(name).layers) for name in presets.names()
    }
    _print_table([(name, ", ".join(labels)) for name, labels in families.items()])


def _recipe_rows(recipe: Recipe) -> list[tuple[str, str]]:
    periods = [f"{length:g} along {axis}" for axis, length in zip("xyz", recipe.period, strict=True) if length]
    return [
        *([("Name", repr(recipe.name))] if recipe.name else []),
        ("Bounds", "{:.6g} to {:.6g}".format(*recipe.bounds())),
        ("Period", ", ".join(periods) or "none"),
        ("Loop", f"{recipe.loop:g}" if recipe.loop else "none"),
        *((f"Layer {index + 1}", _layer_text(layer)) for index, layer in enumerate(recipe.layers)),
        *(("Snapped", note) for note in recipe.snapped()),
    ]


def _layer_text(layer: Layer) -> str:
    return (
        f"{f'{layer.name!r}: ' if layer.name else ''}{layer.family} {layer.dimensions}D, "
        f"{FRACTALS[layer.fractal].label}, octaves {layer.octaves:g}, frequency {layer.frequency:g}, "
        f"seed {layer.seed}{', muted' * layer.mute}"
    )


def _print_table(rows: list[tuple[str, str]]) -> None:
    width = max(len(label) for label, _ in rows)
    for label, text in rows:
        print(f"{label:<{width}}  {text}")
