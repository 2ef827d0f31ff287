"""Build and validate the extension zips with Blender's own tool, and print their paths."""

import argparse
import hashlib
import importlib.util
import json
import platform
import re
import shutil
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

import environment
import repacking
import system
from system import ROOT

MANIFEST = ROOT / "blender_manifest.toml"
WHEEL_CACHE = ROOT / ".cache" / "wheels"
# The first supported Blender that runs on each Python. Only some Linux distributions' builds run on 3.14.
FIRST_BLENDER = {"3.11": "4.5.0", "3.13": "5.1.0"}


@dataclass(frozen=True)
class Wheels:
    """The llvmlite wheels of one platform's full zip."""

    tag: str
    version: str = "0.50.0"
    pythons: tuple[str, ...] = ("3.11", "3.13", "3.14")  # The oldest comes first.


PLATFORMS = {
    "linux-x64": Wheels("manylinux_2_28_x86_64"),
    "windows-x64": Wheels("win_amd64"),
    "windows-arm64": Wheels("win_arm64", pythons=("3.13", "3.14")),  # There is no wheel for 3.11.
    "macos-arm64": Wheels("macosx_12_0_arm64"),
    "macos-x64": Wheels("macosx_10_15_x86_64", "0.45.1", ("3.11", "3.13")),  # The last release for Intel Macs.
}


def host_platform() -> str:
    """Return Blender's name for this machine's platform."""
    name, machine = platform.system().lower(), platform.machine().lower()
    aliases = {"darwin": "macos", "x86_64": "x64", "amd64": "x64", "aarch64": "arm64"}
    return f"{aliases.get(name, name)}-{aliases.get(machine, machine)}"


def build(target: str, output: Path) -> Path:
    """Build the zip for a platform, or the "portable" one."""
    text = MANIFEST.read_text(encoding="utf-8")
    manifest = tomllib.loads(text)
    archive = output / f"{manifest['id']}-{manifest['version']}-{target}.zip"
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as temporary:
        # Blender wants __init__.py beside the manifest.
        stage = Path(temporary, "stage")
        shutil.copytree(ROOT / "addon" / "noiseloom", stage)
        shutil.copy(ROOT / "LICENSE", stage)
        if target != "portable":
            wheels = [download(PLATFORMS[target], python) for python in PLATFORMS[target].pythons]
            if target.startswith("windows"):
                wheels = [repacked(wheel) for wheel in wheels]
            (stage / "wheels").mkdir()
            for wheel in wheels:
                shutil.copy(wheel, stage / "wheels")
            # Blender refuses a zip that has no wheel for its Python.
            oldest = FIRST_BLENDER[PLATFORMS[target].pythons[0]]
            text = re.sub(r"(?m)^blender_version_min = .*", f'blender_version_min = "{oldest}"', text)
            # In front, since keys that follow a [table] belong to it.
            paths = [f"./wheels/{wheel.name}" for wheel in wheels]
            text = f'platforms = ["{target}"]\nwheels = {json.dumps(paths, indent=4)}\n\n{text}'
        (stage / MANIFEST.name).write_text(text, encoding="utf-8")
        run_extension_tool("build", "--source-dir", stage, "--output-filepath", archive)
    run_extension_tool("validate", archive)
    return archive


def download(wheels: Wheels, python: str, installer: str | Path = sys.executable) -> Path:
    """Return the cached llvmlite wheel for one Python. On first use, the pip of `installer` fetches it."""
    folder = WHEEL_CACHE / f"llvmlite-{wheels.version}-{python}-{wheels.tag}"
    if not any(folder.glob("*.whl")):
        folder.mkdir(parents=True, exist_ok=True)
        # Renamed into place, so that a parallel or later build never sees half a wheel.
        with tempfile.TemporaryDirectory(dir=WHEEL_CACHE) as partial:
            system.run(
                *(installer, "-m", "pip", "download", "--quiet", "--disable-pip-version-check", "--no-deps"),
                *("--only-binary=:all:", "--platform", wheels.tag, "--python-version", python, "--dest", partial),
                f"llvmlite=={wheels.version}",
            )
            (wheel,) = Path(partial).iterdir()
            wheel.replace(folder / wheel.name)
    return next(folder.glob("*.whl"))


def repacked(wheel: Path) -> Path:
    """Return a Windows wheel in the layout that survives being disabled. It is cached, since packing is slow."""
    rules = hashlib.sha256(Path(repacking.__file__).read_bytes()).hexdigest()[:8]
    target = wheel.parent / f"repacked-{rules}" / wheel.name
    if not target.exists():
        target.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as partial:
            repacking.repack(wheel, Path(partial, target.name))
            Path(partial, target.name).replace(target)
    return target


def run_extension_tool(*arguments: str | Path) -> None:
    """Run what `blender --command extension` runs. It is plain Python inside the bpy wheel."""
    bpy = importlib.util.find_spec("bpy")
    assert bpy is not None
    tool = next(Path(str(bpy.origin)).parent.glob("*/scripts/addons_core/bl_pkg/cli/blender_ext.py"))
    system.run(sys.executable, tool, *arguments)


def main() -> None:
    everything = [*PLATFORMS, "portable"]
    parser = argparse.ArgumentParser(description=__doc__, parents=[environment.OPTIONS], allow_abbrev=False)
    parser.add_argument("targets", nargs="*", help=f"host (this platform), {', '.join(everything)}; by default all")
    parser.add_argument("--output", type=Path, default=ROOT / "dist", help="the folder for the zips (default: dist)")
    options = parser.parse_args()
    targets = [host_platform() if target == "host" else target for target in options.targets] or everything
    if unknown := [target for target in targets if target not in everything]:
        parser.error(f"there is no zip for {', '.join(unknown)}; choose from {', '.join(everything)}")
    environment.enter()
    for target in targets:
        print(build(target, options.output))


if __name__ == "__main__":
    main()
