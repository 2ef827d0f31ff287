import json

import bpy
import pytest

import noiseloom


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
