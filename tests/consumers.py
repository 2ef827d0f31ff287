"""Run recipes in the real consumer of each shader target. Only "osl" and "viewport" need bpy."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import noiseloom
from runners import glsl, godot, hlsl, three

# Godot takes part when its executable is given.
EXPORTS = ("glsl", "hlsl", "osl", "three", *["godot_include"] * bool(godot.EXECUTABLE))
GLSL_BODY = """
    vec3 slope;
    outputs[0] = noiseloom_gradient(vec3(inputs[0], inputs[1], inputs[2]), inputs[3], slope);
    outputs[1] = slope.x; outputs[2] = slope.y; outputs[3] = slope.z;
"""
_HLSL_BODY = "float4 result; noiseloom_noise_float(inputs.xyz, inputs.w, result.x, result.yzw); return result;"


class Job(NamedTuple):
    recipe: noiseloom.Recipe
    points: np.ndarray  # (n, 4)
    inputs: Mapping[str, float] | None = None  # if given, the export has uniforms, and these are set


def cases(targets: Sequence[str]) -> list:
    """The targets as a test's parameters, with a mark on those that run in a Linux program."""
    marks = {"hlsl": hlsl.LINUX_ONLY, "three": three.LINUX_ONLY}
    return [pytest.param(target, marks=marks.get(target, ())) for target in targets]


def sample(target: str, jobs: Sequence[Job], folder: Path) -> list[np.ndarray]:
    """The value and the gradient (n, 4) for each job."""
    if target == "viewport":
        from noiseloom.blender.ui.parity import TARGETS

        return [np.column_stack(TARGETS["GPU"](job.recipe, job.points)) for job in jobs]
    sources = [
        (noiseloom.shader(job.recipe, target, uniforms=job.inputs is not None), job.points, job.inputs or {})
        for job in jobs
    ]
    if target in ("three", "godot_include"):
        return (three if target == "three" else godot).sample(folder, sources)
    return [{"glsl": _glsl, "hlsl": _hlsl, "osl": _osl}[target](*source) for source in sources]


def _glsl(source, points, uniforms):
    return glsl.run(source, GLSL_BODY, points, 4, uniforms=uniforms)


def _hlsl(source, points, uniforms):
    return hlsl.run(source, _HLSL_BODY, points, uniforms)


def _osl(source, points, sockets):
    from runners import osl

    inputs = {"Vector": points[:, :3], "Time": points[:, 3], **{n: np.full(len(points), x) for n, x in sockets.items()}}
    return np.column_stack(list(osl.run(source, inputs, ["Value", "Gradient"]).values()))
