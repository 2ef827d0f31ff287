"""Large meshes, and the ways to displace them: ours, Geometry Nodes and the Displace modifier."""

import itertools
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from numpy.typing import ArrayLike, NDArray

import noiseloom
from noiseloom.blender.data.node_writer import NodeWriter

from .timing import Work

OCTAVES, FREQUENCY, STRENGTH = 6, 2.0, 0.2
ops: Any = bpy.ops


def _quads(name: str, points: ArrayLike, corners: NDArray[np.integer]) -> Any:
    """Flat-shaded, as new meshes are."""
    mesh: Any = bpy.data.meshes.new(name)
    mesh.vertices.add(np.size(points) // 3)
    mesh.loops.add(corners.size)
    mesh.polygons.add(corners.size // 4)
    mesh.vertices.foreach_set("co", np.ravel(points).astype(np.float32))
    mesh.loops.foreach_set("vertex_index", corners.astype(np.int32).ravel())
    mesh.polygons.foreach_set("loop_start", np.arange(0, corners.size, 4, dtype=np.int32))
    mesh.update(calc_edges=True)
    mesh.shade_flat()
    return mesh


def sheet(side: int, shape: str) -> Any:
    """Of about side x side vertices. The sphere has a seam and poles of split vertices; a soup shares none."""
    side //= 2 if shape == "soup" else 1
    v, u = np.indices((side, side)).reshape(2, -1) / (side - 1)
    first = (np.arange(side - 1)[:, None] * side + np.arange(side - 1)).reshape(-1, 1)
    corners = first + np.array([0, 1, side + 1, side])
    if shape in ("sphere", "soup"):
        ring = np.sin(np.pi * v)
        points = np.transpose([ring * np.cos(2 * np.pi * u), ring * np.sin(2 * np.pi * u), -np.cos(np.pi * v)])
    else:
        roughness = 0.6 / side * (shape == "scan")  # which creases about every fourth vertex
        points = np.transpose([2 * u, 2 * v, np.random.default_rng(0).normal(0, roughness, side * side)])
    if shape == "soup":
        return _quads(shape, points[corners], np.arange(corners.size))
    mesh = _quads(shape, points, corners)
    if shape == "unwrapped grid":
        mesh.uv_layers.new().uv.foreach_set("vector", np.transpose([u, v]).astype(np.float32)[corners].ravel())
    return mesh


def new_object(mesh: Any) -> Any:
    context: Any = bpy.context
    obj = bpy.data.objects.new(mesh.name, mesh)
    context.collection.objects.link(obj)
    for other in context.scene.objects:
        other.select_set(other == obj)
    return obj


def finish(obj: Any) -> None:
    obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertex_normals[0]  # Blender computes them on demand


def slider(obj: Any, owner: Any, key: str) -> Work:
    settings = itertools.cycle([getattr(owner, key) * 1.01, getattr(owner, key)])

    def drag() -> None:
        setattr(owner, key, next(settings))
        finish(obj)

    return drag


def geometry_nodes(mesh: Any, texture: str = "ShaderNodeTexNoise", **options: str) -> Work:
    tree: Any = bpy.data.node_groups.new("Noise", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Mesh", in_out=way, socket_type="NodeSocketGeometry")
    nodes = NodeWriter(tree)
    noise = nodes.add(texture, **options)
    noise.inputs["Scale"].default_value, noise.inputs["Detail"].default_value = FREQUENCY, OCTAVES - 1
    if options.get("distance") == "MINKOWSKI":
        noise.inputs["Exponent"].default_value = noiseloom.Layer().exponent
    height = nodes.output("ShaderNodeMath", noise.outputs[0], STRENGTH, operation="MULTIPLY")
    offset = nodes.output("ShaderNodeVectorMath", nodes.output("GeometryNodeInputNormal"), height, operation="SCALE")
    nodes.add(
        "NodeGroupOutput", nodes.output("GeometryNodeSetPosition", nodes.output("NodeGroupInput"), None, None, offset)
    )
    obj = new_object(mesh)
    obj.modifiers.new("Noise", "NODES").node_group = tree
    return slider(obj, noise.inputs["Scale"], "default_value")


def displace_modifier(mesh: Any) -> Work:
    texture: Any = bpy.data.textures.new("Clouds", "CLOUDS")
    texture.noise_basis, texture.noise_depth, texture.noise_scale = "IMPROVED_PERLIN", OCTAVES - 1, 1 / FREQUENCY
    obj = new_object(mesh)
    modifier = obj.modifiers.new("Displace", "DISPLACE")
    modifier.texture, modifier.strength = texture, STRENGTH
    return slider(obj, modifier, "strength")


def import_recipe(seed: int) -> None:
    recipe = noiseloom.Recipe(layers=(noiseloom.Layer(seed=seed, frequency=FREQUENCY, octaves=OCTAVES),))
    with tempfile.TemporaryDirectory() as folder:
        recipe.save(Path(folder) / "recipe.json")
        ops.noiseloom.import_recipe(filepath=str(Path(folder) / "recipe.json"))


def displaced(mesh: Any, **options: Any) -> Any:
    import_recipe(0)
    obj = new_object(mesh)
    ops.noiseloom.displace(strength=STRENGTH, **options)
    finish(obj)
    return obj


def frequency_slider(obj: Any) -> Work:
    return slider(obj, obj.noiseloom.recipe.noiseloom.layers[0], "frequency")


def start() -> None:
    ops.wm.read_homefile(use_empty=True)
    noiseloom.register()
