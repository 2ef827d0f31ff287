"""Recipe files, as Noiseloom writes them and as editors save them."""

import json
import re

import pytest

from noise.samples import stack
from noiseloom import Recipe, RecipeError
from noiseloom.files import replacing

RECIPE = stack(
    {
        "name": "Dünen 砂",
        "family": "worley",
        "feature": "f2-f1",
        "frequency": 0.1,
        "offset": [1e7 + 0.3, 2],
        "warp": {},
    },
    {"seed": -7, "evolve": 0, "masks": [{"kind": "layer", "layer": "Dünen 砂"}]},
    period=[4, 4],
    shape=[{"kind": "threshold", "coverage": 0.3}],
)
TEXT = json.dumps(RECIPE.to_dict(), indent=2, ensure_ascii=False)


def test_a_saved_recipe_comes_back(tmp_path):
    RECIPE.save(tmp_path / "dünen.json")
    assert Recipe.load(str(tmp_path / "dünen.json")) == RECIPE
    assert [path.name for path in tmp_path.iterdir()] == ["dünen.json"]


def test_a_file_holds_the_version_and_what_differs_from_the_defaults():
    layer = {"family": "perlin", "dimensions": 3, "octaves": 6}
    assert stack({"octaves": 6.0, "gain": 0.5}).to_dict() == {"version": 1, "layers": [layer]}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_encodings_and_line_ends(tmp_path, encoding, newline):
    (tmp_path / "a.json").write_text(TEXT, encoding, newline=newline)
    assert Recipe.load(tmp_path / "a.json") == RECIPE


def test_keys_and_choices_ignore_case_and_padding(tmp_path):
    text = TEXT.replace('"family": "worley"', '"Family ": " Worley"').replace("f2-f1", "F2-F1")
    (tmp_path / "A.JSON").write_text(text.replace("version", "VERSION").replace("-7", "-7.0"), "utf-8")
    assert Recipe.load(tmp_path / "A.JSON") == RECIPE


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not valid JSON: .* line 1 column 1"),
        (b'{"layers": [\n{"seed": 1}', "not valid JSON: .* line 2"),
        ('{"name": "Dünen", "layers": [{}]}'.encode("cp1252"), "not UTF-8 text; save it with that encoding"),
        (b"[" * 100_000, "not valid JSON"),
        (b'{"layers": [{"seed": 1, "seed": 2}]}', "the key 'seed' appears twice"),
        (b'{"layers": [{"gain": NaN}]}', "layer 1: 'gain' must be a number"),
        (b'{"layers": [{"gain": 1e999}]}', "layer 1: 'gain' must be a number"),
        (b" " * 5_000_000, "a recipe file may have at most 4 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_is_named(tmp_path, content, message):
    (tmp_path / "a.json").write_bytes(content)
    with pytest.raises(RecipeError, match=f"^a.json: {message}"):
        Recipe.load(tmp_path / "a.json")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def write_half():
        with replacing(tmp_path / "a.json") as draft:
            draft.write_text(TEXT[:20])
            raise OSError(28, "No space left on device")

    RECIPE.save(tmp_path / "a.json")
    with pytest.raises(OSError, match=r"No space left on device: .*a\.json"):
        write_half()
    assert Recipe.load(tmp_path / "a.json") == RECIPE
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.linux_only(reason="Wine cannot make symbolic links")
def test_saving_follows_a_link(tmp_path):
    (tmp_path / "link.json").symlink_to("a.json")
    RECIPE.save(tmp_path / "link.json")
    assert Recipe.load(tmp_path / "a.json") == RECIPE


@pytest.mark.parametrize("place", ["missing/a.json", "file/a.json", "folder"])
def test_a_place_that_cannot_be_written_is_named(tmp_path, place):
    (tmp_path / "file").touch()
    (tmp_path / "folder").mkdir()
    with pytest.raises(OSError, match=re.escape(repr(str(tmp_path / place))) + "$"):
        RECIPE.save(tmp_path / place)
    assert len(list(tmp_path.iterdir())) == 2
