"""What the native families are, and the qualities that they promise."""

from itertools import combinations, product

import numpy as np
import pytest

import noiseloom
from noise import plain
from noise.samples import NATIVE, NATIVE_FORMS, correlation, scatter, single
from noiseloom.noise.family import Lattice
from noiseloom.noise.hashing import DIRECTIONS, STREAM_MULTIPLIERS, axis_key
from noiseloom.recipe.layer import Layer
from targets import TARGETS, evaluate

SEEDS = (0, 1, 256, 289, -1, 2147483647)
WIDE = scatter(30_000, reach=100)


@pytest.mark.parametrize(("family", "dimensions"), NATIVE_FORMS)
def test_the_definition(family, dimensions):
    points = scatter(300, dimensions)
    values = noiseloom.sample(single(family, dimensions, seed=-5, frequency=1.5, octaves=2), points)
    np.testing.assert_allclose(values, plain.fbm(family, points * 1.5, -5, 2, dimensions == 4), atol=2e-5)


@pytest.mark.parametrize("family", NATIVE)
def test_the_definition_of_evolving_in_2d(family):
    points = scatter(300)
    expected = plain.fbm(family, points[:, [0, 1, 3]] * [1, 1, 0.5], has_time=True)
    np.testing.assert_allclose(noiseloom.sample(single(family, 2, evolve=0.5), points), expected, atol=2e-5)


@pytest.mark.parametrize("target", TARGETS)
def test_the_hash_is_the_same_to_the_bit(target):
    def hashed(x, y, seed):
        lattice = Lattice((), seed, (None, None), has_time=False)
        return (axis_key(lattice, 0, x) ^ axis_key(lattice, 1, y, 1)) * STREAM_MULTIPLIERS[0]

    x, y, seed = np.random.default_rng(0).integers(-(2**31), 2**31, (3, 200))
    expected = plain.times(plain.key(np.column_stack([x, y + 1]), seed[:, None]), plain.MULTIPLIERS[4])
    np.testing.assert_array_equal(evaluate(target, hashed, x, y, seed)[0], expected)


@pytest.mark.parametrize("axes", list(combinations(range(4), 2)))
def test_the_hash_is_white(axes):
    cells = np.zeros((256, 256, 4))
    cells[..., axes] = np.stack(np.mgrid[:256, :256], axis=-1)
    levels = plain.uniform(plain.key(cells, plain.octave_seed(0, 0)), 0)
    power = np.abs(np.fft.fft2(levels / levels.std())) ** 2 / levels.size
    assert power.max() < 17  # chance passes this once in 700 images
    assert np.abs(np.fft.ifft2(power).real.ravel()[1:]).max() < 0.025
    # The four keys of a cell cancel under xor, which must not show in its four values.
    a, b, c, d = (np.floor(levels[i::2, j::2] * 4 + 2) for i, j in product((0, 1), repeat=2))
    counts = np.bincount((a * 64 + b * 16 + c * 4 + d).astype(int).ravel())
    assert ((counts - 64) ** 2 / 64).sum() < 340  # chi-squared with 255 degrees of freedom


@pytest.mark.parametrize("dimensions", [2, 3, 4])
def test_the_gradients_are_unit_vectors_that_favor_no_direction(dimensions):
    rows = DIRECTIONS[dimensions].rows()
    np.testing.assert_allclose(np.linalg.norm(rows, axis=1), 1, atol=1e-6)
    np.testing.assert_allclose(rows.mean(axis=0), 0, atol=1e-6)
    np.testing.assert_allclose(rows.T @ rows / len(rows), np.eye(dimensions) / dimensions, atol=1e-6)


@pytest.mark.parametrize(("family", "dimensions"), NATIVE_FORMS)
def test_slopes_are_alike_in_every_direction(family, dimensions):
    slopes = noiseloom.sample_gradient(single(family, dimensions), WIDE)[1][:, : min(dimensions, 3)]
    spreads = np.sqrt(np.linalg.eigvalsh(np.cov(slopes.T)))
    assert spreads.max() / spreads.min() < 1.04


