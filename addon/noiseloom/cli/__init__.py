"""The command line: `noiseloom`, `python -m noiseloom` and `blender --command noiseloom`."""

import io
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TextIO

from . import bake, describe, shader
from .options import Parser

FAILED, INTERRUPTED = 1, 130


def main(arguments: Sequence[str] | None = None, program: str = "noiseloom") -> int:
    """Returns the exit code."""
    with _taking_any_text(sys.stdout), _taking_any_text(sys.stderr):
        return _run(arguments, program)


@contextmanager
def _taking_any_text(stream: TextIO) -> Iterator[None]:
    """Windows gives a file or a pipe a code page, which lacks most letters. These get UTF-8, as our files do."""
    if not isinstance(stream, io.TextIOWrapper):
        yield
        return
    encoding, errors = stream.encoding, stream.errors
    stream.reconfigure(encoding=encoding if stream.isatty() else "utf-8", errors="backslashreplace")
    try:
        yield
    finally:
        # The stream may be Blender's. If it cannot be written, the command has already reported that.
        with suppress(OSError):
            stream.reconfigure(encoding=encoding, errors=errors)


def _run(arguments: Sequence[str] | None, program: str) -> int:
    parser = Parser(
        prog=program,
        description="Bake noise recipes into textures and terrain, and print them as shaders.",
        epilog=f"`{program} COMMAND --help` lists a command's options.",
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (bake, shader, describe):
        module.add_commands(commands)
    try:
        options = parser.parse_args(arguments)
        options.run(options)
        print(end="", flush=True)  # Output that finds no room must fail here, where it is reported.
    except SystemExit as stop:  # from argparse; Blender wants the code returned
        return int(stop.code or 0)
    except KeyboardInterrupt:
        return _fail("interrupted", INTERRUPTED)
    except ValueError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    return 0


def _fail(cause: str, code: int = FAILED) -> int:
    print("noiseloom: error:", *cause.splitlines(), file=sys.stderr)
    return code
