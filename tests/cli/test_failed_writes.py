"""Wherever a write fails, the user gets an error and keeps the old file."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import noiseloom

pytestmark = pytest.mark.linux_only(reason="Windows has no limit on the size of a process's files")

# Each try overwrites a file that says "earlier". One process makes them all, since starting one takes a second.
TRIES = """
import contextlib, io, resource, sys
from pathlib import Path
from noiseloom import cli, presets

target, words = Path(sys.argv[1]), sys.argv[2:]

def write():
    if words:
        return cli.main([*words, "--overwrite"])
    try:
        presets.load("mountains").save(target)
    except OSError as error:
        print(error, file=sys.stderr)
        return 1
    return 0

def attempt(limit):
    target.write_bytes(b"earlier")
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))
    with contextlib.redirect_stderr(io.StringIO()) as errors:
        return write(), errors.getvalue()

assert attempt(resource.RLIM_INFINITY) == (0, "")
whole, files = target.read_bytes(), set(Path().iterdir())
for missing in (1, 4, 12, 13, 100, 500, 1000, 2000, 4095, 4097, 9000, len(whole) // 2, len(whole) - 20):
    if len(whole) - missing >= 20:
        code, error = attempt(len(whole) - missing)
        assert (code, target.read_bytes()[:20]) == (1, b"earlier"), f"{missing} bytes short: {code} {error}"
        assert len(error.splitlines()) == 1 and target.name in error, error
        assert set(Path().iterdir()) == files
assert attempt(len(whole)) == (0, "") and target.read_bytes() == whole
"""
WITH_BLENDERS_LIBRARY = "import bpy; bpy.utils.expose_bundled_modules()\n"
BAKE = "bake mountains --backend numpy -o"


def make_tries(folder, target, command, first_line=""):
    variables = os.environ | {"PYTHONPATH": str(Path(noiseloom.__file__).parent.parent)}
    arguments = [sys.executable, "-B", "-c", first_line + TRIES, target, *command.split()]
    done = subprocess.run(arguments, cwd=folder, env=variables, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("first_line", ["", WITH_BLENDERS_LIBRARY], ids=["pip", "blender"])
@pytest.mark.parametrize("options", ["--size 8", "--size 100 77 --maps normal"])
@pytest.mark.parametrize("target", ["a.exr", "a.png"])
def test_an_image(tmp_path, target, options, first_line):
    make_tries(tmp_path, target, f"{BAKE} {target} {options}", first_line)


@pytest.mark.parametrize(
    ("target", "command"),
    [
        ("a.raw", f"{BAKE} a.raw --size 100"),
        ("a.raw.json", f"{BAKE} a.raw --size 2 --sidecar"),
        ("a.glsl", "shader rock -o a.glsl"),
        ("a.js", "shader rock -o a.js"),
        ("recipe.json", ""),
    ],
)
def test_another_file(tmp_path, target, command):
    make_tries(tmp_path, target, command)
