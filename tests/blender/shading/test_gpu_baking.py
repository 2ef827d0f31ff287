"""Bakes through Blender's gpu module."""

import bpy
import numpy as np
import pytest

import noiseloom
from noiseloom import Layer, Recipe
from noiseloom.backends import arrays
from noiseloom.backends.shader import blocks
from noiseloom.blender.gpu import device, gpu_arrays, gpu_baking
from noiseloom.recipe import field

LAYER = {"family": "perlin", "frequency": 3, "octaves": 3}


@pytest.fixture(autouse=True)
def _fresh(use_recipe):
    use_recipe(LAYER)
    gpu_baking.state.trusted.clear()


@pytest.fixture
def draws(monkeypatch):
    """A list that grows with each evaluation on the GPU."""
    calls, evaluate = [], gpu_arrays.evaluate
    monkeypatch.setattr(gpu_arrays, "evaluate", lambda *args: calls.append(evaluate(*args)))
    return calls


def bake(device, **arguments):
    bpy.ops.noiseloom.bake(**{"width": 70, "height": 33, **arguments}, device=device)
    return np.array([image.pixels[:] for image in bpy.data.images if image.noiseloom.map])


@pytest.mark.parametrize(
    "arguments",
    [
        {"maps": {"HEIGHT", "NORMAL", "COLOR", "DISSOLVE"}},
        {"domain": "SPHERE", "maps": {"NORMAL"}},
        {"domain": "SURFACE", "maps": {"NORMAL"}},
    ],
    ids=["plane", "sphere", "surface"],
)
def test_the_gpu_gives_the_cpus_maps(arguments, draws):
    bpy.ops.mesh.primitive_monkey_add()
    expected = bake("CPU", **arguments)
    assert not draws
    np.testing.assert_allclose(
        bake("GPU", **arguments), expected, atol=1.01 / 255 if "domain" not in arguments else 1e-4
    )
    assert draws
    assert not gpu_baking.state.notice


def test_files_and_live_images_use_the_gpu_too(draws, tmp_path):
    bpy.context.scene.noiseloom_bake.device = "GPU"
    bpy.ops.noiseloom.export_maps(filepath=str(tmp_path / "a.png"), width=16, height=16, maps={"HEIGHT"})
    assert draws
    before = bake("GPU", maps={"HEIGHT"})
    draws.clear()
    bpy.context.scene.noiseloom_recipe.noiseloom.layers[0].seed = 4
    bpy.context.view_layer.update()
    assert draws
    assert np.abs(next(i for i in bpy.data.images if i.noiseloom.map).pixels[:] - before[0]).max() > 0.1


@pytest.mark.parametrize(
    ("old", "new", "cause"), [("return ", "retrun ", "GPU failed"), ("6.0", "9.0", "differ from the CPU")]
)
def test_a_failing_driver_leaves_the_bake_to_the_cpu(monkeypatch, capfd, old, new, cause):
    def broken(block, code=blocks.Block.code):
        return code(block)._replace(functions=code(block).functions.replace(old, new))

    expected = bake("CPU")
    monkeypatch.setattr(blocks.Block, "code", broken)
    np.testing.assert_array_equal(bake("GPU"), expected)
    assert cause in gpu_baking.state.notice
    assert "Baked on the CPU instead" in "".join(capfd.readouterr())


def test_auto_takes_the_gpu_only_in_a_window_without_native_code(monkeypatch):
    def takes_gpu(fastest, background):
        monkeypatch.setattr(arrays, "fastest_backend", lambda: fastest)
        monkeypatch.setattr(gpu_baking, "bpy", type("bpy", (), {"app": type("app", (), {"background": background})}))
        return gpu_baking.backend("AUTO") is not None

    assert [takes_gpu("numpy", False), takes_gpu("numpy", True), takes_gpu("native", False)] == [True, False, False]


def on_gpu(recipe, points):
    values = np.empty((1, len(points), 1), np.float32)
    gpu_arrays.evaluate(*field.program(recipe), [points[None]], [values])
    return values.ravel()


def test_more_samples_than_one_draw_takes():
    recipe, points = Recipe(), np.random.default_rng(0).random((gpu_arrays.MOST_SAMPLES + 5, 4), np.float32) * 9
    np.testing.assert_allclose(on_gpu(recipe, points), noiseloom.sample(recipe, points), atol=1e-5)


def test_a_crowded_block_drops_its_padding_and_an_overfull_one_is_refused(monkeypatch):
    recipe = Recipe(layers=(Layer(octaves=3), Layer(octaves=4, gain=0, frequency=0)))
    points = np.random.default_rng(0).random((99, 4), np.float32)
    monkeypatch.setattr(blocks, "MOST_VECTORS", 100)
    np.testing.assert_allclose(on_gpu(recipe, points), noiseloom.sample(recipe, points), atol=1e-5)
    monkeypatch.setattr(blocks, "MOST_VECTORS", 20)
    with pytest.raises(device.GpuError, match="too many layers"):
        on_gpu(recipe, points)


def test_a_handler_never_renders_to_open_a_context(monkeypatch):
    def no_context():
        raise SystemError

    bake("CPU", maps={"HEIGHT"})
    monkeypatch.setattr(device.gpu.platform, "backend_type_get", no_context)
    monkeypatch.delattr(device.gpu, "init", raising=False)
    bpy.context.scene.noiseloom_bake.device = "GPU"
    bpy.context.scene.noiseloom_recipe.noiseloom.layers[0].seed = 4
    bpy.context.view_layer.update()
    assert "first bake" in gpu_baking.state.notice
