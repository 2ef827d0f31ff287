"""Traced functions as shaders of Blender's gpu module, which translates them for OpenGL, Vulkan and Metal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import bpy
import gpu

from ...backends.shader import blocks
from ...compiler.settings import Program
from ..data import evaluation
from ..data.scratch import scratch
from ..data.types import blend_data

types: Any = gpu.types  # The stubs lack the constructors.
# Declares a shader's inputs, outputs and vertex stage, and returns its fragment `main` around the named entry.
Stages = Callable[[Any, blocks.Block, str], str]


class GpuError(ValueError):
    """The GPU cannot do the work. The message says why."""


@contextmanager
def guarded() -> Iterator[None]:
    try:
        yield
    except GpuError:
        raise
    except Exception as error:  # The module reports a refused shader as a plain Exception.
        raise GpuError(f"The GPU failed: {error}") from error


def start() -> None:
    """In the background Blender has no GPU context until something asks for one."""
    if not evaluation.is_main_thread():
        raise GpuError("The GPU is busy with a render")
    try:
        gpu.platform.backend_type_get()
    except SystemError:
        getattr(gpu, "init", _render_one_pixel)()


def _render_one_pixel() -> None:
    """Blender 4.5 has no other way to open a context."""
    if evaluation.is_paused():  # A render inside a handler can crash the handlers after it.
        raise GpuError("In the background, this Blender starts the GPU only with a first bake on it")
    with scratch() as new, evaluation.paused():
        scene = new(blend_data().scenes)
        scene.camera = new(blend_data().objects, new(blend_data().cameras))
        scene.render.engine = "BLENDER_WORKBENCH"
        scene.render.resolution_x = scene.render.resolution_y = 4
        bpy.ops.render.render(scene=scene.name)


@contextmanager
def bound(program: Program, stages: Stages) -> Iterator[Any]:
    """The program's shader, ready to draw with its settings."""
    block = blocks.Block.of(*program)
    shader = _compiled(block, stages)
    if isinstance(shader, GpuError):
        raise GpuError(str(shader))
    tables = types.GPUUniformBuf(block.data(program.settings))  # It must outlive the drawing.
    shader.bind()
    shader.uniform_block(blocks.INSTANCE, tables)
    yield shader


@lru_cache(maxsize=16)
def _compiled(block: blocks.Block, stages: Stages) -> Any:
    """A failure is kept too, so that each redraw does not try again."""
    code, info = block.code(), types.GPUShaderCreateInfo()
    info.typedef_source(code.struct)
    info.uniform_buf(0, blocks.TYPE, blocks.INSTANCE)
    info.fragment_out(0, "VEC4", "noiseloom_result")
    info.fragment_source(code.functions + stages(info, block, code.entry))
    try:
        with guarded():
            return gpu.shader.create_from_info(info)
    except GpuError as error:
        return error


@contextmanager
def drawing(depth_test: str) -> Iterator[None]:
    """Opaque drawing, which leaves the state as it was."""
    state: Any = gpu.state
    before = state.blend_get(), state.depth_test_get(), state.depth_mask_get()

    def use(blend: str, test: str, writes_depth: bool) -> None:
        state.blend_set(blend)
        state.depth_test_set(test)
        state.depth_mask_set(writes_depth)

    use("NONE", depth_test, depth_test != "NONE")
    try:
        yield
    finally:
        use(*before)


def forget() -> None:
    """Shaders must go while their context is still there."""
    _compiled.cache_clear()
