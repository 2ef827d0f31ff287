"""Each fractal against its formula, on octaves from the float64 definition."""

import numpy as np
import pytest

import noiseloom
from noise import plain
from noise.samples import scatter, single

POINTS = scatter(400, 2).astype(float)
WEIGHTS = 0.6 ** np.arange(4) / (0.6 ** np.arange(4)).sum()


def noise(index, shift=(0, 0)):
    return plain.octave("perlin", POINTS * 1.7**index + shift, index=index)


OCTAVES = np.array([noise(index) for index in range(4)])


def sample(**settings):
    recipe = single("perlin", 2, **{"octaves": 4, "gain": 0.6, "lacunarity": 1.7, **settings})
    return noiseloom.sample(recipe, POINTS, backend="numpy")


def products_before(factors):
    return np.cumprod([np.ones(len(POINTS)), *factors[:-1]], axis=0)


def hybrid():
    height, factor = 0, 1
    for weight, signal in zip(WEIGHTS, OCTAVES + 0.7, strict=True):
        height, factor = height + weight * signal * factor, np.clip(factor * signal, 0, 1)
    return height


def hetero_terrain():
    height = OCTAVES[0] + 0.7
    for index in (1, 2, 3):
        height = height + (OCTAVES[index] + 0.7) * 0.6**index * height
    return height * WEIGHTS[0]


def eroded():
    slopes = [[(noise(index, step) - noise(index, -step)) / 2e-6 for step in np.eye(2) * 1e-6] for index in range(4)]
    coarser = np.cumsum(slopes, axis=0) - slopes
    return WEIGHTS @ ((OCTAVES + 0.6) / (1 + (coarser**2).sum(axis=1)) - 0.6)


FORMULAS = {
    "fbm": lambda: WEIGHTS @ OCTAVES,
    "billow": lambda: WEIGHTS @ (2 * abs(OCTAVES) - 1),
    "ridged": lambda: WEIGHTS @ (1 - 2 * abs(OCTAVES)),
    "ping_pong": lambda: WEIGHTS @ (np.arccos(np.cos((OCTAVES + 1) * 2 * np.pi)) / np.pi * 2 - 1),
    "multifractal": lambda: ((1 + OCTAVES * 0.6 ** np.arange(4)[:, None]).prod(axis=0) - 1) * WEIGHTS[0],
    "hybrid": hybrid,
    "hetero_terrain": hetero_terrain,
    "eroded": eroded,
}


@pytest.mark.parametrize("fractal", noiseloom.Layer.parameters()["fractal"].choices)
def test_the_formula(fractal):
    np.testing.assert_allclose(sample(fractal=fractal), FORMULAS[fractal](), atol=2e-5)


def test_weighted_strength():
    expected = WEIGHTS @ (OCTAVES * products_before(0.2 + 0.8 * (OCTAVES + 1) / 2))
    np.testing.assert_allclose(sample(weighted_strength=0.8), expected, atol=1e-5)


def test_a_negative_gain_alternates():
    np.testing.assert_allclose(sample(gain=-1), [0.25, -0.25, 0.25, -0.25] @ OCTAVES, atol=1e-5)


@pytest.mark.parametrize("fractal", FORMULAS)
def test_a_fractional_octave_fades_in(fractal):
    two, barely, half, nearly, three = (sample(fractal=fractal, octaves=n) for n in (2, 2.001, 2.5, 2.999, 3))
    np.testing.assert_allclose(barely, two, atol=1e-3)
    np.testing.assert_allclose(nearly, three, atol=1e-3)
    assert 0.4 < np.abs(half - two).mean() / np.abs(three - two).mean() < 0.6
