"""The traced function: what decides it, its curl, and the fading of fine octaves."""

from dataclasses import replace

import numpy as np
import pytest

import noiseloom
from noise.samples import correlation, scatter, single, stack
from noiseloom.backends import arrays
from noiseloom.noise.catalog import FAMILIES
from noiseloom.noise.fractals import FRACTALS
from noiseloom.parameters import Items, Number, Numbers, Record, Section
from noiseloom.recipe import field
from noiseloom.recipe.modifiers import MASK_KEYS, SHAPE_KEYS

POINTS = scatter(2000, 3)


def nudged(record: Record) -> Record:
    """With every slider moved, and every switch and menu left alone."""
    changes = {}
    for key, parameter in record.parameters().items():
        value = getattr(record, key)
        if value is None or key == "dimensions":
            continue
        if isinstance(parameter, Numbers):
            changes[key] = [x * 2 if key == "period" else x + 0.25 for x in value]
        elif isinstance(parameter, Number):
            changes[key] = value * 2 if key == "loop" else value + 1 if parameter.accepts(value + 1) else value / 2
        elif isinstance(parameter, Section):
            changes[key] = nudged(value)
        elif isinstance(parameter, Items):
            changes[key] = [nudged(item) for item in value]
    return replace(record, **changes)


EVERYTHING = stack(
    {"name": "a", "warp": {}, "evolve": 1, "weighted_strength": 0, "shape": [{"kind": kind} for kind in SHAPE_KEYS]},
    {"dimensions": 2, "blend": "smooth_max", "masks": [{"kind": kind, "layer": "a"} for kind in MASK_KEYS]},
    *({"family": family} for family in FAMILIES),
    *({"fractal": fractal, "dimensions": 2} for fractal in FRACTALS),
)


@pytest.mark.parametrize("fading", [False, True])
def test_sliders_and_seeds_change_only_the_settings(fading):
    start = nudged(EVERYTHING)  # a rotation of 0 and FastNoiseLite's lacunarity of 2 have code of their own
    before, after = (field.program(recipe, fading=fading) for recipe in (start, nudged(start)))
    assert after.function is before.function
    assert after.settings != before.settings


def test_so_do_lengths_coverage_and_names():
    def function(length, coverage, name):
        layer = {"name": name, "evolve": 1, "shape": [{"kind": "threshold", "coverage": coverage}]}
        return field.curl_program(stack(layer, period=[length] * 2, loop=length)).function

    assert function(2, 0.3, "a") is function(3.5, 0.6, "b")


@pytest.mark.parametrize("dimensions", [2, 3])
def test_curl_has_no_divergence(dimensions):
    recipe, step = single("simplex", dimensions, octaves=2, frequency=0.5, warp={}), 2.0**-9
    after, before = (noiseloom.sample_curl(recipe, POINTS + np.eye(3)[:, None] * s) for s in (step, -step))
    jacobian = (after - before) / (2 * step)
    assert np.abs(np.trace(jacobian, axis1=0, axis2=2)).max() < 0.01 * jacobian.std()


def test_curl_is_that_of_three_unrelated_copies():
    recipe, points = single(frequency=8), POINTS * 4
    copies = [noiseloom.sample_gradient(recipe.reseeded(shift), points) for shift in field.CURL_SEED_SHIFTS]
    a, b, c = (gradients.T for _, gradients in copies)
    curl = noiseloom.sample_curl(recipe, points, backend="numpy")
    np.testing.assert_allclose(curl.T, [c[1] - b[2], a[2] - c[0], b[0] - a[1]], atol=1e-4)
    assert max(correlation(copies[k][0], copies[k - 1][0]) for k in range(3)) < 0.08


def faded(recipe, spacing, points=POINTS):
    inputs = np.column_stack([points, np.tile([0, spacing], (len(points), 1))]).astype(np.float32)
    values = np.empty((1, len(points), 1), np.float32)
    arrays.evaluate(*field.program(recipe, fading=True), [inputs[None]], [values], backend="numpy")
    return values.ravel()


@pytest.mark.parametrize(("spacing", "kept"), [(0, 12), (1 / 64, 4), (1 / 16, 2), (100, 1)])
def test_octaves_finer_than_the_samples_fade_and_the_others_keep_their_size(spacing, kept):
    expected = noiseloom.sample(single(frequency=4, octaves=kept), POINTS) * (1 - 0.5**kept) / (1 - 0.5**12)
    np.testing.assert_allclose(faded(single(frequency=4, octaves=12), spacing), expected, atol=1e-5)


@pytest.mark.parametrize("family", ["perlin", "worley"])
@pytest.mark.parametrize("fractal", [name for name in FRACTALS if name != "eroded"])
def test_fading_keeps_the_level(family, fractal):
    recipe, points = single(family, 2, fractal=fractal, octaves=6), scatter(5000, 3, reach=50)
    full, coarse = faded(recipe, 0, points), faded(recipe, 100, points)
    assert coarse.mean() == pytest.approx(full.mean(), abs=0.15 * full.std().item())
