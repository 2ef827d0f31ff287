"""A saved recipe never changes its look. New entries may join the file; a changed value is a broken promise."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import noiseloom
from noise.samples import EVERY_FORM, single
from noiseloom import Layer, Mask, Recipe, Shape

PINNED = json.loads(Path(__file__).with_name("pinned.json").read_text())
POINTS = [(0.3, 0.7, -0.4, 0), (-1.25, 0.5, 0.125, 0.6), (17.1, -40.9, 3.3, -2.2), (0, 0, 0, 0)]


@pytest.mark.parametrize("name", PINNED)
def test_values_are_unchanged(name):
    data, values = PINNED[name]
    np.testing.assert_allclose(noiseloom.sample(Recipe.from_dict(data), POINTS, backend="numpy"), values, atol=3e-5)


def test_every_choice_is_pinned():
    layers = [layer for data, _ in PINNED.values() for layer in Recipe.from_dict(data).layers]
    assert {(layer.family, layer.dimensions) for layer in layers} == set(EVERY_FORM)
    records = {Layer: layers, Shape: [s for x in layers for s in x.shape], Mask: [m for x in layers for m in x.masks]}
    for kind, instances in records.items():
        for key, parameter in kind.parameters().items():
            assert {getattr(instance, key) for instance in instances} >= set(getattr(parameter, "choices", ()))


def test_a_new_process_gives_the_same_bits():
    recipe = single(seed=2147483647, octaves=3, warp={})
    code = f"import noiseloom as n; print(n.sample(n.Recipe.from_dict({recipe.to_dict()}), {POINTS}).tolist())"
    variables = {**os.environ, "PYTHONPATH": str(Path(noiseloom.__file__).parent.parent), "PYTHONHASHSEED": "7"}
    output = subprocess.run([sys.executable, "-c", code], env=variables, capture_output=True, check=True).stdout
    assert json.loads(output) == noiseloom.sample(recipe, POINTS).tolist()
