"""Pictures for the interface, loaded when first drawn."""

from functools import cache
from pathlib import Path

import bpy.utils.previews


@cache
def _collection() -> bpy.utils.previews.ImagePreviewCollection:
    return bpy.utils.previews.new()


def of_file(path: Path) -> int:
    """0 if there is no such file."""
    if not path.is_file():
        return 0
    key = f"{path} {path.stat().st_mtime_ns}"
    return int((_collection()[key] if key in _collection() else _collection().load(key, str(path), "IMAGE")).icon_id)


def canvas() -> bpy.types.ImagePreview:
    """The one icon that the add-on paints itself."""
    return _collection()["canvas"] if "canvas" in _collection() else _collection().new("canvas")


def stop() -> None:
    if _collection.cache_info().currsize:
        bpy.utils.previews.remove(_collection())
        _collection.cache_clear()
