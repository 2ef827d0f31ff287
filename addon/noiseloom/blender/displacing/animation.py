"""Bake an animated displacement: each frame's attributes go on the carriers, and the modifier picks by frame."""

from typing import Any

from .. import live
from . import carriers, mesh_data, refresh, stack
from .node_groups import RESULTS, frame_suffix

MOST_FRAMES = 2000
MOST_BYTES = 8 * 2**30
_BYTES_PER_VERTEX = 32


def free(modifier: Any) -> None:
    if stack.get_input(modifier, "Baked"):
        carriers.replace(modifier, [])
        stack.set_inputs(modifier, {"Baked": False})


def refuse_baked(objects: list[Any]) -> None:
    for obj in objects:
        if (modifier := stack.find(obj)) and stack.get_input(modifier, "Baked"):
            raise ValueError(f"{obj.name} has a baked animation; free that bake first")


def bake(objects: list[Any], context: Any, frames: range) -> None:
    if not 0 < len(frames) <= MOST_FRAMES:
        raise ValueError(f"A bake must have 1 to {MOST_FRAMES} frames, not {frames.start} to {frames.stop - 1}")
    refuse_baked(objects)
    scene, depsgraph = context.scene, context.evaluated_depsgraph_get()
    size = _BYTES_PER_VERTEX * len(frames) * sum(len(mesh.vertices) for obj in objects for mesh in refresh.holders(obj))
    if size > MOST_BYTES:
        raise ValueError(
            f"The bake would take {size / 2**30:.0f} GB, and the limit is {MOST_BYTES // 2**30}; bake fewer frames"
        )
    moment, window_manager = (scene.frame_current, scene.frame_subframe), context.window_manager
    window_manager.progress_begin(frames.start, frames.stop)
    try:
        with live.paused():
            for frame in frames:
                window_manager.progress_update(frame)
                scene.frame_set(frame)
                for obj in objects:
                    _keep_frame(obj, scene, depsgraph, frames)
    except ValueError:
        for obj in objects:
            carriers.replace(stack.find(obj), [])
        raise
    else:
        for obj in objects:
            carriers.of(stack.find(obj))[0].driver_add("location", 0).driver.expression = "frame"
            stack.set_inputs(stack.find(obj), {"Baked": True, "First Frame": frames[0], "Last Frame": frames[-1]})
    finally:
        window_manager.progress_end()
        scene.frame_set(moment[0], subframe=moment[1])


def _keep_frame(obj: Any, scene: Any, depsgraph: Any, frames: range) -> None:
    refresh.refresh(obj, scene, depsgraph, was_evaluated=True, needs_carrier=True)
    for mesh in refresh.holders(obj):
        if scene.frame_current != frames[0] and RESULTS[0] + frame_suffix(frames[0]) not in mesh.attributes:
            raise ValueError(
                f"{obj.name}: a modifier before the displacement changes its mesh at frame {scene.frame_current}"
            )
        for name in RESULTS:
            mesh_data.write(
                mesh, name + frame_suffix(scene.frame_current), mesh_data.read(mesh, name), mesh.attributes[name].domain
            )
