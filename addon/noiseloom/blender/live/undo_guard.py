"""Keep undo from crashing on a datablock that a handler made.

The interface stores an undo step before the handlers run. Undo then frees what they made, but keeps in memory every
datablock that the step did not change, with any pointer that they gave it. So those pointers are taken back before
an undo, and set again afterwards if their targets are still there.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from ..data.types import ID, blend_data


class _Link(NamedTuple):
    """Datablocks are given by `session_uid`, since undo replaces them."""

    owner: int
    get: Callable[[Any], ID | None]
    set: Callable[[Any, Any], None]
    before: int | None
    after: int | None


_links: list[_Link] = []


def link(owner: ID, get: Callable[[Any], ID | None], set: Callable[[Any, Any], None], target: ID) -> None:
    """Call `set(owner, target)` for a target that may be new. The two functions must hold no Blender data."""
    before = get(owner)
    _links.append(_Link(owner.session_uid, get, set, before.session_uid if before else None, target.session_uid))
    set(owner, target)


def _swap(links: Iterable[_Link], is_back: bool) -> None:
    data = blend_data()
    kinds = (data.objects, data.materials, data.texts, data.node_groups) if _links else ()
    blocks: dict[int | None, ID] = {block.session_uid: block for kind in kinds for block in kind}
    for owner, get, set, before, after in links:
        old, new = (after, before) if is_back else (before, after)
        with suppress(LookupError):  # The owner is gone, or its place for the pointer is.
            if after in blocks and get(blocks[owner]) == blocks.get(old):
                set(blocks[owner], blocks.get(new))


def take_back(*_: object) -> None:
    _swap(reversed(_links), is_back=True)


def set_again() -> None:
    _swap(_links, is_back=False)
    forget()


def forget() -> None:
    _links.clear()
