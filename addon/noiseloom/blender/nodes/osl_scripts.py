"""Compile OSL for Cycles' Script node."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import bpy

from ..data.types import Node

REFUSED = "OSL did not compile"


class CompileError(ValueError):
    """The OSL compiler refused a shader. The message holds its output."""


def obstacle() -> str | None:
    """Why OSL cannot run here, if it cannot."""
    if not bpy.app.build_options.cycles_osl:
        return "This build of Blender has no OSL"
    return None if hasattr(bpy.types.Scene, "cycles") else "OSL needs the Cycles add-on; enable it in the preferences"


def compile_node(node: Node) -> None:
    """Compile the node's text. After an error the node runs nothing, where Blender would keep the old shader."""
    from cycles.osl import update_script_node

    bpy.utils.expose_bundled_modules()  # As a Python module, Blender finds no sockets without this.
    reports: list[str] = []
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        with _native_output_to(log), _own_temporary_folder():
            is_compiled = update_script_node(node, lambda _level, message: reports.append(message))
        if not is_compiled:
            switch_off(node)
            log.seek(0)
            errors = [line.partition(".osl:")[2] for line in log if "error" in line.lower() and ".osl:" in line]
            raise CompileError(f"{REFUSED}: {'line ' + errors[0].strip() if errors else reports[-1]}")


def set_text(node: Node, text: bpy.types.Text | None) -> None:
    """If Cycles is the engine, Blender compiles it at once."""
    with _own_temporary_folder():
        node.script = text


def switch_off(node: Node) -> None:
    node.bytecode = node.bytecode_hash = ""


@contextmanager
def _own_temporary_folder() -> Iterator[None]:
    """Cycles leaves an .oso file in the temporary folder for every text that it compiles."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        before, tempfile.tempdir = tempfile.tempdir, folder
        try:
            yield
        finally:
            tempfile.tempdir = before


@contextmanager
def _native_output_to(file: IO[str]) -> Iterator[None]:
    """Redirect the process's stdout and stderr, the only place where the compiler reports."""
    originals = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    try:
        for descriptor in originals:
            os.dup2(file.fileno(), descriptor)
        yield
    finally:
        for descriptor, original in originals.items():
            os.dup2(original, descriptor)
            os.close(original)
