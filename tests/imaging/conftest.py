import bpy
import pytest

import noiseloom
from noiseloom.cli import main

# The tests share a process with Blender, and so must use its OpenImageIO. Those in tests/cli use pip's.
bpy.utils.expose_bundled_modules()


@pytest.fixture
def bake(tmp_path, monkeypatch):
    """Run `noiseloom bake` on a recipe, or on one layer, in an empty folder. Returns the output's path."""
    folder = tmp_path / "maps"
    folder.mkdir()
    monkeypatch.chdir(folder)

    def run(recipe, name, options="", code=0):
        recipe = noiseloom.Recipe(layers=(recipe,)) if isinstance(recipe, dict) else recipe
        recipe.save(tmp_path / "recipe.json")
        assert main(["bake", str(tmp_path / "recipe.json"), "-o", name, *options.split()]) == code
        return folder / name

    return run
