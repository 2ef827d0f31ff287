"""Keep baked images in step with their recipes, with undo, and with the file.

Packing an image takes several times as long as baking it, and so waits until the file is saved or the add-on is
disabled. Undo does not cover pixels. Each image therefore holds its job, from which they are computed again.
"""

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple, cast

import bpy

from ...imaging.domains import Domain
from ...imaging.job import Job
from ...imaging.steps import Task
from .. import live
from . import images, jobs, materials, surfaces

SLICE_SECONDS = 0.04  # of work between two redraws


class _Update(NamedTuple):
    task: Task[dict[str, images.Result]]
    job: Job
    stamp: str


# By image. They hold no Blender data, which undo would invalidate.
_updates: dict[int, _Update] = {}
_surfaces: dict[int, tuple[str, Domain | None]] = {}  # as at the last bake, so that a map stays put on a posed mesh
_problems: dict[int, str] = {}
_outdated: set[int] = set()  # undo changed their job but not their pixels, or Blender dropped those


def problem(image: Any) -> str:
    """Why the image is not up to date, if it is not."""
    return _problems.get(image.session_uid, "")


def show_baked(image: Any, job: Job, result: images.Result, stamp: str) -> None:
    image.noiseloom.bakes += 1
    _show(image, job, result, stamp)


def _show(image: Any, job: Job, result: images.Result, stamp: str) -> None:
    before = Job.from_json(image.noiseloom.job).look if image.noiseloom.job else job.look
    images.show(image, job, result, stamp)
    if (before.green, before.normal_space) != (job.look.green, job.look.normal_space):
        materials.refit(image)
    _surfaces[image.session_uid] = stamp, job.surface
    _updates.pop(image.session_uid, None)
    _problems.pop(image.session_uid, None)
    _outdated.discard(image.session_uid)


def _start(image: Any, job: Job, stamp: str, scene: Any, depsgraph: Any) -> _Update:
    state, (known, surface) = image.noiseloom, _surfaces.get(image.session_uid, ("", None))
    if surface and known == stamp and state.map != "packed":  # whose channels may come to need more of the mesh
        job = replace(job, surface=surface)
    else:
        job = jobs.on_surface(job, [state.map], state.recipe, state.object, scene, depsgraph)
    device = "CPU" if depsgraph.mode == "RENDER" else scene.noiseloom_bake.device  # a render has the GPU
    return _Update(images.compute(job, [state.map], device), job, stamp)


def _advance(image: Any, update: _Update, seconds: float) -> None:
    _updates.pop(image.session_uid, None)
    if update.task.advance(seconds):
        _show(image, update.job, update.task.result[image.noiseloom.map], update.stamp)
    else:
        _updates[image.session_uid] = update


def _freeze_if_painted(image: Any) -> bool:
    is_painted = image.session_uid not in _outdated and images.is_painted(image)
    if is_painted:
        image.noiseloom.use_live = False
        _problems[image.session_uid] = f"{image.name} was painted on, and is frozen to keep that"
        _updates.pop(image.session_uid, None)
    return is_painted


def _was_edited(depsgraph: Any) -> bool:
    return any(map(depsgraph.id_type_updated, ("TEXTURE", "ACTION")))


def _catches_up_at_once(depsgraph: Any) -> bool:
    """No timer runs in the background."""
    return bool(bpy.app.background and depsgraph.mode != "RENDER" and _was_edited(depsgraph))


def _refresh(image: Any, scene: Any, depsgraph: Any, seconds: float) -> None:
    state, update = image.noiseloom, _updates.get(image.session_uid)
    before = Job.from_json(state.job)
    if jobs.is_keyed(state.recipe, before.area) and live.is_paused() and not _catches_up_at_once(depsgraph):
        return  # reading every frame is left to the timer
    look = None if state.recipe.is_editable else before.look
    job = jobs.current(state.recipe, before.area, state.object, scene, depsgraph, look)
    job = jobs.with_keyframes(job, state.recipe, scene, depsgraph)
    stamp = surfaces.stamp(state.object, state.recipe)
    if state.recipe.animation_data or job.recipe.moves():
        live.protect_renders(scene)
    is_same = (job.essence(state.map), stamp) == (before.essence(state.map), state.stamp)
    if is_same and image.session_uid not in _outdated:
        _updates.pop(image.session_uid, None)
        _problems.pop(image.session_uid, None)
        return
    # An update under way goes on, so that a slider's drag shows something; the next one catches up.
    if update is None or seconds == math.inf:
        if _freeze_if_painted(image):
            return
        update = _start(image, job, stamp, scene, depsgraph)
    _advance(image, update, seconds)


