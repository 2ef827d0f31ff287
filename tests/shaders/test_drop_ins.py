"""The files in shaders/."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import consumers
from noiseloom import Layer, Recipe
from noiseloom.noise.catalog import FAMILIES
from noiseloom.shaders.parity import Reference
from runners import glsl, osl

ROOT = Path(__file__).resolve().parents[2]
POINTS = np.random.default_rng(3).uniform(-9, 9, (64, 4)).astype(np.float32)


def test_they_are_fresh():
    run = subprocess.run(
        [sys.executable, ROOT / "scripts/shaders.py", "--check"], capture_output=True, text=True, check=False
    )
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize("family", FAMILIES)
def test_each_gives_its_family(family):
    reference, stem = Reference(Recipe(layers=(Layer(family=family),)), POINTS), ROOT / "shaders" / family
    body = consumers.GLSL_BODY.replace("noiseloom_", f"noiseloom_{family}_")
    result = glsl.run(stem.with_suffix(".glsl").read_text("utf-8"), body, POINTS, 4)
    assert reference.compare(result[:, 0], result[:, 1:]).agrees
    outputs = osl.run(stem.with_suffix(".osl").read_text("utf-8"), {"Vector": POINTS[:, :3]}, ["Value", "Gradient"])
    assert reference.compare(*outputs.values()).agrees


def test_all_of_them_fit_in_one_shader():
    glsl.check_compiles("".join(path.read_text("utf-8") for path in ROOT.glob("shaders/*.glsl")), "300 es")
