"""Register the add-on. Each module lists what it adds, in any of these tuples:

CLASSES     Blender classes
PROPERTIES  (type, name, property)
MENUS       (menu, draw function to append)

A module may also have `start()`, called after all that is in place, and `stop()`, called before it goes.
"""

import atexit
from contextlib import ExitStack

import bpy

from ..backends import threads
from .data import bake_settings, images, pixels, properties, recipes
from .gpu import preview, preview_meshes
from .live import renders, scheduler
from .live.baked_images import BakedImage
from .live.borrowers import Borrower
from .live.carriers import Carrier
from .live.displacement import Displacement
from .live.osl_materials import OslMaterial
from .nodes import osl_material
from .ui import (
    add_menu,
    bake_operators,
    bake_panel,
    command,
    displace_operators,
    displace_panel,
    displace_settings,
    export_maps,
    export_shader,
    fit_operators,
    icons,
    layer_panel,
    list_editing,
    long_operator,
    map_operators,
    osl_operators,
    parity,
    preset_gallery,
    recipe_operators,
    recipe_panel,
    shader_panels,
    thumbnail_panel,
)

MODULES = (
    *(threads, pixels, recipes, bake_settings, images, osl_material, renders, preview),
    *(recipe_operators, list_editing, layer_panel, icons, preset_gallery, recipe_panel, thumbnail_panel),
    *(displace_settings, displace_operators, add_menu, displace_panel, fit_operators),
    *(long_operator, bake_operators, export_maps, map_operators, bake_panel, command),
    *(export_shader, osl_operators, parity, shader_panels),
)
# In the order in which they run. Each may read what those before it have stored.
RESULTS = (Carrier, Borrower, Displacement, BakedImage, OslMaterial)

_registered: list[ExitStack] = []


def register() -> None:
    if _registered:
        return
    with ExitStack() as undo:  # A failure leaves nothing behind.
        for module in MODULES:
            for cls in getattr(module, "CLASSES", ()):
                bpy.utils.register_class(cls)
                undo.callback(bpy.utils.unregister_class, cls)
            for owner, name, definition in getattr(module, "PROPERTIES", ()):
                setattr(owner, name, properties.overridable(definition))
                undo.callback(delattr, owner, name)
            for menu, draw in getattr(module, "MENUS", ()):
                menu.append(draw)
                undo.callback(menu.remove, draw)
            if hasattr(module, "start"):
                module.start()
            if hasattr(module, "stop"):
                undo.callback(module.stop)
        scheduler.start(RESULTS, observers=[preview_meshes.notice])
        undo.callback(scheduler.stop)
        for event, handler in scheduler.HANDLERS.items():
            handlers = getattr(bpy.app.handlers, event)
            handlers.append(bpy.app.handlers.persistent(handler))
            undo.callback(_discard, handlers, handler)
        _registered.append(undo.pop_all())
    # As a Python module, Blender 4.5 hangs at exit while an operator is registered.
    if not bpy.app.binary_path:
        atexit.register(_at_exit)


def _at_exit() -> None:
    scheduler.forget()  # Nothing will be saved any more, so nothing needs packing.
    unregister()


def _discard(handlers: list[object], handler: object) -> None:
    if handler in handlers:  # Scripts do clear these lists.
        handlers.remove(handler)


def unregister() -> None:
    atexit.unregister(_at_exit)
    while _registered:
        _registered.pop().close()
