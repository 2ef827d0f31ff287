"""Keep every result in step with what it depends on.

Blender reports which datablocks changed. The results that read those are due, and run kind by kind in a fixed order.
Blender evaluates again what a handler changed, without calling it again, so the work shows in the same redraw or frame.
"""

import math
import sys
import time
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar, cast

import bpy

from ..data import evaluation, recipes
from ..data.types import ID, Depsgraph, Scene, blend_data, current_context
from . import renders, undo_guard
from .result import Result, Round

R = TypeVar("R", bound=Result[Any])
Observer = Callable[[set[int] | None], None]  # It gets what `Result.notice` does.
SLICE_SECONDS = 0.04  # This much work is done between two redraws.
_IDLE_SECONDS = 0.05
_COLLECTIONS = {"OBJECT": "objects", "IMAGE": "images", "MATERIAL": "materials"}


class _Schedule:
    """Dicts whose values are None serve as sets that keep their order."""

    def __init__(self) -> None:
        self.reset((), ())

    def reset(self, kinds: Iterable[type[Result[Any]]], observers: Iterable[Observer]) -> None:
        self.observers = tuple(observers)
        self.results: dict[type[Result[Any]], dict[int, Result[Any]]] = {kind: {} for kind in kinds}
        self.readers: dict[int, dict[Result[Any], None]] = defaultdict(dict)  # By source; each also reads itself.
        self.due: dict[Result[Any], None] = {}
        self.seen: dict[str, set[int]] = {name: set() for name in _COLLECTIONS.values()}
        self.moment: object = None

    def all(self) -> list[Result[Any]]:
        return [result for results in self.results.values() for result in results.values()]


_schedule = _Schedule()


def result_of(kind: type[R], block: ID) -> R:
    """The first call for a datablock starts to follow it."""
    results, uid = _schedule.results[kind], block.session_uid
    if uid not in results:
        results[uid] = kind(block)
        _schedule.due[results[uid]] = _schedule.readers[uid][results[uid]] = None
        with _reporting(results[uid]):
            _set_sources(results[uid], results[uid].sources(block))
    return results[uid]  # type: ignore[return-value]


def readers(block: ID, kind: type[R]) -> list[R]:
    """The results of a kind that depend on a datablock other than their own."""
    found = _schedule.readers.get(block.session_uid, ())
    return [reader for reader in found if isinstance(reader, kind) and reader.uid != block.session_uid]


def reader_count(block: ID) -> int:
    return sum(reader.uid != block.session_uid for reader in _schedule.readers.get(block.session_uid, ()))


def wake(block: ID) -> None:
    """For a change that Blender will not report, because a handler made it."""
    _schedule.due.update(_schedule.readers.get(block.session_uid, {}))


def problem(block: ID) -> str:
    own = [results[block.session_uid] for results in _schedule.results.values() if block.session_uid in results]
    return next((result.problem for result in own if result.problem), "")


def problems() -> list[tuple[str, str]]:
    """The name of each datablock that is not up to date, and why it is not."""
    return [(result.name, result.problem) for result in _schedule.all() if result.problem]


def _set_sources(result: Result[Any], sources: Iterable[ID | None]) -> None:
    uids = {source.session_uid for source in sources if source} - {result.uid}
    for uid in uids ^ result.source_uids:
        if uid in uids:
            _schedule.readers[uid][result] = None
        else:
            del _schedule.readers[uid][result]
        # A source that is a result itself may need to know who reads it.
        _schedule.due.update((results[uid], None) for results in _schedule.results.values() if uid in results)
    result.source_uids = uids


def _drop(result: Result[Any]) -> None:
    _set_sources(result, ())
    del _schedule.results[type(result)][result.uid], _schedule.readers[result.uid][result]
    _schedule.due.pop(result, None)
    _schedule.due.update(_schedule.readers[result.uid])


