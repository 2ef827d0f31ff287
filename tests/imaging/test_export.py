"""Ranges, tiles, frames, engines, and files that are whole or absent."""

import json
from pathlib import Path

import numpy as np
import pytest

import noiseloom
from image_files import read
from noiseloom import Recipe
from noiseloom.imaging import baker
from noiseloom.imaging.export import Export
from noiseloom.imaging.job import Job
from noiseloom.imaging.settings import Area, Output
from noiseloom.imaging.steps import Task

LAND = Recipe(layers=({"frequency": 0.05, "octaves": 5, "dimensions": 2},))
LOOP = Recipe(layers=({"frequency": 3, "octaves": 2, "dimensions": 4},), loop=2)


def contents(pattern="*"):
    return {path.name: path.read_bytes() for path in sorted(Path().glob(pattern))}


def corners(count, extent):
    """With the south row first."""
    return np.dstack(np.meshgrid(*[np.linspace(0, extent, count)] * 2))


@pytest.mark.parametrize("backend", ["native", "numpy"])
def test_chunks_meet_and_are_crops_of_the_whole(bake, backend):
    def raw(name, options, width):
        path = bake(LAND, name, f"--size {width} 33 --sampling corner --backend {backend} {options}")
        return np.fromfile(path, "<u2").reshape(33, width)

    whole = raw("whole.raw", "--extent 64 32", 65)
    left, right = raw("left.raw", "--extent 32 32", 33), raw("right.raw", "--origin 32 0 --extent 32 32", 33)
    assert (left.nbytes, left.tobytes(), right.tobytes()) == (2178, whole[:, :33].tobytes(), whole[:, 32:].tobytes())
    assert len(np.unique(whole)) > 1000


@pytest.mark.parametrize("name", ["height", "normal", "curvature", "dissolve"])
def test_tiles_share_their_edges_bit_for_bit(bake, name):
    area = "--origin -3.3 7.1 --extent 70.7 51.3 --sampling corner --range measured"
    path = bake(LAND, "a.exr", f"--size 131 67 --tiles-x 3 --tiles-y 2 --maps {name} {area}")
    tiles = np.array([[read(path.with_name(f"a_x{x}_y{y}.exr")) for x in range(3)] for y in range(2)])
    assert tiles[:, :-1, :, -1].tobytes() == tiles[:, 1:, :, 0].tobytes()
    assert tiles[0, :, -1].tobytes() == tiles[1, :, 0].tobytes()
    assert tiles.std() > 0.005


def test_the_measured_range_spans_all_tiles_and_frames(bake, capsys):
    bake(LOOP, "a.png", "--size 16 --tiles-x 2 --frame-count 3 --range measured")
    images = [read(path) for path in Path().iterdir()]
    assert len(images) == 6
    assert sum(image.min() == 0 for image in images) == sum(image.max() == 65535 for image in images) == 1
    assert "clipped" not in capsys.readouterr().err


def test_the_sidecars_numbers_give_the_same_files_without_measuring(bake):
    options = "--size 32 --maps height flow curvature"
    bake(LOOP, "a.png", f"{options} --range measured --sidecar")
    height, flow, curvature = (
        facts["channels"][0] for facts in json.loads(Path("a.png.json").read_text())["maps"].values()
    )
    scales = f"--flow-scale {flow['flow_scale']} --curvature-scale {curvature['curvature_scale']}"
    bake(LOOP, "b.png", f"{options} {scales} --low {height['range'][0]} --high {height['range'][1]}")
    assert list(contents("a_*").values()) == list(contents("b_*").values())


def test_clipping_is_reported_and_never_wraps(bake, capsys):
    values = read(bake(LOOP, "a.exr", "--size 40"))
    levels = read(bake(LOOP, "a.png", "--size 40 --low -0.1 --high 0.1"))
    assert (set(levels[values > 0.1]), set(levels[values < -0.1])) == ({65535}, {0})
    assert f"{np.count_nonzero(np.abs(values) > 0.1):,} pixels" in capsys.readouterr().err


