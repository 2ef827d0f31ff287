"""The Godot shader. Its functions are also GLSL, which is how they run unless a Godot executable is given."""

import re

import numpy as np
import pytest

import consumers
import displaced_sphere as sphere
import noiseloom
from noiseloom import Layer, Recipe, Shape
from runners import glsl, godot

RECIPE = Recipe(
    name='岩 "a" */\n#include "x"',
    layers=(
        Layer(family="opensimplex2s", frequency=0.01, octaves=5),
        Layer(family="improved_perlin", frequency=3.1234567e-6, shape=(Shape(kind="power", exponent=1.5),)),
    ),
)
POINTS = np.float32([(10, 20, 0, 0), (-37.5, 12.25, 5.5, 0), (30100.125, -77700.5, -6400.75, 0)])
# The value and the gradient that Godot 4.6.3 rendered, with the Compatibility renderer.
FROM_GODOT = [
    (0.18934475, 0.03646515, 0.00170896, -0.00803703),
    (-0.25730920, -0.04045255, -0.01808954, -0.00174949),
    (0.01920813, 0.04749754, 0.00824868, -0.02050095),
]


@pytest.mark.parametrize("consumer", ["glsl", *["godot"] * bool(godot.EXECUTABLE)])
def test_the_functions_give_what_godot_rendered(consumer, tmp_path):
    source = noiseloom.shader(RECIPE, "godot_include")
    if consumer == "godot":
        (result,) = godot.sample(tmp_path, [(source, POINTS, {})])
    else:
        result = glsl.run(source, consumers.GLSL_BODY, POINTS, 4, version="420 core")
    np.testing.assert_allclose(result, FROM_GODOT, atol=1e-6)


def test_the_cpu_gives_what_godot_rendered():
    np.testing.assert_allclose(np.column_stack(noiseloom.sample_gradient(RECIPE, POINTS[:, :3])), FROM_GODOT, atol=1e-6)


def test_no_number_is_too_small_for_godots_fixed_point():
    numbers = re.findall(r"(?m)(?<![\w.])\d+\.?\d*(?:e-\d+)?", re.sub("//.*", "", noiseloom.shader(RECIPE, "godot")))
    assert min(float(number) for number in numbers if float(number)) >= 1e-4


def test_the_spatial_shader_holds_the_same_functions():
    functions = noiseloom.shader(RECIPE, "godot_include").partition("\n\n")[2].partition("float noiseloom_value(")[0]
    assert functions in noiseloom.shader(RECIPE, "gdshader")


if godot.EXECUTABLE:

    def test_the_spatial_shader_displaces_and_shades_in_godot(tmp_path):
        source = noiseloom.shader(sphere.RECIPE, "godot", uniforms=True).replace(
            "spatial;", "spatial; render_mode unshaded;"
        )
        (tmp_path / "a.gdshader").write_text(re.sub("ALBEDO = .*", "ALBEDO = NORMAL * 0.5 + 0.5;", source))
        statements = f"""var view = viewport(Vector2i({sphere.SIDE}, {sphere.SIDE}))
            var camera = Camera3D.new()
            camera.set_orthogonal({sphere.SPAN}, 1, 9)
            camera.position.y = 5
            camera.rotation.x = -PI / 2
            var mesh = MeshInstance3D.new()
            mesh.mesh = SphereMesh.new()
            mesh.mesh.radius = 1; mesh.mesh.height = 2; mesh.mesh.radial_segments = 256; mesh.mesh.rings = 128
            mesh.material_override = material("res://a.gdshader", {{"noiseloom_strength": {sphere.STRENGTH}}})
            view.add_child(camera); view.add_child(mesh)
            await save(view, "picture")"""
        godot.run(tmp_path, [line.strip() for line in statements.splitlines()])
        normals = np.fromfile(tmp_path / "picture", np.uint8).reshape(sphere.SIDE, sphere.SIDE, 3)[::-1] / 127.5 - 1
        assert sphere.degrees_between(normals, sphere.expected()[1]).max() < 1
