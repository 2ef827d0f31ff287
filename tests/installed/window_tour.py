"""Run inside a Blender window: draw every control of the installed zip, and render an animation on its thread.

Arguments, after `--`: the zip, and a folder for the results. Whatever goes wrong shows as a traceback.
"""

import importlib
import sys
import threading
import traceback
from pathlib import Path

import bpy

archive, folder = sys.argv[-2], Path(sys.argv[-1])
bpy.context.preferences.view.show_splash = False
bpy.context.preferences.view.render_display_type = "NONE"
bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
drawn = set()


def module(name):
    return importlib.import_module(f"bl_ext.user_default.noiseloom.{name}")


class Opened:
    """A layout whose subpanels start open."""

    def __init__(self, layout):
        self.__dict__["layout"] = layout

    def __getattr__(self, name):
        return getattr(self.layout, name)

    def __setattr__(self, name, value):
        setattr(self.layout, name, value)

    def panel(self, name, default_closed=False):
        header, body = self.layout.panel(name)
        return header, Opened(body)


def open_everything():
    base = module("blender.ui.panel_parts").SidebarPanel
    body = base.body
    base.body = lambda panel: (drawn.add(type(panel).__name__), Opened(body(panel)))[1]
    panels = [
        cls
        for m in module("blender.registration").MODULES
        for cls in getattr(m, "CLASSES", ())
        if issubclass(cls, base)
    ]
    for cls in panels:
        bpy.utils.unregister_class(cls)
    for cls in panels:
        cls.bl_options = set()
        bpy.utils.register_class(cls)
    return {cls.__name__ for cls in panels}


def tour():
    panels, window = open_everything(), bpy.context.window_manager.windows[0]
    view, editor = (next(a for a in window.screen.areas if a.type == kind) for kind in ("VIEW_3D", "PROPERTIES"))
    editor.type = "IMAGE_EDITOR"
    for area in view, editor:
        area.spaces.active.show_region_ui = True
    yield
    for area in view, editor:
        next(region for region in area.regions if region.type == "UI").active_panel_category = "Noiseloom"
    yield
    scene, ops = bpy.context.scene, bpy.ops.noiseloom
    with bpy.context.temp_override(window=window, area=view):
        bpy.ops.object.delete()
        # A button does not carry one object's settings over to the next, and keeps hard edges.
        for preset in ("waves", "bark"):
            bpy.ops.mesh.primitive_cube_add()
            ops.new_recipe(preset=preset)
            ops.displace("INVOKE_DEFAULT", True)
            assert bpy.context.object.noiseloom.strength == scene.noiseloom_recipe.noiseloom_look.strength
            ops.subdivide("INVOKE_DEFAULT", True)
            assert bpy.context.object.modifiers[0].subdivision_type == "SIMPLE"
            bpy.ops.object.delete()
    # An operator's own panel shows only after a call that can be undone.
    for name, options in (
        ("add_rock", {"resolution": 2}),
        ("add_terrain", {"resolution": 48}),
        ("displace", {}),
        ("bake", {"width": 64, "height": 64}),
    ):
        with bpy.context.temp_override(window=window, area=view):
            getattr(ops, name)("EXEC_DEFAULT", True, **options)
            bpy.ops.screen.redo_last("INVOKE_DEFAULT")
        yield
    for preset in module("presets").names():
        with bpy.context.temp_override(window=window, area=view):
            ops.new_recipe(preset=preset)
        yield
    with bpy.context.temp_override(window=window, area=view):
        ops.new_recipe()
    layer = scene.noiseloom_recipe.noiseloom.layers[0]
    for owner, key in (
        (scene.noiseloom_thumbnail, "view"),
        (scene.objects["Terrain"].noiseloom, "space"),
        (scene.noiseloom_bake, "domain"),
        (layer, "family"),
        (layer.shape[0], "kind"),
        (layer.masks.add(), "kind"),
    ):
        first = getattr(owner, key)
        for choice in [*owner.bl_rna.properties[key].enum_items.keys(), first]:
            setattr(owner, key, choice)
            yield
    layer.masks.clear()
    layer.use_evolve = True
    scene.objects["Terrain"].modifiers.new("Build", "BUILD").frame_duration = 4  # another mesh in every frame
    scene.objects["Terrain"].modifiers.move(1, 0)
    yield
    assert scene.render.use_lock_interface
    scene.render.engine, scene.frame_end, scene.render.filepath = "BLENDER_WORKBENCH", 4, str(folder / "#")
    scene.render.resolution_x = scene.render.resolution_y = 64
    scene.render.use_stamp_frame = scene.render.use_stamp_date = scene.render.use_stamp_render_time = False
    with bpy.context.temp_override(window=window, area=view):
        bpy.ops.render.render("INVOKE_DEFAULT", animation=True)
    while bpy.app.is_job_running("RENDER"):
        yield
    # Without the lock the frames are the same, and the render's thread writes none of them.
    results, writers = module("blender.data.mesh_results"), set()
    store = results.store
    results.store = lambda *arguments: (writers.add(threading.current_thread()), store(*arguments))
    scene.render.use_lock_interface, scene.render.filepath = False, str(folder / "unlocked #")
    yield
    with bpy.context.temp_override(window=window, area=view):
        bpy.ops.render.render("INVOKE_DEFAULT", animation=True)
    while bpy.app.is_job_running("RENDER"):
        yield
    assert (writers, scene.render.use_lock_interface) == ({threading.main_thread()}, False)
    assert drawn == panels, panels - drawn
    with bpy.context.temp_override(window=window, area=view):  # the file is unsaved, so this must ask for a path
        assert ops.export_maps("INVOKE_DEFAULT") == {"RUNNING_MODAL"}
    yield
    assert any(a.type == "FILE_BROWSER" for w in bpy.context.window_manager.windows for a in w.screen.areas)
    print("The tour is complete")


def advance(steps=tour()):  # noqa: B008
    try:
        next(steps)
        for area in bpy.context.window_manager.windows[0].screen.areas:
            area.tag_redraw()
        return 0.3
    except StopIteration:
        pass
    except Exception:  # noqa: BLE001
        traceback.print_exc()
    bpy.ops.wm.quit_blender()
    return None


bpy.app.timers.register(advance, first_interval=2)
