"""The command line, in a process of its own: without Blender, and with pip's OpenImageIO."""

import io
import json
import os
import signal
import subprocess
import sys
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import noiseloom
from image_files import png_chunks, read
from noiseloom import presets
from noiseloom.cli import main
from noiseloom.imaging.settings import Area, Look, Output

ADDON = Path(noiseloom.__file__).parent.parent
COMMAND = [sys.executable, "-m", "noiseloom"]
RECIPE = noiseloom.Recipe(layers=({"frequency": 2, "octaves": 6},), period=(2, 3, 0))
LONG_BAKE = ["bake", "a.json", "-o", "a.png", "--size", "32768"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ADDON))
    RECIPE.save("a.json")


def run(*arguments, **options):
    return subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, check=False, **options)


def names():
    return sorted(path.name for path in Path().iterdir())


def test_pip_installs_the_command_and_what_it_needs():
    project = tomllib.loads((ADDON.parent / "pyproject.toml").read_text())["project"]
    assert project["scripts"] == {"noiseloom": f"{main.__module__}:{main.__name__}"}
    assert any(requirement.startswith("OpenImageIO") for requirement in project["dependencies"])


@pytest.mark.parametrize("name", ["a.png", "a.exr"])
def test_bake_writes_the_height_over_one_period(name):
    done = run("bake", "a.json", "-o", name, "--size", "256", "384")
    assert (done.returncode, done.stderr, names()) == (0, "", sorted(["a.json", name]))
    expected, found = noiseloom.sample_grid(RECIPE, (256, 384), size=(2, 3))[::-1, :, None], read(Path(name))
    if name == "a.png":
        assert found.dtype == np.uint16
        assert not {b"sRGB", b"gAMA", b"tIME"} & dict(png_chunks(Path(name))).keys()
        found = np.interp(found, (0, 65535), RECIPE.bounds())
    np.testing.assert_allclose(found, expected, atol=3e-5)


@pytest.mark.linux_only(reason="It reads the peak memory with wait4")
def test_a_huge_height_map_is_written_in_little_memory():
    # The peak that Linux reports for a child includes its parent's, and so the parent is a small one.
    launcher = "import os, subprocess, sys; print(*os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)[2][2:3])"
    bake = [*COMMAND, "bake", "a.json", "-o", "a.png", "--size", "16384", "6144", "--bits", "8", "-q"]
    kilobytes = subprocess.run([sys.executable, "-c", launcher, *bake], capture_output=True, text=True, check=True)
    assert names() == ["a.json", "a.png"]
    assert int(kilobytes.stdout) < 300_000  # the pixels alone, as floats, are 403 MB


@pytest.mark.linux_only(reason="Windows has no pseudo-terminals or signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_terminal_gets_a_progress_bar_and_stopping_leaves_no_file(stop):
    screen, terminal = os.openpty()
    # A test run in the background ignores Ctrl+C, and would pass that on.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen([*COMMAND, *LONG_BAKE], stderr=terminal)
    signal.signal(signal.SIGINT, handler)
    os.close(terminal)
    shown = b""
    while b"%" not in shown:
        shown += os.read(screen, 1000)
    process.send_signal(stop)
    assert (process.wait(), names()) == (130, ["a.json"])
    assert b"interrupted" in os.read(screen, 100_000)
    os.close(screen)


@pytest.mark.linux_only(reason="Windows has no limit on the size of a process's files")
@pytest.mark.parametrize("name", ["a.png", "a.exr", "a.raw"])
@pytest.mark.parametrize("size", ["32", "512"])
def test_a_full_disk_is_an_error_and_keeps_the_earlier_file(name, size):
    import resource

    Path(name).write_bytes(b"earlier")
    done = run(
        *("bake", "a.json", "-o", name, "--size", size, "--overwrite", "--backend", "numpy"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
    )
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1), done.stderr
    assert name in done.stderr
    assert (Path(name).read_bytes(), names()) == (b"earlier", sorted(["a.json", name]))


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ("", 2, "required: COMMAND"),
        ("bake a.json", 2, "required: -o/--output"),
        ("bake a.json -o a.png --size wide", 2, "invalid int value"),
        ("bake a.json -o a.png --frames 5-2", 2, "rising ranges"),
        ("bake a.json -o a.png --time inf", 2, "--time"),
        ("bake a.json -o a.png --threads 0", 1, "threads must be"),
        ("bake a.json -o . --engine unity", 1, "name must end in"),
        ("bake missing.json -o a.png", 1, "missing.json: No such file"),
        ("bake montains -o a.png", 1, "did you mean 'mountains'"),
        ("info broken.json", 1, "broken.json: not valid JSON"),
        ("shader a.json -o broken.json", 1, "broken.json exists"),
        ("shader a.json --prefix 1", 1, "prefix must be"),
        ("presets nothing", 1, "no preset 'nothing'"),
    ],
)
def test_an_error_is_one_line(capfd, arguments, code, cause):
    Path("broken.json").write_text("{")
    assert main(arguments.split()) == code
    printed = capfd.readouterr()
    (line,) = printed.err.splitlines()
    assert cause in line
    assert (printed.out, names()) == ("", ["a.json", "broken.json"])


