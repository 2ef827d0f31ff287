"""A Windows Python under Wine, with the Windows builds of bpy and the test tools. It is built on first use.

`python3 scripts/windows.py ARGUMENTS` runs that Python. It sees this machine's / as drive Z.
"""

import os
import shutil
import sys
from collections.abc import Sequence
from typing import NoReturn

import build
import environment
import system
from environment import WINDOWS_BPY, WINDOWS_PYTHON

FOLDER = WINDOWS_PYTHON.parent
PYTHON_VERSION = environment.PYTHON_FOR_BPY[WINDOWS_BPY]
# Wine has OpenGL only with a display, which Xvfb provides.
DEBIAN_PACKAGES = ("wine", "wine64", "xvfb", "xauth", "libgl1", "libgl1-mesa-dri", "libglx-mesa0")
VARIABLES = {
    "WINEPREFIX": str(FOLDER / "wine"),
    # conda-forge's Python keeps the libraries of its standard modules here.
    "WINEPATH": f"Z:{WINDOWS_PYTHON / 'Library' / 'bin'}",
    # Wine must not offer to download .NET and a browser, wait in a debugger after a crash, or add desktop menus.
    "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe,winemenubuilder.exe=",
    # Wine then stores file names in any script, and gives programs the code page 1252.
    "LC_ALL": "C.UTF-8",
}
LAUNCHER = """
# Python does not start under Wine if one of its standard streams is a file, so its output goes through a pipe.
wine "$0" "$@" </dev/null 2>&1 | cat
status=${PIPESTATUS[0]}
# Wine's own processes outlive Python by a moment, and need the display until they end.
wineserver --wait
exit $status
"""


def run(arguments: Sequence[str]) -> NoReturn:
    """Replace this process with the Windows Python."""
    os.environ.update(VARIABLES)
    os.environ.setdefault("WINEDEBUG", "-all")
    _set_up()
    python = str(WINDOWS_PYTHON / "python.exe")
    os.execvp("xvfb-run", ["xvfb-run", "--auto-servernum", "bash", "-c", LAUNCHER, python, *arguments])


def _set_up() -> None:
    # pip picks dependencies for the system that it runs on, so it misses the colorama that pytest needs on Windows.
    requirements = [*environment.test_requirements(WINDOWS_BPY), "colorama"]
    installer = environment.pip_environment()

    def is_intact() -> bool:
        return (WINDOWS_PYTHON / "python.exe").exists() and all(map(shutil.which, ("wine", "xvfb-run")))

    def install() -> None:
        system.install_packages(DEBIAN_PACKAGES)
        if missing := [program for program in ("wine", "xvfb-run", "micromamba") if not shutil.which(program)]:
            sys.exit(f"The Windows tests need these programs on PATH: {', '.join(missing)}")
        # pip cannot upgrade packages that are for another system, so the set-up always starts afresh.
        shutil.rmtree(WINDOWS_PYTHON, ignore_errors=True)
        system.conda_python(WINDOWS_PYTHON, PYTHON_VERSION, "--platform", "win-64")
        system.run(
            installer,
            *("-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile"),
            *("--only-binary=:all:", "--platform", "win_amd64", "--python-version", PYTHON_VERSION),
            *("--target", str(WINDOWS_PYTHON / "Lib" / "site-packages"), *requirements),
        )
        system.run("wine", "wineboot", "--init")
        system.run("wineserver", "--wait")  # Its desktop has no display, so the tests must start another.

    environment.set_up(FOLDER, "\n".join([*requirements, *DEBIAN_PACKAGES]), is_intact, install)
    # The tests build the zip under Wine, where pip has none of this machine's settings. They find these in the cache.
    wheels = build.PLATFORMS["windows-x64"]
    for python in wheels.pythons:
        build.download(wheels, python, installer)


if __name__ == "__main__":
    run(sys.argv[1:])
