"""Loops, guards, calls and tables on every target."""

import numpy as np
import pytest
from hypothesis import given, settings

import graphs
from noiseloom.compiler.ir import Table, constant
from noiseloom.compiler.language import define, dot, function, loop, named, select, to_float, when
from targets import CPU_LEVELS, TARGETS, evaluate, run

pytestmark = pytest.mark.parametrize("target", TARGETS)
RANDOM = np.random.default_rng(0)
N = np.arange(-20, 21, dtype=np.int32)


def assert_equal(results, expected):
    for result, wanted in zip(results, expected, strict=True):
        np.testing.assert_array_equal(result, wanted)


def test_all_state_of_a_loop_changes_at_once(target):
    def body(n):
        fibonacci = loop(9, lambda _, s: (s[1], s[0] + s[1]), (n, constant(1)))
        rotated = loop(7, lambda _, s: (s[1], s[2], s[0]), (n, n * 2, n * 3))
        return *fibonacci, *rotated, loop(5, lambda _, flag: ~flag, n < 0)

    assert_equal(evaluate(target, body, N), [21 * N + 34, 34 * N + 55, N * 2, N * 3, N, N >= 0])


def test_a_loop_leaves_its_starting_value_intact(target):
    def body(n):
        start = named("start", n + 1)
        late = start * 2
        once = loop(4, lambda _, s: s + start, start)
        twice = loop(5, lambda i, s: s + i, once)
        return twice + late, loop(4, lambda _, s: loop(5, lambda _, t: t + s, s) - s, n)

    assert_equal(evaluate(target, body, N), [7 * (N + 1) + 10, N * 5**4])


@pytest.mark.parametrize("steps", [4, 5])
def test_each_step_of_a_loop_gets_its_own_row(target, steps):
    """Machine code starts a step during the one before, and so hands on numbers, flags and whole rows."""
    rows, directions = np.int32([[3], [1], [4], [1], [5]]), Table.of("integers", TABLES["integers"])
    table = Table.of("rows", rows, cyclic=False)

    def body(n):
        def step(i, state):
            early = n * table[i][0] + i
            return select(early < 3, state[0] * 3, state[0]) + directions[early][1], early, i

        return loop(steps, step, (n, n, constant(0)))

    total = N
    for i in range(steps):
        early = N * rows[i] + i
        total = np.where(early < 3, total * 3, total) + directions.rows()[early % 16, 1]
    assert_equal(evaluate(target, body, N), [total, early, steps - 1])


def test_an_inner_loop_can_count_to_the_outer_counter(target):
    def body(n):
        return loop(6, lambda i, s: loop(i, lambda j, t: t + n * j + 1, s), constant(0))

    assert_equal(evaluate(target, body, N), [20 * N + 15])


@pytest.mark.parametrize("threshold", [-100, -19, 3, 100])
def test_a_guard_changes_only_the_samples_that_need_it(target, threshold):
    def body(n):
        def outer(s):
            return when(s[0] % 2 < 1, lambda t: (t[1], t[0]), (s[0] * 3, s[1] + n))

        return when(n < threshold, outer, (n, constant(5)))

    needed, even = threshold > N, N % 2 == 0
    expected = np.where(needed, np.where(even, [5 + N, N * 3], [N * 3, 5 + N]), [N, 0 * N + 5])
    assert_equal(evaluate(target, body, N), expected)


@function
def _mixed_results(n, unread, x):
    return n + 1, 2.5, x, n < 0, select(n < 0, x, to_float(n))


def test_a_call_returns_results_of_every_kind(target):
    def body(n, x):
        return _mixed_results(_mixed_results(n, x, x)[0], n, x * 2.0)

    x = N / np.float32(4)
    assert_equal(evaluate(target, body, N, x), [N + 2, 2.5, x * 2, N < -1, np.where(N < -1, x * 2, N + 1)])


def test_work_on_the_inputs_of_a_guard_stays_inside_it(target):
    def body(n):
        return when(n > 0, lambda state, own, known: state + own * own + known, n, n * 3, constant(2))

    assert_equal(evaluate(target, body, N), [np.where(N > 0, N + 9 * N * N + 2, N)])
    outside = [value.op for value in define("guarded", body, n=constant(0))[0].schedule]
    assert outside.count("mul") == 1


def _halves(length, width, sign):
    half = RANDOM.normal(size=(length // 2, width))
    return np.concatenate([half, sign * half])


# Machine code treats these differently, by whether a register holds them and by their symmetry.
TABLES = {
    "small": RANDOM.normal(size=(4, 1)),
    "register": RANDOM.normal(size=(8, 4)),
    "negated": _halves(32, 3, -1),
    "repeated": _halves(64, 2, 1),
    "several_registers": RANDOM.normal(size=(32, 2)),
    "large": RANDOM.normal(size=(256, 2)),
    "signs": RANDOM.integers(-1, 2, (64, 3)).astype(float),
    "few_rows": RANDOM.normal(size=(24, 2))[RANDOM.integers(0, 24, 128)],
    "few_sizes": RANDOM.normal(size=7)[RANDOM.integers(0, 7, (128, 2))] * RANDOM.choice([-1, 1], (128, 2)),
    "few_integers": RANDOM.integers(-(2**31), 2**31, 4)[RANDOM.integers(0, 4, (256, 1))],
    "bytes": RANDOM.permutation(256)[:, None],
    "integers": RANDOM.integers(-(2**31), 2**31, (16, 3)),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_cyclic_table_takes_any_index(target, name, monkeypatch):
    table, index = Table.of(name, TABLES[name]), np.array([*range(-300, 300), -(2**31), 2**31 - 1])
    for level in CPU_LEVELS if target == "native" else [""]:
        monkeypatch.setenv("NOISELOOM_CPU", level)
        assert_equal(evaluate(target, lambda i: table[i], index), table.rows()[index % table.length].T)


def test_a_row_with_a_shared_sign_enters_products(target):
    table, index = Table.of("negated", TABLES["negated"]), np.arange(64)
    weights = RANDOM.normal(size=(3, 64)).astype(np.float32)

    def body(i, *w):
        return dot(table[i], w), dot(table[i + 7], w), table[i + 7][1], table[i + 9][0] * w[0] + table[i + 20][1]

    def row(shift):
        return table.rows()[(index + shift) % 32].T

    expected = [(row(0) * weights).sum(0), (row(7) * weights).sum(0), row(7)[1], row(9)[0] * weights[0] + row(20)[1]]
    np.testing.assert_allclose(evaluate(target, body, index, *weights), expected, atol=1e-5)


def test_a_plain_table_is_read_by_a_counter_or_per_sample(target):
    table = Table.of("plain", [[2, 1], [3, 0], [5, 4], [7, 2], [11, 8]], cyclic=False)

    def body(n):
        return loop(5, lambda i, s: s * table[i][0] + table[i][1], n), table[n % 5][0]

    assert_equal(evaluate(target, body, N), [2310 * N + 1493, table.rows()[N % 5, 0]])


def test_random_programs_match_plain_arithmetic(target):
    @settings(max_examples={"numpy": 150, "native": 60, "glsl": 40, "osl": 20}[target])
    @given(graphs.programs)
    def check(program):
        expected = graphs.read(program, graphs.PLAIN, graphs.POINTS.T.astype(np.float64))
        np.testing.assert_allclose(run(target, graphs.traced(program), graphs.POINTS.T), expected, 2e-4, 2e-4)

    check()