@pytest.mark.parametrize(("family", "most_low"), [("perlin", 0.01), ("simplex", 0.003)])
def test_gradient_noise_keeps_to_its_band(family, most_low):
    power = np.abs(np.fft.fft2(noiseloom.sample_grid(single(family, 2), (768, 768), size=(96, 96)))) ** 2
    cycles = np.hypot(*np.meshgrid(*[np.fft.fftfreq(768, 1 / 8)] * 2))
    assert power[cycles < 0.15].sum() / power.sum() < most_low
    assert power[cycles > 2.2].sum() / power.sum() < 0.003


@pytest.mark.parametrize(("family", "dimensions"), NATIVE_FORMS)
def test_no_steps_at_borders_or_ties(family, dimensions):
    # Twelfths of a cell hold the faces, edges and ties of both kinds of lattice.
    rng = np.random.default_rng(1)
    places = rng.integers(-36, 36, (20_000, dimensions)) / 12
    places += rng.random(places.shape) * (rng.random(places.shape) < 0.25)
    points = (places - plain.octave_shift(0, dimensions)) * Layer(family=family, dimensions=dimensions).cell
    nudge = rng.choice([-5e-6, 0, 5e-6], points.shape)
    before, after = noiseloom.sample(single(family, dimensions), [points - nudge, points + nudge])
    assert np.abs(after - before).max() < 2e-4


@pytest.mark.parametrize("family", NATIVE)
def test_whole_numbers_are_not_flat(family):
    grid = np.stack(np.mgrid[:9, :9], axis=-1)
    assert noiseloom.sample(single(family), grid).std() > 0.1
    assert len({noiseloom.sample(single(family, seed=seed), [0, 0]).item() for seed in SEEDS}) == len(SEEDS)


@pytest.mark.parametrize("family", [*NATIVE, "improved_perlin", "psrdnoise"])  # FastNoiseLite's own seeds are related
def test_seeds_are_unrelated(family):
    fields = [noiseloom.sample(single(family, seed=seed), WIDE) for seed in SEEDS]
    assert max(correlation(a, b) for a, b in combinations(fields, 2)) < 0.05


@pytest.mark.parametrize("family", NATIVE)
@pytest.mark.parametrize("lacunarity", [1, 2])
def test_octaves_are_unrelated(family, lacunarity):
    sums = [n * noiseloom.sample(single(family, octaves=n, gain=1, lacunarity=lacunarity), WIDE) for n in range(1, 7)]
    assert max(correlation(a, b) for a, b in combinations(np.diff(sums, axis=0, prepend=0), 2)) < 0.05


def test_warp_axes_are_unrelated():
    layer = Layer(warp=noiseloom.Warp())
    fields = [noiseloom.sample(noiseloom.Recipe(layers=(own,)), WIDE) for own in (Layer(), *layer.warp_layers())]
    assert max(correlation(a, b) for a, b in combinations(fields, 2)) < 0.05


@pytest.mark.parametrize(("family", "dimensions"), NATIVE_FORMS)
def test_no_mirror_symmetry(family, dimensions):
    recipe = single(family, dimensions)
    images = [-WIDE, WIDE * [-1, 1, 1, 1], WIDE * [1, -1, 1, 1], WIDE[:, [1, 0, 2, 3]]]
    values = noiseloom.sample(recipe, WIDE)
    assert max(correlation(values, noiseloom.sample(recipe, image)) for image in images) < 0.05


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize(("family", "most"), [("value", 0.02), ("perlin", 0.02), ("simplex", 0.02), ("worley", 0.09)])
def test_the_contrast_hardly_pulses_in_time(family, most, dimensions):
    recipe = single(family, dimensions, evolve=1)
    spreads = [noiseloom.sample(recipe, WIDE * [1, 1, 0, 0] + [0, 0, 0, time]).std() for time in np.arange(8) / 8]
    assert np.ptp(spreads) / np.mean(spreads) < most
