"""Keep keyframes and drivers with the items of a list. Blender addresses them by position."""

import re
from collections.abc import Iterator
from typing import Any

from .datablocks import needs_copy


def _curve_lists(block: Any) -> Iterator[Any]:
    animation = block.animation_data
    if animation is None:
        return
    yield animation.drivers
    for user in (animation, *(strip for track in animation.nla_tracks for strip in track.strips)):
        if user.action is None:
            continue
        if needs_copy(user.action):
            user.action = user.action.copy()  # its other users keep their order
        strips = (strip for layer in user.action.layers for strip in layer.strips)
        yield from (bag.fcurves for strip in strips for bag in strip.channelbags if bag.slot == user.action_slot)


def renumber(block: Any, path: str, order: list[int]) -> None:
    """The list at `path` now holds the items that were at the positions in `order`."""
    pattern = re.compile(re.escape(path) + r"\[(\d+)\]")
    for curves in _curve_lists(block):
        for curve in curves[:]:
            if not (found := pattern.match(curve.data_path)):
                continue
            if int(found[1]) in order:
                curve.data_path = f"{path}[{order.index(int(found[1]))}]{curve.data_path[found.end() :]}"
            else:
                curves.remove(curve)
