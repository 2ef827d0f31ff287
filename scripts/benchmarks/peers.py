"""Sampling against other noise libraries: six octaves, eight cells across, on one thread unless stated.

pyfastnoiselite and pyfastnoisesimd take part if they can be imported. NOISELOOM_CPU holds FastNoise2 to the same
instructions as Noiseloom.
"""

import importlib
import importlib.util
import os
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import noiseloom

from .fastnoise2 import Floats, Fractal
from .timing import Case, Peer, Work

OCTAVES, CELLS = 6, 8
IMAGE, VOLUME = (2048, 2048), (256, 256, 256)
POINTS = 2**20


def recipe(family: str, dimensions: int) -> noiseloom.Recipe:
    layer = {"family": family, "dimensions": dimensions, "octaves": OCTAVES}
    return noiseloom.Recipe.from_dict({"version": 1, "layers": [layer]})


def scattered(count: int, dimensions: int = 3) -> Floats:
    return np.random.default_rng(0).random((count, dimensions), np.float32) * np.float32(CELLS)


def grids(options: Namespace) -> Iterator[Case]:
    for family, target in (("perlin", 3), ("value", 3), ("worley", 2), ("simplex", None)):
        yield Case(
            f"2D grid, 2048², {family}",
            partial(noiseloom.sample_grid, recipe(family, 2), IMAGE, size=(CELLS, CELLS), threads=1),
            [_fastnoise2(options, family, target, Fractal.grid, IMAGE, CELLS)],
        )
    perlin, simd = recipe("perlin", 3), _fastnoisesimd("perlin")
    yield Case(
        "3D grid, 256³, perlin",
        partial(noiseloom.sample_grid, perlin, VOLUME, size=(CELLS,) * 3, threads=1),
        [
            _fastnoise2(options, "perlin", 2, Fractal.grid, VOLUME, CELLS),
            Peer("pyfastnoisesimd", simd and partial(simd.genAsGrid, list(VOLUME))),
        ],
    )


def points(options: Namespace) -> Iterator[Case]:
    places = scattered(POINTS)
    axes = places.T.copy()
    for family in ("perlin", "simplex"):
        yield Case(
            f"3D points with gradient, {family}",
            partial(noiseloom.sample_gradient, recipe(family, 3), places, threads=1),
            [_fastnoise2(options, family, 2, Fractal.differences, axes)._replace(name="FastNoise2, four times")],
        )
    target = 1 if os.environ.get("NOISELOOM_CPU") else 1.2
    for family in ("value", "perlin", "simplex", "worley"):
        yield Case(
            f"3D points, {family}",
            partial(noiseloom.sample, recipe(family, 3), places, threads=1),
            [_fastnoise2(options, family, target, Fractal.points, axes)],
        )


def compatible(_options: Namespace) -> Iterator[Case]:
    for dimensions in (2, 3):
        places = scattered(POINTS // 4, dimensions)
        for kind in ("OpenSimplex2", "OpenSimplex2S", "Perlin", "Value", "ValueCubic"):
            settings = {"noise_type": kind, "fractal_type": "FBm", "octaves": OCTAVES, "frequency": 1.0}
            yield Case(
                f"{dimensions}D points, FastNoiseLite's {kind}",
                partial(
                    noiseloom.sample, noiseloom.Recipe.from_fastnoiselite(dimensions, **settings), places, threads=1
                ),
                [Peer("pyfastnoiselite", _fastnoiselite(kind, places.T.copy()), 8)],
            )


def threads(_options: Namespace) -> Iterator[Case]:
    works: dict[str, Callable[..., object]] = {
        "3D points with gradient": partial(noiseloom.sample_gradient, recipe("perlin", 3), scattered(POINTS)),
        "2D grid, 2048²": partial(noiseloom.sample_grid, recipe("perlin", 2), IMAGE, size=(CELLS, CELLS)),
    }
    for name, work in works.items():
        yield Case(
            f"{name}, two threads", partial(work, threads=2), [Peer("one thread", partial(work, threads=1), 1.8)]
        )


def numpy_backend(_options: Namespace) -> Iterator[Case]:
    importlib.import_module("bpy")  # the wheels provide mathutils only after this
    fractal, places = importlib.import_module("mathutils.noise").fractal, scattered(POINTS // 8)
    tuples = list(map(tuple, places.tolist()))

    def theirs() -> list[float]:
        return [fractal(place, 1.0, 2.0, OCTAVES, noise_basis="PERLIN_NEW") for place in tuples]

    yield Case(
        "3D points on NumPy, perlin",
        partial(noiseloom.sample, recipe("perlin", 3), places, backend="numpy"),
        [Peer("mathutils.noise.fractal", theirs, 2)],
    )


def _fastnoise2(options: Namespace, family: str, target: float | None, method: Callable[..., Any], *args: Any) -> Peer:
    if not options.fastnoise2:
        return Peer("FastNoise2", None, target)
    fractal = Fractal(options.fastnoise2, family, OCTAVES, os.environ.get("NOISELOOM_CPU", ""))
    return Peer("FastNoise2", partial(method, fractal, *args), target)


def _fastnoiselite(kind: str, axes: Floats) -> Work | None:
    if not importlib.util.find_spec("pyfastnoiselite"):
        return None
    lite = importlib.import_module("pyfastnoiselite.pyfastnoiselite")
    noise = lite.FastNoiseLite()
    noise.noise_type = getattr(lite.NoiseType, f"NoiseType_{kind}")
    noise.fractal_type, noise.fractal_octaves, noise.frequency = lite.FractalType.FractalType_FBm, OCTAVES, 1.0
    return partial(noise.gen_from_coords, axes)


def _fastnoisesimd(family: str) -> Any:
    if not importlib.util.find_spec("pyfastnoisesimd"):
        return None
    vars(np).setdefault("product", np.prod)  # it still uses this name, which NumPy 2 dropped
    simd = importlib.import_module("pyfastnoisesimd")
    noise = simd.Noise(numWorkers=1)
    noise.noiseType, noise.frequency = simd.NoiseType[f"{family.title()}Fractal"], CELLS / VOLUME[0]
    noise.fractal.octaves = OCTAVES
    return noise
