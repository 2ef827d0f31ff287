"""Worley noise against a search of all 7ⁿ cells."""

import numpy as np
import pytest

import noiseloom
from noise import plain
from noise.samples import scatter, single
from targets import TARGETS, sample_gradient

METRICS = [("euclidean", 2), ("manhattan", 1), ("chebyshev", np.inf), ("minkowski", 1.5)]


def around(points, jitter=1.0, reach=3):
    return plain.worley_points(points + plain.octave_shift(0, points.shape[1]), plain.octave_seed(0, 0), jitter, reach)


def hardest(dimensions: int, count: int, **options) -> np.ndarray:
    """Of 100,000 points, those with the largest values, where far cells win, and as many others."""
    points = scatter(100_000, dimensions, reach=60)
    values = noiseloom.sample(single("worley", dimensions, **options), points)
    return np.concatenate([points[np.argsort(values)[-count:]], points[:count]])


def test_a_hundred_thousand_points_where_three_cells_are_not_enough():
    points = scatter(100_000, 2, reach=60)
    wide, narrow = (np.sort(np.linalg.norm(around(points, reach=reach)[0], axis=-1)) for reach in (3, 1))
    assert (wide[:, 1] != narrow[:, 1]).any()
    for rank, feature in enumerate(("f1", "f2")):
        values = noiseloom.sample(single("worley", 2, feature=feature), points)
        np.testing.assert_allclose(values, wide[:, rank], atol=2e-5)


@pytest.mark.parametrize(("metric", "order"), METRICS)
@pytest.mark.parametrize(("dimensions", "jitter"), [(2, 1.0), (2, 0.4), (3, 1.0), (4, 1.0)])
def test_every_feature(dimensions, jitter, metric, order):
    options = {"metric": metric, "exponent": 1.5, "jitter": jitter}
    points = hardest(dimensions, {2: 1500, 3: 300, 4: 50}[dimensions], feature="f2", **options)
    offsets, keys = around(points, jitter)
    distances = np.linalg.norm(offsets, order, axis=-1)
    f1, f2 = np.sort(distances).T[:2]

    def sample(feature):
        return noiseloom.sample(single("worley", dimensions, feature=feature, **options), points, backend="numpy")

    for feature, expected in {"f1": f1, "f2": f2, "f2-f1": f2 - f1}.items():
        np.testing.assert_allclose(sample(feature), expected, atol=2e-5, err_msg=feature)

    levels = plain.uniform(keys[np.arange(len(keys)), distances.argmin(axis=1)], 4) * 2
    np.testing.assert_allclose(sample("cell")[f2 - f1 > 1e-4], levels[f2 - f1 > 1e-4], atol=1e-6)

    radius = 0.25
    smooth = np.full(len(points), (2 if metric in ("euclidean", "chebyshev") else dimensions) - radius)
    for distance in distances.T:
        smooth = np.minimum(smooth, distance) - np.maximum(radius - abs(smooth - distance), 0) ** 2 / (4 * radius)
    np.testing.assert_allclose(sample("smooth_f1"), smooth, atol=2e-5)


@pytest.mark.parametrize("dimensions", [2, 3, 4])
def test_distance_to_the_edge(dimensions):
    points = hardest(dimensions, {2: 5000, 3: 500, 4: 80}[dimensions], feature="f2")
    offsets, _ = around(points)
    squares = (offsets**2).sum(axis=-1)
    apart = np.linalg.norm(offsets - offsets[np.arange(len(points)), squares.argmin(axis=1)][:, None], axis=-1)
    planes = np.where(apart > 0, squares - squares.min(axis=1, keepdims=True), np.inf) / np.maximum(2 * apart, 1e-30)
    values, gradients = noiseloom.sample_gradient(single("worley", dimensions, feature="edge"), points)
    np.testing.assert_allclose(values, planes.min(axis=1), atol=2e-5)
    np.testing.assert_allclose(np.linalg.norm(gradients[values > 0], axis=1), 1, atol=1e-3)


@pytest.mark.parametrize(("feature", "has_creases"), [("f1", True), ("smooth_f1", False)])
def test_only_smooth_f1_has_no_creases(feature, has_creases):
    path = np.linspace((0, 0), (40, 23), 100_000)
    values, gradients = noiseloom.sample_gradient(single("worley", 2, feature=feature), path)
    turns = np.abs(np.diff(gradients, axis=0))[values[1:] > 0.1]  # a point itself is the tip of a cone
    assert (turns.max() > 0.05) == has_creases


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("metric", ["euclidean", "minkowski"])
def test_the_gradient_is_finite_on_a_point(metric, target):
    recipe = single("worley", 2, metric=metric, jitter=0, offset=[0.13, -0.11])
    values, gradients = sample_gradient(target, recipe, [(0, 0), (1, -2)])
    np.testing.assert_allclose(values, 0, atol=1e-6)
    assert np.abs(gradients).max() <= 1
