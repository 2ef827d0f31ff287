"""Keep undo from crashing on a datablock that a handler made.

The interface stores an undo step before the handlers run. Undo then frees what they made, but keeps in memory every
datablock that the step did not change, with any pointer that they gave it. So those pointers are taken back before
an undo, and set again afterwards if their targets are still there.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import bpy


class _Link(NamedTuple):
    """Datablocks are given by number, since undo replaces them."""

    owner: int
    get: Callable[[Any], Any]
    set: Callable[[Any, Any], None]
    before: int | None
    after: int | None


_links: list[_Link] = []


def link(owner: Any, get: Callable[[Any], Any], set: Callable[[Any, Any], None], target: Any) -> None:
    """Call `set(owner, target)`, for a new target. The two functions must hold no Blender data."""
    _links.append(_Link(owner.session_uid, get, set, _uid(get(owner)), _uid(target)))
    set(owner, target)


def _uid(block: Any) -> int | None:
    return block.session_uid if block else None


def _blocks() -> dict[int | None, Any]:
    data: Any = bpy.data
    return {block.session_uid: block for kind in (data.objects, data.materials, data.texts) for block in kind}


def _swap(link: _Link, blocks: dict[int | None, Any], old: int | None, new: int | None) -> None:
    with suppress(LookupError):  # the owner, or its place for the pointer, is gone
        if link.get(blocks[link.owner]) == blocks.get(old):
            link.set(blocks[link.owner], blocks.get(new))


def _take_back(*_: Any) -> None:
    blocks = _blocks() if _links else {}
    for link in reversed(_links):
        if link.after in blocks:
            _swap(link, blocks, link.after, link.before)


def _set_again(*_: Any) -> None:
    blocks = _blocks() if _links else {}
    for link in _links:
        if link.after in blocks:
            _swap(link, blocks, link.before, link.after)
    _links.clear()


def stop(*_: Any) -> None:
    _links.clear()


HANDLERS = (
    ("undo_pre", _take_back),
    ("redo_pre", _take_back),
    ("undo_post", _set_again),
    ("redo_post", _set_again),
    ("load_pre", stop),
)
