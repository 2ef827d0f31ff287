import bpy
import numpy as np
import pytest
from PIL import Image

import noiseloom
from noiseloom.blender.data import recipes


@pytest.mark.parametrize("language", ["GLSL", "glsl", "OSL", "osl"])
def test_the_file_holds_the_active_recipe(use_recipe, tmp_path, language):
    recipe = use_recipe({"family": "perlin", "seed": 3, "octaves": 2})
    bpy.ops.noiseloom.export_shader(language=language, filepath=str(tmp_path / "out"), prefix="rock", use_curl=True)
    assert (tmp_path / "out").read_text() == noiseloom.shader(recipe, language, prefix="rock", curl=True)


@pytest.mark.parametrize("lookup", ["texture", "packed"])
def test_lookup_textures_lie_beside_the_shader(use_recipe, tmp_path, lookup):
    recipe = use_recipe({"family": "improved_perlin"})
    bpy.ops.noiseloom.export_shader(language="GLSL", filepath=str(tmp_path / "a.glsl"), lookup=lookup.upper())
    textures = noiseloom.lookup_textures(recipe, lookup)
    assert {path.stem for path in tmp_path.glob("*.png")} == set(textures) != set()
    for name, texels in textures.items():
        saved = np.asarray(Image.open(tmp_path / f"{name}.png").convert("RGBA"))
        np.testing.assert_array_equal(saved[..., : texels.shape[2]], texels)


@pytest.mark.parametrize(
    ("options", "cause"), [({"language": "cobol"}, "cobol"), ({"prefix": "2 x"}, "prefix"), ({"filepath": ""}, "file")]
)
def test_a_refused_export_keeps_the_old_file(use_recipe, tmp_path, options, cause):
    use_recipe({"family": "perlin"})
    path = tmp_path / "a.glsl"
    path.write_text("old")
    with pytest.raises(RuntimeError, match=cause):
        bpy.ops.noiseloom.export_shader(**{"language": "GLSL", "filepath": str(path), **options})
    assert path.read_text() == "old"


@pytest.mark.parametrize("name", ["a.hlsl", "a.gdshader", "a.js"])
def test_the_ending_picks_the_language(use_recipe, tmp_path, name):
    recipe = use_recipe({"family": "value"})
    bpy.ops.noiseloom.export_shader(filepath=str(tmp_path / name), use_uniforms=True)
    assert (tmp_path / name).read_text() == noiseloom.shader(recipe, name[2:], uniforms=True)


def test_a_text_block_never_replaces_another(use_recipe):
    recipe = use_recipe({"family": "value"}, name="岩")
    for language in ("OSL", "OSL"):
        bpy.ops.noiseloom.export_shader(language=language, destination="TEXT")
    assert [text.as_string() for text in bpy.data.texts] == [noiseloom.shader(recipe, "osl")] * 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"destination": "CLIPBOARD"}, "background"), ({"destination": "TEXT", "lookup": "PACKED"}, "export to a file")],
)
def test_a_destination_that_cannot_take_it_says_so(use_recipe, options, cause):
    use_recipe({"family": "improved_perlin"})
    with pytest.raises(RuntimeError, match=cause):
        bpy.ops.noiseloom.export_shader(**options)


def test_godot_noise_goes_out_and_comes_back(use_recipe, tmp_path):
    recipe = use_recipe({"family": "opensimplex2s", "dimensions": 3, "frequency": 0.03, "octaves": 4, "gain": 0.4})
    bpy.ops.noiseloom.export_godot_noise(filepath=str(tmp_path / "hills"))
    bpy.ops.noiseloom.import_recipe(filepath=str(tmp_path / "hills.tres"), dimensions=3)
    assert bpy.context.scene.noiseloom_recipe.name == "hills"
    assert recipes.read(bpy.context.scene.noiseloom_recipe) == recipe


def test_godot_noise_explains_why_it_is_unavailable(use_recipe, tmp_path):
    use_recipe({"family": "worley"})
    with pytest.raises(RuntimeError, match="has no worley"):
        bpy.ops.noiseloom.export_godot_noise(filepath=str(tmp_path / "a.tres"))


def test_the_page_is_renewed_until_the_user_edits_it(use_recipe, tmp_path):
    page = tmp_path / "a.preview.html"
    for dimensions, shape in ((2, "PlaneGeometry"), (3, "SphereGeometry")):
        use_recipe({"family": "value", "dimensions": dimensions}, name=f"</title>\r\n{shape[0]}")
        bpy.ops.noiseloom.export_shader(filepath=str(tmp_path / "a.js"))
        assert shape in page.read_text()
    edited = page.read_text().replace("Strength", "Height")
    page.write_text(edited)
    bpy.ops.noiseloom.export_shader(filepath=str(tmp_path / "a.js"), prefix="rock")
    assert page.read_text() == edited
    assert "rock_value" in (tmp_path / "a.js").read_text()


def test_a_lookup_texture_never_replaces_another_picture(use_recipe, tmp_path):
    use_recipe({"family": "improved_perlin"})
    for name in ("a.glsl", "b.glsl"):
        bpy.ops.noiseloom.export_shader(filepath=str(tmp_path / name), lookup="TEXTURE")
    picture = max(tmp_path.glob("*.png"))
    picture.write_text("mine")
    before = set(tmp_path.iterdir())
    with pytest.raises(RuntimeError, match=picture.name):
        bpy.ops.noiseloom.export_shader(filepath=str(tmp_path / "c.glsl"), lookup="TEXTURE")
    assert (picture.read_text(), set(tmp_path.iterdir())) == ("mine", before)
