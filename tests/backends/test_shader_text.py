"""Printed code reads like written code, and its textures hold its tables."""

import re

import numpy as np
import pytest

import noiseloom
from noiseloom.backends.shader import dialects, tables
from noiseloom.backends.shader.printer import Printer
from noiseloom.compiler.derivatives import gradient_function
from noiseloom.compiler.ir import Table, constant
from noiseloom.compiler.language import define, function, loop, minimum, named, to_float, when
from noiseloom.noise.catalog import FAMILIES
from runners import glsl
from targets import evaluate


def printed(function):
    printer = Printer(dialects.GLSL, "my")
    printer.function(function, is_entry=True)
    return printer.text()


@function
def _shifted(x, unread):
    """A little to the left."""
    return x + -0.25


def test_nested_blocks_update_one_variable():
    def row(y, state):
        def cell(x, state):
            return when(state > 0.5, lambda s: s + to_float(x * y), state)

        return loop(4, cell, state, "x")

    def search(start, time):
        return named("result", minimum(loop(5, row, _shifted(start, time), "y"), 9.0))

    assert printed(define("search", search, start=0.0, time=0.0)[0]) == (
        """\
// A little to the left.
float my_shifted(float x)
{
    return x - 0.25;
}

float my_search(float start, float time)
{
    float state = my_shifted(start);
    for (int y = 0; y < 5; y++) {
        for (int x = 0; x < 4; x++) {
            float term = float(x * y);
            if (state > 0.5) {
                state += term;
            }
        }
    }
    return min(state, 9.0);
}
"""
    )


def test_a_constant_slope_is_not_passed_around():
    square = define("square", lambda x: _shifted(x, x) * x, x=0.0)[0]
    assert "shifted_gradient" not in printed(gradient_function(square, (0,)))


def test_a_name_is_free_again_after_its_block():
    def body(x):
        return loop(5, lambda i, s: s * to_float(i), loop(4, lambda i, s: s + to_float(i), x))

    assert "_2" not in printed(define("twice", body, x=0.0)[0])


@pytest.mark.parametrize("name", ["floor", "min", "shared", "point", "u", "test_tested"])
@pytest.mark.parametrize("target", ["glsl", "osl"])
def test_names_never_clash_with_the_language(target, name):
    assert evaluate(target, lambda x: minimum(named(name, x + 1.0), constant(5.0)), [1.0])[0].tolist() == [2]


@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_prints_tidily(family):
    layer = {"family": family, "dimensions": FAMILIES[family].dimensions[-1], "octaves": 3}
    recipe = noiseloom.Recipe.from_dict({"version": 1, "layers": [layer]})
    for text in (noiseloom.shader(recipe, language) for language in ("glsl", "osl")):
        assert max(map(len, text.splitlines())) <= 120
        assert not re.findall(r"[-+] -\d+\.\d+[;,)]| (\w+) = \1 [-+*] \w+;| (\w+) = [^;]*;\s+return \2;", text)
    for version in ("330 core", "300 es"):
        glsl.check_compiles(noiseloom.shader(recipe, "glsl"), version)


@pytest.mark.parametrize(("length", "width"), [(16, 3), (256, 1), (1024, 4)])
@pytest.mark.parametrize("kind", [int, float])
def test_a_texture_holds_a_table(kind, length, width):
    low, high = (0, 256) if kind is int else (-1, 2)
    table = Table.of("stored", np.random.default_rng(0).integers(low, high, (length, width)).astype(kind))
    index = np.arange(-1100, 1100)
    results = evaluate("glsl", lambda i: table[i + 1], index, textures=[table])
    np.testing.assert_array_equal(results, table.rows()[(index + 1) % length].T)


def test_a_texture_refuses_what_a_byte_cannot_hold():
    with pytest.raises(ValueError, match="8-bit"):
        tables.texels(Table.of("halves", [0.5, 1.0]))
