"""Edits, animation, undo and files."""

import bpy
import numpy as np
import pytest

import noiseloom
from meshes import GENTLE, array, degrees, grid, positions, select, shown, value
from noiseloom.backends.llvm import kernel
from noiseloom.blender.data import displacement_inputs, recipes
from noiseloom.blender.data.node_writer import NodeWriter
from noiseloom.blender.live import scheduler

SIMPLE = {**GENTLE, "octaves": 1}


def assert_follows(obj, points=None, strength=None, time=0.0, **changes):
    points = shown(obj)[0] if points is None else points
    recipe = noiseloom.Recipe.from_dict({"layers": [{**SIMPLE, **changes}]})
    at = np.column_stack([points[:, :2], np.zeros(len(points)), np.full(len(points), time)])
    assert points[:, 2:] == pytest.approx((1 if strength is None else strength) * value(recipe, at), abs=1e-5)


@pytest.fixture
def obj(use_recipe):
    use_recipe(SIMPLE)
    made = grid(16)
    bpy.ops.noiseloom.displace(strength=1)
    return made


def layer():
    return bpy.context.scene.noiseloom_recipe.noiseloom.layers[0]


def test_sliders_update_without_compiling_or_surveying_again(obj, monkeypatch):
    layer().frequency = 1.6
    assert_follows(obj, frequency=1.6)
    monkeypatch.setattr(displacement_inputs, "survey", None)
    monkeypatch.setattr(kernel, "Module", None)
    layer().frequency, layer().seed, layer().amplitude = 2.5, 11, 0.7
    obj.noiseloom.strength = 0.5
    assert_follows(obj, strength=0.5, frequency=2.5, seed=11, amplitude=0.7)


def test_editing_the_mesh_refreshes_it(obj):
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.mesh.subdivide()
    bpy.ops.transform.translate(value=(0.3, 0, 0))
    layer().seed = 5
    bpy.ops.object.mode_set(mode="OBJECT")
    assert len(shown(obj)[0]) == 33 * 33
    assert_follows(obj, seed=5)
    obj.data.vertices[40].co.x += 0.02
    layer().seed = 6
    assert_follows(obj, seed=6)


def test_an_edit_after_a_displace_that_changed_nothing_is_seen(obj):
    bpy.ops.noiseloom.displace(strength=1)
    obj.data.vertices[40].co.x += 0.02
    assert_follows(obj)


def test_a_copy_of_the_mesh_keeps_its_own_attributes(obj):
    copy = obj.data.copy()
    before = array(copy.attributes["noiseloom_offset"].data)
    layer().seed = 6
    assert_follows(obj, seed=6)
    assert (array(copy.attributes["noiseloom_offset"].data) == before).all()


def test_painting_the_mask_refreshes_it(obj):
    group = obj.vertex_groups.new(name="Mask")
    obj.noiseloom.mask = "Mask"
    assert not shown(obj)[0][:, 2].any()
    group.add(range(len(obj.data.vertices)), 0.5, "REPLACE")
    assert_follows(obj, strength=0.5)


def test_a_broken_setting_keeps_the_last_result_and_says_why(obj):
    layer().family = "OPENSIMPLEX2"
    before = shown(obj)[0]
    bpy.context.scene.noiseloom_recipe.noiseloom.period = (2, 2, 0)
    assert (shown(obj)[0] == before).all()
    assert "layer 1" in scheduler.problem(obj)
    layer().family = "PERLIN"
    assert (shown(obj)[0] != before).any()
    assert not scheduler.problem(obj)


def animate(obj):
    """Returns what to expect at a frame."""
    layer().use_evolve = True
    for frame, frequency in ((1, 1.0), (25, 3.0)):
        layer().frequency = frequency
        layer().keyframe_insert("frequency", frame=frame)
    obj.noiseloom.driver_add("strength").driver.expression = "1 + frame / 10"
    # Frame 13 is halfway along any symmetric curve.
    return {
        f: {"frequency": 1 + (f - 1) / 12, "strength": 1 + f / 10, "time": (f - 1) / 24, "evolve": 1}
        for f in (13, 25, 1)
    }


def test_playback_in_any_order(obj):
    for frame, expected in animate(obj).items():
        bpy.context.scene.frame_set(frame)
        assert_follows(obj, **expected)
    assert bpy.context.scene.render.use_lock_interface


def test_keyframes_stay_with_their_layer(obj):
    frames, edit = animate(obj), bpy.ops.noiseloom.edit_list
    layers = obj.noiseloom.recipe.noiseloom.layers
    edit(list="LAYERS", action="ADD")
    layers[1].mute = True
    layers[1].driver_add("frequency").driver.expression = "7"
    for action, index in (("DOWN", 0), ("REMOVE", 0)):
        edit(list="LAYERS", action=action, index=index)
        for frame, expected in frames.items():
            bpy.context.scene.frame_set(frame)
            assert_follows(obj, **expected)


