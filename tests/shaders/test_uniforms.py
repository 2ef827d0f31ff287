"""Setting a uniform or a socket gives the noise of the recipe with that setting."""

from dataclasses import replace

import numpy as np
import pytest

import consumers
import noiseloom
from noiseloom import Layer, Recipe, Warp
from noiseloom.noise.catalog import FAMILIES
from noiseloom.noise.fractals import FRACTALS
from noiseloom.recipe.field import bound_program
from noiseloom.shaders.controls import binder, controls
from noiseloom.shaders.parity import Reference
from runners import glsl

POINTS = np.random.default_rng(2).uniform(-3, 3, (200, 4)).astype(np.float32)
CHANGES = {"seed": -77, "frequency": 1.3, "octaves": 3.4, "lacunarity": 1.9, "gain": -0.6, "amplitude": 0.7}


def stack(*layers, **settings):
    return Recipe(layers=tuple(Layer(**layer) for layer in layers), **settings)


CASES = {
    "moved": stack({"offset": (3, -2, 1, 5), "scale": (1, 2, 0.5), "rotation": (0, 0, 1), "evolve": 0.5}),
    "warped": stack({"dimensions": 2, "warp": Warp(seed=3)}),
    "eroded": stack({"family": "simplex", "dimensions": 2, "fractal": "eroded", "scale": (2, 1)}),
    "multifractal": stack({"family": "psrdnoise", "dimensions": 2, "fractal": "multifractal"}),
    "fastnoise": stack({"family": "opensimplex2", "dimensions": 2, "offset": (500, 0), "weighted_strength": 0.5}),
    "tiled": stack({"dimensions": 2, "octaves": 2.5}, period=(3, 4)),
    "far": stack({"dimensions": 2, "octaves": 2, "offset": (1e7, 0)}),
    "second layer": stack({"mute": True}, {"family": "value", "dimensions": 2}),
}


def changed(recipe):
    """The recipe with each of its controls changed, and those controls."""
    keys = {control.key for control in controls(recipe)}
    layer = replace(recipe.layers[-1], **{key: value for key, value in CHANGES.items() if key in keys})
    layer = replace(layer, warp=layer.warp and replace(layer.warp, strength=0.4))
    other = replace(recipe, layers=(*recipe.layers[:-1], layer))
    return other, controls(other)


@pytest.mark.parametrize("target", consumers.cases(consumers.EXPORTS))
def test_inputs_act_like_the_settings(target, tmp_path):
    jobs, wanted = [], {}
    for name in CASES if target in ("glsl", "osl") else ["warped", "multifractal"]:
        wanted[name], inputs = changed(CASES[name])
        values = {c.socket if target == "osl" else f"noiseloom_{c.table.name}": c.value for c in inputs}
        jobs.append(consumers.Job(CASES[name], POINTS, values))
    for (name, recipe), result in zip(wanted.items(), consumers.sample(target, jobs, tmp_path), strict=True):
        assert Reference(recipe, POINTS).compare(result[:, 0], result[:, 1:]).shares.max() < 2, name


@pytest.mark.parametrize("target", consumers.cases([target for target in consumers.EXPORTS if target != "hlsl"]))
def test_inputs_start_at_the_recipes_settings(target, tmp_path):
    recipe, _ = changed(CASES["warped"])
    (result,) = consumers.sample(target, [consumers.Job(recipe, POINTS, {})], tmp_path)
    assert Reference(recipe, POINTS).compare(result[:, 0], result[:, 1:]).agrees


@pytest.mark.parametrize("name", ["tiled", "far"])
def test_octaves_placed_in_float64_stay_built_in(name):
    assert [control.key for control in controls(CASES[name])] == ["seed", "gain", "amplitude"]


@pytest.mark.parametrize(
    "layer", [*({"family": name} for name in FAMILIES), *({"fractal": name} for name in FRACTALS)], ids=str
)
def test_no_constant_depends_on_a_control(layer):
    recipe = stack({**layer, "offset": (1, 2), "warp": Warp()})
    before, after = (bound_program(r, binder(r)).function for r in (recipe, changed(recipe)[0]))
    assert before == after


def test_the_curl_follows_the_uniforms():
    recipe, inputs = changed(CASES["warped"])
    source = noiseloom.shader(CASES["warped"], "glsl", curl=True, uniforms=True)
    body = "vec3 c = noiseloom_curl(vec3(inputs[0], inputs[1], inputs[2]), inputs[3]);"
    body += "outputs[0] = c.x; outputs[1] = c.y; outputs[2] = c.z;"
    curl = glsl.run(source, body, POINTS, 3, uniforms={f"noiseloom_{c.table.name}": c.value for c in inputs})
    np.testing.assert_allclose(curl, noiseloom.sample_curl(recipe, POINTS), atol=1e-3)


def test_uniforms_compile_without_initial_values_on_es():
    glsl.check_compiles(noiseloom.shader(CASES["eroded"], "glsl", uniforms=True), "300 es")
