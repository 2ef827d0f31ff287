import re

import numpy as np
import pytest

import noiseloom
from noiseloom import Layer, Recipe, presets
from noiseloom.noise.catalog import FAMILIES
from runners import glsl, hlsl, osl

POINTS = np.random.default_rng(0).uniform(-4, 4, (64, 3)).astype(np.float32)
NAMES = ['say "hi"', "*/ void x() {} /*", "</script><b>", "two\nlines\r#error", "岩石", "ends in \\", "`${x}`", "{0}"]


def test_the_header_states_space_range_period_and_gradient():
    recipe = Recipe(period=(4, 2, 0), layers=(Layer(family="psrdnoise"),))
    source = noiseloom.shader(recipe, "glsl")
    low, high = recipe.bounds()
    for fact in ("object space", f"{low:.6g} to {high:.6g}", "4 along x, 2 along y", "with respect to p", "Gustavson"):
        assert fact in source
    assert "#version" not in source


@pytest.mark.parametrize("version", ["330 core", "300 es"])
def test_glsl_is_valid_in_any_stage(version):
    glsl.check_compiles(noiseloom.shader(presets.load("canyon"), "glsl"), version)


def test_two_recipes_share_a_shader():
    recipes = {name: Recipe(layers=(Layer(family="improved_perlin", seed=len(name)),)) for name in ("rock", "sky")}
    source = "".join(noiseloom.shader(recipe, "glsl", prefix=name) for name, recipe in recipes.items())
    assert not re.search(r"noiseloom_", source)
    body = (
        "vec3 p = vec3(inputs[0], inputs[1], inputs[2]); outputs[0] = rock_value(p, 0.); outputs[1] = sky_value(p, 0.);"
    )
    expected = np.transpose([noiseloom.sample(recipe, POINTS) for recipe in recipes.values()])
    np.testing.assert_allclose(glsl.run(source, body, POINTS, 2), expected, atol=1e-5)


@pytest.mark.parametrize("family", FAMILIES)
def test_osl_fits_every_code_page(family):
    recipe = Recipe(name="岩", layers=(Layer(name="é", family=family),))
    assert noiseloom.shader(recipe, "osl", curl=True, uniforms=True).isascii()


@pytest.mark.parametrize("name", NAMES)
def test_names_stay_in_comments(name):
    named, plain = (noiseloom.shader(Recipe(name=n, layers=(Layer(name=n),)), "glsl") for n in (name, ""))
    assert [line for line in named.splitlines() if line[:2] != "//"] == [x for x in plain.splitlines() if x[:2] != "//"]
    glsl.check_compiles(named, "300 es")


@pytest.mark.parametrize("prefix", ["", "2d", "a b", "gl_x", "a__b", "a_", "é"])
def test_a_prefix_that_cannot_compile_is_refused(prefix):
    with pytest.raises(ValueError, match="prefix"):
        noiseloom.shader(Recipe(), "glsl", prefix=prefix)


@pytest.mark.parametrize("language", [pytest.param("hlsl", marks=hlsl.LINUX_ONLY), "osl"])
def test_two_recipes_share_a_shader_in_the_other_languages(language):
    recipes = {name: Recipe(name="".join(NAMES), layers=(Layer(seed=len(name)),)) for name in ("rock", "sky")}
    source = "".join(noiseloom.shader(recipe, language, prefix=name) for name, recipe in recipes.items())
    if language == "hlsl":
        body = "return float4(rock_value(inputs.xyz, 0), sky_value(inputs.xyz, 0), 0, 0);"
        values = hlsl.run(source, body, np.pad(POINTS, ((0, 0), (0, 1))))
    else:
        both = (
            "shader both(point p = 0, output vector Both = 0) { Both = vector(rock_value(p, 0), sky_value(p, 0), 0); }"
        )
        values = osl.run(f"#define NOISELOOM_FUNCTIONS_ONLY\n{source}{both}", {"p": POINTS}, ["Both"])["Both"]
    np.testing.assert_allclose(values[:, :2].T, [noiseloom.sample(r, POINTS) for r in recipes.values()], atol=1e-5)


@hlsl.LINUX_ONLY
def test_osl_and_hlsl_give_the_curl():
    recipe = Recipe(layers=(Layer(family="value"),))
    expected = noiseloom.sample_curl(recipe, POINTS)
    in_osl = osl.run(noiseloom.shader(recipe, "osl", curl=True), {"Vector": POINTS}, ["Curl"])["Curl"]
    body, points = "return float4(noiseloom_curl(inputs.xyz, 0), 0);", np.pad(POINTS, ((0, 0), (0, 1)))
    in_hlsl = hlsl.run(noiseloom.shader(recipe, "hlsl", curl=True), body, points)[:, :3]
    np.testing.assert_allclose([in_osl, in_hlsl], [expected] * 2, atol=1e-4)


def test_letters_of_any_script_are_kept():
    assert '"岩石 é"' in noiseloom.shader(Recipe(name="岩石 é"), "glsl")


@pytest.mark.parametrize(
    ("word", "key"), [("GLSL", "glsl"), ("three.js", "three"), ("threejs", "three"), ("gdshader", "godot")]
)
def test_a_language_goes_by_its_usual_names(word, key):
    assert noiseloom.shader(Recipe(), word) == noiseloom.shader(Recipe(), key)


def test_nothing_is_written_unless_everything_can_be(tmp_path):
    (tmp_path / "a.js").write_text("old")
    (tmp_path / "a.preview.html").mkdir()
    with pytest.raises(OSError, match=r"a\.preview\.html"):
        noiseloom.save_shader(Recipe(), tmp_path / "a.js")
    assert (tmp_path / "a.js").read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 2
