import bpy
import numpy as np
import pytest
from PIL import Image

import noiseloom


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
