"""What users wait for. Each first use runs in a process of its own."""

import os
import subprocess
import sys
from argparse import Namespace
from collections.abc import Iterator
from functools import partial

import noiseloom
from noiseloom import presets
from system import ROOT

from . import scenes
from .peers import scattered
from .timing import Case, Peer, Seconds

_STOPWATCH = """
import time
{0}
start = time.perf_counter()
{1}
print(time.perf_counter() - start)
"""
_SMALL_GRID = "import bpy, noiseloom; noiseloom.register(); bpy.ops.mesh.primitive_grid_add()"
_LARGE_SPHERE = "from benchmarks import scenes; scenes.start(); mesh = scenes.sheet(1000, 'sphere')"


def _in_new_process(set_up: str, work: str) -> Seconds:
    variables = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT / "addon"), str(ROOT / "scripts")])}
    command = [sys.executable, "-c", _STOPWATCH.format(set_up, work)]
    return Seconds(subprocess.run(command, env=variables, capture_output=True, check=True).stdout.split()[-1])


def waits(_options: Namespace) -> Iterator[Case]:
    scenes.start()
    update = Peer("one Geometry Nodes update", scenes.geometry_nodes(scenes.sheet(1000, "sphere")), 1)
    enable = partial(_in_new_process, "import bpy, numpy", "import noiseloom; noiseloom.register()")
    yield Case("enabling the add-on", enable, ())
    first = partial(_in_new_process, _LARGE_SPHERE, "scenes.displaced(mesh)")
    yield Case("first displacement of a 1M sphere by perlin", first, [update._replace(target=0.5)])
    for name in ("mountains", "rock", "canyon"):
        work = f"bpy.ops.noiseloom.new_recipe(preset='{name}'); bpy.ops.noiseloom.displace()"
        yield Case(f"first displacement by {name}", partial(_in_new_process, _SMALL_GRID, work), [update])
    yield Case("100 points, mountains", partial(noiseloom.sample, presets.load("mountains"), scattered(100)), ())
