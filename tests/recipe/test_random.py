"""Properties of any recipe. Comparisons leave out a few points, which rounding may move across a crease or a step."""

import numpy as np
import pytest
from hypothesis import Phase, given, reject, settings

import noiseloom
from noise.samples import scatter
from recipe.strategies import tame_recipes, wild_settings
from targets import sample_gradient

POINTS = scatter(256, reach=2)


def examples(count: int):
    # A seed has no simpler form, so shrinking would only take time.
    return settings(max_examples=count, phases=[Phase.generate])


def assert_mostly_close(got, expected, tolerance, share=0.98):
    assert np.isfinite(got).all()
    assert np.quantile(np.abs(got - expected), share) <= tolerance * max(np.abs(expected).mean(), 1)


def assert_agrees(target, recipe):
    (values, gradients), expected = (sample_gradient(t, recipe, POINTS) for t in (target, "numpy"))
    assert_mostly_close(values, expected[0], 1e-4)
    assert_mostly_close(gradients, expected[1], 1e-3)


@examples(20)
@given(tame_recipes)
def test_gradients_bounds_tiles_and_loops(recipe):
    def sample(points):
        return noiseloom.sample_gradient(recipe, points, backend="numpy")

    values, gradients = sample(POINTS)
    low, high = recipe.bounds()
    assert -np.inf < low <= values.min() <= values.max() <= high < np.inf

    step = 2.0**-11
    after, before = sample(POINTS + np.array([1, -1])[:, None, None, None] * np.eye(4)[:, None] * step)[0]
    assert_mostly_close(gradients, (after - before).T / (2 * step), 0.01, share=0.9)

    repeated = sample(POINTS + np.diag([*recipe.period, recipe.loop])[:, None])
    assert_mostly_close(repeated[0], values, 1e-4)
    assert_mostly_close(repeated[1], gradients, 2e-3)

    assert noiseloom.Recipe.from_dict(recipe.to_dict()) == recipe


@pytest.mark.parametrize(("target", "count"), [("native", 6), ("glsl", 3), ("osl", 4)])
def test_targets_agree(target, count):
    @examples(count)
    @given(tame_recipes)
    def check(recipe):
        assert_agrees(target, recipe)

    check()


@settings(max_examples=40)
@given(wild_settings)
def test_extreme_settings_are_finite_or_refused(data):
    try:
        recipe = noiseloom.Recipe.from_dict(data)
    except noiseloom.RecipeError:
        reject()
    values, gradients = noiseloom.sample_gradient(recipe, POINTS[:32], backend="numpy")
    low, high = recipe.bounds()
    assert -np.inf < low <= values.min() <= values.max() <= high < np.inf
    assert np.isfinite(gradients).all()
    assert all(isinstance(note, str) for note in recipe.snapped())