def _look_at(block: ID) -> None:
    for kind, results in _schedule.results.items():
        is_of_kind = kind.collection == _COLLECTIONS.get(block.id_type) and block.session_uid not in results
        if is_of_kind and block.is_editable and kind.applies_to(block):
            result_of(kind, block)


def _take_stock(looks_at_all: bool = False) -> None:
    """Find the datablocks that came or went unreported, as hidden ones do. Only a new count gives that away."""
    for name, seen in _schedule.seen.items():
        blocks = getattr(blend_data(), name)
        if looks_at_all or len(blocks) != len(seen):
            present = {block.session_uid: block for block in blocks}
            for result in [r for r in _schedule.all() if r.collection == name and r.uid not in present]:
                _drop(result)
            for uid, block in present.items():
                if looks_at_all or uid not in seen:
                    _look_at(block)
            _schedule.seen[name] = set(present)


def _collect(scene: Scene, depsgraph: Depsgraph) -> None:
    """Mark as due what reads the datablocks that have changed."""
    updates = [(cast(ID, update.id.original), update.is_updated_geometry) for update in depsgraph.updates if update.id]
    changed, reshaped = [block for block, _ in updates], {block.session_uid for block, flag in updates if flag}
    # Blender lists only what the scene uses. Of the rest it says no more than that one of their type has changed.
    unsure: list[ID] = []
    if depsgraph.id_type_updated("TEXTURE") or depsgraph.id_type_updated("ACTION"):
        unsure += blend_data().textures
    if depsgraph.id_type_updated("IMAGE"):
        unsure += blend_data().images
    changed += [block for block in unsure if not block.evaluated_get(depsgraph).is_evaluated]
    _take_stock()
    for block in changed:
        _look_at(block)
        wake(block)
        if block.id_type == "TEXTURE":
            recipes.keep_if_edited(block)  # type: ignore[arg-type]
    moment = (scene.session_uid, scene.frame_current_final, scene.render.fps, scene.render.fps_base)
    if moment != _schedule.moment:
        _schedule.moment = moment
        _schedule.due.update((result, None) for result in _schedule.all() if result.follows_time)
    for notice in (*(result.notice for result in _schedule.due), *_schedule.observers):
        notice(reshaped)


@contextmanager
def _reporting(result: Result[Any]) -> Iterator[None]:
    """A handler has nobody to raise to, so the panel and the console tell what went wrong."""
    try:
        yield
    except Exception as error:  # noqa: BLE001 - Whatever it is, it must stop neither other results nor a save.
        if str(error) != result.problem:
            print(f"Noiseloom cannot update {result.name}: {error}", file=sys.stderr)
            if not isinstance(error, ValueError | OSError):
                traceback.print_exc()
        result.problem = str(error) or repr(error)


@contextmanager
def working_on(result: Result[Any]) -> Iterator[None]:
    """Update a result inside the block. What goes wrong becomes its problem."""
    with evaluation.paused(), _reporting(result):
        try:
            yield
            result.problem = ""
        finally:
            if block := result.find():  # A spare carrier deletes itself.
                _set_sources(result, result.sources(block))


def _run_one(result: Result[Any], now: Round) -> None:
    block = result.find()
    if block is None or not result.applies_to(block):
        _drop(result)
        return
    result.is_unfinished = False
    with working_on(result):
        result.update(block, now)
    kinds = list(_schedule.results)
    later = kinds[kinds.index(type(result)) + 1 :]
    _schedule.due.update((reader, None) for reader in _schedule.readers[result.uid] if type(reader) in later)
    _schedule.due.pop(result, None)
    if result.is_unfinished:
        _schedule.due[result] = None
    if result.is_animated and not now.is_render:
        renders.lock_interface(now.scene)


def _run(now: Round) -> None:
    for kind in _schedule.results:
        for result in [result for result in _schedule.due if type(result) is kind]:
            _run_one(result, now)


