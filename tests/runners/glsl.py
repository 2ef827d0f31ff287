"""Execute GLSL through moderngl on EGL, or WGL on Windows, one fragment per sample. Needs no bpy.

Mesa's software driver silently ends loops once a shader has done 65,535 iterations in all.
"""

import functools
import sys
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import moderngl
import numpy as np

MAX_INPUTS = 8
MAX_OUTPUTS = 12
_ROW_LENGTH = 256  # Samples wrap into rows, since a texture's width is limited.

# A GL context is current per thread. Ours has a thread to itself, so it never displaces Blender's.
_gl_thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="glsl")

_VERTEX_MAIN = """
void main() {
    // One triangle that covers the viewport.
    gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0);
}
"""
_FRAGMENT_MAIN = """
layout(location = 0) out vec4 runner_color;
void main() { runner_color = vec4(0.0); }
"""


class CompileError(Exception):
    """The driver refused a shader. The message is its log."""


def run(
    source: str,
    body: str,
    inputs: np.ndarray,
    output_count: int,
    textures: Mapping[str, np.ndarray] | None = None,
    version: str = "330 core",
    uniforms: Mapping[str, float] | None = None,
) -> np.ndarray:
    """Run `body` once per row of `inputs`, and return an (n, output_count) float32 array.

    `source` is GLSL without a #version line. `body` is statements that read `inputs[i]` and assign `outputs[j]`.
    `textures` maps the sampler2D uniforms that `source` declares to uint8 arrays (height, width, channels),
    which are point-sampled and repeat. Row 0 of an array is texel row 0.
    """
    inputs = np.asarray(inputs, dtype=np.float32)
    if inputs.ndim != 2 or not len(inputs) or not 1 <= inputs.shape[1] <= MAX_INPUTS:
        raise ValueError(f"inputs must have the shape (n, 1 to {MAX_INPUTS}), not {inputs.shape}")
    if not 1 <= output_count <= MAX_OUTPUTS:
        raise ValueError(f"output_count must be 1 to {MAX_OUTPUTS}, not {output_count}")
    header = _header(version)
    fragment = header + source + _main(body, inputs.shape[1], output_count)
    arguments = header + _VERTEX_MAIN, fragment, inputs, output_count, textures or {}, uniforms or {}
    return _gl_thread.submit(_draw, *arguments).result()


def check_compiles(source: str, version: str = "330 core") -> None:
    """Raise CompileError unless `source` compiles in both the vertex and the fragment stage. Try "300 es" too."""
    header = _header(version)
    # One stage at a time, so that the log names the stage at fault.
    for vertex, fragment in (source, ""), ("", source):
        stages = header + vertex + _VERTEX_MAIN, header + fragment + _FRAGMENT_MAIN
        _gl_thread.submit(lambda stages=stages: _link(*stages).release()).result()


def renderer() -> str:
    """Return the name of the device that runs the shaders."""
    return _gl_thread.submit(lambda: _context().info["GL_RENDERER"]).result()


@functools.cache
def _context() -> moderngl.Context:
    if sys.platform == "win32":
        return moderngl.create_standalone_context(require=330)
    # The unversioned library names, which are the default, come only with the -dev packages.
    return moderngl.create_standalone_context(require=330, backend="egl", libgl="libGL.so.1", libegl="libEGL.so.1")


def _header(version: str) -> str:
    types = ("float", "int", "sampler2D") if version.endswith(" es") else ()
    precisions = "".join(f"precision highp {name};\n" for name in types)
    return f"#version {version}\n{precisions}#line 1\n"


def _main(body: str, input_count: int, output_count: int) -> str:
    targets = range(-(-output_count // 4))
    outputs = [f"outputs[{j}]" if j < output_count else "0.0" for j in range(4 * len(targets))]
    lines = [
        "",
        "uniform sampler2D runner_inputs;",
        *(f"layout(location = {t}) out vec4 runner_target{t};" for t in targets),
        "void main() {",
        f"ivec2 runner_texel = ivec2(gl_FragCoord.xy) * ivec2({input_count}, 1);",
        f"float inputs[{input_count}];",
        f"float outputs[{output_count}];",
        *(f"inputs[{i}] = texelFetch(runner_inputs, runner_texel + ivec2({i}, 0), 0).r;" for i in range(input_count)),
        *(f"outputs[{j}] = 0.0;" for j in range(output_count)),
        f"{{\n{body}\n}}",
        *(f"runner_target{t} = vec4({', '.join(outputs[4 * t : 4 * t + 4])});" for t in targets),
        "}",
    ]
    return "\n".join(lines)


def _link(vertex: str, fragment: str) -> moderngl.Program:
    context = _context()
    try:
        return context.program(vertex_shader=vertex, fragment_shader=fragment)
    except moderngl.Error as error:
        raise CompileError(str(error)) from None


def _draw(
    vertex: str,
    fragment: str,
    inputs: np.ndarray,
    output_count: int,
    textures: Mapping[str, np.ndarray],
    uniforms: Mapping[str, float],
) -> np.ndarray:
    context = _context()
    count, input_count = inputs.shape
    rows = -(-count // _ROW_LENGTH)
    padded = np.pad(inputs, ((0, rows * _ROW_LENGTH - count), (0, 0)), mode="edge")
    samplers = {"runner_inputs": padded.reshape(rows, _ROW_LENGTH * input_count, 1), **textures}

    with ExitStack() as stack:

        def owned(resource):
            stack.callback(resource.release)
            return resource

        program = owned(_link(vertex, fragment))
        for name, value in uniforms.items():
            program[name].value = value
        targets = [owned(context.texture((_ROW_LENGTH, rows), 4, dtype="f4")) for _ in range(0, output_count, 4)]
        for unit, (name, texels) in enumerate(samplers.items()):
            height, width, channels = texels.shape
            dtype = {"uint8": "f1", "float32": "f4"}[texels.dtype.name]
            texture = owned(context.texture((width, height), channels, texels.tobytes(), dtype=dtype))
            texture.filter = moderngl.NEAREST, moderngl.NEAREST
            texture.use(unit)
            if name in program:  # The driver drops a sampler that nothing reads.
                program[name].value = unit
        owned(context.framebuffer(targets)).use()
        owned(context.vertex_array(program, [])).render(moderngl.TRIANGLES, vertices=3)
        columns = [np.frombuffer(target.read(), np.float32).reshape(-1, 4) for target in targets]
    return np.hstack(columns)[:count, :output_count]
