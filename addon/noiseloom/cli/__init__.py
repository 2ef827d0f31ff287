"""The command line: `noiseloom`, `python -m noiseloom` and `blender --command noiseloom`."""

import sys
from collections.abc import Sequence

from . import bake, describe, shader
from .options import Parser

FAILED, INTERRUPTED = 1, 130


def main(arguments: Sequence[str] | None = None, program: str = "noiseloom") -> int:
    """Returns the exit code."""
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
