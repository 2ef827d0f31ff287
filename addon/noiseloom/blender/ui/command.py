"""`blender --command noiseloom`."""

import bpy

_handles: list[object] = []


def _run(arguments: list[str]) -> int:
    from ...cli import main

    return main(arguments, "blender --command noiseloom")


def start() -> None:
    _handles.append(bpy.utils.register_cli_command("noiseloom", _run))  # type: ignore[func-returns-value]


def stop() -> None:
    while _handles:
        bpy.utils.unregister_cli_command(_handles.pop())
