"""The runners must be exact, or a parity test would measure them instead of the shader."""

import bpy
import numpy as np
import pytest

from runners import glsl, osl

COPY_SHADER = """
shader copy(vector Vector = 0, float Time = 0, output float Value = 0, output vector Gradient = 0) {
    Value = Time;
    Gradient = Vector;
}
"""


def awkward_floats(count, columns):
    """Return values of both signs from 1e-37 to 1e37, with every mantissa bit in use, and one row of zeros."""
    random = np.random.default_rng(0)
    values = random.choice([-1, 1], (count, columns)) * 10.0 ** random.uniform(-37, 37, (count, columns))
    values[count // 2] = 0
    return values.astype(np.float32)


def assert_same_bits(actual, expected):
    assert actual.dtype == np.float32
    np.testing.assert_array_equal(actual.view(np.uint32), expected.view(np.uint32), strict=True)


def assert_osl_copies(count):
    values = awkward_floats(count, 4)
    results = osl.run(COPY_SHADER, {"Vector": values[:, :3], "Time": values[:, 3]}, ["Value", "Gradient"])
    assert_same_bits(results["Gradient"], values[:, :3])
    assert_same_bits(results["Value"], values[:, 3])


def blender_state():
    context = bpy.context
    names = sorted(repr(datablock) for datablock in bpy.data.user_map())
    return names, context.scene, context.scene.render.engine, context.object, context.selected_objects, context.mode


@pytest.mark.parametrize("version", ["330 core", "300 es"])
@pytest.mark.parametrize(("count", "input_count", "output_count"), [(2, 1, 1), (256, 3, 5), (5000, 8, 12)])
def test_glsl_returns_its_inputs(version, count, input_count, output_count):
    inputs = awkward_floats(count, input_count)
    body = f"for (int j = 0; j < {output_count}; j++) outputs[j] = same(inputs[j % {input_count}]);"
    outputs = glsl.run("float same(float x) { return x; }", body, inputs, output_count, version=version)
    assert_same_bits(outputs, inputs[:, np.arange(output_count) % input_count])


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_glsl_point_samples_textures(channels):
    texels = np.random.default_rng(0).integers(0, 256, (3, 5, channels), dtype=np.uint8)
    rows, columns = np.indices((3, 5)).reshape(2, -1)
    off_center = np.column_stack([(columns + 0.2) / 5, (rows + 0.9) / 3])
    body = f"outputs[0] = texture(table, vec2(inputs[0], inputs[1]))[{channels - 1}];"
    outputs = glsl.run("uniform sampler2D table;", body, off_center, 1, {"unused": texels * 0, "table": texels})
    np.testing.assert_allclose(outputs[:, 0], texels[rows, columns, -1] / 255, atol=1e-6)


def test_glsl_raises_with_the_log():
    with pytest.raises(glsl.CompileError, match="undeclared_name"):
        glsl.run("", "outputs[0] = undeclared_name;", np.zeros((1, 1)), 1)


@pytest.mark.parametrize(
    ("expression", "version", "culprit"),
    [("dFdx(x)", "330 core", "vertex"), ("float(gl_VertexID)", "330 core", "fragment"), ("x * 2", "300 es", "vertex")],
)
def test_glsl_check_covers_stages_and_versions(expression, version, culprit):
    glsl.check_compiles("float f(float x) { return x; }", version)
    with pytest.raises(glsl.CompileError, match=culprit):
        glsl.check_compiles(f"float f(float x) {{ return {expression}; }}", version)


@pytest.mark.parametrize("count", [2, 3000])
def test_osl_returns_its_inputs(count):
    assert_osl_copies(count)


def test_osl_runs_each_new_source():
    for factor in 2, 3:
        source = f"shader scale(float X = 0, float Unset = {factor}, output float Y = 0) {{ Y = X * Unset; }}"
        assert osl.run(source, {"X": np.array([1, -2])}, ["Y"])["Y"].tolist() == [factor, -2 * factor]


def test_osl_raises_with_the_log():
    before = blender_state()
    with pytest.raises(osl.CompileError, match="undeclared_name"):
        osl.run(COPY_SHADER.replace("= Time", "= undeclared_name"), {"Time": np.zeros(1)}, ["Value"])
    assert blender_state() == before


@pytest.mark.parametrize("reset", ["read_factory_settings", "read_homefile"])
@pytest.mark.parametrize("use_empty", [False, True])
def test_osl_leaves_a_reloaded_file_as_it_was(reset, use_empty):
    getattr(bpy.ops.wm, reset)(use_empty=use_empty)
    before = blender_state()
    assert_osl_copies(10)
    assert blender_state() == before
