import bpy
import numpy as np
import pytest

import noiseloom
from noiseloom.backends.shader.blocks import Block
from noiseloom.blender.gpu import device
from noiseloom.blender.nodes import osl_scripts
from noiseloom.blender.ui import parity
from noiseloom.shaders.parity import Reference, slice_points

LAYER = {"family": "perlin", "frequency": 1.7, "octaves": 4, "fractal": "ridged"}


@pytest.fixture(autouse=True)
def _recipe(use_recipe):
    use_recipe(LAYER)


def check():
    """Each target's result, and the share of red in the left and the right half of the picture."""
    bpy.ops.noiseloom.check_parity()
    report = bpy.context.scene.noiseloom_parity
    pixels = np.reshape(report.image.pixels, (parity.SIDE, -1, 4))
    return report.results, [half.mean() for half in np.hsplit(pixels[..., 0] > pixels[..., 1], 2)]


def test_the_targets_agree_and_only_the_picture_is_left():
    before = [len(blocks) for blocks in (bpy.data.objects, bpy.data.scenes, bpy.data.materials, bpy.data.texts)]
    check()
    results, red = check()
    assert [(result.name, result.agrees) for result in results] == [("GPU", True), ("OSL", True)]
    assert all(result.value < 1e-5 and result.gradient < 1e-4 for result in results)
    assert red == [0, 0]
    assert [len(blocks) for blocks in (bpy.data.objects, bpy.data.scenes, bpy.data.materials, bpy.data.texts)] == before
    assert [image.name for image in bpy.data.images if image.type != "RENDER_RESULT"] == ["Noiseloom Parity"]


def test_it_notices_wrong_osl(monkeypatch):
    monkeypatch.setattr(parity, "shader", lambda *args: noiseloom.shader(*args).replace("15.0", "15.01"))
    results, (left, right) = check()
    assert [result.agrees for result in results] == [True, False]
    assert results["OSL"].value > 1e-3
    assert left == 0
    assert right > 0.5


def test_it_notices_a_wrong_gradient_on_the_gpu(monkeypatch):
    def wrong(block, code=Block.code):
        return code(block)._replace(functions=code(block).functions.replace("value_dz = ", "value_dz = 1.01 * "))

    monkeypatch.setattr(Block, "code", wrong)
    results, (left, right) = check()
    device.forget()
    assert [result.agrees for result in results] == [False, True]
    assert results["GPU"].value < 1e-5
    assert left > 0.2
    assert right == 0


def test_a_single_nan_is_a_difference():
    reference = Reference(noiseloom.Recipe(), slice_points(noiseloom.Recipe(), parity.SIDE, 0))
    values = reference.values.copy()
    values[7] = np.nan
    assert not reference.compare(values, reference.gradients).agrees


def test_a_target_that_cannot_run_is_named_and_not_passed(monkeypatch):
    monkeypatch.setattr(osl_scripts, "obstacle", lambda: "No OSL here")
    results, _ = check()
    assert (results["GPU"].agrees, results["OSL"].agrees, results["OSL"].fault) == (True, False, "No OSL here")


def test_results_go_stale_with_the_recipe():
    check()
    assert parity.is_current(bpy.context.scene)
    bpy.context.scene.noiseloom_recipe.noiseloom.layers[0].seed += 1
    assert not parity.is_current(bpy.context.scene)


def test_a_copied_scene_keeps_its_own_picture():
    check()
    copy = bpy.context.scene.copy()
    check()
    assert copy.noiseloom_parity.image != bpy.context.scene.noiseloom_parity.image