def test_frames_loop_and_a_flipbook_starts_at_the_top_left(bake, capsys):
    bake(LOOP, "a.exr", "--size 24 16 --frame-count 16")
    frames = [read(Path(f"a_{frame:04}.exr"))[..., 0] for frame in range(16)]
    for frame in (0, 9, 15):
        expected = noiseloom.sample_grid(LOOP, (24, 16), time=2 * frame / 16)[::-1]
        np.testing.assert_allclose(frames[frame], expected, atol=1e-5)
    np.testing.assert_allclose(read(bake(LOOP, "end.exr", "--size 24 16 --time 2"))[..., 0], frames[0], atol=1e-5)
    book = read(bake(LOOP, "book.exr", "--size 24 16 --frame-count 16 --flipbook"))
    np.testing.assert_array_equal(book.reshape(4, 16, 4, 24).swapaxes(1, 2).reshape(16, 16, 24), frames)
    assert capsys.readouterr().err == ""
    bake(LOOP, "open.exr", "--size 8 --frame-count 2 --duration 1.5")
    assert "does not lead back into the first" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "warning"),
    [
        ("--frame-count 2", "All frames are the same"),
        ("--frame-count 2 --loop 1 --flipbook", "All frames are the same"),
        ("--origin 1e6 0", "shows blocks"),
        ("--origin 0 0 1e7 --domain sphere", "shows blocks"),
        ("--origin 1000 -1000 1e6", ""),
    ],
)
def test_a_useless_result_gets_one_warning(bake, capsys, options, warning):
    bake({"dimensions": 3}, "a.png", f"--size 64 {options}")
    assert [warning in line for line in capsys.readouterr().err.splitlines()] == [True] * bool(warning)


def test_options_make_any_recipe_tile_and_loop(bake):
    options = "--size 8 --frame-count 4 --flipbook"
    expected = bake(Recipe(layers=LOOP.layers, period=(2, 1), loop=3), "a.png", options).read_bytes()
    assert bake(Recipe(layers=LOOP.layers), "b.png", f"{options} --period 2 1 --loop 3").read_bytes() == expected


@pytest.mark.parametrize("suffix", [".png", ".exr", ".raw"])
def test_shares_are_byte_identical_to_the_whole(bake, suffix):
    job = "--size 40 --tiles-x 2 --tiles-y 2 --frame-count 5 --range measured --maps height dissolve flow --sidecar"
    bake(LOOP, f"a{suffix}", job)
    whole = contents()
    assert len(whole) == 4 * 5 * 3 + 1
    for name in whole:
        Path(name).unlink()
    bake(LOOP, f"a{suffix}", f"{job} --frames 4,2 --threads 1")
    assert len(contents()) == 4 * 2 * 3 + 1
    bake(LOOP, f"a{suffix}", f"{job} --frames 0-1,3 --tiles 1-3")
    bake(LOOP, f"a{suffix}", f"{job} --frames 0-1,3 --tiles 0")
    assert contents() == whole


@pytest.mark.parametrize("suffix", [".png", ".exr"])
@pytest.mark.parametrize("recipe", [LAND, LOOP])
def test_the_bytes_do_not_depend_on_the_bands(bake, monkeypatch, recipe, suffix):
    options = "--size 300 --extent 9 9 --maps height normal --overwrite"
    bake(recipe, f"a{suffix}", options)
    expected = contents()
    for rows in (2, 7):
        monkeypatch.setattr(baker, "FIRST_BAND_PIXELS", 300 * rows)
        monkeypatch.setattr(baker, "MOST_BAND_PIXELS", 300 * rows)
        bake(recipe, f"a{suffix}", options)
        assert contents() == expected


def test_unity_gets_raw_tiles_from_the_south_and_the_numbers_to_type(bake):
    bake(LAND, "a", "--engine unity --size 33 --tiles-x 2 --tiles-y 2 --extent 64 64 --strength 30 --no-fade")
    numbers = json.loads(Path("a.raw.json").read_text())["importer"]
    size, truth = numbers["Terrain Size"], noiseloom.sample(LAND, corners(65, 64)) * 30
    assert (numbers["Resolution"], size["X"], size["Z"], numbers["Flip Vertically"]) == (33, 32, 32, False)
    for x, z in np.ndindex(2, 2):
        meters = np.fromfile(f"a_{x}_{z}.raw", "<u2").reshape(33, 33) / 65535 * size["Y"] + numbers["Position Y"]
        np.testing.assert_allclose(meters, truth[32 * z : 32 * z + 33, 32 * x : 32 * x + 33], atol=1e-3)


def test_unreal_gets_a_png_from_the_north_with_directx_normals(bake):
    common = "--size 127 --extent 252 252 --strength 30 --no-fade"
    bake(LAND, "a", f"--engine unreal --maps height normal --low -0.9 --high 1.7 {common}")
    numbers = json.loads(Path("a.png.json").read_text())["importer"]
    assert (numbers["Scale"]["X"], numbers["Scale"]["Y"]) == (200, 200)
    centimeters = (read(Path("a_height.png"))[..., 0] - 32768.0) / 128 * numbers["Scale"]["Z"] + numbers["Location Z"]
    np.testing.assert_allclose(centimeters, noiseloom.sample(LAND, corners(127, 252))[::-1] * 3000, atol=0.1)
    directx = bake(LAND, "b.png", f"--maps normal --green directx --sampling corner {common}")
    assert Path("a_normal.png").read_bytes() == directx.read_bytes()


