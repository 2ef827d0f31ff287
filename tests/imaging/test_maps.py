"""Each map holds what it says, on each domain. Files are read back by an independent reader."""

import math

import numpy as np
import pytest
from PIL import Image

import noiseloom
from image_files import png_chunks, read
from noiseloom import Recipe
from noiseloom.imaging import baker, rims

HILLS = Recipe(layers=({"frequency": 2, "octaves": 2, "seed": 3},))
BACKENDS = ("native", "numpy")


def incline(slope):
    """The start of a very long sine along y."""
    bands = {"kind": "bands", "pattern": "y", "frequency": 1e-4, "distortion": 0}
    return {"shape": [bands], "amplitude": slope / (math.tau * 1e-4)}


def centers(width, height):
    """In a file's order, with the top row first."""
    return np.dstack(np.meshgrid((np.arange(width) + 0.5) / width, (np.arange(height)[::-1] + 0.5) / height))


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@pytest.mark.parametrize("size", [64, 256])
@pytest.mark.parametrize(("green", "expected"), [("opengl", (128, 70, 242)), ("directx", (128, 185, 242))])
def test_green_points_the_right_way_at_any_size(bake, size, green, expected):
    path = bake(
        incline(0.5), "a.png", f"--size {size} --maps height normal --green {green} --bits 8 --low 0 --high 0.5"
    )
    normal, height = (np.array(Image.open(path.with_name(f"a_{name}.png")), int) for name in ("normal", "height"))
    assert np.abs(normal - expected).max() <= 1
    assert height[0].min() >= height[1:].max() > height[-1].max()


def test_a_ramp_has_no_terraces(bake):
    path = bake(incline(1), "a.png", "--size 2 1025 --sampling corner --low 0 --high 1")
    levels = np.array(Image.open(path))[::-1, 0]
    assert (len(set(levels)), levels[0], levels[-1]) == (1025, 0, 65535)
    assert np.abs(levels - np.linspace(0, 65535, 1025)).max() <= 0.6


def test_octaves_finer_than_a_pixel_fade_out_and_the_others_keep_their_size(bake):
    def maps(octaves, options=""):
        layer = {"frequency": 4, "octaves": octaves, "amplitude": 2 - 0.5 ** (octaves - 1)}
        path = bake(
            Recipe(layers=(layer,), period=(1, 1, 0)), "a.exr", f"--size 64 --maps height normal --overwrite {options}"
        )
        return np.dstack([read(path.with_name(f"a_{name}.exr")) for name in ("height", "normal")])

    carried = maps(4, "--no-fade")  # up to 32 cells across 64 pixels
    np.testing.assert_allclose(maps(12), carried, atol=1e-5)
    assert np.abs(maps(12, "--no-fade") - carried)[..., 1:3].mean() > 0.1


@pytest.mark.parametrize("backend", BACKENDS)
def test_maps_follow_from_the_value_and_its_gradient(bake, backend):
    options = "--strength 0.7 --threshold 0.1 --low -0.3 --high 0.3 --ramp ff0000 0000ff --flow-scale 4"
    names = "normal", "slope", "mask", "color", "roughness", "flow"
    path = bake(HILLS, "a.exr", f"--size 48 32 --backend {backend} {options} --maps {' '.join(names)}")
    values, gradients = noiseloom.sample_gradient(HILLS, centers(48, 32))
    x, y = np.moveaxis(gradients * 0.7, -1, 0)
    share = np.clip((values + 0.3) / 0.6, 0, 1)
    expected = {
        "normal": unit(np.dstack([-x, -y, np.ones_like(x)])) / 2 + 0.5,
        "slope": np.arctan(np.hypot(x, y)) / (math.pi / 2),
        "mask": values > 0.1,
        "color": np.dstack([1 - share, 0 * share, share]),
        "roughness": 0.9 - 0.5 * share,
        "flow": np.dstack([0.5 + y / 8, 0.5 - x / 8, 0 * x]),
    }
    for name in names:
        np.testing.assert_allclose(read(path.with_name(f"a_{name}.exr")), np.atleast_3d(expected[name]), atol=2e-5)


def test_a_plateau_at_the_threshold_is_outside_a_hard_mask_and_halfway_up_a_soft_one(bake):
    assert not read(bake({"amplitude": 0}, "a.png", "--size 4 --maps mask")).any()
    assert (read(bake({"amplitude": 0}, "b.exr", "--size 4 --maps mask --softness 0.1")) == 0.5).all()


