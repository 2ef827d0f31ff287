"""Every feature through every interface, small and large."""

import itertools
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from typing import Any

import bpy

import noiseloom
from noiseloom import cli, presets
from noiseloom.imaging.maps import MAPS
from noiseloom.noise.catalog import FAMILIES
from noiseloom.noise.fractals import FRACTALS
from noiseloom.recipe.modifiers import MASK_KEYS

from .peers import scattered
from .timing import Case

SIDES = {"1K": 32, "10M": 3162}
ops: Any = bpy.ops


def _recipes() -> Iterator[tuple[str, noiseloom.Recipe]]:
    def stack(*layers: dict[str, Any]) -> noiseloom.Recipe:
        return noiseloom.Recipe.from_dict({"layers": [{"octaves": 6, **layer} for layer in layers]})

    for name, family in FAMILIES.items():
        yield from ((f"{name} {n}D", stack({"family": name, "dimensions": n})) for n in family.dimensions)
    yield from ((f"fractal {name}", stack({"fractal": name})) for name in FRACTALS)
    yield "warp", stack({"warp": {"octaves": 2}})
    for kind in MASK_KEYS:
        yield f"{kind} mask", stack({"name": "Base"}, {"masks": [{"kind": kind, "layer": "Base"}]})
    yield from ((f"preset {name}", presets.load(name)) for name in presets.names())


def noises(_options: Namespace) -> Iterator[Case]:
    points = {size: scattered(side * side, 4) for size, side in SIDES.items()}
    for name, recipe in _recipes():
        for size in SIDES:
            yield Case(f"{size} points, {name}", partial(noiseloom.sample_gradient, recipe, points[size]), ())


def bakes(_options: Namespace) -> Iterator[Case]:
    ops.wm.read_homefile(use_empty=True)
    noiseloom.register()
    ops.mesh.primitive_uv_sphere_add()
    ops.noiseloom.new_recipe()
    for size, side in SIDES.items():
        bake, cube = partial(ops.noiseloom.bake, width=side, height=side, maps={"HEIGHT"}), round(side ** (2 / 3))
        yield from (Case(f"{size} operator, {name}", partial(bake, maps={name.upper()}), ()) for name in MAPS)
        for domain, name in itertools.product(("SPHERE", "SURFACE"), ("HEIGHT", "NORMAL", "CURVATURE")):
            yield Case(
                f"{size} operator, {domain.lower()} {name.lower()}", partial(bake, domain=domain, maps={name}), ()
            )
        yield Case(f"{size} operator, volume", partial(bake, domain="VOLUME", width=cube, height=cube, slices=cube), ())
        with tempfile.TemporaryDirectory() as folder:
            for ending, name in itertools.product(("png", "exr", "raw"), ("height", "normal")):
                command = f"bake mountains --size {side} --maps {name} --overwrite --quiet -o".split()
                work = partial(cli.main, [*command, f"{folder}/map.{ending}"])
                yield Case(f"{size} command line, {ending} {name}", work, ())
    ops.mesh.primitive_grid_add(x_subdivisions=999, y_subdivisions=999)
    for state in ("plain", "displaced"):
        for name in ("HEIGHT", "NORMAL"):
            bake = partial(ops.noiseloom.bake, width=2048, height=2048, domain="SURFACE", maps={name})
            yield Case(f"2048² {name.lower()} on 1M vertices, {state}", bake, ())
        bpy.data.batch_remove(list(bpy.data.images))  # or they would follow the displacement
        ops.noiseloom.displace()
