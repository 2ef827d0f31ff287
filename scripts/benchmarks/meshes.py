"""Displacement against Geometry Nodes and the Displace modifier, each timed up to the evaluated mesh's normals."""

import ctypes
import itertools
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from numpy.typing import ArrayLike, NDArray

import noiseloom
from noiseloom.blender.node_writer import NodeWriter

from .timing import Case, Peer, Work

OCTAVES, FREQUENCY, STRENGTH = 6, 2.0, 0.2
SHAPES: dict[str, dict[str, str]] = {"grid": {}, "unwrapped grid": {"space": "UV"}, "soup": {}, "scan": {}}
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


def _sheet(side: int, shape: str) -> Any:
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


def _object(mesh: Any) -> Any:
    context: Any = bpy.context
    obj = bpy.data.objects.new(mesh.name, mesh)
    context.collection.objects.link(obj)
    for other in context.scene.objects:
        other.select_set(other == obj)
    return obj


def _finish(obj: Any) -> None:
    obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertex_normals[0]  # Blender computes them on demand


def _slider(obj: Any, owner: Any, key: str) -> Work:
    settings = itertools.cycle([getattr(owner, key) * 1.01, getattr(owner, key)])

    def drag() -> None:
        setattr(owner, key, next(settings))
        _finish(obj)

    return drag