def test_flow_runs_downhill_and_rests_at_one_half(bake):
    np.testing.assert_allclose(
        read(bake(incline(1), "a.exr", "--size 4 --maps flow --flow downhill --flow-scale 2"))[0, 0],
        (0.5, 0.25, 0),
        atol=1e-4,
    )
    assert (read(bake({"amplitude": 0}, "b.png", "--size 4 --maps flow"))[..., :2] == 32768).all()


@pytest.mark.parametrize("backend", BACKENDS)
def test_curvature_is_minus_the_laplacian(bake, backend):
    recipe = Recipe(layers=({"frequency": 1.5},))
    path = bake(recipe, "a.exr", f"--size 128 --maps curvature --curvature-scale 20 --backend {backend}")
    signed = read(path)[..., 0] * 2 - 1
    points, step = centers(128, 128), 1e-3
    laplacian = sum(
        side * noiseloom.sample_gradient(recipe, points + side * step * np.eye(2)[axis])[1][..., axis] / (2 * step)
        for axis in (0, 1)
        for side in (1, -1)
    )
    assert np.abs(laplacian).max() > 5
    np.testing.assert_allclose(signed / np.sqrt(1 - signed**2) * 20, -laplacian, atol=0.5)


@pytest.mark.parametrize("area", ["--size 200 160 --extent 1.5 1", "--domain sphere --size 400 --radius 0.5"])
@pytest.mark.parametrize("backend", BACKENDS)
def test_pixels_that_share_gradients_give_the_same_curvature(bake, monkeypatch, area, backend):
    recipe = Recipe(layers=({"frequency": 1.5, "octaves": 2, "fractal": "ridged"},))
    options = f"{area} --maps curvature --curvature-radius 0.06 --backend {backend}"
    shared = read(bake(recipe, "a.exr", options))
    monkeypatch.setattr(rims, "LEAST_RADIUS", math.inf)
    apart = read(bake(recipe, "b.exr", options))
    shifted = max(np.abs(np.diff(apart, axis=axis)).mean() for axis in (0, 1))
    assert 0 < np.abs(shared - apart).mean() < 0.6 * shifted
    assert np.abs(shared - apart)[[0, -1]].mean() < 2 * shifted  # the poles too


def test_shared_gradients_depend_neither_on_bands_nor_on_tiles(bake, monkeypatch):
    options = "--maps curvature --curvature-radius 0.06 --curvature-scale 30 --sampling corner"
    whole = np.fromfile(bake(HILLS, "a.raw", f"{options} --size 129 --rows bottom"), "<u2").reshape(129, 129)
    monkeypatch.setattr(baker, "FIRST_BAND_PIXELS", 1)
    monkeypatch.setattr(baker, "MOST_BAND_PIXELS", 200)
    path = bake(HILLS, "b.png", f"{options} --size 65 --tiles-x 2 --tiles-y 2")
    for x, y in np.ndindex(2, 2):
        tile = read(path.with_stem(f"b_x{x}_y{y}"))[..., 0]
        np.testing.assert_array_equal(tile, whole[::-1][64 * y :, 64 * x :][:65, :65])


def test_curvature_shows_creases(bake):
    cells = {"family": "worley", "dimensions": 2, "frequency": 3}
    curvature = read(bake(cells, "a.exr", "--size 128 --maps curvature"))
    # Cones are hollow everywhere, so only the ridges where they meet can be bright.
    assert 0.02 < (curvature > 0.7).mean() < 0.2
    assert np.median(curvature) < 0.5


def test_dissolve_has_a_flat_histogram_and_keeps_the_order(bake):
    path = bake(HILLS, "a.exr", "--size 512 --maps dissolve height")
    dissolve, height = (read(path.with_name(f"a_{name}.exr")).ravel() for name in ("dissolve", "height"))
    np.testing.assert_allclose(np.histogram(dissolve, 10, (0, 1))[0] / dissolve.size, 0.1, atol=0.005)
    assert np.diff(dissolve[np.argsort(height)]).min() > -1e-6


def test_only_color_is_color_managed(bake):
    path = bake({"amplitude": 0}, "a.png", "--size 4 --maps height color normal --ramp 4080c0")
    for name, expected in (("height", [32768]), ("normal", [32768, 32768, 65535]), ("color", [0x4040, 0x8080, 0xC0C0])):
        file = path.with_name(f"a_{name}.png")
        assert np.abs(read(file).astype(int) - expected).max() <= 1
        assert bool({b"sRGB", b"gAMA", b"iCCP", b"cICP"} & dict(png_chunks(file)).keys()) == (name == "color")


