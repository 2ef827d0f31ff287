"""Run a traced function over arrays on the GPU, a fragment per sample, as `backends.arrays` does on the CPU."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from gpu_extras.batch import batch_for_shader
from numpy.typing import NDArray

from ...backends.shader.blocks import Block
from ...compiler.ir import Function, Settings
from ...compiler.settings import Program
from . import device

Arrays = Sequence[NDArray[Any]]
WIDTH = 2048  # Samples and numbers wrap into rows of this length.
MOST_SAMPLES = 2**19  # One draw must end before the system's watchdog resets the driver.


def evaluate(function: Function, settings: Settings, inputs: Arrays, outputs: Arrays) -> None:
    """For float arrays and up to four results. Raises GpuError."""
    rows, columns, _ = outputs[0].shape
    count, width = rows * columns, len(function.results)
    results = np.empty((count, width), np.float32)
    stages = _stages(tuple(array.shape[2] for array in inputs))
    with device.guarded():
        device.start()
        numbers = _texture(np.concatenate([array.ravel() for array in inputs]))
        with device.bound(Program(function, settings), stages) as shader, device.drawing("NONE"):
            shader.uniform_sampler("noiseloom_numbers", numbers)
            start = 0
            for index, array in enumerate(inputs):
                down, across, step = array.shape
                shader.uniform_int(
                    f"noiseloom_input{index}", (start, across * step * (down > 1), step * (across > 1), 0)
                )
                start += array.size
            for first in range(0, count, MOST_SAMPLES):
                shader.uniform_int("noiseloom_samples", (first, count - 1, columns, 0))
                _draw(shader, results[first : first + MOST_SAMPLES])
    start = 0
    for output in outputs:
        output[...] = results[:, start : start + output.shape[2]].reshape(output.shape)
        start += output.shape[2]


def _texture(numbers: NDArray[np.float32]) -> Any:
    padded = np.pad(numbers, (0, -len(numbers) % WIDTH))
    data = device.types.Buffer("FLOAT", len(padded), padded)
    return device.types.GPUTexture((WIDTH, len(padded) // WIDTH), format="R32F", data=data)


def _draw(shader: Any, results: NDArray[np.float32]) -> None:
    count, width = results.shape
    height, channels = -(-count // WIDTH), 1 if width == 1 else 4
    target = device.types.GPUTexture((WIDTH, height), format="R32F" if channels == 1 else "RGBA32F")
    frame: Any = device.types.GPUFrameBuffer(color_slots=target)
    with frame.bind():
        batch_for_shader(shader, "TRIS", {"noiseloom_corner": ((-1, -1), (3, -1), (-1, 3))}).draw(shader)
        pixels = frame.read_color(0, 0, WIDTH, height, channels, 0, "FLOAT")
    pixels.dimensions = height * WIDTH * channels  # Blender 4.5 gives the wrong strides otherwise
    results[...] = np.asarray(pixels).reshape(-1, channels)[:count, :width]


@cache
def _stages(widths: tuple[int, ...]) -> device.Stages:
    def stages(info: Any, block: Block, entry: str) -> str:
        info.vertex_in(0, "VEC2", "noiseloom_corner")
        info.vertex_source("void main() { gl_Position = vec4(noiseloom_corner, 0.0, 1.0); }")
        info.sampler(0, "FLOAT_2D", "noiseloom_numbers")
        info.push_constant("IVEC4", "noiseloom_samples")  # It holds the first, the last, and the length of a row.
        starts, arguments = [], []
        for index, width in enumerate(widths):
            name = f"noiseloom_input{index}"
            info.push_constant("IVEC4", name)  # It holds the start, and the steps per row and per column.
            starts.append(f"int start{index} = {name}.x + row * {name}.y + column * {name}.z;")
            arguments += [f"noiseloom_number(start{index} + {k})" for k in range(width)]
        return _MAIN.format(
            width=WIDTH,
            starts="\n    ".join(starts),
            call=f"{entry}({', '.join([*arguments, *'yzw'[: len(block.function.results) - 1]])})",
        )

    return stages


_MAIN = """
float noiseloom_number(int index)
{{
    return texelFetch(noiseloom_numbers, ivec2(index % {width}, index / {width}), 0).x;
}}

void main()
{{
    int index = min(noiseloom_samples.x + int(gl_FragCoord.y) * {width} + int(gl_FragCoord.x), noiseloom_samples.y);
    int row = index / noiseloom_samples.z;
    int column = index - row * noiseloom_samples.z;
    {starts}
    float y = 0.0;
    float z = 0.0;
    float w = 0.0;
    float x = {call};
    noiseloom_result = vec4(x, y, z, w);
}}
"""
