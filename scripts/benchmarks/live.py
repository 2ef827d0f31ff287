"""What the live results cost in a full file, and what a long baked animation costs in each frame."""

import itertools
import time
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

import bpy

import noiseloom

from . import scenes
from .timing import Case, Peer, Seconds, Work

OBJECTS, IMAGES, STEPS = 200, 40, 50
ops: Any = bpy.ops
context: Any = bpy.context


def _moving(name: str, is_enabled: bool) -> Work:
    """One step of a drag, with the add-on enabled or not."""

    def work() -> Seconds:
        noiseloom.register() if is_enabled else noiseloom.unregister()
        obj, times = bpy.data.objects[name], []
        for _ in range(STEPS):
            start = time.perf_counter()
            obj.location.x += 0.01
            context.view_layer.update()
            times.append(time.perf_counter() - start)
        return Seconds(sorted(times)[STEPS // 2])

    return work


def full_file(_options: Namespace) -> Iterator[Case]:
    scenes.start()
    for _ in range(OBJECTS // 100):
        ops.noiseloom.add_rock(resolution=3, count=100)
    for texture in bpy.data.textures[: IMAGES // 2]:
        context.scene.noiseloom_recipe = texture
        ops.noiseloom.bake(width=64, height=64)
    ops.mesh.primitive_cube_add()
    name = f"move a cube beside {OBJECTS} rocks, {IMAGES} images"
    yield Case(name, _moving("Cube", True), [Peer("the add-on off", _moving("Cube", False), 0.5)])


def _animated() -> Any:
    scenes.start()
    obj = scenes.displaced(scenes.sheet(32, "grid"))
    obj.noiseloom.recipe.noiseloom.layers[0].use_evolve = True
    return obj


def _baking(count: int) -> Work:
    def work() -> Seconds:
        _animated()
        start = time.perf_counter()
        ops.noiseloom.bake_animation(frame_end=count)
        return Seconds((time.perf_counter() - start) / count)

    return work


def _playing(count: int) -> Work:
    def work() -> Seconds:
        _animated()
        ops.noiseloom.bake_animation(frame_end=count)
        start = time.perf_counter()
        for frame in itertools.islice(range(1, count, count // STEPS), STEPS):
            context.scene.frame_set(frame)
        return Seconds((time.perf_counter() - start) / STEPS)

    return work


def long_animation(_options: Namespace) -> Iterator[Case]:
    for name, work in (("bake", _baking), ("play", _playing)):
        yield Case(f"{name} a frame of 1,600, 1K vertices", work(1600), [Peer("one of 100", work(100), 0.9)])
