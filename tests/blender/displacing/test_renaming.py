"""Renaming what a displacement reads."""

import bpy
import numpy as np
import pytest

from meshes import GENTLE, grid, shown
from noiseloom.blender.live import scheduler


@pytest.fixture
def obj(use_recipe):
    use_recipe(GENTLE)
    obj = grid(4)
    obj.vertex_groups.new(name="Other")
    obj.vertex_groups.new(name="Group").add(list(range(10)), 1, "REPLACE")
    obj.data.attributes.new("Values", "FLOAT", "POINT").data.foreach_set("value", np.linspace(0, 1, 25))
    return obj


@pytest.mark.parametrize(
    ("key", "old", "owner"),
    [("mask", "Group", "vertex_groups"), ("mask", "Values", "data.attributes"), ("uv_map", "UVMap", "data.uv_layers")],
)
def test_the_setting_follows_the_new_name(obj, key, old, owner):
    bpy.ops.noiseloom.displace(space="UV", **{key: old})
    before = shown(obj)[0][:, 2]
    obj.path_resolve(owner)[old].name = "道"
    obj.noiseloom.strength *= 2
    np.testing.assert_allclose(shown(obj)[0][:, 2], 2 * before, atol=1e-6)
    assert (getattr(obj.noiseloom, key), scheduler.problem(obj)) == ("道", "")


def test_a_deleted_group_is_not_mistaken_for_another(obj):
    bpy.ops.noiseloom.displace(mask="Group")
    obj.vertex_groups["Other"].name = "Renamed"
    bpy.context.view_layer.update()
    obj.vertex_groups.remove(obj.vertex_groups["Group"])
    bpy.context.view_layer.update()
    assert obj.noiseloom.mask == "Group"
    assert "no vertex group" in scheduler.problem(obj)
