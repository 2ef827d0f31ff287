"""The one mechanism behind all live results."""

import subprocess
import sys
import threading
from pathlib import Path

import bpy
import numpy as np
import pytest

import noiseloom
from baked_scenes import first_layer, pixels
from meshes import GENTLE, add, grid, select, shown
from noiseloom.blender import registration
from noiseloom.blender.data import mesh_results
from noiseloom.blender.live import renders, scheduler
from noiseloom.blender.live.baked_images import BakedImage
from noiseloom.blender.live.displacement import Displacement
from users_work import reopen

ops = bpy.ops.noiseloom


@pytest.fixture
def ran(monkeypatch):
    """The names of the datablocks that have been updated, in order."""
    names = []
    for kind in registration.RESULTS:

        def update(self, block, now, update=kind.update):
            names.append(block.name)
            update(self, block, now)

        monkeypatch.setattr(kind, "update", update)
    return names


def test_there_is_one_handler_for_each_event():
    for handlers in (entry for entry in bpy.app.handlers if isinstance(entry, list)):
        assert sum(handler.__module__.startswith("noiseloom") for handler in handlers) <= 1


def test_only_what_depends_on_a_change_runs_and_in_order(use_recipe, ran):
    for name in "AB":
        use_recipe(GENTLE, name=name)
        grid(2).name = name
        ops.displace()
        ops.create_osl_material()
        ops.bake_detail(width=4, height=4)
        bpy.context.object.active_material.name = f"{name} Material"
    bystander = add("cube")
    for _ in range(2):
        bystander.location.x += 1
        ran.clear()
        bpy.context.view_layer.update()
    bpy.context.scene.frame_set(1)
    assert not ran
    bpy.data.textures["A"].noiseloom.layers[0].seed = 9
    bpy.context.view_layer.update()
    assert ran == ["A", "A Normal", "A Material"]


def test_an_image_follows_a_recipe_that_the_scene_does_not_use(use_recipe):
    use_recipe(GENTLE, name="A")
    ops.bake(width=4, height=4, maps={"HEIGHT"})
    before, layer = pixels("A Height"), first_layer()
    use_recipe(GENTLE, name="B")
    layer.amplitude = 2
    bpy.context.view_layer.update()
    np.testing.assert_allclose(pixels("A Height")[..., 0], 2 * before[..., 0], atol=1e-6)


@pytest.mark.parametrize(("kind", "step"), [(Displacement, "update"), (BakedImage, "update"), (BakedImage, "store")])
def test_a_result_that_fails_stops_no_other_and_no_save(use_recipe, monkeypatch, tmp_path, kind, step):
    use_recipe(GENTLE)
    objects = [grid(4), grid(4)]
    select(*objects)
    ops.displace()
    ops.bake(width=4, height=4)
    first, work = "Grid" if kind is Displacement else "recipe Height", getattr(kind, step)

    def fail_for_the_first(self, block, *arguments):
        if block.name == first:
            raise MemoryError("no room")
        work(self, block, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(kind, step, fail_for_the_first)
        first_layer().seed = 9
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
        assert scheduler.problems() == [(first, "no room")]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "b.blend"))
    assert not scheduler.problems()
    expected = shown(objects[1])[0], pixels("recipe Normal")
    noiseloom.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    np.testing.assert_array_equal(shown(bpy.data.objects["Grid.001"])[0], expected[0])
    np.testing.assert_array_equal(pixels("recipe Normal"), expected[1])


def test_in_a_window_the_timer_finishes_long_work_and_spares_a_stroke_made_meanwhile(use_recipe, monkeypatch, tmp_path):
    recipe = use_recipe(GENTLE)
    ops.bake(width=1024, height=1024)
    monkeypatch.setattr(scheduler, "_slice", lambda: 0)
    monkeypatch.setattr(scheduler, "SLICE_SECONDS", 0.001)
    first_layer().amplitude = 2
    bpy.context.view_layer.update()
    scheduler._tick()
    bpy.data.images["recipe Normal"].pixels[0] = 7
    painted, ticks = pixels("recipe Normal"), 0
    while scheduler._tick() < scheduler._IDLE_SECONDS:
        ticks += 1
        assert ticks < 1000
    np.testing.assert_allclose(
        pixels("recipe Height")[..., 0], 2 * noiseloom.sample_grid(recipe, (1024,) * 2), atol=1e-5
    )
    reopen(tmp_path / "a.blend")
    np.testing.assert_array_equal(pixels("recipe Normal"), painted)


def test_the_timer_secures_an_image_after_save_as(use_recipe, tmp_path):
    use_recipe(GENTLE)
    ops.bake(width=8, height=8, maps={"HEIGHT"})
    expected = pixels(image := bpy.data.images[0])
    with bpy.context.temp_override(edit_image=image):
        bpy.ops.image.save_as(filepath=str(tmp_path / "height.png"))
    scheduler._tick()
    image.reload()
    np.testing.assert_array_equal(pixels(image), expected)
    assert [scheduler._tick() for _ in range(3)][-1] == scheduler._IDLE_SECONDS


def test_an_unlocked_renders_thread_leaves_the_writing_to_the_main_thread(use_recipe, monkeypatch):
    """The window tour does this with a real render."""
    use_recipe({**GENTLE, "evolve": 1})
    obj, scene = grid(4), bpy.context.scene
    ops.displace()
    scene.render.use_lock_interface, before = False, shown(obj)[0]
    depsgraph, writers, store = bpy.context.evaluated_depsgraph_get(), [], mesh_results.store
    monkeypatch.setattr(mesh_results, "store", lambda *a: (writers.append(threading.current_thread()), store(*a)))
    scene.frame_current = 9
    thread = threading.Thread(target=scheduler.HANDLERS["frame_change_post"], args=(scene, depsgraph))
    thread.start()
    while thread.is_alive():
        renders.take_over()
    assert writers == [threading.main_thread()]
    assert np.abs(shown(obj)[0] - before).max() > 0.01


def test_a_script_that_leaves_the_add_on_registered_exits():
    script = "import bpy, noiseloom; noiseloom.register()"
    subprocess.run([sys.executable, "-c", script], cwd=Path(noiseloom.__file__).parents[1], check=True, timeout=120)
