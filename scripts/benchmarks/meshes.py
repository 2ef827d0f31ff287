"""Displacement against Geometry Nodes and the Displace modifier, each timed up to the evaluated mesh's normals."""

import ctypes
import itertools
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import bpy

from . import scenes
from .scenes import STRENGTH
from .timing import Case, Peer

SHAPES: dict[str, dict[str, str]] = {"grid": {}, "unwrapped grid": {"space": "UV"}, "soup": {}, "scan": {}}
ops: Any = bpy.ops


def updates(_options: Namespace) -> Iterator[Case]:
    for shape in ("grid", "sphere"):
        scenes.start()
        yield from _updates(scenes.sheet(1000, shape))


def _updates(mesh: Any) -> Iterator[Case]:
    from noiseloom.backends.llvm import kernel

    nodes, modifier = scenes.geometry_nodes(mesh.copy()), scenes.displace_modifier(mesh.copy())
    seeds = itertools.count(1)

    def first_run() -> None:
        kernel.compiled.cache_clear()
        fresh = scenes.displaced(mesh.copy())
        bpy.data.batch_remove([fresh.data, fresh])

    yield Case(
        f"1M {mesh.name}, a new mesh and machine code", first_run, [Peer("one Geometry Nodes update", nodes, 0.5)]
    )
    obj = scenes.displaced(mesh.copy())

    def redo() -> None:
        ops.noiseloom.displace(strength=STRENGTH + next(seeds) / 1000)
        scenes.finish(obj)

    def script() -> None:
        scenes.import_recipe(next(seeds))
        redo()

    peers = [Peer("Geometry Nodes", nodes, 10), Peer("Displace modifier", modifier, 3)]
    yield Case(f"1M {mesh.name}, frequency slider", scenes.frequency_slider(obj), peers)
    yield Case(f"1M {mesh.name}, displace at another strength", redo, peers[:1])
    # A script may have edited the mesh too, so this also takes a checksum of it.
    by_script = scenes.slider(obj, obj.noiseloom, "strength")
    yield Case(f"1M {mesh.name}, strength set by a script", by_script, peers[:1])
    yield Case(f"1M {mesh.name}, import and displace", script, peers[:1])


def cells(_options: Namespace) -> Iterator[Case]:
    """Worley's costliest options, against the same ones of the Voronoi Texture."""
    scenes.start()
    mesh = scenes.sheet(1000, "sphere")
    obj = scenes.displaced(mesh.copy())
    layer = obj.noiseloom.recipe.noiseloom.layers[0]
    layer.family = "WORLEY"
    for feature, metric in itertools.product(("F1", "SMOOTH_F1"), ("EUCLIDEAN", "MINKOWSKI")):
        layer.feature, layer.metric = feature, metric
        nodes = scenes.geometry_nodes(mesh.copy(), "ShaderNodeTexVoronoi", feature=feature, distance=metric)
        name = f"1M sphere, worley {feature.lower()} {metric.lower()}"
        yield Case(name, scenes.frequency_slider(obj), [Peer("Geometry Nodes", nodes, 10)])


def _megabytes(field: str) -> float:
    (line,) = (line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith(field))
    return int(line.split()[1]) * 1024 / 1e6


def _measured(side: int, shape: str) -> Any:
    """Displace a new mesh, and print the memory that this takes."""
    plain = scenes.new_object(mesh := scenes.sheet(side, shape))
    scenes.finish(plain)
    bpy.data.objects.remove(plain)
    ctypes.CDLL(None).malloc_trim(0)  # or the memory that building the mesh left free would not count
    before = _megabytes("VmRSS")
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    obj = scenes.displaced(mesh, **SHAPES[shape])
    scenes.frequency_slider(obj)()
    peak = (_megabytes("VmHWM") - before) * 1e6 / len(mesh.vertices)
    print(
        f"{side**2 / 1e6:.0f}M {shape}, peak memory on top of the plain mesh: {peak:.0f} bytes a vertex (target: 200)"
    )
    return obj


def scaling(_options: Namespace) -> Iterator[Case]:
    """Ten times the vertices may take twelve times as long."""
    for shape, options in SHAPES.items():
        scenes.start()
        scenes.displaced(scenes.sheet(32, shape), **options)  # compiles
        _measured(1000, shape)
    scenes.start()
    small = scenes.frequency_slider(scenes.displaced(scenes.sheet(1000, "grid")))
    large = scenes.frequency_slider(_measured(3163, "grid"))
    yield Case("10M grid, frequency slider", large, [Peer("1M grid", small, 1 / 12)])


def _nudge(obj: Any) -> None:
    obj.data.vertices[0].co.z += 1e-5
    scenes.finish(obj)


def _masked(obj: Any, *masks: str) -> None:
    for mask in masks:
        ops.noiseloom.displace(strength=STRENGTH, mask=mask)


def choices(_options: Namespace) -> Iterator[Case]:
    """An edit of the mesh takes a new survey; a slider does not."""
    for size, side in (("1K", 32), ("1M", 1000)):
        for shape, options in SHAPES.items():
            scenes.start()
            obj = scenes.displaced(scenes.sheet(side, shape), **options)
            yield Case(f"{size} {shape}, slider", scenes.frequency_slider(obj), ())
            yield Case(f"{size} {shape}, edit", partial(_nudge, obj), ())
        scenes.start()
        obj = scenes.displaced(scenes.sheet(side, "grid"))
        for key, value in (("direction", "Z"), ("direction", "RADIAL"), ("direction", "CURL"), ("space", "WORLD")):
            ops.noiseloom.displace(strength=STRENGTH, **{key: value})
            yield Case(f"{size} {value.lower()}, slider", scenes.frequency_slider(obj), ())
        obj.vertex_groups.new(name="vertex group").add(range(side * side), 0.5, "REPLACE")
        obj.data.attributes.new("float", "FLOAT", "POINT")
        obj.data.attributes.new("corner color", "BYTE_COLOR", "CORNER")
        for mask in ("vertex group", "float", "corner color"):
            yield Case(f"{size} {mask} mask, off and on", partial(_masked, obj, "", mask), ())
            yield Case(f"{size} {mask} mask, strength by script", scenes.slider(obj, obj.noiseloom, "strength"), ())
        _masked(obj, "")
        obj.shape_key_add()
        yield Case(f"{size} with a shape key, slider", scenes.frequency_slider(obj), ())
        key = obj.shape_key_add()
        key.points[0].co.z, key.value = 1, 1
        yield Case(f"{size} posed by a shape key, slider", scenes.frequency_slider(obj), ())
