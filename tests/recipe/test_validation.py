"""Bad settings get a message that names the place, the key and what is allowed. Odd ones give finite values."""

import dataclasses

import numpy as np
import pytest

import noiseloom
from noise.samples import scatter, stack
from noiseloom import Layer, Recipe, RecipeError
from noiseloom.noise.fractals import FRACTALS

NAN, INFINITY = float("nan"), float("inf")
STEEP = {"frequency": 1e6, "scale": [1e6] * 3, "amplitude": 1e6}


def message(data) -> str:
    with pytest.raises(RecipeError) as caught:
        Recipe.from_dict(data)
    return str(caught.value)


@pytest.mark.parametrize(
    ("layer", "expected"),
    [
        ({"frequncy": 2}, "unknown key 'frequncy' (did you mean 'frequency'?)"),
        ({"xq": 2}, "unknown key 'xq'; the keys are name, mute, family,"),
        ({"seed": 1, "Seed": 2}, "the key 'seed' appears twice"),
        ({"frequency": "2"}, "'frequency' must be a number from 0 to 1,000,000, not '2'; write numbers without quotes"),
        ({"frequency": NAN}, "'frequency' must be a number from 0 to 1,000,000, not nan"),
        ({"amplitude": INFINITY}, "'amplitude' must be a number from -1,000,000 to 1,000,000, not inf"),
        ({"gain": True}, "'gain' must be a number from -2 to 2, not True"),
        ({"gain": None}, "'gain' must be a number from -2 to 2, not None"),
        ({"evolve": False}, "'evolve' must be a number from 0 to 1,000,000 (or null, for off), not False"),
        ({"octaves": 33}, "'octaves' must be a number from 1 to 32, not 33"),
        ({"seed": 0.5}, "'seed' must be a whole number from -2,147,483,648 to 2,147,483,647, not 0.5"),
        ({"seed": 2**31}, "'seed' must be a whole number"),
        ({"mute": 1}, "'mute' must be true or false, not 1"),
        ({"scale": 2}, "'scale' must be a list of 2 to 3 numbers from 0 to 1,000,000, not 2"),
        ({"offset": [0, NAN]}, "'offset' must be a list of 2 to 4 numbers from -1e+12 to 1e+12, not [0, nan]"),
        ({"blend": "ad"}, "'blend' must be one of add, multiply, mix, min, max, smooth_min, smooth_max, not 'ad' (did"),
        ({"family": 3}, "'family' must be one of perlin, simplex, value, worley,"),
        ({"family": "psrdnoise", "dimensions": 4}, "'dimensions' must be 2 or 3 for psrdnoise, not 4"),
        ({"family": "psrdnoise", "evolve": 1}, "psrdnoise cannot 'evolve' in 3D, since it has no 4D form"),
        ({"family": "worley", "feature": "edge", "metric": "manhattan"}, "'metric' must be euclidean for the feature"),
        ({"warp": 0.5}, "'warp' must be an object (or null, for off), not 0.5"),
        ({"warp": {"strenght": 1}}, "warp: unknown key 'strenght' (did you mean 'strength'?)"),
        ({"warp": {"octaves": 32, "lacunarity": 9}}, "warp: the last octave's frequency, 3.82e+29, is over 1e+12"),
        ({"octaves": 32, "lacunarity": 3}, "the last octave's frequency, 6.18e+14, is over 1e+12; lower 'octaves'"),
        ({"shape": {"kind": "clamp"}}, "'shape' must be a list of 0 to 16 objects, not {'kind': 'clamp'}"),
        ({"shape": [{}] * 17}, "'shape' must be a list of 0 to 16 objects, not 17"),
        ({"shape": ["clamp"]}, "shape 1: expected an object with keys and values, not 'clamp'"),
        ({"shape": [{}, {"low": 1}]}, "shape 2: 'low' and 'high' must differ for a remap; both are 1"),
        ({"shape": [{"kind": "clamp", "low": 2}]}, "shape 1: 'low' (2) must not be above 'high' (1) for a clamp"),
        ({"masks": [{"kind": "layer"}]}, "mask 1: 'layer' must be the name of a layer, not ''"),
        (
            {"masks": [{"kind": "layer", "layer": "hills"}]},
            "mask 1: 'layer' must be the name of a layer, not 'hills' (did you mean 'Hills'?)",
        ),
        ({"shape": [{"to_high": 1e6}, {"kind": "power", "exponent": 8}]}, "'shape' lets values reach 1e+48, over the"),
        ({"shape": [{"to_high": 1e6}, {"kind": "power"}], "amplitude": 1e6}, "'amplitude' lets values reach 1e+18"),
        ({"fractal": "hetero_terrain", "bias": 2, "gain": 1, "octaves": 32}, "'octaves' lets values reach 1e+19"),
    ],
)
def test_a_bad_layer(layer, expected):
    assert message({"layers": [{}, {"name": "Hills", **layer}]}).startswith(f"layer 2 ('Hills'): {expected}")


