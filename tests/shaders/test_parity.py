"""Every target against the CPU. With `-s` this prints the rows of the parity table in the docs."""

import numpy as np
import pytest

import consumers
from noiseloom import Layer, Mask, Recipe, Shape, Warp
from noiseloom.noise.catalog import FAMILIES
from noiseloom.shaders.parity import Reference

PERIOD = (3.0, 4.0, 5.0)


def _alone(**layer):
    return Recipe(layers=(Layer(**layer),))


RECIPES = {
    **{name: _alone(family=name, seed=5, octaves=2) for name in FAMILIES},
    **{f"{name} 2D": _alone(family=name, dimensions=2) for name in ("simplex", "psrdnoise", "opensimplex2s")},
    **{f"{name} 4D": _alone(family=name, dimensions=4) for name in ("perlin", "simplex", "improved_perlin")},
    "raw improved_perlin": _alone(family="improved_perlin"),
    "far offset": _alone(dimensions=4, frequency=1.3, octaves=3, offset=(1e7, -1e7, 3e6, 1e7)),
    "turned and drifting": _alone(frequency=1.7, octaves=3, lacunarity=2.1, rotation=(0.3, 0.5, 1), drift=(0.3, 0.1)),
    "tiled loop": Recipe(period=PERIOD, loop=2, layers=(Layer(evolve=1, octaves=3), Layer(family="worley", seed=-1))),
    "stack": Recipe(
        layers=(
            Layer(dimensions=2, fractal="ridged", octaves=4, warp=Warp(), shape=(Shape(kind="terraces"),)),
            Layer(family="worley", dimensions=2, frequency=3, blend="max", masks=(Mask(kind="slope", high=2),)),
        ),
        shape=(Shape(kind="power", exponent=1.5),),
    ),
}
# A cell's value is its hash times a power of two, so this compares the hashes bit for bit.
HASHES = _alone(family="worley", feature="cell", seed=2147483647, jitter=0.0)


def _zones():
    chance = np.random.default_rng(6)
    anywhere, lattice = chance.uniform(-8, 8, (64, 4)), chance.integers(-6, 7, (32, 4)).astype(float)
    on_border = np.where(np.eye(4)[np.arange(64) % 4], np.rint(anywhere), anywhere)
    wrap = np.where(np.eye(4)[np.arange(64) % 4], np.multiply((*PERIOD, 2), chance.integers(-1, 2, (64, 1))), anywhere)
    return {
        "random and negative": anywhere,
        "lattice": lattice,
        "borders": np.concatenate([on_border - 1e-4, on_border + 1e-4]),
        "wrap": np.concatenate([wrap - 1e-4, wrap + 1e-4, anywhere / 8 + 256, anywhere / 8 - 289]),
        "time slices": np.column_stack([anywhere[:, :3], np.arange(64) % 8 * 0.25]),
        "far": chance.uniform(-1e4, 1e4, (64, 4)),
    }


ZONES = _zones()
POINTS = np.concatenate(list(ZONES.values())).astype(np.float32)
IS_FAR = np.abs(POINTS).max(axis=1) > 10


@pytest.mark.parametrize("target", consumers.cases([*consumers.EXPORTS, "viewport"]))
def test_a_target_gives_the_cpus_values(target, tmp_path):
    hashes, *results = consumers.sample(
        target, [consumers.Job(r, POINTS) for r in (HASHES, *RECIPES.values())], tmp_path
    )
    np.testing.assert_array_equal(hashes[:, 0], Reference(HASHES, POINTS).values)
    found = {}
    for (name, recipe), result in zip(RECIPES.items(), results, strict=True):
        for zone, rows in (("near", ~IS_FAR), ("far", IS_FAR)):
            found[zone, name] = Reference(recipe, POINTS[rows]).compare(result[rows, 0], result[rows, 1:])
    for zone in ("near", "far"):
        value, gradient = (max((d[k], name) for (z, name), d in found.items() if z == zone) for k in (0, 1))
        print(f"\n{target}, {zone}: value {value[0]:.1e} ({value[1]}), gradient {gradient[0]:.1e} ({gradient[1]})")
    assert {key: difference[:2] for key, difference in found.items() if not difference.agrees} == {}
