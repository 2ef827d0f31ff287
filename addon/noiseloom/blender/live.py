"""Keep results in step with their recipes.

Blender evaluates again what a `depsgraph_update_post` or `frame_change_post` handler changed, without calling
the handlers again. So work done there shows in the same redraw or frame, and several changes cost one update.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

Follower = Callable[[Any, Any], None]  # (scene, depsgraph)
_state = threading.local()


def is_paused() -> bool:
    """It is while a follower runs."""
    return getattr(_state, "is_paused", False)


def is_main_thread() -> bool:
    """A render in a window runs the handlers on a thread of its own."""
    return threading.current_thread() is threading.main_thread()


@contextmanager
def paused() -> Iterator[None]:
    """Evaluate something without waking any follower."""
    before, _state.is_paused = is_paused(), True
    try:
        yield
    finally:
        _state.is_paused = before


def handlers(follow: Follower) -> tuple[tuple[str, Follower], ...]:
    """For a module's HANDLERS: call `follow` after each change and each new frame, in renders too."""

    def handler(scene: Any, depsgraph: Any) -> None:
        if not is_paused():
            with paused():
                follow(scene, depsgraph)

    return ("depsgraph_update_post", handler), ("frame_change_post", handler)


def at_frame(block: Any, depsgraph: Any) -> Any:
    """During a render only a datablock's evaluated copy has the animated values."""
    return block.evaluated_get(depsgraph) if depsgraph else block


def protect_renders(scene: Any) -> None:
    """Call this for anything that changes between frames.

    A render in a window runs the handlers on its own thread. Unless the interface is locked, the viewport may
    draw data while they replace it.
    """
    if not scene.render.use_lock_interface and scene.is_editable:
        scene.render.use_lock_interface = True
