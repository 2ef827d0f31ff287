"""Layers, their frames, warps, shapes, masks and blends, each against its formula."""

import math

import numpy as np
import pytest

import noiseloom
from noise.samples import scatter, single, stack
from noiseloom.noise.catalog import FAMILIES

POINTS = scatter(500, reach=2)
X, Y, Z, TIME = POINTS.T
BELOW, ABOVE = {"name": "Below", "seed": 1}, {"family": "value", "seed": 2}


def sample(*layers, at=POINTS, **settings):
    return noiseloom.sample(stack(*layers, **settings), at, backend="numpy")


def assert_close(got, expected):
    np.testing.assert_allclose(got, expected, atol=3e-5)


def smooth_step(t):
    t = np.clip(t, 0, 1)
    return t * t * (3 - 2 * t)


def smooth_min(a, b, radius):
    return np.minimum(a, b) - np.maximum(radius - abs(a - b), 0) ** 2 / (4 * radius)


@pytest.mark.parametrize(
    ("settings", "moved"),
    [
        ({"offset": [0.3, -1.2, 5]}, (X + 0.3, Y - 1.2, Z + 5)),
        ({"scale": [2, 0.5, 0]}, (X * 2, Y / 2, Z * 0)),
        ({"frequency": 3, "offset": [1, 0]}, (X * 3 + 3, Y * 3, Z * 3)),
        ({"rotation": [0, 0, 0.5]}, (X * math.cos(0.5) + Y * math.sin(0.5), Y * math.cos(0.5) - X * math.sin(0.5), Z)),
        ({"rotation": [math.pi / 2, 0, math.pi / 2], "scale": [2, 1, 1]}, (Y * 2, Z, X)),
        ({"drift": [1, -2, 0.5]}, (X - TIME, Y + 2 * TIME, Z - TIME / 2)),
        ({"drift": [1, 0], "rotation": [0, 0, math.pi / 2]}, (Y, TIME - X, Z)),
    ],
)
@pytest.mark.parametrize("family", ["perlin", "opensimplex2s"])
def test_the_frame(family, settings, moved):
    assert_close(sample({"family": family, **settings}), sample({"family": family}, at=np.column_stack(moved)))


def test_flow_turns_the_flow_angle():
    at = np.column_stack([X, Y, Z, np.full_like(X, 0.5)])
    flowing = sample({"family": "psrdnoise", "flow": 0.25, "flow_angle": 1}, at=at, start_time=4e7)
    assert_close(flowing, sample({"family": "psrdnoise", "flow_angle": 1 + math.tau / 8}))


@pytest.mark.parametrize("octaves", [1, 3])
def test_a_warp_pushes_the_points(octaves):
    layer = {"warp": {"strength": 0.7, "family": "simplex", "frequency": 0.8, "octaves": octaves}}
    pushes = [sample(warp.to_dict()) for warp in stack(layer).layers[0].warp_layers()]
    assert_close(sample(layer), sample({}, at=POINTS[:, :3] + 0.7 * np.column_stack(pushes)))


@pytest.mark.parametrize(
    ("blend", "formula"),
    [
        ("add", np.add),
        ("multiply", np.multiply),
        ("mix", lambda _, b: b),
        ("min", np.minimum),
        ("max", np.maximum),
        ("smooth_min", lambda a, b: smooth_min(a, b, 0.4)),
        ("smooth_max", lambda a, b: -smooth_min(-a, -b, 0.4)),
    ],
)
def test_blends(blend, formula):
    a, b = sample(BELOW), sample(ABOVE) * 1.5
    layer = {**ABOVE, "amplitude": 1.5, "blend": blend, "blend_radius": 0.4, "factor": 0.75}
    assert_close(sample(BELOW, layer), a + (formula(a, b) - a) * 0.75)


def test_muted_layers_are_left_out_and_the_first_of_the_rest_adds():
    assert_close(sample({**BELOW, "mute": True}, {**ABOVE, "blend": "multiply"}), sample(ABOVE))
    assert not sample({"mute": True}).any()


