"""Write nothing while the viewport may draw it.

A render in a window calls the handlers on a thread of its own. That thread may write only if the interface is locked,
which Blender decides once, as the render starts. Otherwise it waits while the main thread works between two redraws.
"""

import sys
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait

import bpy

from ..data import evaluation
from ..data.properties import props
from ..data.types import Scene, current_context

PATIENCE_SECONDS = 30  # The main thread may itself be waiting for the render, as when Blender quits.
_handed_over: deque[tuple[Future[None], Callable[[], None]]] = deque()


def is_running() -> bool:
    return bool(bpy.app.is_job_running("RENDER"))  # type: ignore[func-returns-value]


def must_hand_over() -> bool:
    return not evaluation.is_main_thread() and not current_context().window_manager.is_interface_locked


def hand_over(work: Callable[[], None]) -> None:
    future: Future[None] = Future()
    _handed_over.append((future, work))
    if not wait([future], PATIENCE_SECONDS).done and future.cancel():
        print("Noiseloom skipped a frame, since Blender was busy; turn on Render > Lock Interface", file=sys.stderr)
    else:
        future.result()


def take_over() -> None:
    """Call this on the main thread."""
    while _handed_over:
        future, work = _handed_over.popleft()
        if future.set_running_or_notify_cancel():
            try:
                work()
            finally:
                future.set_result(None)


def lock_interface(scene: Scene) -> None:
    """A locked render waits for nobody. This is done once for each scene, so that the user can turn it off."""
    if not scene.noiseloom_was_locked and scene.is_editable:
        scene.render.use_lock_interface = scene.noiseloom_was_locked = True


_WAS_LOCKED = props.BoolProperty(description="Noiseloom has turned on Lock Interface here", options={"HIDDEN"})
PROPERTIES = ((Scene, "noiseloom_was_locked", _WAS_LOCKED),)
