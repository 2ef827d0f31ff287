"""What tracing makes of Python code: folding, sharing, capturing and refusing."""

import gc
import weakref

import numpy as np
import pytest

from noiseloom.compiler.ir import Table, constant
from noiseloom.compiler.language import define, function, loop, mix, select, sin, to_float, to_int, when
from noiseloom.compiler.settings import Binder


def traced(body, count=1):
    return define("traced", lambda x: body(*x), x=(0.0,) * count)[0]


def operations(function):
    return [value.op for value in function.schedule if value.op not in ("parameter", "constant", "result")]


def only(function, op):
    (detail,) = [value.detail for value in function.schedule if value.op == op]
    return detail


def test_integers_fold_with_wrapping():
    assert (constant(2**31 - 1) + 1).literal == -(2**31)
    assert (constant(0x9E3779B9) * 0x85EBCA6B).literal == (0x9E3779B9 * 0x85EBCA6B + 2**31) % 2**32 - 2**31
    assert (-constant(-(2**31))).literal == -(2**31)
    assert (constant(0xFFFFFFFF) >> 4).literal == -1
    assert (constant(-7) % 3).literal == 2


def test_floats_fold_in_single_precision():
    assert (constant(2.0**24) + 1.0 - 2.0**24).literal == 0
    assert (constant(0.1) * 3.0).literal == float(np.float32(0.1) * np.float32(3))
    assert to_float(constant(2**24 + 1)).literal == 2**24


@pytest.mark.parametrize(
    "identity",
    [
        lambda x: x * 1.0 + 0.0,
        lambda x: (x - 0.0) / 1.0,
        lambda x: -(x * -1.0),
        lambda x: sin(x) * 0.0 + x,
        lambda x: mix(x, sin(x), 0.0),
        lambda x: select(x < 0.0, x, x),
        lambda x: select(constant(True) | (x < 0.0), x, 2.0),
        lambda x: loop(0, lambda _, state: sin(state), x),
        lambda x: when(constant(False), sin, x),
    ],
)
def test_identities_leave_no_work(identity):
    function = traced(identity)
    assert function.results == function.parameters


def test_values_are_freed_with_their_function():
    def chain(x, start):
        for step in range(500):
            x = sin(x) + float(start + step)
        return x

    first = weakref.ref(traced(lambda x: chain(x, 0.123)).schedule[5])
    for start in range(1000, 10**6, 1000):  # until the table of values is next swept
        traced(lambda x, start=start: chain(x, start))
        if first() is None:
            break
    assert first() is None


def test_equal_work_is_done_once():
    assert operations(traced(lambda x: sin(x + 1.0) * sin(x + 1.0))) == ["add", "sin", "mul"]


def test_equal_code_gives_equal_functions():
    first, second, other = (traced(lambda x, k=k: loop(3, lambda _, s: s * x + k, x)) for k in (1.0, 1.0, 2.0))
    assert first == second != other
    assert hash(first) == hash(second)


def test_invariant_work_leaves_a_loop():
    function = traced(lambda x: loop(5, lambda _, state: state + sin(x), x))
    assert operations(function) == ["sin", "loop"]
    assert operations(only(function, "loop")) == ["add"]


def test_a_function_is_traced_once_for_each_kind_of_arguments():
    traces = []

    @function
    def scaled(x, mode):
        traces.append(mode)
        return x * (2.0 if mode == "double" else 3.0)

    caller = traced(lambda x: scaled(scaled(x, "double"), "double") + scaled(x, "triple"))
    assert traces == ["double", "triple"]
    assert {value.detail.name for value in caller.schedule if value.op == "call"} == {"scaled_double", "scaled_triple"}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (lambda x: x if x < 0.0 else -x, "select"),
        (lambda x: max(x, 0.0), "select"),
        (lambda x: x + to_int(x), "add cannot take FLOAT and INT"),
        (lambda x: to_int(x) * 0.5, "not an integer"),
        (lambda x: x >> 1, "shift_right cannot take"),
        (lambda x: loop(2, lambda i, _: i, x), "must return the types that it carries"),
    ],
)
def test_mistakes_are_refused(body, message):
    with pytest.raises(TypeError, match=message):
        traced(body)


def test_a_cyclic_table_needs_a_power_of_two():
    with pytest.raises(ValueError, match="power of two"):
        Table.of("odd", [1, 2, 3])


def test_known_table_entries_fold():
    table = Table.of("pairs", [[1.0, 5.0], [2.0, 5.0]])
    assert [entry.literal for entry in table[3]] == [2.0, 5.0]
    assert [result.literal for result in traced(lambda x: table[to_int(x)]).results] == [None, 5.0]


@pytest.mark.parametrize("as_constants", [False, True])
def test_settings_are_part_of_a_function_only_as_constants(as_constants):
    first, second = (traced(lambda x, k=k: x * Binder(as_constants).number("k", k)) for k in (2.0, 3.0))
    assert (first != second) == as_constants


@pytest.mark.parametrize("is_enabled", [True, False])
def test_a_failed_trace_leaves_garbage_collection_as_it_was(is_enabled):
    (gc.enable if is_enabled else gc.disable)()
    try:
        with pytest.raises(TypeError):
            traced(lambda x: x if x > 0.0 else -x)
        assert gc.isenabled() == is_enabled
    finally:
        gc.enable()
