"""The direction of imports, and what a plain import loads."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).resolve().parent.parent / "addon" / "noiseloom"
MODULES = sorted(path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py"))

BLENDER_MODULES = {"bpy", "bpy_extras", "bl_ui", "bmesh", "gpu", "gpu_extras", "mathutils"}
# From the bottom up. Each package or module may import only those in earlier rows.
ORDER = [
    {"compiler", "parameters", "files", "grids"},
    {"backends", "noise"},
    {"recipe", "checksum"},
    {"geometry"},
    {"sampling"},
    {"imaging"},
    {"shaders", "presets"},
    {"cli"},
    {"__main__", "blender.data"},
    {"blender.nodes", "blender.gpu"},
    {"blender.live"},
    {"blender.tools"},
    {"blender.ui"},
    {"blender.registration"},
    {"__init__"},
]
RANKS = {part: rank for rank, row in enumerate(ORDER) for part in row}


def part_of(names) -> str:
    return ".".join(names[: 2 if names[0] == "blender" else 1]).removesuffix(".py")


def imports(module: Path) -> tuple[set[str], set[str]]:
    """The outside packages that a module imports, and the parts of this one."""
    outside, inside = set(), set()
    for node in ast.walk(ast.parse((PACKAGE / module).read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            outside |= {alias.name.partition(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            outside.add(node.module.partition(".")[0])
        elif isinstance(node, ast.ImportFrom):
            base = [*module.parts[: -node.level], *(node.module.split(".") if node.module else [])]
            inside |= {part_of([*base, alias.name]) for alias in node.names}
    return outside, inside


def offenders(is_wrong) -> list[str]:
    return [str(module) for module in MODULES if is_wrong(module, *imports(module))]


def test_imports_are_read():
    outside, inside = imports(Path("backends/llvm/kernel.py"))
    assert "llvmlite" in outside
    assert inside == {"backends", "compiler"}


def test_imports_are_relative():
    assert offenders(lambda _, outside, __: "noiseloom" in outside) == []


def test_only_the_blender_layer_imports_blender():
    assert offenders(lambda module, outside, _: module.parts[0] != "blender" and outside & BLENDER_MODULES) == []


def test_only_its_back_end_imports_llvmlite():
    assert (
        offenders(lambda module, outside, _: module.parts[:2] != ("backends", "llvm") and "llvmlite" in outside) == []
    )


def test_every_part_has_its_place():
    assert {part_of(module.parts) for module in MODULES} - {"blender.__init__"} == RANKS.keys()


@pytest.mark.parametrize("part", sorted(RANKS))
def test_a_part_imports_only_those_below_it(part):
    used = {other for module in MODULES if part_of(module.parts) == part for other in imports(module)[1]} - {part}
    assert {other for other in used if RANKS[other] >= RANKS[part]} == set()


def test_only_the_scheduler_is_called_by_blenders_events():
    texts = {module.as_posix(): (PACKAGE / module).read_text(encoding="utf-8") for module in MODULES}
    assert {name for name, text in texts.items() if "app.handlers" in text} == {"blender/registration.py"}
    assert {name for name, text in texts.items() if "app.timers" in text} == {"blender/live/scheduler.py"}


def test_importing_the_package_loads_neither_llvmlite_nor_blender():
    script = "import sys, noiseloom; print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", script], cwd=PACKAGE.parent, capture_output=True, text=True, check=True)
    loaded = set(run.stdout.split())
    assert "noiseloom.sampling" in loaded
    assert not loaded & {"llvmlite", *BLENDER_MODULES}
