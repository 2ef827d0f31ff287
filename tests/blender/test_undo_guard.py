"""Undo in the order of the interface, which stores a step before the handlers run. A failure here is a crash."""

import bpy
import numpy as np
import pytest

from meshes import GENTLE, add, shown
from noiseloom.blender.data import modifiers
from noiseloom.blender.live import scheduler
from noiseloom.blender.nodes import osl_material


def cube():
    return bpy.data.objects["Cube"]


def as_in_the_interface(change):
    for _ in range(2):  # the second step has every datablock at rest
        bpy.context.view_layer.update()
        bpy.ops.ed.undo_push()
    changed = change()
    handlers = bpy.app.handlers.depsgraph_update_post
    kept = handlers[:]
    handlers.clear()
    bpy.ops.ed.undo_push()
    handlers.extend(kept)
    changed.update_tag()
    bpy.context.view_layer.update()


@pytest.fixture(autouse=True)
def scene(use_recipe):
    use_recipe(GENTLE)
    add("cube").vertex_groups.new(name="Mask").add([0, 1, 2], 1, "REPLACE")
    bpy.ops.noiseloom.displace(mask="Mask")


def move_a_vertex():
    cube().data.vertices[0].co.x -= 0.5
    return cube().data


def rename_the_mask():
    cube().vertex_groups[0].name = "Other"
    return cube().data


@pytest.mark.parametrize("change", [move_a_vertex, rename_the_mask])
def test_a_change_to_a_subdivided_mesh(change):
    bpy.ops.noiseloom.subdivide()
    before = shown(cube())[0]
    as_in_the_interface(change)
    after = shown(cube())[0]
    for move, expected in [(bpy.ops.ed.undo, before), (bpy.ops.ed.redo, after)] * 2:
        move()
        np.testing.assert_array_equal(shown(cube())[0], expected)
        assert (scheduler.problem(cube()), cube().noiseloom.mask) == ("", cube().vertex_groups[0].name)
    bpy.context.scene.frame_set(2)
    assert len(bpy.data.objects) == 2


def test_undoing_something_else_keeps_the_carrier():
    bpy.ops.noiseloom.subdivide()
    bpy.context.view_layer.update()
    carrier = modifiers.result_meshes(cube())[0].session_uid
    as_in_the_interface(lambda: bpy.data.materials.new("Other") and bpy.context.scene)
    bpy.ops.ed.undo()
    bpy.context.view_layer.update()
    assert modifiers.result_meshes(cube())[0].session_uid == carrier


def test_a_script_that_went_to_a_new_text():
    def script():
        return cube().active_material.node_tree.nodes[osl_material.SCRIPT]

    def change():
        bpy.context.scene.noiseloom_recipe.noiseloom.layers[0].family = "VALUE"
        return bpy.context.scene.noiseloom_recipe

    bpy.ops.noiseloom.create_osl_material()
    script().script.write("// mine\n")
    as_in_the_interface(change)
    assert len(bpy.data.texts) == 2
    bpy.ops.ed.undo()
    bpy.context.view_layer.update()
    assert script().script in bpy.data.texts[:]
    assert "perlin" in script().script.as_string()


def test_a_material_that_was_copied_for_other_coordinates():
    def change():
        cube().noiseloom.space = "WORLD"
        return cube()

    bpy.ops.noiseloom.create_osl_material()
    bpy.ops.object.duplicate()
    as_in_the_interface(change)
    assert len(bpy.data.materials) == 2
    bpy.ops.ed.undo()
    bpy.context.view_layer.update()
    assert [cube().active_material] == bpy.data.materials[:]
