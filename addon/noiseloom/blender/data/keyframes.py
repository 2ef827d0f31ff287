"""Keep keyframes and drivers right when their settings move in a list, are scaled, or change during a render."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import bpy

from ...presets.scaling import Growth
from .datablocks import needs_copy
from .types import NodeTree, Object, Texture


def refuse_tweaked(*blocks: Texture | Object) -> None:
    """Blender lets no action be replaced meanwhile."""
    for block in blocks:
        if block.animation_data and block.animation_data.use_tweak_mode:
            raise ValueError(f"Stop tweaking the action of {block.name} in the NLA editor first")


def evaluate_again(block: Object | NodeTree) -> None:
    """After a handler changes a datablock, a render copies it again, and applies its keyframes only if told to."""
    for user in _action_users(block):
        if user.action:
            user.action.update_tag(refresh={"TIME"})


def _action_users(block: Texture | Object | NodeTree) -> list[bpy.types.AnimData | bpy.types.NlaStrip]:
    if not (animation := block.animation_data):
        return []
    return [animation, *(strip for track in animation.nla_tracks for strip in track.strips)]


def _curves(
    user: bpy.types.AnimData | bpy.types.NlaStrip,
) -> list[tuple[bpy.types.ActionChannelbagFCurves, bpy.types.FCurve]]:
    strips = (strip for layer in user.action.layers for strip in layer.strips) if user.action else ()
    keyed = (strip for strip in strips if isinstance(strip, bpy.types.ActionKeyframeStrip))
    bags = (bag for strip in keyed for bag in strip.channelbags if bag.slot == user.action_slot)
    return [(bag.fcurves, curve) for bag in bags for curve in bag.fcurves]


def _own_curves(
    block: Texture | Object, is_wanted: Callable[[str], object]
) -> Iterator[tuple[bpy.types.ActionChannelbagFCurves, bpy.types.FCurve]]:
    """Each keyed curve with a wanted path, after the list that holds it."""
    for user in _action_users(block):
        if user.action and any(is_wanted(curve.data_path) for _, curve in _curves(user)):
            if needs_copy(user.action):
                user.action = user.action.copy()  # Its other users keep theirs.
            yield from ((holder, curve) for holder, curve in _curves(user) if is_wanted(curve.data_path))


def renumber(block: Texture | Object, path: str, order: list[int]) -> None:
    """The list at `path` now holds the items that were at the positions in `order`. Blender knows only positions."""
    pattern = re.compile(re.escape(path) + r"\[(\d+)\]")
    drivers: Any = block.animation_data.drivers if block.animation_data else ()
    for holder, curve in [*((drivers, driver) for driver in drivers), *_own_curves(block, pattern.match)]:
        if not (found := pattern.match(curve.data_path)):
            continue
        if int(found[1]) in order:
            curve.data_path = f"{path}[{order.index(int(found[1]))}]{curve.data_path[found.end() :]}"
        else:
            holder.remove(curve)


def scale(block: Texture | Object, growths: Mapping[str, Growth]) -> None:
    """Multiply the keyframes of each path, or of each of its components."""
    for _, curve in _own_curves(block, growths.__contains__):
        growth = growths[curve.data_path]
        factor = growth[curve.array_index] if isinstance(growth, tuple) else growth
        for point in curve.keyframe_points:
            point.amplitude *= factor
            for place in (point.co, point.handle_left, point.handle_right):
                place.y *= factor
        for sample in curve.sampled_points:
            sample.co.y *= factor
        curve.update()
