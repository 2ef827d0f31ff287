"""`bounds()` holds against a search for the extremes, and is not much wider."""

import numpy as np
import pytest

import noiseloom
from noise.samples import EVERY_FORM, scatter, single
from noiseloom.noise.fractals import FRACTALS


def climb(recipe, sign: int, starts: int) -> float:
    rng, points = np.random.default_rng(0), scatter(starts, reach=128)
    for step in np.geomspace(0.3, 0.002, 30):
        best = points[np.argsort(sign * noiseloom.sample(recipe, points))[-48:]]
        points = np.concatenate([best, *(best + rng.normal(0, step, (12, *best.shape)))])
    return sign * (sign * noiseloom.sample(recipe, points)).max()


def assert_tight(recipe, slack=2.0, starts=30_000):
    (low, high), lowest, highest = recipe.bounds(), climb(recipe, -1, starts), climb(recipe, 1, starts)
    assert low <= lowest < highest <= high
    assert max(-low, high) <= slack * max(-lowest, highest)
    assert high - low <= slack * (highest - lowest)


@pytest.mark.parametrize(("family", "dimensions"), EVERY_FORM)
def test_every_family(family, dimensions):
    assert_tight(single(family, dimensions), starts=100_000)


@pytest.mark.parametrize(
    "settings",
    [
        {"family": "improved_perlin", "fade": "cubic"},
        {"family": "perlin", "dimensions": 2, "fade": "cubic"},
        {"family": "psrdnoise", "flow": 1},
        {"family": "simplex", "dimensions": 2, "evolve": 1},
        {"family": "worley", "dimensions": 2, "feature": "cell"},
        {"family": "worley", "dimensions": 2, "jitter": 0},
        {"family": "worley", "dimensions": 2, "jitter": 0.3, "feature": "edge"},
    ],
)
def test_options(settings):
    assert_tight(single(**settings))


@pytest.mark.parametrize(
    ("dimensions", "metric", "feature"),
    [
        *((2, m, f) for m in ("manhattan", "chebyshev", "minkowski") for f in ("f1", "f2", "f2-f1", "smooth_f1")),
        *((n, m, f) for n in (3, 4) for m in ("euclidean", "manhattan") for f in ("f2", "f2-f1", "smooth_f1")),
        *((n, "euclidean", "edge") for n in (2, 3, 4)),
    ],
)
def test_worley(dimensions, metric, feature):
    assert_tight(single("worley", dimensions, metric=metric, feature=feature))


@pytest.mark.parametrize("fractal", FRACTALS)
def test_fractals(fractal):
    assert_tight(single("perlin", 2, fractal=fractal))
    assert_tight(single("simplex", 2, fractal=fractal, octaves=3.5, gain=-0.8), slack=4)


@pytest.mark.parametrize("kind", noiseloom.Shape.parameters()["kind"].choices)
def test_shapes(kind):
    assert_tight(single("simplex", 2, shape=[{"kind": "remap"}, {"kind": kind, "level": 0.5}]), slack=1.5)
