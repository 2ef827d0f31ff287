"""Masks that Blender stores in its own ways, and edits to them."""

import bpy
import numpy as np
import pytest

from meshes import CONSTANT, add, attribute, grid, shown
from noiseloom.blender.data import masks, mesh_data


@pytest.fixture
def painted(use_recipe):
    """A mesh with two groups, and the weights of the second."""
    use_recipe(CONSTANT)
    obj = grid(150)
    assert len(obj.data.vertices) > masks.FEW_VERTICES
    weights = np.float32(np.arange(len(obj.data.vertices)) % 7 / 6)
    obj.vertex_groups.new(name="Other").add(range(100), 0.3, "REPLACE")
    group = obj.vertex_groups.new(name="Mask")
    for weight in set(weights) - {0}:
        group.add(np.flatnonzero(weights == weight).tolist(), float(weight), "REPLACE")
    return obj, weights


@pytest.mark.parametrize("is_built", [False, True])
def test_a_group_is_read_in_bulk_and_nothing_is_left_behind(painted, monkeypatch, is_built):
    obj, weights = painted
    if is_built:
        obj.modifiers.new("Triangulate", "TRIANGULATE")
    monkeypatch.setattr(masks, "_by_hand", None)
    bpy.ops.noiseloom.displace(strength=1, mask="Mask")
    assert shown(obj)[0][:, 2] == pytest.approx(weights, abs=1e-6)
    assert (len(bpy.data.scenes), sum(tree.name[0] != "." for tree in bpy.data.node_groups), len(bpy.data.objects)) == (
        1,
        1,
        1 + is_built,
    )
    assert obj.data.users == 1


def test_painting_reads_a_group_once_and_leaves_nothing_behind(painted, monkeypatch):
    obj, weights = painted
    bpy.ops.noiseloom.displace(strength=1, mask="Mask")
    reads, by_nodes = [], masks._by_nodes
    monkeypatch.setattr(masks, "_by_nodes", lambda *arguments: reads.append(1) or by_nodes(*arguments))
    obj.vertex_groups["Mask"].add([0, 9], 0.25, "REPLACE")
    weights[[0, 9]] = 0.25
    assert shown(obj)[0][:, 2] == pytest.approx(weights, abs=1e-6)
    assert len(reads) == 1
    assert (len(bpy.data.scenes), sum(tree.name[0] != "." for tree in bpy.data.node_groups), len(bpy.data.objects)) == (
        1,
        1,
        1,
    )


def test_other_add_ons_can_read_the_graph_after_a_group_was_read_in_a_handler(painted):
    obj, seen = painted[0], []

    def read(_scene, depsgraph):
        seen.append({instance.object.name for instance in depsgraph.object_instances})

    bpy.ops.noiseloom.displace(strength=1, mask="Mask")
    bpy.app.handlers.depsgraph_update_post.append(read)
    try:
        obj.vertex_groups["Mask"].add([0], 0.25, "REPLACE")
        bpy.context.view_layer.update()
    finally:
        bpy.app.handlers.depsgraph_update_post.remove(read)
    assert seen[-1] == {obj.name}


@pytest.mark.parametrize(
    ("kind", "field", "full"), [("BYTE_COLOR", "color", (1,) * 4), ("INT8", "value", 1), ("BOOLEAN", "value", True)]
)
def test_an_edit_to_the_last_item_of_a_packed_attribute_is_seen(use_recipe, kind, field, full):
    use_recipe(CONSTANT)
    obj = grid(2)
    for item in obj.data.attributes.new("Mask", kind, "POINT").data:
        setattr(item, field, np.multiply(full, False).tolist())
    bpy.ops.noiseloom.displace(strength=1, mask="Mask")
    setattr(obj.data.attributes["Mask"].data[8], field, full)
    obj.data.update()
    assert shown(obj)[0][:, 2] == pytest.approx([0] * 8 + [1])


def test_the_same_numbers_on_another_domain_are_another_mask(use_recipe):
    use_recipe(CONSTANT)
    obj = add("torus")  # which has as many faces as vertices
    results = []
    for domain in ("POINT", "FACE"):
        mesh_data.write(obj.data, "Mask", np.float32(np.arange(576) % 2)[:, None], domain)
        obj.data.update()
        bpy.ops.noiseloom.displace(strength=1, mask="Mask")
        results.append(set(attribute(obj, "noiseloom_height").round(4).tolist()))
    assert results == [{0, 1}, {0.5}]
