import json

import bpy
import numpy as np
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
def spy():
    """Render with an engine that notes, for each frame, the matrix and the positions of each mesh by name."""
    frames = []

    class Spy(bpy.types.RenderEngine):
        bl_idname = bl_label = "SPY"

        def render(self, depsgraph):
            meshes = [obj for obj in depsgraph.objects if obj.type == "MESH"]
            frames.append({obj.name: (np.array(obj.matrix_world), positions(obj.data)) for obj in meshes})

    def render(**options):
        scene = bpy.context.scene
        scene.render.engine, scene.render.resolution_x, scene.render.resolution_y = "SPY", 8, 8
        if scene.camera is None:
            scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
            scene.collection.objects.link(scene.camera)
        frames.clear()
        bpy.ops.render.render(**options)
        return frames

    bpy.utils.register_class(Spy)
    yield render
    bpy.utils.unregister_class(Spy)


@pytest.fixture
def rendered(spy):
    """Render a frame, and return the positions that the engine was given for an object."""

    def render(obj, frame=None):
        if frame is not None:
            bpy.context.scene.frame_current = frame
        return spy()[0][obj.name][1]

    return render


@pytest.fixture
def rendered_frames(spy, tmp_path):
    """Render an animation, and return an object's positions in the world in each frame."""

    def render(obj, count):
        bpy.context.scene.frame_end, bpy.context.scene.render.filepath = count, str(tmp_path / "frame")
        seen = [frame[obj.name] for frame in spy(animation=True)]
        return [points @ matrix[:3, :3].T + matrix[:3, 3] for matrix, points in seen]

    return render
