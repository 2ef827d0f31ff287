"""Every operation on every target, against plain Python."""

import math
import operator
from functools import cache, partial
from itertools import product

import numpy as np
import pytest

from noiseloom.compiler.ir import apply, constant
from noiseloom.compiler.language import rounded, to_int
from noiseloom.compiler.ops import OPS
from noiseloom.noise import hashing
from noiseloom.noise.family import Lattice
from targets import ARRAY_TARGETS, TARGETS, evaluate

INT_MIN, INT_MAX = -(2**31), 2**31 - 1
INTEGERS = [INT_MIN, INT_MIN + 1, -1640531527, -65536, -7, -1, 0, 1, 2, 6, 65535, 2**24 + 1, 1779033703, INT_MAX]
FLOATS = np.float32([-1e6 - 0.5, -37.25, -2, -1, -0.5, -1e-9, 0, 1e-9, 0.1, 0.5, 1, 2.75, 40, 2**23 + 1]).tolist()
POSITIVE = np.geomspace(1e-30, 1e30, 121, dtype=np.float32).tolist()
ANGLES = np.linspace(-50, 50, 201, dtype=np.float32).tolist()
SHIFTS, DIVISORS, FLAGS = [0, 1, 15, 28, 31], [1, 2, 3, 289, 2**24 + 1, 2**30, INT_MAX], [False, True]


def wrap(number):
    return (number + 2**31) % 2**32 - 2**31


# The values of each operand -> the operations that take them, with their meanings.
COMPARISONS = {"less": operator.lt, "less_equal": operator.le, "equal": operator.eq}
SUMS = {"add": operator.add, "sub": operator.sub, "mul": operator.mul}
BITS = {"and": operator.and_, "or": operator.or_}
CASES = {
    "two floats": ([FLOATS, FLOATS], {**SUMS, **COMPARISONS, "min": min, "max": max}),
    "two integers": ([INTEGERS, INTEGERS], {**SUMS, **COMPARISONS, **BITS, "xor": operator.xor}),
    "two flags": ([FLAGS, FLAGS], {**BITS, "equal": operator.eq}),
    "float": ([FLOATS], {"neg": operator.neg, "abs": abs, "floor": math.floor, "to_int": int}),
    "integer": ([INTEGERS], {"neg": operator.neg, "to_float": float}),
    "flag": ([FLAGS], {"not": operator.not_}),
    "shift": ([INTEGERS, SHIFTS], {"shift_left": operator.lshift, "shift_right": operator.rshift}),
    "remainder": ([INTEGERS, DIVISORS], {"mod": operator.mod}),
    "quotient": ([FLOATS, [x for x in FLOATS if x]], {"div": operator.truediv}),
    "positive": ([POSITIVE], {"sqrt": math.sqrt, "log": math.log}),
    "angle": ([ANGLES], {"sin": math.sin, "cos": math.cos, "exp": math.exp}),
    "blend": ([FLOATS[1:-1], FLOATS[1:-1], [0.0, 0.25, 1.0, -0.5]], {"mix": lambda a, b, t: a + t * (b - a)}),
    "float choice": ([FLAGS, FLOATS, FLOATS], {"select": lambda test, a, b: a if test else b}),
    "integer choice": ([FLAGS, INTEGERS, INTEGERS], {"select": lambda test, a, b: a if test else b}),
}
# (relative, absolute). All other operations are exact. Shader languages approximate more loosely.
ARRAY_TOLERANCES = {"exp": (3e-7, 0), "log": (2e-7, 1e-7), "sin": (0, 2e-7), "cos": (0, 2e-7), "mix": (0, 1e-5)}
SHADER_TOLERANCES = dict.fromkeys(ARRAY_TOLERANCES, (2e-5, 2e-5)) | {"div": (4e-7, 0), "sqrt": (4e-7, 0)}


def test_every_operation_has_a_case():
    covered = {name for _, meanings in CASES.values() for name in meanings}
    # The native exp and log are made of the first two, and the hints are tested where they matter.
    assert set(OPS) - covered == {"to_bits", "from_bits", "rounded", "within", "named"}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("target", TARGETS)
def test_operations_have_their_meaning(target, case):
    operands, meanings = CASES[case]
    rows = list(product(*operands))
    results = evaluate(target, lambda *x: tuple(apply(name, *x) for name in meanings), *zip(*rows, strict=True))
    tolerances = ARRAY_TOLERANCES if target in ARRAY_TARGETS else SHADER_TOLERANCES
    for (name, meaning), result in zip(meanings.items(), results, strict=True):
        expected = [meaning(*row) for row in rows]
        expected = np.array(list(map(wrap, expected)) if result.dtype == np.int32 else expected, result.dtype)
        if name in tolerances:
            np.testing.assert_allclose(result, expected, *tolerances[name], err_msg=name)
        else:
            np.testing.assert_array_equal(result, expected, err_msg=name)


@pytest.mark.parametrize("target", TARGETS)
def test_constants_keep_their_value_and_precedence(target):
    def body(i, x):
        integers = i + INT_MIN, i - INT_MIN, i + -5, i - -5, -3 - i, (i ^ -1) * -7, i % 289, i % 256, -(-i * 3)
        return *integers, x + -0.25, x - -0.25, 1.0 - (x - 2.0), -(x + 1.0), x > 0.5, x * 1e-20

    i, x = np.array(INTEGERS, np.int32), np.float32(FLOATS)
    for result, expected in zip(evaluate(target, body, i, x), body(i, x), strict=True):
        np.testing.assert_allclose(result, expected, rtol=2e-7 if result.dtype == np.float32 else 0)


@pytest.mark.parametrize("target", TARGETS)
def test_an_integer_out_of_range_harms_no_other_sample(target):
    x = np.float32([3e9, 7.5, -3e9, -7.5, 3e38, 1, np.inf, 2, np.nan, 3])
    (result,) = evaluate(target, lambda x: to_int(x) % 5, x)
    assert result[1::2].tolist() == [2, 3, 1, 2, 3]
    assert set(result) <= set(range(5))


@pytest.mark.parametrize("target", ARRAY_TARGETS)
def test_a_rounded_product_is_not_fused(target):
    x = np.random.default_rng(0).uniform(1, 2, 100).astype(np.float32)
    assert not evaluate(target, lambda a, b, c: rounded(a * b) - c, x, x, x * x)[0].any()


@cache
def _hash_inputs():
    random = np.random.default_rng(1).integers(INT_MIN, INT_MAX, (4, 500))
    return np.concatenate([random, [np.roll(INTEGERS, k) for k in range(4)]], axis=1)


@pytest.mark.parametrize("period", [None, 12])
@pytest.mark.parametrize("target", TARGETS)
def test_hashes_are_bit_identical(target, period):
    def key(seed, *cell):
        lattice = Lattice((constant(0),) * 3, seed, (period and constant(period),) * 3, has_time=False)
        joined = hashing.join(map(partial(hashing.axis_key, lattice, step=1), range(3), cell))
        return joined, hashing.signed_integer(joined, 2)

    results, reference = (evaluate(name, key, *_hash_inputs()) for name in (target, "numpy"))
    assert len(set(results[0])) > 500
    assert [result.tobytes() for result in results] == [result.tobytes() for result in reference]
