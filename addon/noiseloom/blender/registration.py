"""Register the add-on. Each module lists what it adds, in any of these tuples:

CLASSES     Blender classes
PROPERTIES  (type, name, property)
HANDLERS    (name in bpy.app.handlers, function)
MENUS       (menu, draw function to append)

A module may also have `start()`, called after all that is in place, and `stop()`, called before it goes.
"""

import atexit
from contextlib import ExitStack

import bpy

from ..backends import threads
from . import (
    baking,
    displacing,
    fitting,
    icons,
    layer_panel,
    list_editing,
    preset_gallery,
    recipe_operators,
    recipe_panel,
    recipes,
    shading,
    thumbnail_panel,
    undo_guard,
)

MODULES = (
    threads,
    undo_guard,
    recipes,
    recipe_operators,
    list_editing,
    layer_panel,
    icons,
    preset_gallery,
    recipe_panel,
    thumbnail_panel,
    *displacing.MODULES,
    fitting,
    *baking.MODULES,
    *shading.MODULES,
)

_registered: list[ExitStack] = []


def register() -> None:
    if _registered:
        return
    with ExitStack() as undo:  # a failure leaves nothing behind
        for module in MODULES:
            for cls in getattr(module, "CLASSES", ()):
                bpy.utils.register_class(cls)
                undo.callback(bpy.utils.unregister_class, cls)
            for owner, name, definition in getattr(module, "PROPERTIES", ()):
                setattr(owner, name, definition)
                undo.callback(delattr, owner, name)
            for name, handler in getattr(module, "HANDLERS", ()):
                handlers = getattr(bpy.app.handlers, name)
                handlers.append(bpy.app.handlers.persistent(handler))
                undo.callback(_discard, handlers, handler)
            for menu, draw in getattr(module, "MENUS", ()):
                menu.append(draw)
                undo.callback(menu.remove, draw)
            if hasattr(module, "start"):
                module.start()
            if hasattr(module, "stop"):
                undo.callback(module.stop)
        _registered.append(undo.pop_all())
    # As a Python module, Blender 4.5 hangs at exit while an operator is registered.
    if not bpy.app.binary_path:
        atexit.register(unregister)


def _discard(handlers: list[object], handler: object) -> None:
    if handler in handlers:  # scripts do clear these lists
        handlers.remove(handler)


def unregister() -> None:
    atexit.unregister(unregister)
    while _registered:
        _registered.pop().close()
