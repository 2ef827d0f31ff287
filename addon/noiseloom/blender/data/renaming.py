"""Follow the vertex group, attribute or UV map that a displacement reads when the user renames it.

Blender updates such names in its own modifiers only. The names last seen are kept on the object, so that undo and
saving keep them in step with the settings.
"""

import json

from .types import Object

_SEEN = "seen_names"


def mask_names(obj: Object) -> list[str]:
    own = (a for a in obj.data.attributes if not (a.is_internal or a.is_required or a.name.startswith("noiseloom_")))
    return [*obj.vertex_groups.keys(), *(attribute.name for attribute in own if not attribute.name.startswith("."))]


def follow(obj: Object) -> None:
    settings = obj.noiseloom
    if not (settings.mask or settings.uv_map):
        return
    before, now = set(json.loads(settings.get(_SEEN, "[]"))), set(mask_names(obj))
    if now == before:
        return
    settings[_SEEN] = json.dumps(sorted(now))
    if len(gone := before - now) == len(new := now - before) == 1:
        for key in ("mask", "uv_map"):
            if getattr(settings, key) in gone:
                setattr(settings, key, *new)
