"""The shapes, layouts and refusals of the sampling calls."""

import numpy as np
import pytest

import noiseloom
from noise.samples import scatter, single
from targets import ARRAY_TARGETS

RECIPE = single("perlin", 4, octaves=3)
pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("backend", ARRAY_TARGETS)
@pytest.mark.parametrize("shape", [(3,), (1, 2), (0, 3), (5, 7, 4), (2, 0, 2)])
def test_results_take_the_shape_of_the_points(shape, backend):
    points = np.ones(shape)
    values, gradients = noiseloom.sample_gradient(RECIPE, points, backend=backend)
    assert (values.shape, gradients.shape) == (shape[:-1], shape)
    assert values.dtype == gradients.dtype == np.float32
    np.testing.assert_allclose(noiseloom.sample(RECIPE, points, backend=backend), values, atol=1e-6)
    assert noiseloom.sample_curl(RECIPE, points, backend="numpy").shape == (*shape[:-1], 3)


@pytest.mark.parametrize("columns", [2, 3])
def test_missing_columns_are_zero(columns):
    points = scatter(50) * (np.arange(4) < columns)
    np.testing.assert_allclose(
        noiseloom.sample(RECIPE, points[:, :columns]), noiseloom.sample(RECIPE, points), atol=1e-6
    )


@pytest.mark.parametrize(
    "convert",
    [np.ndarray.tolist, np.asfortranarray, lambda a: a.astype(">f8"), lambda a: np.repeat(a, 2, axis=1)[:, ::2]],
)
def test_any_layout_of_the_points(convert):
    points = scatter(50)
    np.testing.assert_array_equal(noiseloom.sample(RECIPE, convert(points)), noiseloom.sample(RECIPE, points))


def test_a_value_depends_on_neither_threads_nor_company():
    points = scatter(150_001)
    values = noiseloom.sample(RECIPE, points, threads=1)
    np.testing.assert_array_equal(noiseloom.sample(RECIPE, points, threads=3), values)
    np.testing.assert_array_equal(noiseloom.sample(RECIPE, points[-3:]), values[-3:])


@pytest.mark.parametrize("backend", ARRAY_TARGETS)
def test_a_grid_holds_pixel_centres_by_row_and_column(backend):
    image = noiseloom.sample_grid(RECIPE, (5, 2), origin=(-1, 3, 0.5), size=(10, 1), time=2, backend=backend)
    points = [[(x, y, 0.5, 2) for x in (0, 2, 4, 6, 8)] for y in (3.25, 3.75)]
    np.testing.assert_allclose(image, noiseloom.sample(RECIPE, points), atol=1e-6)


def test_a_volume_holds_voxel_centres_by_slice_row_and_column():
    volume = noiseloom.sample_grid(RECIPE, (20, 40, 3), origin=(1, 2, 3), size=(2, 4, 6))
    z, y, x = np.meshgrid([4, 6, 8], 2.05 + np.arange(40) / 10, 1.05 + np.arange(20) / 10, indexing="ij")
    assert volume == pytest.approx(noiseloom.sample(RECIPE, np.stack([x, y, z], axis=-1)), abs=1e-5)


@pytest.mark.parametrize("family", ["perlin", "value"])
def test_asking_for_the_gradient_leaves_the_value_alone(family):
    recipe = noiseloom.Recipe.from_dict({"layers": [{"family": family, "octaves": 4, "warp": {}}]})
    points = np.random.default_rng(0).uniform(-9, 9, (2000, 3))
    assert (noiseloom.sample_gradient(recipe, points)[0] == noiseloom.sample(recipe, points)).all()


def test_neighbouring_grids_are_crops_of_a_larger_one():
    recipe = single("simplex", 2, frequency=0.07, octaves=5, warp={})
    left, right = (noiseloom.sample_grid(recipe, (33, 33), (x - 0.5, -0.5), (33, 33)) for x in (0, 32))
    whole = noiseloom.sample_grid(recipe, (65, 33), (-0.5, -0.5), (65, 33))
    np.testing.assert_array_equal(left, whole[:, :33])
    np.testing.assert_array_equal(right, whole[:, 32:])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: noiseloom.sample({"layers": []}, [0, 0]), "Expected a Recipe, not dict"),
        (lambda: noiseloom.sample(RECIPE, 1.0), r"points must be numbers in the shape \(..., 2 to 4\)"),
        (lambda: noiseloom.sample(RECIPE, np.zeros((3, 100))), r"not float64 in \(3, 100\)"),
        (lambda: noiseloom.sample(RECIPE, ["0", "1"]), "points must be numbers"),
        (lambda: noiseloom.sample(RECIPE, [0, 0], backend="gpu"), "backend must be"),
        (lambda: noiseloom.sample(RECIPE, [0, 0], threads=0), "threads must be"),
        (lambda: noiseloom.sample_grid(RECIPE, (0, 4)), "at least 1"),
        (lambda: noiseloom.sample_grid(RECIPE, (10**6, 10**6)), "at most"),
        (lambda: noiseloom.sample_grid(RECIPE, (4, 4), size=(1, np.nan)), "size must be 2 finite numbers"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()