@pytest.mark.parametrize(("name", "options"), [("a.exr", ""), ("a.exr", "--range bounds"), ("a.r16", "")])
def test_godot_gets_heights_that_scale_to_meters(bake, name, options):
    path = bake(LAND, name, f"--engine godot --size 41 --extent 80 80 --strength 10 --meters 3 --no-fade {options}")
    numbers = json.loads(Path(f"{name}.json").read_text())["importer"]
    stored = read(path)[..., 0] if path.suffix == ".exr" else np.fromfile(path, "<u2").reshape(41, 41) / 65535
    meters = stored * numbers["Import Scale"] + numbers["Height Offset"]
    np.testing.assert_allclose(meters, noiseloom.sample(LAND, corners(41, 80))[::-1] * 30, atol=1e-3)
    assert numbers["Vertex Spacing"] == 6


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("a.jpg", "", "must end in .png, .exr, .raw, .r16"),
        ("nowhere/a.png", "", "folder nowhere does not exist"),
        ("a.png", "--size 0", "'width' must be a whole number from 1"),
        ("a.png", "--size 100000 4", "'width' must be a whole number from 1"),
        ("a.png", "--size 8192 --frame-count 64 --flipbook", "at most 32768 x 32768 pixels, not 65536 x 65536"),
        ("a.raw", "--size 4096 4096 4096", "at most 32768 x 32768 pixels"),
        ("a.png", "--tiles-x 256 --tiles-y 256 --frame-count 100", "at most 100,000"),
        ("a.png", "--size 1 8 --sampling corner", "at least 2 pixels"),
        ("a.png", "--low 1 --high 1", "must differ"),
        ("a.png", "--strength nan", "'strength' must be a number"),
        ("a.png", "--domain surface", "needs a mesh"),
        ("a.png", "--domain spere", "did you mean 'sphere'"),
        ("a.png", "--domain sphere --tiles-x 2", "only a plane"),
        ("a.png", "--frame-count 4 --frames 2-99999999999", "no frame 4"),
        ("a.png", "--tiles 1", "no tile 1"),
        ("a.png", "--ramp red", "such as 0.25=1a2b3c"),
        ("a.png", "--rows bottom", "Only raw files"),
        ("a.png", "--threads 0", "threads must be"),
        ("a.r16", "--bits 8", "has 16 bits"),
        ("a.raw", "--engine unity --size 1000", "such as 1025 x 1025"),
        ("a.png", "--engine unreal --size 2048", "such as 2017 x 2017"),
        ("a.png", "--engine godot", "reads heights from .exr"),
        ("a.raw", "--engine unity --sampling center", "corner sampling"),
        ("a.raw", "--engine unity --strength -1", "positive strength"),
    ],
)
def test_a_refusal_is_one_line_and_writes_nothing(bake, capsys, name, options, cause):
    bake(LAND, name, options, code=1)
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert contents() == {}


@pytest.mark.parametrize("taken", ["a_normal.png", "a.png.json"])
def test_files_are_replaced_only_when_asked(bake, capsys, taken):
    Path(taken).write_bytes(b"mine")
    options = "--size 8 --maps height normal --sidecar"
    bake(LAND, "a.png", options, code=1)
    assert f"{taken} exists" in capsys.readouterr().err
    assert contents() == {taken: b"mine"}
    bake(LAND, "a.png", f"{options} --overwrite")
    assert len(contents()) == 3
    assert contents()[taken] != b"mine"


def test_a_dry_run_lists_the_files(bake, capsys):
    bake(LOOP, "a.png", "--tiles-x 2 --frame-count 3 --frames 2 --dry-run")
    assert capsys.readouterr().out.split() == ["a_x0_y0_0002.png", "a_x1_y0_0002.png"]
    assert contents() == {}


@pytest.mark.parametrize("name", ["a.png", "a.exr", "a.raw"])
def test_canceling_leaves_the_earlier_file(bake, name):
    path = bake(LAND, name, "--size 8")
    before = contents()
    export = Export(Job(LAND, Area(width=2048, height=2048)), ["height"], path, Output(overwrite=True))
    task = Task(export.run(), export.pixels)
    while not task.progress:
        task.advance(0)
    assert task.progress < 1
    task.cancel()
    assert contents() == before
