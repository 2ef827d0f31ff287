"""One period tiles the whole stack, and one length loops it."""

import math

import numpy as np
import pytest

import noiseloom
from noise.samples import NATIVE, correlation, scatter, stack
from targets import TARGETS, sample_gradient

POINTS = scatter(300)
TILING = (*NATIVE, "improved_perlin", "psrdnoise")


def assert_repeats(recipe, shifts, evaluate=noiseloom.sample_gradient):
    shifted = np.concatenate([POINTS, *(POINTS + shift for shift in shifts)])
    values, gradients = (part.reshape(len(shifts) + 1, len(POINTS), -1) for part in evaluate(recipe, shifted))
    assert values.std() > 0.02
    assert np.abs(values - values[0]).max() < 1e-4
    # Rounding may put a point on the other side of a crease.
    assert np.quantile(np.abs(gradients - gradients[0]), 0.995) < 1e-3 * np.abs(gradients).max()


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("family", NATIVE)
def test_any_period_and_seed_tiles(family, dimensions):
    for length, seed in zip((1, 3, 5, 6, 7, 2.375), (0, -1, 2147483647) * 2, strict=True):
        layer = {"family": family, "dimensions": dimensions, "seed": seed, "octaves": 3, "lacunarity": 1.87}
        assert_repeats(stack(layer, period=[length] * 3), np.eye(4)[:3] * [[length], [-length], [length]])


@pytest.mark.parametrize("target", TARGETS)
def test_every_family_tiles_on_every_target(target):
    layers = [{"family": family, "seed": -1, "octaves": 2, "lacunarity": 1.6} for family in TILING]
    recipe = stack(*layers, period=[3, 5, 7])
    assert_repeats(recipe, np.diag([3, -5, 7, 0])[:3], lambda *args: sample_gradient(target, *args))


@pytest.mark.parametrize("family", NATIVE)
def test_a_tile_does_not_repeat_sooner_or_along_other_axes(family):
    recipe, points = stack({"family": family, "frequency": 8}, period=[4, 0, 0]), scatter(5000)
    values = noiseloom.sample(recipe, points)
    for shift in np.diag([2, 4, 4, 0])[:3]:
        assert correlation(values, noiseloom.sample(recipe, points + shift)) < 0.1


def test_warps_turns_masks_and_bands_tile_too():
    turned = {"rotation": [0, 0, 1.5708], "scale": [1.3, 0.6, 1], "warp": {"octaves": 2, "frequency": 0.7}}
    banded = {"shape": [{"kind": "bands", "frequency": 1.1}], "masks": [{"kind": "radial", "center": [9, 1]}]}
    assert_repeats(stack({**turned, "offset": [1e7, 0.3]}, banded, period=[2, 3]), np.diag([2, 3, 0, 0])[:2])


@pytest.mark.parametrize("period", [[0, 0], [2, 3]])
@pytest.mark.parametrize(
    "layer",
    [
        *({"family": family, "evolve": 0.2, "octaves": 2} for family in NATIVE),
        {"family": "simplex", "dimensions": 2, "evolve": 1.3, "warp": {}},
        {"family": "improved_perlin", "dimensions": 4},
        {"family": "psrdnoise", "flow": 0.3},
        {"family": "simplex", "drift": [0.9, -1.7, 0.1], "octaves": 2, "lacunarity": 1.7, "warp": {"frequency": 0.6}},
    ],
)
def test_a_loop_closes_in_value_and_velocity(layer, period):
    recipe = stack(layer, loop=2.5, period=period, start_time=0.7)
    assert_repeats(recipe, [(0, 0, 0, 2.5), (*period, 0, -5)])
    assert noiseloom.sample_gradient(recipe, POINTS)[1][:, 3].std() > 0.05


def test_frames_need_no_order():
    recipe = stack({"evolve": 1, "frequency": 4}, loop=1)
    frames = {frame: noiseloom.sample_grid(recipe, (32, 32), time=frame / 16) for frame in (9, 2, 16, 15, 0, 1)}
    np.testing.assert_allclose(frames[16], frames[0], atol=1e-5)
    assert np.abs(frames[15] - frames[0]).mean() == pytest.approx(np.abs(frames[1] - frames[0]).mean(), rel=0.25)
    np.testing.assert_array_equal(noiseloom.sample_grid(recipe, (32, 32), time=9 / 16), frames[9])


def test_a_turned_drift_loops_without_veering():
    layer = {"rotation": [0, 0, math.pi / 4], "drift": [math.sqrt(2)] * 2}
    np.testing.assert_allclose(
        noiseloom.sample(stack(layer, loop=1), POINTS),
        noiseloom.sample(stack(layer, loop=1), (POINTS - POINTS[:, 3:] * [math.sqrt(2), math.sqrt(2), 0, 1])),
        atol=1e-5,
    )


@pytest.mark.parametrize(
    ("layer", "settings", "notes"),
    [
        ({"frequency": 2, "octaves": 3}, {"period": [1, 2, 3]}, []),
        ({"frequency": 2.2}, {"period": [2, 0]}, ["frequency along x is 2, not 2.2"]),
        ({"octaves": 2, "lacunarity": 2.1}, {"period": [2, 0]}, ["finer octaves moved by up to 4.76%"]),
        ({"warp": {"frequency": 0.3}}, {"period": [0, 2]}, ["warp frequency along y is 0.5, not 0.3"]),
        ({"evolve": 0.4}, {"loop": 2}, ["frequency along time is 0.5, not 0.4"]),
        ({"family": "psrdnoise", "flow": 0.4}, {"loop": 2}, ["flow is 0.5, not 0.4"]),
        ({"shape": [{"kind": "bands", "frequency": 2.2}]}, {"period": [2, 0]}, ["band frequency is 2, not 2.2"]),
        (
            {"drift": [1.4, 0.1]},
            {"loop": 2},
            [
                "drift along x is 1.5, not 1.4",
                "drift along y is 0, not 0.1",
                "repeats every 3 along x, so that its drift loops",
            ],
        ),
    ],
)
def test_what_was_snapped_is_told(layer, settings, notes):
    assert stack({"name": "Hills", **layer}, **settings).snapped() == [f"layer 1 ('Hills'): {note}" for note in notes]
