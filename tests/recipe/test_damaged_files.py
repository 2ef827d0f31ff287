"""Seeded damage to real files: each still loads to a usable recipe, or is refused by name."""

import random
import re
from pathlib import Path

import numpy as np
import pytest

import noiseloom
from noiseloom import presets

SAMPLES = [
    presets.FOLDER / "canyon.json",
    presets.FOLDER / "caustics.json",
    *sorted(Path(__file__).parent.glob("godot/*.tres")),
]
STRAYS = [
    b"",
    b"-1",
    b"0",
    b"1e999",
    b"NaN",
    b"null",
    b"true",
    b'"',
    b"[",
    b"]",
    b"{}",
    b"=",
    b"\n",
    b"\xff",
    b"9" * 400,
]


def damaged(content, chance):
    pieces = re.findall(rb"[\w.]+|.", content, re.DOTALL)
    words = [index for index, piece in enumerate(pieces) if piece.strip()]
    for index in chance.sample(words, chance.randint(1, 2)):
        pieces[index] = chance.choice([*STRAYS, pieces[chance.choice(words)]])
    return b"".join(pieces[: chance.choice([None, None, None, chance.choice(words)])])


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_a_damaged_file_loads_or_is_refused_by_name(sample, tmp_path):
    chance, path, refusals = random.Random(sample.name), tmp_path / sample.name, []
    for _ in range(120):
        path.write_bytes(damaged(sample.read_bytes(), chance))
        try:
            recipe = noiseloom.Recipe.load(path)
        except noiseloom.RecipeError as error:
            refusals.append(str(error))
        else:
            assert np.isfinite(noiseloom.sample(recipe, [0.3, 0.4, 0.5], backend="numpy"))
    assert refusals
    assert all(message.startswith(sample.name) for message in refusals)
