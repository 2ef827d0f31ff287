"""Things that users make, and ways to see whether a file still holds them."""

import bpy
import numpy as np

import noiseloom
from baked_scenes import pixels
from meshes import array


def reopen(path, with_addon=True):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    if not with_addon:
        noiseloom.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(path))


def material(name="Own"):
    made = bpy.data.materials.new(name)
    if made.node_tree is None:
        made.use_nodes = True
    return made


def set_pixels(image, values):
    image.pixels.foreach_set(np.ascontiguousarray(values, np.float32).ravel())
    return pixels(image)


def holds_pixels(expected):
    """Whether any image of the file has exactly these."""
    return any(image.size[0] and np.array_equal(pixels(image), expected) for image in bpy.data.images)


def node_group(name="Scatter"):
    """Returns the tree, and its input and output sockets, which are not linked."""
    tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    return tree, tree.nodes.new("NodeGroupInput").outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0]


def scatter(obj):
    """Add a modifier that keeps the mesh and puts flat-shaded cubes on it."""
    tree, given, result = node_group()
    kinds = ("DistributePointsOnFaces", "MeshCube", "InstanceOnPoints", "JoinGeometry")
    points, cube, instances, join = (tree.nodes.new(f"GeometryNode{kind}") for kind in kinds)
    points.inputs["Density"].default_value = 40 / max(sum(face.area for face in obj.data.polygons), 1e-6)
    for start, end in (
        (given, points.inputs[0]),
        (points.outputs[0], instances.inputs[0]),
        (cube.outputs[0], instances.inputs["Instance"]),
        (instances.outputs[0], join.inputs[0]),
        (given, join.inputs[0]),
        (join.outputs[0], result),
    ):
        tree.links.new(start, end)
    obj.modifiers.new("Scatter", "NODES").node_group = tree
    return tree


def instances():
    """The matrix and the corner normals of each instance in the scene."""
    found = [
        (np.array(one.matrix_world), array(one.object.data.corner_normals))
        for one in bpy.context.evaluated_depsgraph_get().object_instances
        if one.is_instance
    ]
    return [np.array(part) for part in zip(*found, strict=True)]
