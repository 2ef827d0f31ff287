"""The compatible families give their originals' values."""

import csv
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

import noiseloom
from noise.samples import single, stack
from targets import ARRAY_TARGETS, TARGETS, sample_gradient

REFERENCE = Path(__file__).parent / "reference"
RESULTS = ("zone", "x", "y", "z", "w", "value", "value_double_coords", "dx", "dy", "dz")


def groups(name: str):
    """Each set of settings in a file, with a function that reads columns of its rows."""
    found = defaultdict(list)
    with (REFERENCE / name).open() as file:
        for row in csv.DictReader(file):
            settings = ((key, text if text[0].isalpha() else float(text)) for key, text in row.items())
            found[tuple(pair for pair in settings if pair[0] not in RESULTS)].append(row)
    for settings, rows in found.items():
        yield dict(settings), lambda keys, rows=rows: np.array([[float(row[key]) for key in keys] for row in rows])


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("dimensions", [3, 4])
def test_improved_perlin(dimensions, target):
    ((_, columns),) = groups(f"perlin_improved_{dimensions}d.csv")
    values, _ = sample_gradient(target, single("improved_perlin", dimensions), columns("xyzw"[:dimensions]))
    np.testing.assert_allclose(values, columns(["value"])[:, 0], rtol=0, atol=1e-5)


@pytest.mark.parametrize("backend", ARRAY_TARGETS)
@pytest.mark.parametrize("dimensions", [2, 3])
def test_psrdnoise(dimensions, backend):
    axes = "xyz"[:dimensions]
    for settings, columns in groups(f"psrdnoise_{dimensions}d.csv"):
        period = [settings[f"period_{axis}"] for axis in axes]
        layer = {"family": "psrdnoise", "dimensions": dimensions, "flow_angle": settings["alpha"]}
        if dimensions == 2 and period[1] % 2:
            with pytest.raises(ValueError, match="layer 1: psrdnoise cannot tile an odd number of rows"):
                stack(layer, period=period)
            continue
        values, gradients = noiseloom.sample_gradient(stack(layer, period=period), columns(axes), backend=backend)
        np.testing.assert_allclose(values, columns(["value"])[:, 0], rtol=0, atol=1e-4)
        np.testing.assert_allclose(gradients, columns([f"d{axis}" for axis in axes]), rtol=0, atol=1e-3)


@pytest.mark.parametrize("dimensions", [2, 3])
def test_fastnoiselite(dimensions):
    for settings, columns in groups(f"fastnoiselite_{dimensions}d.csv"):
        recipe = noiseloom.Recipe.from_fastnoiselite(dimensions=dimensions, **settings)
        values = noiseloom.sample(recipe, columns("xyz"[:dimensions]), backend="numpy")
        np.testing.assert_allclose(values, columns(["value"])[:, 0], rtol=0, atol=1e-4, err_msg=str(settings))


@pytest.mark.parametrize("target", TARGETS)
def test_godots_default_noise(target):
    recipe = noiseloom.Recipe.from_fastnoiselite(noise_type="OpenSimplex2S", seed=0, fractal_type="FBm", octaves=5)
    values, _ = sample_gradient(target, recipe, [(10, 20), (-37.5, 12.25)])
    np.testing.assert_allclose(values, [0.3045098, 0.1974368], atol=1e-6)


def test_fastnoiselite_takes_its_idle_cellular_settings():
    idle = {"cellular_distance": "EuclideanSq", "cellular_return": "Distance", "cellular_jitter": 1.0}
    assert noiseloom.Recipe.from_fastnoiselite(**idle) == single("opensimplex2", 2, seed=1337, frequency=0.01)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"noise_type": "Cellular"}, "'noise_type' must be one of .* not 'Cellular': .* use the family worley"),
        ({"cellular_jitter": 0.5}, "'cellular_jitter' cannot be set"),
        ({"domain_warp_amp": 30}, "'domain_warp_amp' cannot be set"),
        ({"fractal_type": "DomainWarpProgressive"}, "'fractal_type' must be .* a layer's warp"),
        ({"octave": 3}, r"unknown key 'octave' \(did you mean 'octaves'\?\)"),
        ({"dimensions": 4}, "'dimensions' must be 2 or 3"),
        ({"seed": 1.5}, "'seed' must be a whole number"),
    ],
)
def test_fastnoiselite_refuses_by_name(settings, message):
    with pytest.raises(noiseloom.RecipeError, match=f"^FastNoiseLite settings: {message}"):
        noiseloom.Recipe.from_fastnoiselite(**settings)
