"""Bake an animated displacement, so that it plays without the add-on."""

from typing import NamedTuple

from ...geometry.displacement import displace
from ...geometry.surface import Surface
from ..data import evaluation, masks, modifiers
from ..data.datablocks import naming
from ..data.mesh_results import CONTENT, Inputs
from ..data.types import Context, Object, blend_data
from ..live import baked_frames, scheduler
from ..live.displacement import Displacement

MOST_FRAMES = 2000
MOST_BYTES = 8 * 2**30
MOST_BYTES_OF_A_MESH = 5 * 2**30  # Its offsets then stay under the 2 GiB that a .blend can hold in one array.


class _Take(NamedTuple):
    """What one object needs in each frame."""

    stamps: list[str]
    inputs: list[Inputs]


def refuse_baked(objects: list[Object]) -> None:
    for obj in filter(modifiers.is_baked, objects):
        raise ValueError(f"{obj.name} has a baked animation; free that bake first")


def bake(objects: list[Object], context: Context, frames: range) -> None:
    if not 0 < len(frames) <= MOST_FRAMES:
        raise ValueError(f"A bake must have 1 to {MOST_FRAMES} frames, not {frames.start} to {frames.stop - 1}")
    refuse_baked(objects)
    scene = context.scene
    margin = int(scene.render.use_motion_blur)  # The shutter is open before the first frame and after the last.
    stored, moment = range(frames.start - margin, frames.stop + margin), (scene.frame_current, scene.frame_subframe)
    scheduler.settle()
    context.window_manager.progress_begin(0, 2 * len(stored))
    try:
        with evaluation.paused():
            times, takes = _read(objects, context, stored)
            stores = _compute(objects, takes, context)
            for obj, take in zip(objects, takes, strict=True):
                baked_frames.attach(obj, stores[tuple(take.stamps)], frames, times)
    finally:
        context.window_manager.progress_end()
        for obj in objects:
            scheduler.wake(obj)
        scene.frame_set(moment[0], subframe=moment[1])


def _read(objects: list[Object], context: Context, frames: range) -> tuple[list[float], list[_Take]]:
    """Step through the frames. The objects end up with carriers that fit them all."""
    scene, depsgraph = context.scene, context.evaluated_depsgraph_get()
    times, takes = [], [_Take([], []) for _ in objects]
    shapes: dict[str, list[str]] = {}
    for number, frame in enumerate(frames):
        context.window_manager.progress_update(number)
        scene.frame_set(frame)
        times.append(scene.frame_current_final)
        for obj, take in zip(objects, takes, strict=True):
            with naming(obj), masks.unchanging():
                result = scheduler.result_of(Displacement, obj)
                request, result.was_rebuilt = result.request(obj, scene, depsgraph), True
                if number == 0 or result.needs_building(obj, request):
                    result.refresh(obj, scene, depsgraph, needs_carrier=True)
                shape = [mesh[CONTENT] for mesh in modifiers.result_meshes(obj)]
                if shapes.setdefault(obj.name, shape) != shape:
                    raise ValueError(f"a modifier before the displacement changes its mesh at frame {frame}")
            take.stamps.append(request.stamp)
            take.inputs.append(request.inputs)
    return times, takes


def _compute(
    objects: list[Object], takes: list[_Take], context: Context
) -> dict[tuple[str, ...], list[baked_frames.Store]]:
    """By their stamps, since objects that move alike share their frames."""
    distinct = {tuple(take.stamps): (obj, take) for obj, take in zip(objects, takes, strict=True)}
    surfaces = {
        key: [scheduler.result_of(Displacement, obj).surface(obj, mesh) for mesh in modifiers.result_meshes(obj)]
        for key, (obj, _) in distinct.items()
    }
    count = len(takes[0].stamps)
    _check_size([surface for some in surfaces.values() for surface in some], count)
    stores: dict[tuple[str, ...], list[baked_frames.Store]] = {}
    try:
        for key, (obj, take) in distinct.items():
            for mesh, surface in zip(modifiers.result_meshes(obj), surfaces[key], strict=True):
                stores.setdefault(key, []).append(store := baked_frames.Store(mesh, surface, count))
                for number, inputs in enumerate(take.inputs):
                    context.window_manager.progress_update(count + number)
                    displace(surface, *inputs, out=store.frame(number))
    except BaseException:
        blend_data().batch_remove([store.mesh for some in stores.values() for store in some])
        raise
    return stores


def _check_size(surfaces: list[Surface], count: int) -> None:
    sizes = [baked_frames.BYTES_PER_SAMPLE * count * surface.normals.shape[1] for surface in surfaces]
    for size, limit, what in ((sum(sizes), MOST_BYTES, "The bake"), (max(sizes), MOST_BYTES_OF_A_MESH, "One mesh")):
        if size > limit:
            raise ValueError(
                f"{what} would take {size / 2**30:.1f} GB, and the limit is {limit / 2**30:g}; bake fewer frames"
            )
