"""Detail survives far from the origin, and nothing breaks further out still."""

import numpy as np
import pytest

import noiseloom
from noise import plain
from noise.samples import EVERY_FORM, NATIVE, scatter, single, stack
from targets import ARRAY_TARGETS, TARGETS, sample_gradient

OFFSET, START = np.array([1e7 + 0.3, -1e7, 3333333.3]), 1e7 + 0.1


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("family", NATIVE)
def test_a_far_offset_and_start_time_match_float64(family, target):
    layer = {"family": family, "frequency": 1.3, "octaves": 4, "offset": OFFSET, "evolve": 0.7, "drift": [0.25, 0.1, 0]}
    points = scatter(64, reach=2)
    time = points[:, 3:].astype(float) + START
    q = np.hstack([points[:, :3] + OFFSET - time * [0.25, 0.1, 0], time * 0.7]) * 1.3
    values, _ = sample_gradient(target, stack(layer, start_time=START), points)
    np.testing.assert_allclose(values, plain.fbm(family, q, octaves=4, has_time=True), rtol=0, atol=1e-5)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("offset", [1e6, 3e10])
def test_close_points_stay_distinct(offset, target):
    points = np.linspace((0, 0), (0.099, 0), 100)
    values, _ = sample_gradient(target, single(offset=[offset] * 3, octaves=3, warp={}), points)
    assert len(set(values)) == 100
    assert np.abs(np.diff(values)).max() < 0.01


@pytest.mark.parametrize("backend", ARRAY_TARGETS)
@pytest.mark.parametrize(("family", "dimensions"), EVERY_FORM)
def test_huge_points_are_finite_and_broken_ones_spoil_no_others(family, dimensions, backend):
    recipe, good = single(family, dimensions, octaves=2), scatter(16)
    huge = np.concatenate([scatter(50) * size for size in (1e7, 3e10, 1e20)])
    broken = np.concatenate([np.diag([bad] * 4) for bad in (np.nan, np.inf, -np.inf, 3e38)])
    values, gradients = noiseloom.sample_gradient(recipe, np.concatenate([broken, good, huge]), backend=backend)
    low, high = recipe.bounds()
    assert ((low <= values[16:]) & (values[16:] <= high)).all()
    assert np.isfinite(gradients[16:]).all()
    np.testing.assert_array_equal(values[16:32], noiseloom.sample_gradient(recipe, good, backend=backend)[0])


@pytest.mark.parametrize("target", TARGETS)
def test_broken_points_do_not_hang_a_tiled_search(target):
    recipe = stack({"family": "worley", "feature": "edge"}, {"family": "improved_perlin"}, period=[3, 3, 3])
    values, _ = sample_gradient(target, recipe, [(np.nan, 0, 0), (0, np.inf, 0), (0, 0, -3e10), (0.5, 0.5, 0.5)])
    assert values[-1] == pytest.approx(noiseloom.sample(recipe, (0.5, 0.5, 0.5), backend="numpy"), abs=1e-5)
