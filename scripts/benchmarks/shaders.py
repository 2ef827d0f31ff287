"""Exported GLSL against Gustavson and McEwan's hand-written psrdnoise: one octave with its gradient, on one driver.

The original gets its period and angle as constants too, so that its compiler drops the same work.
"""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import moderngl

import noiseloom

from .timing import Case, Peer, Work

SIDE = 512
TARGET = 1 / 1.2
_VERTEX = "void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }"
_FRAGMENT = """
uniform int count;
out vec4 total;
void main() {{
    total = vec4(0.0);
    for (int i = 0; i < count; i++) {{
        vec3 p = gl_FragCoord.xyx * vec3(0.031, 0.029, 0.007) + float(i) * vec3(0.13, 0.07, 0.37) - 9.0;
        vec3 slope = vec3(0.0);
        float value = {call};
        total += vec4(value, slope);
    }}
}}
"""


def against_psrdnoise(options: Namespace) -> Iterator[Case]:
    context = moderngl.create_standalone_context(require=330, backend="egl", libgl="libGL.so.1", libegl="libEGL.so.1")
    print(f"Shaders run on {context.info['GL_RENDERER']}")
    try:
        for dimensions in (2, 3):
            theirs = None
            if options.psrdnoise:
                given = Path(options.psrdnoise)
                source = ((given if given.is_dir() else given.parent) / f"psrdnoise{dimensions}.glsl").read_text(
                    "utf-8"
                )
                axes = "xyz"[:dimensions]
                theirs = _drawing(context, source, f"psrdnoise(p.{axes}, vec{dimensions}(0.0), 0.0, slope.{axes})")
            for family in ("psrdnoise", "simplex"):
                recipe = noiseloom.Recipe(layers=(noiseloom.Layer(family=family, dimensions=dimensions),))
                ours = _drawing(context, noiseloom.shader(recipe, "glsl"), "noiseloom_gradient(p, 0.0, slope)")
                name = f"GLSL with gradient, {dimensions}D {family}"
                yield Case(name, ours, [Peer("hand-written psrdnoise", theirs, round(TARGET, 3))])
    finally:
        context.release()


def _drawing(context: Any, source: str, call: str) -> Work:
    version = "#version 330 core\n"
    program = context.program(version + _VERTEX, version + source + _FRAGMENT.format(call=call))
    # Enough samples per pixel that the noise outweighs the drawing.
    program["count"] = 16 if "llvmpipe" in context.info["GL_RENDERER"] else 1024
    frame, triangle = context.simple_framebuffer((SIDE, SIDE), dtype="f4"), context.vertex_array(program, [])

    def draw() -> None:
        frame.use()
        triangle.render(moderngl.TRIANGLES, vertices=3)
        context.finish()

    return draw
