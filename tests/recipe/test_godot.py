"""Godot 4.6.3 saved the files in godot/, except exported.tres, which is ours. It loaded them all to make values.csv."""

import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import noiseloom
from noiseloom import Layer, Recipe, Shape, Warp

FOLDER = Path(__file__).parent / "godot"
FILES = sorted(path.name for path in FOLDER.glob("*.tres"))
HEADER = '[gd_resource type="FastNoiseLite" format=3]\n\n[resource]\n'
EXPORTED = Recipe(
    name='Say "hi" \\\n[resource]\n岩',
    layers=(
        Layer(
            family="opensimplex2s",
            seed=11,
            frequency=0.05,
            octaves=4,
            fractal="ridged",
            gain=0.45,
            weighted_strength=0.3,
            offset=(3, -1e-5, 250),
        ),
    ),
)


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("name", FILES)
def test_values_are_godots(name, dimensions):
    rows = [row for row in csv.DictReader((FOLDER / "values.csv").read_text().splitlines()) if row["file"] == name]
    values = noiseloom.sample(Recipe.load(FOLDER / name, dimensions), [[float(row[a]) for a in "xyz"] for row in rows])
    np.testing.assert_allclose(values, [float(row[f"get_noise_{dimensions}d"]) for row in rows], atol=2e-5)


def test_the_default_is_get_noise_2d():
    values = noiseloom.sample(Recipe.load(FOLDER / "default.tres"), [(10, 20), (-37.5, 12.25)])
    np.testing.assert_allclose(values, [0.3045098, 0.1974368], atol=1e-6)


def test_the_export_is_the_file_that_godot_read(tmp_path):
    EXPORTED.save(tmp_path / "a.tres")
    assert (tmp_path / "a.tres").read_text("utf-8") == (FOLDER / "exported.tres").read_text("utf-8")
    assert Recipe.load(tmp_path / "a.tres", 3) == EXPORTED


@pytest.mark.parametrize("name", FILES)
def test_a_resource_survives_the_way_back(name, tmp_path):
    recipe = Recipe.load(FOLDER / name)
    recipe.save(tmp_path / name)
    assert Recipe.load(tmp_path / name) == recipe


def test_a_name_that_looks_like_settings_stays_text():
    recipe = Recipe.load(FOLDER / "texture.tres")
    assert (recipe.name, recipe.layers[0].seed) == ('a "q" \\ ; x\nseed = 4\n[resource]\t岩', -7)


def test_a_uid_and_quoted_keys_change_nothing(tmp_path):
    header = HEADER.replace("format=3", 'load_steps=2 format=4 uid="uid://b1x"')
    (tmp_path / "a.tres").write_text(header + '"metadata/höhe" = 1\nscript = null\n', "utf-8")
    assert Recipe.load(tmp_path / "a.tres") == Recipe.load(FOLDER / "default.tres")


def test_a_file_from_windows_reads_the_same(tmp_path):
    content = b"\xef\xbb\xbf; a comment (\n" + (FOLDER / "texture.tres").read_bytes().rstrip()
    (tmp_path / "A.TRES").write_bytes(content.replace(b"\n", b"\r\n"))
    assert Recipe.load(tmp_path / "A.TRES") == Recipe.load(FOLDER / "texture.tres")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a Godot"),
        (HEADER + "noise_type = 2", "[Cc]ellular"),
        (HEADER + "noise_type = 9", "noise_type"),
        (HEADER + "domain_warp_enabled = true", "warp"),
        (HEADER + "frequncy = 1", "did you mean 'frequency'"),
        (HEADER + "frequency = nan", "frequency"),
        (HEADER + "frequency = 0,5", "frequency"),
        (HEADER + "offset = 3", "offset"),
        (HEADER + "offset = Vector3(1, 2", "brackets"),
        (HEADER + 'resource_name = "cut', "string"),
        (HEADER + "seed", "key = value"),
        ('[gd_resource type="NoiseTexture2D"]\n[resource]\nnoise = ExtResource("1")', "another file"),
        ('[gd_resource type="Material"]\n[sub_resource]\nnoise = ExtResource("1")\n[resource]', "another file"),
        pytest.param(HEADER + '"' + '\\"' * 2**19, "string", id="an open string of a million escapes"),
        ('[gd_resource type="OpenSimplexNoise" format=2]\n[resource]', "found 0"),
        ('[gd_resource type="Material"]\n' + '[sub_resource type="FastNoiseLite"]\n' * 2, "found 2"),
    ],
)
def test_a_file_that_cannot_be_matched_is_refused(tmp_path, text, cause):
    (tmp_path / "bad.tres").write_text(text)
    with pytest.raises(ValueError, match=f"bad.tres: .*{cause}"):
        Recipe.load(tmp_path / "bad.tres")


def _with(**changes):
    return replace(EXPORTED, layers=(replace(EXPORTED.layers[0], **changes),))


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        (_with(family="worley"), "worley"),
        (_with(fractal="billow"), "billow"),
        (_with(octaves=2.5), "octaves"),
        (_with(amplitude=2), "amplitude"),
        (_with(warp=Warp()), "warp"),
        (_with(drift=(1, 0)), "drift"),
        (_with(rotation_3d="improve_xy_planes"), "rotation_3d"),
        (replace(EXPORTED, shape=(Shape(),)), "shape"),
        (replace(EXPORTED, layers=EXPORTED.layers * 2), "one layer"),
    ],
)
def test_a_recipe_that_godot_lacks_is_refused(tmp_path, recipe, cause):
    with pytest.raises(ValueError, match=cause):
        recipe.save(tmp_path / "a.tres")
    assert not list(tmp_path.iterdir())
