"""Every preset is complete and ready to use."""

import json

import numpy as np
import pytest
from PIL import Image

import noiseloom
from noise.samples import scatter
from noiseloom import presets


def test_there_are_enough():
    assert len(presets.names()) >= 24
    assert presets.names() == sorted(path.stem for path in presets.FOLDER.glob("*.json"))
    assert presets.DEFAULT in presets.names()


@pytest.mark.parametrize("name", presets.names())
def test_a_preset_spans_about_minus_one_to_one(name):
    recipe = presets.load(name)
    points = scatter(1500, 3, reach=1)
    plane_and_sphere = [points * [1, 1, 0], points / np.linalg.norm(points, axis=1, keepdims=True)]
    values = noiseloom.sample(recipe, plane_and_sphere, backend="numpy")
    low, high = recipe.bounds()
    assert max(low, -1.5) <= values.min() < -0.5
    assert 0.5 < values.max() <= min(high, 1.5)


@pytest.mark.parametrize("name", presets.names())
def test_a_preset_is_tidy_and_has_a_picture(name):
    recipe = presets.load(name)
    assert presets.load(recipe.name) == recipe
    assert recipe.snapped() == []
    assert json.loads((presets.FOLDER / f"{name}.json").read_text()) == recipe.to_dict()
    with Image.open(presets.thumbnail(name)) as picture:
        assert picture.size == (128, 128)


def test_dissolve_has_a_flat_histogram():
    values = noiseloom.sample(presets.load("dissolve"), scatter(20_000, 2, reach=50))
    np.testing.assert_allclose(np.quantile(values, [0.1, 0.3, 0.5, 0.7, 0.9]), [-0.8, -0.4, 0, 0.4, 0.8], atol=0.06)


@pytest.mark.parametrize(("name", "advice"), [("mountain", "did you mean 'mountains'"), ("../x", "the presets are")])
def test_an_unknown_name(name, advice):
    with pytest.raises(ValueError, match=f"there is no preset .*{advice}"):
        presets.load(name)


@pytest.mark.parametrize("name", presets.names())
def test_a_scaled_preset_has_the_same_values_farther_out(name):
    points = np.random.default_rng(0).uniform(-1, 1, (200, 4))
    expected = noiseloom.sample(presets.load(name), points, backend="numpy")
    found = noiseloom.sample(presets.load(name, 64), points * (64, 64, 64, 1), backend="numpy")
    np.testing.assert_allclose(found, expected, atol=2e-3)
