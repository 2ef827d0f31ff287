import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

import noiseloom


def test_the_demo_leaves_everything_that_the_readme_promises(tmp_path):
    script = Path(__file__).parents[2] / "scripts" / "demo.py"
    subprocess.run([sys.executable, script, "--output", tmp_path, "--scale", "10"], check=True)
    for picture in ("render.png", "terrain_height.png", "terrain_normal.png"):
        pixels = np.array(Image.open(tmp_path / picture))
        assert len(np.unique(pixels)) > 100
    recipe = noiseloom.Recipe.load(tmp_path / "terrain.json")
    for language in ("glsl", "osl"):
        assert (tmp_path / f"terrain.{language}").read_text() == noiseloom.shader(recipe, language)
    assert (tmp_path / "demo.blend").stat().st_size > 10**6
