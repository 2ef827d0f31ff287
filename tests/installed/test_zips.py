"""The built zips, installed into a clean profile of the bpy module and, if one is given, of a Blender executable."""

import json
import os
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from PIL import Image

import noiseloom

ROOT = Path(__file__).resolve().parents[2]
BLENDER = os.environ.get("NOISELOOM_BLENDER")
RECIPE = noiseloom.Recipe.from_dict({"name": "Job", "layers": [{"seed": 7, "frequency": 2, "octaves": 4}]})
HOSTS = {"module": [sys.executable, Path(__file__).with_name("without_llvmlite.py")]}
if BLENDER:
    HOSTS["executable"] = [BLENDER, "--background", "--python"]


def run(command, script, archive, folder):
    (folder / "profile").mkdir(exist_ok=True)
    result = subprocess.run(
        [*command, shutil.copy(Path(__file__).with_name(script), folder), "--", archive, folder],
        env=os.environ | {"BLENDER_USER_RESOURCES": str(folder / "profile")},
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )
    output = result.stdout + result.stderr
    assert "Traceback" not in output, output
    assert result.returncode == 0, output
    return output


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("kind", ["full", "portable"])
def test_the_main_job(built_zips, tmp_path, kind, host):
    check_the_main_job(built_zips, tmp_path, kind, host)


@pytest.mark.parametrize("host", HOSTS)
def test_native_code_runs_after_a_disable_an_enable_and_a_restart(built_zips, tmp_path, host):
    run(HOSTS[host], "earlier_session.py", built_zips["full"], tmp_path)
    check_the_main_job(built_zips, tmp_path, "full", host)


if sys.platform == "win32":

    def test_native_code_runs_after_an_update_from_the_wheels_original_layout(built_zips, tmp_path):
        (wheel,) = (ROOT / ".cache" / "wheels").glob(f"llvmlite-{version('llvmlite')}-3.11-win_amd64/*.whl")
        with ZipFile(built_zips["full"]) as new, ZipFile(tmp_path / "old.zip", "w") as old:
            assert f"wheels/{wheel.name}" in new.namelist()
            for name in new.namelist():
                old.writestr(name, wheel.read_bytes() if name == f"wheels/{wheel.name}" else new.read(name))
        run(HOSTS["module"], "earlier_session.py", built_zips["full"], tmp_path)
        check_the_main_job(built_zips, tmp_path, "full", "module")


def check_the_main_job(built_zips, tmp_path, kind, host):
    RECIPE.save(tmp_path / "recipe.json")
    run(HOSTS[host], "main_job.py", built_zips[kind], tmp_path)

    report, results = json.loads((tmp_path / "report.json").read_text()), np.load(tmp_path / "results.npz")
    assert not report["loaded_early"]
    assert not report["handlers_left"]
    if kind == "full":
        assert report["backend"] == "native"
        assert Path(report["llvmlite"]).is_relative_to(tmp_path / "profile")
    else:
        assert (report["backend"], report["threads"]) == ("numpy", 0)
    values, gradients = noiseloom.sample_gradient(RECIPE, results["points"][:, :2])
    assert np.abs(results["points"][:, 2] - 0.25 * values).max() < 1e-5
    normals = results["normals"]
    assert np.abs(normals[:, :2] / normals[:, 2:] + 0.25 * gradients).max() < 1e-3
    assert np.abs(results["height"] - noiseloom.sample_grid(RECIPE, (320, 256))).max() < 1e-5
    assert (tmp_path / "noise.glsl").read_text() == noiseloom.shader(RECIPE, "glsl")
    assert (tmp_path / "noise.osl").read_text() == noiseloom.shader(RECIPE, "osl")
    assert noiseloom.Recipe.load(tmp_path / "exported.json") == RECIPE


if BLENDER:

    def test_in_a_window(built_zips, tmp_path):
        command = ["xvfb-run", "-a", "-s", "-screen 0 1600x1000x24 -ac", BLENDER, "--python"]
        output = run(command, "window_tour.py", built_zips["full"], tmp_path)
        assert "The tour is complete" in output
        assert "not found" not in output  # how Blender reports a mistyped property or operator
        locked, unlocked = (
            [Image.open(tmp_path / f"{start}{n}.png").tobytes() for n in range(1, 5)] for start in ("", "unlocked ")
        )
        assert len(set(locked)) == 4
        assert unlocked == locked
