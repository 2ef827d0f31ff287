"""The virtual environments under .venvs/, built on first use.

A script that needs Blender starts with `environment.enter()`, which also gives it the option `--bpy VERSION`.
`python3 scripts/environment.py 4.5 5.2 lint` builds the named environments without running anything in them.
"""

import argparse
import os
import shutil
import sys
import tomllib
from collections.abc import Callable, Sequence
from pathlib import Path

import system
from system import ROOT, VENVS

# Each bpy wheel is built for one Python only.
PYTHON_FOR_BPY = {"4.5": "3.11", "5.2": "3.13", "5.3": "3.13"}
DEFAULT_BPY = "5.2" if sys.version_info >= (3, 13) else "4.5"
# What windows.py runs under Wine.
WINDOWS_BPY, WINDOWS_PYTHON = "4.5", VENVS / "windows" / "python"

DEBIAN_PACKAGES = (
    # bpy links to X11 even though it opens no window.
    *("libsm6", "libxfixes3", "libxi6", "libxkbcommon0", "libxrender1", "libxxf86vm1"),
    # Software OpenGL and Vulkan, for GLSL and EEVEE without a GPU.
    *("libegl1", "libegl-mesa0", "libgl1", "libgl1-mesa-dri", "libglx-mesa0", "mesa-vulkan-drivers"),
    # A test installs the package from a git URL.
    "git",
)

THREE = "three@0.188.0"
# The programs that run exported shaders in the tests, and their Debian packages.
SHADER_TOOLS = {"chromium": "chromium", "glslangValidator": "glslang-tools", "spirv-cross": "spirv-cross", "npm": "npm"}

# A script's own parser lists this in `parents=`, so that its --help shows the option.
OPTIONS = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
OPTIONS.add_argument("--bpy", choices=PYTHON_FOR_BPY, help=f"the Blender version to run in (default: {DEFAULT_BPY})")


def enter() -> None:
    """Restart the running script in a bpy environment, unless it is in one. Afterwards `import noiseloom` works."""
    options, arguments = OPTIONS.parse_known_args()
    versions = {VENVS / f"bpy-{version}": version for version in PYTHON_FOR_BPY} | {WINDOWS_PYTHON: WINDOWS_BPY}
    current = next((version for folder, version in versions.items() if _is_inside(folder)), None)
    version = options.bpy or current or DEFAULT_BPY
    if version != current:
        python = bpy_environment(version)
        os.execv(python, [str(python), sys.argv[0], *arguments])
    sys.argv[1:] = arguments
    sys.path.insert(0, str(ROOT / "addon"))


def bpy_environment(version: str) -> Path:
    """Return the Python of the environment that holds this bpy and the test tools."""
    return _build(f"bpy-{version}", PYTHON_FOR_BPY[version], test_requirements(version), DEBIAN_PACKAGES)


def test_requirements(version: str) -> list[str]:
    """Return what pip must install for the tests to run in this bpy."""
    return [f"bpy=={version}.*", *_extra("test")]


def pip_environment() -> Path:
    """Return a Python that has pip, which Debian's own lacks."""
    return _build("pip", "3.11", ["pip"], ())


def lint_environment() -> Path:
    """Return the Python of the environment that holds ruff, mypy and the bpy stubs."""
    # The oldest supported Python, since libraries installed for newer ones may use syntax that it lacks.
    return _build("lint", "3.11", _extra("lint"), ())


def shader_tools() -> Path:
    """Install SHADER_TOOLS and three.js. Return the folder that holds node_modules."""
    folder = VENVS / "three"

    def missing() -> list[str]:
        return [package for program, package in SHADER_TOOLS.items() if not shutil.which(program)]

    def install() -> None:
        if missing():
            system.install_packages(missing())
        if missing():
            sys.exit(f"The tests need these programs on PATH: {', '.join(SHADER_TOOLS)}")
        options = ("--no-package-lock", "--no-save", "--no-audit", "--no-fund", "--ignore-scripts")
        folder.mkdir(exist_ok=True)
        system.run("npm", "install", "--silent", "--prefix", folder, *options, THREE)

    set_up(folder, THREE, lambda: not missing(), install)
    return folder


def _is_inside(folder: Path) -> bool:
    return Path(sys.prefix).resolve() == folder.resolve()


def _extra(name: str) -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return [*project["dependencies"], *project["optional-dependencies"][name]]


def _build(name: str, python_version: str, requirements: Sequence[str], packages: Sequence[str]) -> Path:
    folder = VENVS / name
    python = folder / "bin" / "python"

    def install() -> None:
        if not system.succeeds(python, "-m", "pip", "--version"):
            _create(folder, python_version)
        if packages:
            system.install_packages(packages)
        system.run(python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *requirements)

    set_up(folder, "\n".join([*requirements, *packages]), python.exists, install)
    return python


def set_up(folder: Path, wanted: str, is_intact: Callable[[], bool], install: Callable[[], None]) -> None:
    """Call `install`, unless the folder is intact and was last set up for the same `wanted`."""
    import fcntl  # Windows has none, and the tests run scripts there that import this module.

    # Written last, so an interrupted set-up is resumed, as is one whose requirements have changed.
    stamp = folder / "installed.txt"

    def is_ready() -> bool:
        return is_intact() and stamp.exists() and stamp.read_text() == wanted

    if is_ready():
        return
    VENVS.mkdir(exist_ok=True)
    with (VENVS / "lock").open("w") as lock:
        # Scripts may start side by side, and neither apt nor pip can.
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not is_ready():
            print(f"Setting up {folder.relative_to(ROOT)}; later runs skip this", file=sys.stderr)
            install()
            stamp.write_text(wanted)


def _create(folder: Path, python_version: str) -> None:
    base = system.find_python(python_version)
    # Debian ships this part of the standard library separately.
    if not system.succeeds(base, "-c", "import ensurepip"):
        system.install_packages([f"python{python_version}-venv"])
    system.run(base, "-m", "venv", "--clear", folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Build environments, and print the path of each one's Python.")
    parser.add_argument("names", nargs="+", choices=[*PYTHON_FOR_BPY, "lint"])
    for name in parser.parse_args().names:
        print(lint_environment() if name == "lint" else bpy_environment(name))