@pytest.mark.parametrize("hidden", ["hide_viewport", "hide_render"])
def test_a_hidden_coordinate_object_still_animates(obj, rendered, hidden):
    bpy.ops.object.empty_add()
    empty = obj.noiseloom.space_object = bpy.context.active_object
    obj.noiseloom.space = "OBJECT"
    empty.driver_add("location", 0).driver.expression = "frame"
    bpy.context.view_layer.update()
    setattr(empty, hidden, True)
    for frame in (2, 3):
        bpy.context.scene.frame_set(frame)
        assert_follows(obj, offset=[-frame, 0, 0])
        assert_follows(obj, rendered(obj, frame + 5), offset=[-frame - 5, 0, 0])


def test_animated_nodes_before_it_are_followed_in_renders_and_bakes(obj, rendered):
    tree = bpy.data.node_groups.new("Slide", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Mesh", in_out=way, socket_type="NodeSocketGeometry")
    nodes = NodeWriter(tree)
    slide = nodes.output("ShaderNodeCombineXYZ", nodes.output("GeometryNodeInputSceneTime"))
    nodes.add(
        "NodeGroupOutput", nodes.output("GeometryNodeSetPosition", nodes.output("NodeGroupInput"), None, None, slide)
    )
    obj.modifiers.new("Slide", "NODES").node_group = tree
    obj.modifiers.move(1, 0)
    bpy.context.scene.render.fps = 30
    assert_follows(obj)
    assert_follows(obj, rendered(obj, 13))
    with pytest.raises(RuntimeError, match="changes its mesh at frame 2"):
        bpy.ops.noiseloom.bake_animation(frame_end=3)
    assert_follows(obj)


def test_a_still_object_neither_locks_the_interface_nor_costs_playback(obj):
    updated = []
    bpy.app.handlers.frame_change_post.append(lambda _, graph: updated.extend(u.id.name for u in graph.updates))
    bpy.context.scene.frame_set(5)
    bpy.app.handlers.frame_change_post.pop()
    assert obj.name not in updated
    assert not bpy.context.scene.render.use_lock_interface


@pytest.mark.parametrize("subdivided", [False, True])
@pytest.mark.parametrize("persistent", [False, True])
def test_renders_in_any_order(obj, rendered, persistent, subdivided):
    bpy.context.scene.render.use_persistent_data = persistent
    if subdivided:
        obj.modifiers.new("Subdivision", "SUBSURF")
        obj.modifiers.move(1, 0)
    for frame, expected in animate(obj).items():
        assert_follows(obj, rendered(obj, frame), **expected)


@pytest.mark.parametrize("engine", ["CYCLES", "EEVEE"])
def test_real_engines_render_each_frame_of_an_animation(obj, engine, tmp_path):
    frames = animate(obj)
    scene, material = bpy.context.scene, bpy.data.materials.new("Height")
    if material.node_tree is None:
        material.use_nodes = True
    nodes = material.node_tree.nodes
    raised = nodes.new("ShaderNodeVectorMath")
    raised.inputs[1].default_value = (5, 5, 5)
    material.node_tree.links.new(nodes.new("ShaderNodeNewGeometry").outputs["Position"], raised.inputs[0])
    material.node_tree.links.new(raised.outputs[0], nodes["Material Output"].inputs[0])
    obj.data.materials.append(material)
    bpy.ops.object.camera_add(location=(0.25, 0.5, 9))
    scene.camera = bpy.context.active_object
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 1e-3
    eevee = "BLENDER_EEVEE" if bpy.app.version >= (5,) else "BLENDER_EEVEE_NEXT"
    scene.render.engine = engine if engine == "CYCLES" else eevee
    scene.cycles.samples = scene.eevee.taa_render_samples = 1
    scene.cycles.use_denoising = False
    scene.render.resolution_x = scene.render.resolution_y = 4
    scene.render.image_settings.file_format, scene.render.filepath = "OPEN_EXR", str(tmp_path / "#")
    scene.frame_end, scene.frame_step = 25, 12
    bpy.ops.render.render(animation=True)
    for frame, expected in frames.items():
        height = bpy.data.images.load(str(tmp_path / f"{frame}.exr")).pixels[2] - 5
        recipe = noiseloom.Recipe.from_dict({"layers": [{**SIMPLE, "evolve": 1, "frequency": expected["frequency"]}]})
        assert height == pytest.approx(
            expected["strength"] * value(recipe, [[0.25, 0.5, 0, expected["time"]]]).item(), abs=0.01
        )


def reopened_without_the_addon(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    noiseloom.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return bpy.data.objects["Grid"]


@pytest.mark.parametrize("hidden", [False, True])
def test_the_file_shows_the_latest_result_without_the_addon(obj, tmp_path, hidden):
    obj.hide_viewport = hidden
    layer().seed = 8
    obj = reopened_without_the_addon(tmp_path / "still.blend")
    obj.hide_viewport = False
    assert_follows(obj, seed=8)
    bpy.ops.wm.save_mainfile()
    noiseloom.register()
    bpy.ops.wm.revert_mainfile()
    layer().seed = 9
    assert_follows(bpy.data.objects["Grid"], seed=9)


def test_a_baked_animation_plays_without_the_addon(obj, tmp_path):
    frames, normals = animate(obj), {}
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        normals[frame] = shown(obj)[1]
    bpy.ops.noiseloom.bake_animation(frame_end=25)
    assert bpy.context.scene.frame_current == 1
    obj = reopened_without_the_addon(tmp_path / "baked.blend")
    for frame, shows in ((13, 13), (25, 25), (1, 1), (99, 25), (-5, 1)):
        bpy.context.scene.frame_set(frame)
        assert_follows(obj, **frames[shows])
        assert degrees(shown(obj)[1], normals[shows]).max() < 0.01
    noiseloom.register()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "baked.blend"))
    obj = bpy.data.objects["Grid"]
    for operator in (bpy.ops.noiseloom.displace, bpy.ops.noiseloom.apply_displacement):
        with pytest.raises(RuntimeError, match="free that bake first"):
            operator()
    bpy.ops.noiseloom.free_animation()
    layer().seed = 4
    bpy.context.scene.frame_set(13)
    assert_follows(obj, seed=4, **frames[13])
    assert len(bpy.data.objects) == 1