@contextmanager
def _noting(image: Any) -> Iterator[None]:
    """A handler has nobody to raise to: the last pixels stay, and the panel and the console say why."""
    try:
        yield
    except (ValueError, OSError) as error:
        if str(error) != problem(image):
            print(f"Noiseloom cannot update {image.name}: {error}", file=sys.stderr)
        _problems[image.session_uid] = str(error)
        _updates.pop(image.session_uid, None)


def _follows(image: Any, scene: Any) -> bool:
    state, obj = image.noiseloom, image.noiseloom.object
    if not (state.use_live and images.has_sources(image)):
        return False
    # Once a displacement is applied, its maps still fit the mesh, and could not be made again.
    was_applied = state.stamp and not surfaces.is_displaced(obj, state.recipe)
    return obj is None or (scene in obj.users_scene and not was_applied and not surfaces.obstacle(obj))


def _follow(scene: Any, depsgraph: Any, seconds: float = math.inf) -> None:
    _outdated.update(image.session_uid for image in images.baked() if images.was_dropped(image))
    followers = [image for image in images.baked() if _follows(image, scene)]
    for uid in _updates.keys() - {image.session_uid for image in followers}:
        del _updates[uid]
    for image in followers:
        with _noting(image):
            _refresh(image, scene, depsgraph, seconds / len(followers))


def _has_keyed_frames(image: Any) -> bool:
    state = image.noiseloom
    return bool(state.recipe and jobs.is_keyed(state.recipe, Job.from_json(state.job).area))


def _follow_edit(scene: Any, depsgraph: Any) -> None:
    """In a window, what takes long is left to a timer."""
    if bpy.app.background or depsgraph.mode == "RENDER":
        _follow(scene, depsgraph)
    elif not _updates:
        _follow(scene, depsgraph, SLICE_SECONDS)
    was_keyed = _was_edited(depsgraph) and any(map(_has_keyed_frames, images.baked()))
    if (_updates or was_keyed) and not bpy.app.timers.is_registered(_continue):
        bpy.app.timers.register(_continue)


def _continue() -> float | None:
    if bpy.app.is_job_running("RENDER"):  # type: ignore[func-returns-value]
        return 0.5  # its thread updates the images
    context, before = cast(Any, bpy.context), images.shown.copy()
    _follow(context.scene, context.evaluated_depsgraph_get(), SLICE_SECONDS)
    has_changed = images.shown != before
    for window in context.window_manager.windows if has_changed else ():
        for area in window.screen.areas:
            area.tag_redraw()
    return 0.001 if has_changed or _updates else None


def _before_saving(*_: Any) -> None:
    if images.baked():
        scene, depsgraph = bpy.context.scene, bpy.context.evaluated_depsgraph_get()
        _follow(scene, depsgraph)
        _recompute_others(scene, depsgraph)
    _pack()


def _pack() -> None:
    for image in images.baked():
        if update := _updates.get(image.session_uid):
            _advance(image, update, math.inf)
        state, version = image.noiseloom, images.version(image)
        is_ours = images.shown.get(image.session_uid, state.packed_version) == version
        if is_ours and (image.is_dirty or state.packed_version != version) and not images.was_dropped(image):
            if image.source == "TILED":  # packing hides that it was painted on
                _freeze_if_painted(image)
            image.pack()
            state.packed_version, state.packed_checksum = version, state.checksum


def _restore(*_: Any) -> None:
    before, scene = images.shown.copy(), bpy.context.scene
    _forget()
    for image in images.baked():
        packed = image.noiseloom.packed_version
        held = before.get(image.session_uid, packed) if image.has_data else packed
        images.shown[image.session_uid] = held
        if held != images.version(image) and images.has_sources(image):
            _outdated.add(image.session_uid)
    if not _outdated:
        return
    depsgraph = bpy.context.evaluated_depsgraph_get()
    _follow_edit(scene, depsgraph)
    _recompute_others(scene, depsgraph)


def _recompute_others(scene: Any, depsgraph: Any) -> None:
    """Outdated images that are frozen, or whose recipe is broken, get their own job's pixels."""
    for image in images.baked():
        if image.session_uid in _outdated - _updates.keys() and images.has_sources(image):
            state = image.noiseloom
            with _noting(image):
                _advance(image, _start(image, Job.from_json(state.job), state.stamp, scene, depsgraph), math.inf)


def _forget(*_: Any) -> None:
    for memory in (images.shown, images.spare, _updates, _surfaces, _problems, _outdated):
        memory.clear()


def stop() -> None:
    if bpy.app.timers.is_registered(_continue):
        bpy.app.timers.unregister(_continue)
    _pack()
    _forget()


HANDLERS = (
    live.handlers(_follow_edit)[0],
    live.handlers(_follow)[1],  # a frame is never shown half done
    ("save_pre", _before_saving),
    ("undo_post", _restore),
    ("redo_post", _restore),
    ("load_pre", _forget),
    ("load_post", _restore),
)