def run_on_cp1252(*arguments):
    """Return the exit code and both outputs, which are redirected as on a Western Windows."""
    variables = os.environ | ({} if sys.platform == "win32" else {"PYTHONIOENCODING": "cp1252"})
    done = run(*arguments, env=variables, encoding="utf-8")
    return done.returncode, done.stdout, done.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        "bake 岩.json -o 岩.png --size 8",
        "bake 岩.json -o 岩/岩.exr --size 8",
        "bake 岩.json -o 岩.png --dry-run",
        "shader 岩.json -o 岩.glsl",
        "info 岩.json",
    ],
)
def test_any_name_can_be_printed(arguments):
    replace(RECIPE, name="岩").save("岩.json")
    Path("岩").mkdir()
    code, output, errors = run_on_cp1252(*arguments.split())
    assert (code, errors) == (0, "")
    assert "岩" in output


@pytest.mark.parametrize(("arguments", "expected"), [("info 岩.json", 1), ("岩", 2)])
def test_any_name_can_be_in_an_error(arguments, expected):
    code, output, errors = run_on_cp1252(*arguments.split())
    assert (code, output, len(errors.splitlines())) == (expected, "", 1)
    assert "岩" in errors


@pytest.mark.parametrize("name", ["岩", "Dünen"])
def test_a_redirected_shader_is_utf_8_like_its_file(name):
    recipe = replace(RECIPE, name=name)
    recipe.save("a.json")
    assert run_on_cp1252("shader", "a.json") == (0, noiseloom.shader(recipe, "glsl"), "")


def test_the_callers_streams_are_left_as_they_were(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert main(["presets"]) == 0
    assert (sys.stdout.encoding, sys.stdout.errors) == ("cp1252", "strict")


def test_info_says_why_native_code_does_not_run():
    Path("llvmlite.py").write_text("try: raise OSError('no such\\nlibrary')\nexcept OSError: raise OSError('a guess')")
    assert "did not load: no such library\n" in run("info").stdout


def test_help_covers_every_setting(capsys):
    assert main(["bake", "--help"]) == 0
    text, keys = capsys.readouterr().out, {*Area.parameters(), *Look.parameters(), *Output.parameters()}
    missing = {key for key in keys if f"--{key.replace('_', '-')}" not in text}
    assert missing == {"width", "height", "slices", "padding"}  # --size, and one that needs a mesh


def test_shader_prints_or_writes_by_the_ending(capsys):
    assert main(["shader", "a.json", "--prefix", "land"]) == 0
    assert capsys.readouterr().out == noiseloom.shader(RECIPE, "glsl", prefix="land")
    assert main(["shader", "a.json", "-o", "a.osl"]) == 0
    assert Path("a.osl").read_text() == noiseloom.shader(RECIPE, "osl")


def test_shader_does_not_replace_the_page_beside_a_three_js_module(capsys):
    assert main(["shader", "a.json", "-o", "a.js"]) == 0
    Path("a.js").unlink()
    (page,) = set(names()) - {"a.json"}
    assert main(["shader", "a.json", "-o", "a.js"]) == 1
    assert f"{page} exists" in capsys.readouterr().err


def test_info_describes_a_recipe(capsys):
    assert main(["info", "a.json"]) == 0
    text = capsys.readouterr().out
    assert "2 along x, 3 along y" in text
    assert f"{RECIPE.bounds()[1]:.6g}" in text


def test_presets_are_listed_and_printed(capsys):
    assert main(["presets"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == presets.names()
    assert main(["presets", presets.DEFAULT]) == 0
    assert noiseloom.Recipe.from_dict(json.loads(capsys.readouterr().out)) == presets.load(presets.DEFAULT)


if blender := os.environ.get("NOISELOOM_BLENDER"):

    def test_blender_runs_the_same_command(built_zips, tmp_path, monkeypatch):
        monkeypatch.setenv("BLENDER_USER_RESOURCES", str(tmp_path / "profile"))
        monkeypatch.delenv("PYTHONPATH")

        def command(*words):
            return subprocess.run([blender, "--command", *words], capture_output=True, text=True, check=False)

        command("extension", "install-file", "--repo", "user_default", "--enable", str(built_zips["portable"]))
        assert command("noiseloom", "bake", "a.json", "-o", "a.exr", "--size", "256", "384").returncode == 0
        expected = noiseloom.sample_grid(RECIPE, (256, 384), size=(2, 3))[::-1]
        np.testing.assert_allclose(read(Path("a.exr"))[..., 0], expected, atol=1e-5)
        refused = command("noiseloom", "bake", "a.json", "-o", "a.exr")
        assert refused.returncode == 1
        assert "a.exr exists" in refused.stderr