def _round(seconds: float = math.inf, is_for_file: bool = False) -> Round:
    """For work outside of Blender's reports. Asking for the depsgraph makes it send those that are pending."""
    context = current_context()
    depsgraph = context.evaluated_depsgraph_get()
    return Round(context.scene, depsgraph, time.monotonic() + seconds, is_for_file=is_for_file)


def settle() -> None:
    """Finish all that is due, for an operator that needs the results now."""
    _take_stock()
    _run(_round())


def _slice() -> float:
    """No timer runs in the background, so there nothing can be left for later."""
    return math.inf if bpy.app.background else SLICE_SECONDS


def _after_evaluation(scene: Scene, depsgraph: Depsgraph, is_new_frame: bool) -> None:
    if evaluation.is_paused():
        return
    if renders.must_hand_over():
        if any(result.is_animated for result in _schedule.all()):
            renders.hand_over(partial(_after_evaluation, scene, depsgraph, is_new_frame))
        return
    _collect(scene, depsgraph)
    is_render = depsgraph.mode == "RENDER"
    # While a render runs, the results are its own, at its frame. And a frame is never shown half done.
    if _schedule.due and (is_render or not renders.is_running()):
        deadline = math.inf if is_new_frame or is_render else time.monotonic() + _slice()
        _run(Round(scene, depsgraph, deadline, is_new_frame))


def _after_change(scene: Scene, depsgraph: Depsgraph) -> None:
    _after_evaluation(scene, depsgraph, is_new_frame=False)


def _after_frame_change(scene: Scene, depsgraph: Depsgraph) -> None:
    _after_evaluation(scene, depsgraph, is_new_frame=True)


def _tick() -> float:
    """The timer does the work that a render's thread hands over, and what the handlers had no time for."""
    renders.take_over()
    if renders.is_running():
        return 0.005
    _take_stock()
    _schedule.due.update((result, None) for result in _schedule.all() if result.has_changed_unreported())
    if not _schedule.due:
        return _IDLE_SECONDS
    _run(_round(SLICE_SECONDS))
    for window in current_context().window_manager.windows:
        for area in window.screen.areas:
            area.tag_redraw()
    return 0.001


def _run_all(seconds: float = math.inf, is_for_file: bool = False) -> None:
    _take_stock(looks_at_all=True)
    _schedule.due.update(dict.fromkeys(_schedule.all()))
    if _schedule.due:
        _run(_round(seconds, is_for_file))


def _store_all() -> None:
    for result in _schedule.all():
        with evaluation.paused(), _reporting(result):
            if (block := result.find()) and result.applies_to(block):
                result.store(block)


def _before_saving(*_: object) -> None:
    for texture in blend_data().textures:
        recipes.keep_if_edited(texture)
    _run_all(is_for_file=True)
    _store_all()


def _after_undo(*_: object) -> None:
    undo_guard.set_again()
    for notice in (*(result.notice for result in _schedule.all()), *_schedule.observers):
        notice(None)
    _run_all(_slice())


def forget(*_: object) -> None:
    _schedule.reset(_schedule.results, _schedule.observers)
    undo_guard.forget()


def _after_loading(*_: object) -> None:
    _run_all(is_for_file=True)
    undo_guard.forget()  # Blender stores the first undo step after this.


def start(kinds: Iterable[type[Result[Any]]], observers: Iterable[Observer]) -> None:
    """The kinds run in this order."""
    _schedule.reset(kinds, observers)
    bpy.app.timers.register(_tick, persistent=True)


def stop() -> None:
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)
    _store_all()
    forget()


HANDLERS = {
    "depsgraph_update_post": _after_change,
    "frame_change_post": _after_frame_change,
    "undo_pre": undo_guard.take_back,
    "redo_pre": undo_guard.take_back,
    "undo_post": _after_undo,
    "redo_post": _after_undo,
    "save_pre": _before_saving,
    "load_pre": forget,
    "load_post": _after_loading,
}
