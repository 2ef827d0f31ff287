"""Hoisting on grids does less work and changes no bit."""

import numpy as np
import pytest
from hypothesis import given, settings

import graphs
import noiseloom
from noiseloom.backends import arrays
from noiseloom.backends.llvm import processors
from noiseloom.backends.llvm.hoisting import Varies
from noiseloom.backends.llvm.module import Module
from noiseloom.compiler.language import define, floor, loop, select, sin, to_float
from noiseloom.compiler.settings import Binder
from noiseloom.recipe.field import program

PLANE = ((Varies.BY_COLUMN,), (Varies.BY_ROW, Varies.NEVER, Varies.NEVER))
X = np.linspace(-3, 3, 333, dtype=np.float32)
# Rows rise, fall, repeat and jump, and do not have to be numbers.
Y = np.float32([*np.linspace(-2, 2, 150), *np.linspace(1, 0, 40), 0, 0, 7, np.nan, 7, -np.inf, -1e6, 0.25])


def layers(*entries, **keys):
    return noiseloom.Recipe.from_dict({"version": 1, "layers": [{"octaves": 3, **e} for e in entries], **keys})


def plans(function, inputs=PLANE):
    return list(Module(function, inputs, [len(function.results)], processors.current()).plans.values())


def assert_grid_equals_points(function, settings, per_row, threads=1):
    columns, rows = X.reshape(1, -1, 1), np.stack(np.broadcast_arrays(*per_row), -1, dtype=np.float32)[:, None]
    shape = len(rows), len(X)
    points = np.concatenate([np.broadcast_to(part, (*shape, part.shape[2])) for part in (columns, rows)], axis=2)
    grid, scattered = np.empty((2, *shape, len(function.results)), np.float32)
    arrays.evaluate(function, settings, [columns, rows], [grid], "native", threads)
    arrays.evaluate(function, settings, [np.ascontiguousarray(points)], [scattered], "native", threads)
    is_finite = np.isfinite(rows).all(axis=(1, 2))
    np.testing.assert_array_equal(grid[is_finite], scattered[is_finite])


RECIPES = {
    "perlin": layers({"dimensions": 2, "octaves": 32, "lacunarity": 1.1}),
    "tiled": layers({"family": "value"}, period=[2, 3, 0]),
    "worley": layers({"family": "worley", "dimensions": 2, "feature": "f2"}),
    "evolving": layers({"dimensions": 2, "evolve": 1, "drift": [0.3, 0.2, 0]}),
    "eroded": layers({"dimensions": 2, "fractal": "eroded"}),
    "one family twice": layers({}, {"seed": 1, "fractal": "hybrid"}),
    "warped stack": layers({"dimensions": 2, "warp": {}}, {"family": "fastnoise_perlin", "dimensions": 2}),
}


@pytest.mark.parametrize("name", RECIPES)
def test_a_plane_has_the_bits_of_its_points(name):
    function, numbers = program(RECIPES[name])
    assert plans(function)
    assert_grid_equals_points(function, numbers, (Y, 0.4, 1.5), threads=2)


def test_every_number_of_a_row_may_change():
    assert_grid_equals_points(*program(layers({"dimensions": 4})), (Y, Y[::-1] * 0.3, np.arange(len(Y)) // 50))


@pytest.mark.parametrize("steps", [-3, 0, 1, 40])
def test_flags_and_any_number_of_steps_are_cached(steps):
    bind = Binder(as_constants=False)

    def body(x, y):
        def step(i, total):
            wave = sin(x * to_float(i) + floor(y * to_float(i)))
            return select((wave < 0.0) & (y < 0.5), total * 0.5, total + wave * y)

        return loop(5, step, loop(bind.number("steps", steps), step, y))

    function = define("waves", body, x=0.0, y=0.0)[0]
    assert len(plans(function, ((Varies.BY_COLUMN,), (Varies.BY_ROW,)))) == 2
    assert_grid_equals_points(function, bind.settings, (Y,))


@settings(max_examples=25)
@given(graphs.programs)
def test_random_programs_keep_their_bits(steps):
    def body(x, y):
        def step(i, total):
            cell = graphs.read(steps, graphs.TRACED, (floor(y * to_float(i)), x, sin(x + to_float(i))))
            return total + graphs.read(steps, graphs.TRACED, (*cell, y - to_float(i)))[0]

        return loop(4, step, x)

    assert_grid_equals_points(define("random", body, x=0.0, y=0.0)[0], {}, (Y[::4],))


@pytest.mark.parametrize("family", ["perlin", "value", "improved_perlin", "fastnoise_perlin"])
def test_a_sample_of_lattice_noise_only_blends(family):
    (plan,) = plans(program(layers({"family": family, "dimensions": 3}))[0])
    assert {value.op for value in plan.sample} <= {"add", "sub", "mul", "mul_add"}


def test_a_turned_layer_has_nothing_to_hoist():
    assert plans(program(layers({"rotation": [0.3, 0.2, 0.1]}))[0]) == []