def _geometry_nodes(mesh: Any) -> Work:
    tree: Any = bpy.data.node_groups.new("Noise", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Mesh", in_out=way, socket_type="NodeSocketGeometry")
    nodes = NodeWriter(tree)
    noise = nodes.add("ShaderNodeTexNoise")
    noise.inputs["Scale"].default_value, noise.inputs["Detail"].default_value = FREQUENCY, OCTAVES - 1
    height = nodes.output("ShaderNodeMath", noise.outputs[0], STRENGTH, operation="MULTIPLY")
    offset = nodes.output("ShaderNodeVectorMath", nodes.output("GeometryNodeInputNormal"), height, operation="SCALE")
    nodes.add(
        "NodeGroupOutput", nodes.output("GeometryNodeSetPosition", nodes.output("NodeGroupInput"), None, None, offset)
    )
    obj = _object(mesh)
    obj.modifiers.new("Noise", "NODES").node_group = tree
    return _slider(obj, noise.inputs["Scale"], "default_value")


def _displace_modifier(mesh: Any) -> Work:
    texture: Any = bpy.data.textures.new("Clouds", "CLOUDS")
    texture.noise_basis, texture.noise_depth, texture.noise_scale = "IMPROVED_PERLIN", OCTAVES - 1, 1 / FREQUENCY
    obj = _object(mesh)
    modifier = obj.modifiers.new("Displace", "DISPLACE")
    modifier.texture, modifier.strength = texture, STRENGTH
    return _slider(obj, modifier, "strength")


def _import_recipe(seed: int) -> None:
    recipe = noiseloom.Recipe(layers=(noiseloom.Layer(seed=seed, frequency=FREQUENCY, octaves=OCTAVES),))
    with tempfile.TemporaryDirectory() as folder:
        recipe.save(Path(folder) / "recipe.json")
        ops.noiseloom.import_recipe(filepath=str(Path(folder) / "recipe.json"))


def _displaced(mesh: Any, **options: Any) -> Any:
    _import_recipe(0)
    obj = _object(mesh)
    ops.noiseloom.displace(strength=STRENGTH, **options)
    _finish(obj)
    return obj


def _frequency_slider(obj: Any) -> Work:
    return _slider(obj, obj.noiseloom.recipe.noiseloom.layers[0], "frequency")


def _start() -> None:
    ops.wm.read_homefile(use_empty=True)
    noiseloom.register()


def updates(_options: Namespace) -> Iterator[Case]:
    for shape in ("grid", "sphere"):
        _start()
        yield from _updates(_sheet(1000, shape))


def _updates(mesh: Any) -> Iterator[Case]:
    from noiseloom.backends.llvm import kernel

    nodes, modifier, seeds = _geometry_nodes(mesh.copy()), _displace_modifier(mesh.copy()), itertools.count(1)

    def first_run() -> None:
        kernel.compiled.cache_clear()
        fresh = _displaced(mesh.copy())
        bpy.data.batch_remove([fresh.data, fresh])

    yield Case(
        f"1M {mesh.name}, a new mesh and machine code", first_run, [Peer("one Geometry Nodes update", nodes, 0.5)]
    )
    obj = _displaced(mesh.copy())

    def redo() -> None:
        ops.noiseloom.displace(strength=STRENGTH + next(seeds) / 1000)
        _finish(obj)

    def script() -> None:
        _import_recipe(next(seeds))
        redo()

    peers = [Peer("Geometry Nodes", nodes, 10), Peer("Displace modifier", modifier, 3)]
    yield Case(f"1M {mesh.name}, frequency slider", _frequency_slider(obj), peers)
    yield Case(f"1M {mesh.name}, displace at another strength", redo, peers[:1])
    # A script may have edited the mesh too, so this also takes a checksum of it.
    by_script = _slider(obj, obj.noiseloom, "strength")
    yield Case(f"1M {mesh.name}, strength set by a script", by_script, [Peer("Geometry Nodes", nodes)])
    yield Case(f"1M {mesh.name}, import and displace", script, peers[:1])


def _megabytes(field: str) -> float:
    (line,) = (line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith(field))
    return int(line.split()[1]) * 1024 / 1e6


def _measured(side: int, shape: str) -> Any:
    """Displace a new mesh, and print the memory that this takes."""
    plain = _object(mesh := _sheet(side, shape))
    _finish(plain)
    bpy.data.objects.remove(plain)
    ctypes.CDLL(None).malloc_trim(0)  # or the memory that building the mesh left free would not count
    before = _megabytes("VmRSS")
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    obj = _displaced(mesh, **SHAPES[shape])
    _frequency_slider(obj)()
    peak = (_megabytes("VmHWM") - before) * 1e6 / len(mesh.vertices)
    print(
        f"{side**2 / 1e6:.0f}M {shape}, peak memory on top of the plain mesh: {peak:.0f} bytes a vertex (target: 200)"
    )
    return obj


def scaling(_options: Namespace) -> Iterator[Case]:
    """Ten times the vertices may take twelve times as long."""
    for shape, options in SHAPES.items():
        _start()
        _displaced(_sheet(32, shape), **options)  # compiles
        _measured(1000, shape)
    _start()
    small, large = _frequency_slider(_displaced(_sheet(1000, "grid"))), _frequency_slider(_measured(3163, "grid"))
    yield Case("10M grid, frequency slider", large, [Peer("1M grid", small, 1 / 12)])


def _nudge(obj: Any) -> None:
    obj.data.vertices[0].co.z += 1e-5
    _finish(obj)


def _masked(obj: Any, *masks: str) -> None:
    for mask in masks:
        ops.noiseloom.displace(strength=STRENGTH, mask=mask)


def choices(_options: Namespace) -> Iterator[Case]:
    """An edit of the mesh takes a new survey; a slider does not."""
    for size, side in (("1K", 32), ("1M", 1000)):
        for shape, options in SHAPES.items():
            _start()
            obj = _displaced(_sheet(side, shape), **options)
            yield Case(f"{size} {shape}, slider", _frequency_slider(obj), ())
            yield Case(f"{size} {shape}, edit", partial(_nudge, obj), ())
        _start()
        obj = _displaced(_sheet(side, "grid"))
        for key, value in (("direction", "Z"), ("direction", "RADIAL"), ("direction", "CURL"), ("space", "WORLD")):
            ops.noiseloom.displace(strength=STRENGTH, **{key: value})
            yield Case(f"{size} {value.lower()}, slider", _frequency_slider(obj), ())
        obj.vertex_groups.new(name="vertex group").add(range(side * side), 0.5, "REPLACE")
        obj.data.attributes.new("float", "FLOAT", "POINT")
        obj.data.attributes.new("corner color", "BYTE_COLOR", "CORNER")
        for mask in ("vertex group", "float", "corner color"):
            yield Case(f"{size} {mask} mask, off and on", partial(_masked, obj, "", mask), ())
            yield Case(f"{size} {mask} mask, strength by script", _slider(obj, obj.noiseloom, "strength"), ())
        _masked(obj, "")
        obj.shape_key_add()
        yield Case(f"{size} with a shape key, slider", _frequency_slider(obj), ())
