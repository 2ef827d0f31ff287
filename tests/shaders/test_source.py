import re

import numpy as np
import pytest

import noiseloom
from noiseloom import Layer, Recipe, presets
from runners import glsl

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


@pytest.mark.parametrize("name", NAMES)
def test_names_stay_in_comments(name):
    named, plain = (noiseloom.shader(Recipe(name=n, layers=(Layer(name=n),)), "glsl") for n in (name, ""))
    assert [line for line in named.splitlines() if line[:2] != "//"] == [x for x in plain.splitlines() if x[:2] != "//"]
    glsl.check_compiles(named, "300 es")


@pytest.mark.parametrize("prefix", ["", "2d", "a b", "gl_x", "a__b", "a_", "é"])
def test_a_prefix_that_cannot_compile_is_refused(prefix):
    with pytest.raises(ValueError, match="prefix"):
        noiseloom.shader(Recipe(), "glsl", prefix=prefix)