@pytest.mark.parametrize(
    ("settings", "layer", "expected"),
    [
        ({"period": [2, 2]}, {"family": "opensimplex2"}, "opensimplex2 cannot tile; set 'period' to 0, or use perlin"),
        ({"loop": 2}, {"family": "fastnoise_value", "drift": [1, 0]}, "fastnoise_value cannot loop; set 'loop' to 0"),
        ({"loop": 2}, {"family": "opensimplex2s", "dimensions": 2, "evolve": 1}, "opensimplex2s cannot loop"),
        ({"period": [2, 2]}, {"rotation": [0, 0, 0.3]}, "cannot tile with this 'rotation'"),
        ({"period": [4, 3]}, {"family": "psrdnoise", "dimensions": 2}, "psrdnoise cannot tile an odd number of rows"),
        ({"period": [1e6, 0]}, {"frequency": 300}, "cannot tile or loop with over 268435456 cells"),
        ({"period": [2, 0]}, {"shape": [{"kind": "bands", "pattern": "rings"}]}, "shape 1: bands with the 'pattern'"),
    ],
)
def test_a_layer_that_cannot_close_is_named_unless_muted(settings, layer, expected):
    assert message({"layers": [{}, layer], **settings}).startswith(f"layer 2: {expected}")
    assert stack({}, {**layer, "mute": True}, **settings).snapped() == []


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ([], "expected an object with keys and values, not []"),
        ({"version": 1}, "the key 'layers' is missing"),
        ({"layer": [{}]}, "unknown key 'layer' (did you mean 'layers'?)"),
        ({"version": 2, "new": 1}, "'version' must be 1, not 2; update Noiseloom to open this newer recipe"),
        ({"version": "1"}, "'version' must be 1, not '1'; write numbers without quotes"),
        ({"version": True}, "'version' must be 1, not True"),
        ({"layers": []}, "'layers' must be a list of 1 to 64 objects, not 0"),
        ({"layers": [{}] * 65}, "'layers' must be a list of 1 to 64 objects, not 65"),
        ({"layers": [{}], "name": "a" * 257}, "'name' must be text of at most 256 characters"),
        ({"layers": [{}], "name": "a\0"}, "'name' must be text of at most 256 characters, none of them null"),
        ({"layers": [{}], "period": [-1, 0]}, "'period' must be a list of 2 to 3 numbers from 0 to 1,000,000,000"),
        ({"layers": [{}], "loop": 1e-9}, "'loop' must be 0, for off, or at least 1e-06, not 1e-09"),
        ({"layers": [{"amplitude": 1e6, "blend": "multiply"}] * 3}, "layer 3: 'blend' lets values reach 1e+18"),
        (
            {"layers": [{"name": "a"}, {"name": "a", "masks": [{"kind": "layer", "layer": "a"}]}]},
            "layer 2 ('a'): mask 1: 'layer' is ambiguous: 2 layers are named 'a'",
        ),
    ],
)
def test_a_bad_recipe(data, expected):
    assert message(data).startswith(expected)


def test_python_callers_get_the_same_checks_and_may_pass_numpy_numbers():
    assert Layer(seed=np.int64(3), offset=np.array([1, 2])) == Layer(seed=3, offset=(1, 2, 0, 0))
    with pytest.raises(ValueError, match="'octaves' must be"):
        dataclasses.replace(Layer(), octaves=0)


@pytest.mark.parametrize(
    "layers",
    [
        *([{"fractal": fractal, "octaves": 4, "gain": gain}] for fractal in FRACTALS for gain in (0, -1)),
        [{"frequency": 0, "fractal": "eroded", "octaves": 3, "drift": [1, 1]}],
        [{"frequency": 1e-300, "drift": [1e6, 0], "warp": {}}],
        [{"lacunarity": 0, "octaves": 3, "scale": [0, 0, 0], "evolve": 0}],
        [{"octaves": 32, "gain": 2}],
        [{"family": "worley", "feature": "smooth_f1", "jitter": 0, "smoothness": 0}],
        [{"shape": [{"low": 999999.999, "high": 1e6}]}],
        [{"amplitude": 0}, {"amplitude": 0, "blend": "smooth_min", "blend_radius": 0}],
        [{"amplitude": 0}, {"masks": [{"kind": "slope", "high": 0}, {"kind": "radial"}]}],
        [{"family": "improved_perlin", "shape": [{"kind": "power", "exponent": 0.2}]}, {"masks": [{"kind": "slope"}]}],
        [{"shape": [{"kind": "terraces", "softness": 0}] * 16}],
        [{"shape": [{"kind": "threshold", "coverage": 0}, {"kind": "threshold", "coverage": 1}], "frequency": 0}],
    ],
)
@pytest.mark.parametrize("loop", [0, 1])
def test_degenerate_settings_are_finite(layers, loop):
    recipe = stack(*layers, loop=loop)
    values, gradients = noiseloom.sample_gradient(recipe, np.vstack([scatter(50), np.zeros(4)]), backend="numpy")
    low, high = recipe.bounds()
    assert -np.inf < low <= values.min() <= values.max() <= high < np.inf
    assert np.isfinite(gradients).all()


@pytest.mark.parametrize(
    "layers", [[{**STEEP, "fractal": "eroded"}, {"masks": [{"kind": "slope"}]}], [{**STEEP, "warp": {"strength": 1e6}}]]
)
def test_the_steepest_settings_have_finite_values(layers):
    assert np.isfinite(noiseloom.sample(stack(*layers), scatter(50))).all()
