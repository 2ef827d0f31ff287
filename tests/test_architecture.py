"""The direction of imports, and what a plain import loads."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).resolve().parent.parent / "addon" / "noiseloom"
MODULES = sorted(path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py"))

BLENDER_MODULES = {"bpy", "bpy_extras", "bl_ui", "bmesh", "gpu", "gpu_extras", "mathutils"}
# The parts of the package that each of these may import, besides itself.
ALLOWED = {
    "compiler": set(),
    "backends": {"compiler"},
    "noise": {"compiler", "parameters"},
}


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
            inside |= {[*base, alias.name][0] for alias in node.names}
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


def test_only_the_entry_point_imports_the_blender_layer():
    assert offenders(lambda m, _, inside: m.parts[0] not in ("blender", "__init__.py") and "blender" in inside) == []


def test_only_its_back_end_imports_llvmlite():
    assert (
        offenders(lambda module, outside, _: module.parts[:2] != ("backends", "llvm") and "llvmlite" in outside) == []
    )


@pytest.mark.parametrize("part", ALLOWED)
def test_layers_import_only_downward(part):
    assert offenders(lambda module, _, inside: module.parts[0] == part and inside - {part, *ALLOWED[part]}) == []


def test_importing_the_package_loads_neither_llvmlite_nor_blender():
    script = "import sys, noiseloom; print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", script], cwd=PACKAGE.parent, capture_output=True, text=True, check=True)
    loaded = set(run.stdout.split())
    assert "noiseloom.sampling" in loaded
    assert not loaded & {"llvmlite", *BLENDER_MODULES}
