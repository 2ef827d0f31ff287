import json

import bpy
import pytest

import noiseloom
from meshes import positions


@pytest.fixture(autouse=True)
def blender():
    """An empty file with the add-on registered."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    noiseloom.register()
    yield
    noiseloom.unregister()


@pytest.fixture
def use_recipe(tmp_path):
    """Import a recipe of these layers, as a user would, and return it."""

    def use(*layers, **settings):
        path = tmp_path / "recipe.json"
        path.write_text(json.dumps({"version": 1, "layers": layers, **settings}))
        bpy.ops.noiseloom.import_recipe(filepath=str(path))
        return noiseloom.Recipe.load(path)

    return use


@pytest.fixture
def rendered():
    """Render a frame, and return the positions that the engine was given for an object."""
    seen = {}

    class Spy(bpy.types.RenderEngine):
        bl_idname = bl_label = "SPY"

        def render(self, depsgraph):
            seen.update({obj.name: positions(obj.data) for obj in depsgraph.objects if obj.type == "MESH"})

    def render(obj, frame=None):
        scene = bpy.context.scene
        scene.render.engine, scene.render.resolution_x, scene.render.resolution_y = "SPY", 8, 8
        if scene.camera is None:
            scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
            scene.collection.objects.link(scene.camera)
        if frame is not None:
            scene.frame_current = frame
        bpy.ops.render.render()
        return seen[obj.name]

    bpy.utils.register_class(Spy)
    yield render
    bpy.utils.unregister_class(Spy)