def test_undo_and_redo(use_recipe):
    use_recipe(SIMPLE)
    grid(16)
    bpy.ops.ed.undo_push()
    for step in (
        lambda: bpy.ops.noiseloom.displace(strength=1),
        lambda: setattr(layer(), "seed", 8),
        lambda: bpy.data.meshes[0].vertices[5].co.__setitem__(0, -0.4),
        bpy.ops.noiseloom.remove_displacement,
    ):
        step()
        bpy.ops.ed.undo_push()
    states = [None, 3, 8, 8, None]
    for move, position in [
        *((bpy.ops.ed.undo, p) for p in (3, 2, 1, 0)),
        *((bpy.ops.ed.redo, p) for p in (1, 2, 3, 4)),
    ]:
        move()
        assert_follows(
            bpy.data.objects["Grid"], strength=0 if states[position] is None else 1, seed=states[position] or 0
        )


@pytest.mark.parametrize("subdivided", [False, True])
def test_an_appended_object_stays_live(obj, tmp_path, subdivided):
    if subdivided:
        obj.modifiers.new("Subdivision", "SUBSURF")
        obj.modifiers.move(1, 0)
    path = tmp_path / "library.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.append(directory=f"{path}/Object/", filename="Grid")
    obj = bpy.data.objects["Grid"]
    assert_follows(obj)
    obj.noiseloom.recipe.noiseloom.layers[0].seed = 12
    assert_follows(obj, seed=12)
    assert bpy.context.scene.objects[:] == [obj]


def test_linked_data(use_recipe, tmp_path):
    use_recipe(SIMPLE)
    grid(16)
    path = str(tmp_path / "library.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(path, link=True) as (source, target):
        target.objects, target.textures = source.objects, source.textures
    linked, bpy.context.scene.noiseloom_recipe = target.objects[0], target.textures[0]
    local = bpy.data.objects.new("Local", linked.data)
    for each in linked, local:
        bpy.context.collection.objects.link(each)
    select(linked)
    with pytest.raises(RuntimeError, match="Grid is linked"):
        bpy.ops.noiseloom.displace()
    select(local)
    bpy.ops.noiseloom.displace(strength=1)
    assert_follows(local)
    assert not positions(linked.data)[:, 2].any()
    assert recipes.read(local.noiseloom.recipe).layers[0].seed == 3


def test_nothing_is_remembered_of_deleted_objects_or_closed_files(obj):
    assert len(scheduler._schedule.all()) == 1
    bpy.ops.object.duplicate()
    bpy.ops.object.delete()
    assert len(scheduler._schedule.all()) == 1
    bpy.ops.wm.read_homefile(use_empty=True)
    assert not scheduler._schedule.all()
