"""Each stage of Perlin's reference, its smoothness, and its three forms in GLSL."""

import hashlib

import numpy as np
import pytest

import noiseloom
from noise.samples import scatter, single, stack
from noiseloom.noise.cubic_grid import cubic, quintic
from noiseloom.noise.improved_perlin import GRADIENTS, PERMUTATION, edge_ramp, permute
from runners import glsl
from targets import TARGETS, evaluate, sample_gradient


def test_the_permutation():
    order = PERMUTATION.rows().ravel()
    assert sorted(order) == list(range(256))
    assert (order[:4].tolist(), order[-4:].tolist()) == ([151, 160, 137, 91], [215, 61, 156, 180])
    assert hashlib.sha256(order.astype(np.uint8).tobytes()).hexdigest()[:16] == "3682c3d0020436c4"


@pytest.mark.parametrize("target", TARGETS)
def test_the_hash_of_a_corner(target):
    cells = np.array([(0, 0, 0), (3, 42, 7), (255, 256, -1), (-200, 17, 511)])
    (hashes,) = evaluate(target, lambda x, y, z: permute(permute(permute(x) + y) + z), *cells.T)
    assert hashes.tolist() == [36, 226, 103, 73]


def test_the_gradients():
    def spelled(dimensions):
        return " ".join("".join("-0+"[int(x) + 1] for x in row) for row in GRADIENTS[dimensions].rows())

    assert spelled(3) == "++0 -+0 +-0 --0 +0+ -0+ +0- -0- 0++ 0-+ 0+- 0-- ++0 0-+ -+0 0--"
    assert spelled(4) == (
        "0--- 0--+ 0-+- 0-++ 0+-- 0+-+ 0++- 0+++ --0- -+0- +-0- ++0- --0+ -+0+ +-0+ ++0+ "
        "-0-- +0-- -0-+ +0-+ -0+- +0+- -0++ +0++ 0--- 0--+ 0-+- 0-++ 0+-- 0+-+ 0++- 0+++"
    )


@pytest.mark.parametrize("packed", [False, True])
def test_the_corner_term(packed):
    # These indices permute to 151, 160, 137 and 91, and so pick the gradients -0-, ++0, 0-+ and 0--.
    (terms,) = evaluate("numpy", lambda index: edge_ramp(index, (0.5, 0.25, -0.125), packed), np.arange(4))
    assert terms.tolist() == [-0.375, 0.75, -0.375, -0.125]


def test_the_fades():
    fades = evaluate("numpy", lambda t: (quintic(t), cubic(t)), np.array([0, 0.25, 0.5, 1]))
    np.testing.assert_array_equal(fades, [[0, 53 / 512, 0.5, 1], [0, 5 / 32, 0.5, 1]])


def test_the_result_and_its_period():
    points = [(3.14, 42, 7), (3.14, 42 + 256, 7), (3.14, 42, 7 - 512)]
    np.testing.assert_allclose(noiseloom.sample(single("improved_perlin"), points), 0.13691995878400012, atol=1e-6)


@pytest.mark.parametrize(("family", "face"), [("improved_perlin", 0), ("perlin", -0.37), ("value", -0.37)])
@pytest.mark.parametrize(("fade", "is_c2"), [("quintic", True), ("cubic", False)])
def test_smoothness_across_a_cell_border(family, face, fade, is_c2):
    step = 2.0**-11
    points = np.repeat(scatter(500, 3)[None], 4, axis=0)
    points[..., 0] = face + np.array([-2, -1, 1, 2])[:, None] * step
    slopes = noiseloom.sample_gradient(single(family, fade=fade), points, backend="numpy")[1][..., 0]
    assert np.abs(slopes[2] - slopes[1]).max() < 0.02
    jump = np.abs((slopes[3] - slopes[2]) - (slopes[1] - slopes[0])) / step
    assert jump.max() < 0.3 if is_c2 else np.median(jump) > 1


@pytest.mark.parametrize("lookup", ["array", "texture", "packed"])
@pytest.mark.parametrize(("dimensions", "period"), [(3, [0, 0]), (4, [0, 0]), (3, [3, 5, 0])])
def test_the_glsl_forms_agree(lookup, dimensions, period):
    recipe = stack({"family": "improved_perlin", "dimensions": dimensions, "seed": -77}, period=period)
    points = scatter(1000, reach=300)
    for got, expected in zip(*(sample_gradient(t, recipe, points, lookup) for t in ("glsl", "numpy")), strict=True):
        np.testing.assert_allclose(got, expected, atol=1e-5)


@pytest.mark.parametrize(("lookup", "reads"), [("array", 0), ("texture", 22), ("packed", 9)])
def test_texture_reads(lookup, reads):
    recipe = single("improved_perlin")
    counter = (
        "int reads = 0;\nvec4 counted(sampler2D s, ivec2 at, int lod) { reads++; return texelFetch(s, at, lod); }\n"
    )
    source = counter + noiseloom.shader(recipe, "glsl", lookup=lookup).replace("texelFetch(", "counted(")
    body = "outputs[0] = noiseloom_value(vec3(inputs[0], 42.0, 7.0), 0.0); outputs[1] = float(reads);"
    results = glsl.run(source, body, [[3.14]], 2, noiseloom.lookup_textures(recipe, lookup))
    np.testing.assert_allclose(results, [[0.13692, reads]], atol=1e-5)


def test_the_packed_hash_texture_is_256_by_256_rgba():
    shapes = sorted(t.shape for t in noiseloom.lookup_textures(single("improved_perlin"), "packed").values())
    assert shapes == [(1, 256, 3), (256, 256, 4)]
