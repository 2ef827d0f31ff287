"""The viewport preview, drawn off screen by Blender's gpu module: OpenGL in 4.5 and 5.2, Vulkan in 5.3."""

import re

import bpy
import gpu
import numpy as np
import pytest
from mathutils import Matrix

import displaced_sphere as sphere
import noiseloom
from noiseloom import presets
from noiseloom.backends.shader.blocks import Block
from noiseloom.blender.data import recipes
from noiseloom.blender.gpu import device, preview
from noiseloom.shaders import preview as shading

VIEW = Matrix.Translation((0, 0, -5))
PROJECTION = Matrix.Diagonal((2 / sphere.SPAN, 2 / sphere.SPAN, -0.1, 1))


@pytest.fixture
def settings(use_recipe):
    use_recipe(sphere.LAYER)
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=6, calc_uvs=False)
    bpy.context.object.data.shade_smooth()
    device.start()
    return bpy.context.scene.noiseloom_preview


def drawn(view=VIEW, projection=PROJECTION, behind=1):
    context, side = bpy.context, sphere.SIDE
    depsgraph = context.evaluated_depsgraph_get()
    color, depth = (gpu.types.GPUTexture((side, side), format=kind) for kind in ("RGBA32F", "DEPTH_COMPONENT32F"))
    frame = gpu.types.GPUFrameBuffer(color_slots=color, depth_slot=depth)
    with frame.bind():
        frame.clear(color=(-1, -1, -1, -1), depth=behind)
        preview.draw(preview.shown_objects(context), context.scene, depsgraph, view, projection)
        pixels = frame.read_color(0, 0, side, side, 4, 0, "FLOAT")
    pixels.dimensions = side * side * 4
    return np.reshape(pixels, (side, side, 4))[..., 0]


def assert_shows_values(values):
    low, high = recipes.read(bpy.context.scene.noiseloom_recipe).bounds()
    np.testing.assert_allclose(drawn() ** (1 / shading.DISPLAY_GAMMA) * (high - low) + low, values, atol=5e-3)


def lit(normals):
    return shading.AMBIENT + (1 - shading.AMBIENT) * np.maximum(normals @ shading.LIGHT, 0) ** 2


def test_value(settings):
    settings.mode = "VALUE"
    assert_shows_values(sphere.expected(0)[0])


def test_threshold(settings):
    settings.mode, settings.threshold = "THRESHOLD", float(np.median(sphere.expected(0)[0]))
    margin = sphere.expected(0)[0] - settings.threshold
    np.testing.assert_array_equal(drawn()[abs(margin) > 5e-3], margin[abs(margin) > 5e-3] > 0)


def test_relief(settings):
    settings.mode, settings.strength = "RELIEF", 0.5
    np.testing.assert_allclose(drawn(), lit(sphere.expected(0.5, is_displaced=False)[1]), atol=0.01)


def test_sliders_and_time_compile_nothing(settings, monkeypatch):
    texture = bpy.context.scene.noiseloom_recipe
    layer, settings.mode = texture.noiseloom.layers[0], "VALUE"
    layer.use_evolve = True
    drawn()
    monkeypatch.setattr(Block, "code", lambda _: pytest.fail("compiled"))
    layer.seed, layer.frequency, layer.octaves, layer.offset[0] = 8, 0.7, 2.5, 1e7
    bpy.context.scene.frame_set(13)
    assert_shows_values(sphere.expected(0, recipe=recipes.read(texture), time=0.5)[0])


def test_it_follows_a_displaced_mesh_and_samples_it_at_rest(settings):
    settings.mode = "VALUE"
    drawn()
    bpy.ops.noiseloom.displace(strength=sphere.STRENGTH)
    assert_shows_values(sphere.expected()[0])
    texture = bpy.context.scene.noiseloom_recipe
    texture.noiseloom.layers[0].seed = 5
    values, normals = sphere.expected(recipe=recipes.read(texture))
    assert_shows_values(values)
    settings.mode = "RELIEF"
    np.testing.assert_allclose(drawn(), lit(normals), atol=0.02)


def test_a_mesh_without_faces_draws_nothing(settings):
    bpy.context.object.data.clear_geometry()
    assert (drawn() == -1).all()


@pytest.mark.parametrize("name", presets.names())
def test_the_code_keeps_to_what_metal_takes(name):
    code = Block.of(*shading.program(presets.load(name), shading.Look("relief", 0, 0, 1), np.eye(3))).code()
    text = re.sub("//.*", "", code.functions)
    at_file_scope = re.findall(r"(?m)^\w.*", text)
    assert all(re.match(r"(float|int|bool) noiseloom_\w+\(", line) for line in at_file_scope)  # no arrays, no uniforms
    assert not re.search(r"(float|int|vec\d)\[|#", text)  # no array constructors, no preprocessor
    assert not re.search(r"\b(constant|device|fragment|half|kernel|new|signed|template|this|thread|vertex)\b", text)


@pytest.mark.parametrize("space", ["WORLD", "OBJECT"])
def test_it_samples_where_the_displacement_does(settings, space):
    obj, settings.mode = bpy.context.object, "VALUE"
    obj.location.z, obj.noiseloom.space_object = 1, bpy.data.objects.new("Space", None)
    bpy.ops.noiseloom.displace(strength=0, space=space)
    assert_shows_values(sphere.expected(0, recipe=sphere.RAISED)[0])


def test_it_samples_the_uvs_that_the_displacement_does(settings):
    bpy.ops.object.delete()
    bpy.ops.mesh.primitive_plane_add(size=2)
    settings.mode = "VALUE"
    bpy.ops.noiseloom.displace(strength=0)
    drawn()
    bpy.context.object.noiseloom.space = "UV"
    centers = ((np.arange(sphere.SIDE) + 0.5) / sphere.SIDE - 0.5) * sphere.SPAN
    assert_shows_values(noiseloom.sample(sphere.RECIPE, np.dstack(np.meshgrid(centers, centers)) / 2 + 0.5))


def test_far_away_it_still_wins_against_the_meshs_own_rounded_depth(settings):
    bpy.ops.object.delete()
    bpy.ops.mesh.primitive_plane_add(size=2000)
    near, far, distance = 0.01, 1000, 800  # the viewport's default clipping
    a, b = (near + far) / (near - far), 2 * near * far / (near - far)
    perspective = Matrix(((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, a, b), (0, 0, -1, 0)))
    depth = (b / distance - a + 1) / 2
    assert (drawn(Matrix.Translation((0, 0, -distance)), perspective, depth - 3 * 2**-24) >= 0).all()
