"""Follow the vertex group, attribute or UV map that a displacement reads when the user renames it.

Blender updates such names in its own modifiers only. The names last seen are kept on the object, so that undo and
saving keep them in step with the settings.
"""

import json
from typing import Any

import bpy

from .. import live

_SEEN = "seen_names"


def names(obj: Any) -> list[str]:
    """Those that a mask may read."""
    own = (a for a in obj.data.attributes if not (a.is_internal or a.is_required or a.name.startswith("noiseloom_")))
    return [*obj.vertex_groups.keys(), *(attribute.name for attribute in own)]


def _note(obj: Any) -> None:
    if not (obj.is_property_set("noiseloom") and obj.type == "MESH" and obj.is_editable):
        return
    chosen = obj.noiseloom
    if not (chosen.mask or chosen.uv_map):
        return
    before, now = set(json.loads(chosen.get(_SEEN, "[]"))), set(names(obj))
    if now == before:
        return
    chosen[_SEEN] = json.dumps(sorted(now))
    if len(gone := before - now) == len(new := now - before) == 1:
        for key in ("mask", "uv_map"):
            if getattr(chosen, key) in gone:
                setattr(chosen, key, *new)


def _follow(_scene: Any, depsgraph: Any) -> None:
    for update in depsgraph.updates:
        if isinstance(update.id, bpy.types.Object):
            _note(update.id.original)


def _note_all(*_: Any) -> None:
    for obj in bpy.data.objects:
        _note(obj)


HANDLERS = (live.handlers(_follow)[0], ("load_post", _note_all))