@pytest.mark.parametrize("suffix", [".png", ".exr"])
def test_packed_channels_equal_their_maps_and_survive_alpha_zero(bake, suffix):
    options = "--pack-red slope --pack-green normal_y --pack-blue roughness --pack-alpha black"
    path = bake(HILLS, f"a{suffix}", f"--size 32 {options} --maps packed slope normal roughness")
    packed, slope, normal, roughness = (
        read(path.with_stem(f"a_{name}")) for name in ("packed", "slope", "normal", "roughness")
    )
    expected = np.dstack([slope, normal[..., 1], roughness, 0 * slope])
    np.testing.assert_allclose(packed, expected, atol=1 if suffix == ".png" else 1e-6)


def test_four_recipes_are_packed_each_over_its_own_bounds(bake):
    recipes = [Recipe(layers=({"seed": seed, "amplitude": seed},)) for seed in (1, 2, 3, 4)]
    for name, recipe in zip("rgba", recipes, strict=True):
        recipe.save(f"{name}.json")
    packed = read(bake(HILLS, "a.png", "--size 16 --pack-recipes r.json g.json b.json a.json"))
    for channel, recipe in enumerate(recipes):
        expected = np.interp(noiseloom.sample(recipe, centers(16, 16)), recipe.bounds(), (0, 65535))
        np.testing.assert_allclose(packed[..., channel], expected, atol=0.6)


def test_a_plane_tiles_when_the_recipe_does(bake):
    recipe = Recipe(layers=HILLS.layers, period=(3, 2, 0))
    once = read(bake(recipe, "a.exr", "--size 24 16 --maps normal"))
    np.testing.assert_allclose(
        read(bake(recipe, "b.exr", "--size 48 32 --extent 6 4 --maps normal")), np.tile(once, (2, 2, 1)), atol=1e-5
    )


def test_a_sphere_has_north_on_top_and_the_normals_of_the_displaced_ball(bake):
    common = "--domain sphere --size 64 --radius 2 --origin 1 0 0 --strength 0.5 --no-fade"
    longitude, latitude = np.moveaxis((centers(64, 32) - 0.5) * (math.tau, math.pi), -1, 0)

    def direction(east=0.0, north=0.0):
        a, b = longitude + east, latitude + north
        return np.dstack([np.cos(b) * np.cos(a), np.cos(b) * np.sin(a), np.sin(b)])

    def ball(*turn):
        return direction(*turn) * (2 + 0.5 * noiseloom.sample(HILLS, direction(*turn) * 2 + (1, 0, 0)))[..., None]

    height = read(bake(HILLS, "a.exr", common))[..., 0]
    np.testing.assert_allclose(height, noiseloom.sample(HILLS, direction() * 2 + (1, 0, 0)), atol=1e-5)
    true = unit(np.cross(ball(2e-3) - ball(-2e-3), ball(0, 2e-3) - ball(0, -2e-3)))
    found = read(bake(HILLS, "b.exr", f"{common} --maps normal --normal-space object")) * 2 - 1
    np.testing.assert_allclose(found, true, atol=5e-3)
    east = unit(np.cross((0, 0, 1), direction()))
    axes = np.stack([east, np.cross(direction(), east), direction()], axis=-2)
    tangent = read(bake(HILLS, "c.exr", f"{common} --maps normal")) * 2 - 1
    np.testing.assert_allclose(np.einsum("...i,...ij->...j", tangent, axes), true, atol=5e-3)


def test_a_volume_is_raw_voxels_or_an_atlas_of_the_same_slices(bake):
    recipe, options = Recipe(layers=HILLS.layers, period=(1, 1, 1)), "--size 16 12 10 --low -1 --high 1"
    voxels = np.fromfile(bake(recipe, "a.raw", options), "<u2").reshape(10, 12, 16)
    z, y, x = np.meshgrid(*((np.arange(count) + 0.5) / count for count in (10, 12, 16)), indexing="ij")
    np.testing.assert_allclose(voxels / 65535 * 2 - 1, noiseloom.sample(recipe, np.stack([x, y, z], -1)), atol=3e-5)
    atlas = read(bake(recipe, "a.png", options)).reshape(3, 12, 4, 16).swapaxes(1, 2).reshape(12, 12, 16)
    np.testing.assert_array_equal(atlas[:10, ::-1], voxels)
    assert not atlas[10:].any()
    assert bake(recipe, "b.raw", f"{options} --bits 8").stat().st_size == voxels.size