@pytest.mark.parametrize(
    ("step", "formula"),
    [
        ({"kind": "remap", "low": -0.5, "high": 0.5, "to_low": 3, "to_high": 1}, lambda v: 2 - 2 * v),
        ({"kind": "clamp", "low": -0.1, "high": 0.2}, lambda v: np.clip(v, -0.1, 0.2)),
        ({"kind": "power", "exponent": 0.5}, lambda v: np.sign(v) * abs(v) ** 0.5),
        ({"kind": "threshold", "level": 0.1, "softness": 0.4}, lambda v: smooth_step((v + 0.1) / 0.4)),
        ({"kind": "threshold", "level": 0.1, "softness": 0}, lambda v: v > 0.1),
        (
            {"kind": "terraces", "spacing": 0.25, "softness": 0.5},
            lambda v: (v // 0.25 + smooth_step(v % 0.25 * 8 - 0.5)) * 0.25,
        ),
        (
            {"kind": "bands", "pattern": "y", "frequency": 2, "distortion": 3},
            lambda v: np.sin(math.tau * (2 * Y + 3 * v)),
        ),
        ({"kind": "bands", "pattern": "rings", "frequency": 2}, lambda v: np.sin(math.tau * (2 * np.hypot(X, Y) + v))),
        ({"kind": "bands", "pattern": "contours"}, lambda v: np.sin(math.tau * v)),
    ],
)
def test_shapes(step, formula):
    raw = sample(BELOW)
    assert_close(sample({**BELOW, "shape": [step], "amplitude": 0.5}), formula(raw) * 0.5)
    assert_close(sample({**BELOW, "amplitude": 0.5}, shape=[step]), formula(raw * 0.5))


def below_slope():
    return np.linalg.norm(noiseloom.sample_gradient(stack(BELOW), POINTS[:, :3])[1], axis=1)


@pytest.mark.parametrize(
    ("mask", "weight"),
    [
        ({"kind": "height", "low": -0.2, "high": 0.3}, lambda: smooth_step(sample(BELOW) * 2 + 0.4)),
        ({"kind": "height", "low": 0.3, "high": -0.2}, lambda: 1 - smooth_step(sample(BELOW) * 2 + 0.4)),
        ({"kind": "slope", "low": 0.5, "high": 1.5}, lambda: smooth_step(below_slope() - 0.5)),
        ({"kind": "layer", "layer": "Hidden"}, lambda: smooth_step(sample({"seed": 3}) * 2)),
        ({"kind": "edge", "low": 1, "high": 2}, lambda: smooth_step(2 - abs(X)) * smooth_step(2 - abs(Y))),
        (
            {"kind": "radial", "center": [1, 0, 0], "high": 2, "invert": True},
            lambda: smooth_step(np.linalg.norm([X - 1, Y, Z], axis=0) / 2),
        ),
    ],
)
def test_masks(mask, weight):
    hidden = {"name": "Hidden", "seed": 3, "amplitude": 2, "mute": True}
    assert_close(sample(BELOW, {**ABOVE, "masks": [mask]}, hidden), sample(BELOW) + sample(ABOVE) * weight())


def test_masks_multiply():
    masks = [{"kind": "height"}, {"kind": "slope"}]
    weight = smooth_step(sample(BELOW)) * smooth_step(below_slope())
    assert_close(sample(BELOW, {**ABOVE, "masks": masks}), sample(BELOW) + sample(ABOVE) * weight)


@pytest.mark.parametrize(("region", "columns"), [("plane", 2), ("volume", 3)])
@pytest.mark.parametrize("family", FAMILIES)
def test_coverage(family, region, columns):
    points = scatter(100_000, columns, reach=200)
    for coverage in (0.05, 0.3, 0.8):
        recipe = single(family, seed=4, shape=[{"kind": "threshold", "coverage": coverage, "region": region}])
        assert (noiseloom.sample(recipe, points) > 0.5).mean() == pytest.approx(coverage, abs=0.01)


def test_coverage_of_a_whole_stack_is_that_of_its_tile():
    patches = {"frequency": 2, "shape": [{"kind": "threshold", "coverage": 0.6}], "amplitude": -1}
    steps = [{"kind": "power"}, {"kind": "threshold", "coverage": 0.3, "softness": 0}]
    recipe = stack(patches, {"family": "worley", "frequency": 3, "octaves": 2}, period=[1, 1], shape=steps)
    assert noiseloom.sample_grid(recipe, (256, 256)).mean() == pytest.approx(0.3, abs=0.003)
