"""Run inside a Blender window with simulated events: a long bake, Esc, a live edit and redo.

The argument after `--` is the zip. Whatever goes wrong shows as a traceback.
"""

import sys
import traceback

import bpy

bpy.context.preferences.view.show_splash = False
bpy.ops.extensions.package_install_files(filepath=sys.argv[-1], repo="user_default", enable_on_install=True)


def steps():
    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    area.type = "IMAGE_EDITOR"

    def call(operator, *arguments, **options):
        with bpy.context.temp_override(window=window, area=area, region=area.regions[-1]):
            return operator(*arguments, **options)

    def shown():
        image = area.spaces.active.image
        return image.size[0], image.pixels[0]

    call(bpy.ops.noiseloom.new_recipe)
    bpy.context.scene.noiseloom_bake.maps = {"CURVATURE"}
    call(bpy.ops.noiseloom.bake, "INVOKE_DEFAULT", True, width=128, height=128)
    while window.modal_operators:
        yield
    first = shown()
    assert first[0] == 128

    assert call(bpy.ops.noiseloom.bake, "INVOKE_DEFAULT", True, width=8192, height=8192) == {"RUNNING_MODAL"}
    for _ in range(3):
        yield  # timers, and so the window, keep running
    assert not bpy.ops.noiseloom.bake.poll()
    window.event_simulate("ESC", "PRESS")
    while window.modal_operators:
        yield
    assert shown() == first
    assert bpy.ops.noiseloom.bake.poll()

    bpy.context.window_manager.operators[-1].width = 64
    call(bpy.ops.ed.undo_redo)
    assert shown()[0] == 64
    second = shown()
    bpy.context.scene.noiseloom_recipe.noiseloom.layers[0].seed += 1
    while shown() == second:
        yield
    print("All steps are done")


def advance(remaining):
    try:
        next(remaining)
        return 0.1
    except StopIteration:
        pass
    except Exception:  # noqa: BLE001
        traceback.print_exc()
    bpy.ops.wm.quit_blender()
    return None


_steps = steps()
bpy.app.timers.register(lambda: advance(_steps), first_interval=1)
