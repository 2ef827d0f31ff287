"""Both ways of shipping the one source tree: extension zips and the pip package."""

import base64
import csv
import hashlib
import importlib
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from zipfile import ZipFile

import bpy
import pytest

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = ROOT / "addon" / "noiseloom"
MANIFEST = tomllib.loads((ROOT / "blender_manifest.toml").read_text())
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PIP = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")


def run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE, text=True, check=True).stdout


def files_under(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder).as_posix() for path in files}


def read_manifest(archive):
    return tomllib.loads(archive.read("blender_manifest.toml").decode())


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository that holds the working tree, uncommitted changes included, and can take pip's litter."""
    folder = tmp_path_factory.mktemp("repository")
    shutil.copytree(PACKAGE, folder / "addon" / "noiseloom")
    for path in ROOT.iterdir():
        if path.is_file() and path.name != ".git":
            shutil.copy(path, folder)
    git = ("git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
    for arguments in ["init"], ["add", "."], ["commit", "--message=Snapshot"]:
        run(*git, *arguments, cwd=folder)
    return folder


def test_the_manifest_and_the_pip_package_agree():
    assert (MANIFEST["id"], MANIFEST["version"]) == (PROJECT["name"], PROJECT["version"])
    assert MANIFEST["license"] == [f"SPDX:{PROJECT['license']}"]


@pytest.mark.parametrize("kind", ["full", "portable"])
def test_blender_accepts_the_zip(built_zips, kind):
    scripts = Path(bpy.utils.resource_path("LOCAL"), "scripts")
    run(sys.executable, scripts / "addons_core/bl_pkg/cli/blender_ext.py", "validate", built_zips[kind])


@pytest.mark.parametrize("kind", ["full", "portable"])
def test_the_zip_holds_the_package_and_its_declared_wheels_only(built_zips, kind):
    with ZipFile(built_zips[kind]) as archive:
        wheels = {path.removeprefix("./") for path in read_manifest(archive).get("wheels", [])}
        files = {name for name in archive.namelist() if not name.endswith("/")}
    assert files == files_under(PACKAGE) | {"blender_manifest.toml", "LICENSE"} | wheels


def test_the_portable_zip_is_for_every_platform(built_zips):
    assert built_zips["portable"].name == f"noiseloom-{PROJECT['version']}-portable.zip"
    with ZipFile(built_zips["portable"]) as archive:
        assert read_manifest(archive) == MANIFEST
    assert not {"wheels", "platforms"} & MANIFEST.keys()


def test_the_full_zip_has_a_whole_llvmlite_for_each_python(built_zips):
    with ZipFile(built_zips["full"]) as archive:
        manifest = read_manifest(archive)
        (platform,) = manifest["platforms"]
        assert built_zips["full"].name == f"noiseloom-{PROJECT['version']}-{platform}.zip"
        assert [path.split("-")[2] for path in manifest["wheels"]] == ["cp311", "cp313", "cp314"]
        for path in manifest["wheels"]:
            assert path.startswith("./wheels/llvmlite-")
            with archive.open(path.removeprefix("./")) as file, ZipFile(file) as wheel:
                assert_matches_its_record(wheel)


def assert_matches_its_record(wheel):
    record = next(name for name in wheel.namelist() if name.endswith(".dist-info/RECORD"))
    for name, expected, _size in csv.reader(wheel.read(record).decode().splitlines()):
        if name != record:
            digest = base64.urlsafe_b64encode(hashlib.sha256(wheel.read(name)).digest())
            assert f"sha256={digest.decode().rstrip('=')}" == expected, name


@pytest.fixture
def build(monkeypatch, tmp_path):
    """The build script, with small stand-ins for the wheels that it downloads."""
    monkeypatch.syspath_prepend(ROOT / "scripts")
    script = importlib.import_module("build")

    def download(wheels, python):
        tag, info = f"cp{python.replace('.', '')}", f"llvmlite-{wheels.version}.dist-info"
        path = tmp_path / f"llvmlite-{wheels.version}-{tag}-{tag}-{wheels.tag}.whl"
        with ZipFile(path, "w") as wheel:
            wheel.writestr("llvmlite.libs/runtime.dll", "runtime")
            wheel.writestr(f"{info}/RECORD", "")
        return path

    monkeypatch.setattr(script, "download", download)
    return lambda platform: ZipFile(script.build(platform, tmp_path))


@pytest.mark.parametrize("platform", ["linux-x64", "windows-x64", "windows-arm64", "macos-arm64", "macos-x64"])
def test_the_manifest_names_the_oldest_blender_that_has_a_wheel(build, platform):
    with build(platform) as archive:
        manifest = read_manifest(archive)
    # Blender moved from Python 3.11 to 3.13 in 5.1.
    has_3_11 = any("-cp311-" in path for path in manifest["wheels"])
    assert manifest["blender_version_min"] == (MANIFEST["blender_version_min"] if has_3_11 else "5.1.0")


@pytest.mark.parametrize("platform", ["windows-x64", "windows-arm64"])
def test_a_windows_wheel_has_no_folder_that_blender_would_delete(build, platform):
    with build(platform) as archive:
        for path in read_manifest(archive)["wheels"]:
            with archive.open(path.removeprefix("./")) as file, ZipFile(file) as wheel:
                assert [name for name in wheel.namelist() if name.endswith(".dll")] == ["llvmlite/binding/runtime.dll"]
                assert_matches_its_record(wheel)


def test_the_manifest_asks_for_the_clipboard_if_the_code_uses_it():
    is_used = any(".clipboard" in path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py"))
    assert ("clipboard" in MANIFEST["permissions"]) == is_used


@pytest.mark.linux_only(reason="Wine has neither git nor a pip that is set up to download")
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_pip_installs_a_package_whose_import_needs_only_numpy(repository, source, tmp_path):
    requirement = f"git+{repository.as_uri()}"
    if source == "wheel":
        run(*PIP, "wheel", "--no-deps", "--wheel-dir", tmp_path, repository)
        (requirement,) = tmp_path.glob("*.whl")
    site = tmp_path / "site"
    run(*PIP, "install", "--no-compile", "--target", site, requirement)

    assert {path.name.split("-")[0] for path in site.glob("*.dist-info")} == {"noiseloom", "numpy", "openimageio"}
    shutil.rmtree(site / "OpenImageIO")  # only writing a PNG or an EXR loads it
    assert files_under(site / "noiseloom") == files_under(PACKAGE)
    # -S and -E hide this environment's packages, bpy among them.
    imported = run(sys.executable, "-S", "-E", "-c", "import noiseloom; print(noiseloom.__file__)", cwd=site)
    assert Path(imported.strip()).samefile(site / "noiseloom" / "__init__.py")
