"""The array back ends: shapes, threads, processors, compilation, and life without llvmlite."""

import gc
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import noiseloom
from noiseloom.backends import arrays
from noiseloom.backends import threads as pool
from noiseloom.backends.llvm import kernel
from noiseloom.backends.llvm.module import Module
from noiseloom.backends.llvm.processors import Processor
from noiseloom.compiler.language import define, loop, to_int
from noiseloom.compiler.settings import Binder
from targets import ARRAY_TARGETS, CPU_LEVELS

POINTS = np.random.default_rng(0).uniform(-20, 20, (200_003, 3)).astype(np.float32)


def recipe(**layer):
    return noiseloom.Recipe.from_dict({"version": 1, "layers": [{"dimensions": 3, "octaves": 2, **layer}]})


@cache
def varied_recipe():
    """With guards, remainders, transcendental functions and every kind of table."""
    layers = [
        {"family": "perlin", "octaves": 2},
        {"family": "worley", "dimensions": 2, "metric": "minkowski"},
        {"family": "psrdnoise", "dimensions": 2},
        {"family": "improved_perlin"},
        {"family": "fastnoise_perlin", "dimensions": 2},
        {"family": "opensimplex2"},
    ]
    return noiseloom.Recipe.from_dict({"version": 1, "layers": layers})


@pytest.mark.parametrize("level", CPU_LEVELS)
def test_every_instruction_set_agrees_with_numpy(level, monkeypatch):
    monkeypatch.setenv("NOISELOOM_CPU", level)
    native, reference = (noiseloom.sample_gradient(varied_recipe(), POINTS[:999], backend=b) for b in arrays.BACKENDS)
    np.testing.assert_allclose(native[0], reference[0], atol=1e-5)
    np.testing.assert_allclose(native[1], reference[1], atol=1e-4)
    native, reference = (noiseloom.sample_grid(varied_recipe(), (150, 40), backend=b) for b in arrays.BACKENDS)
    np.testing.assert_allclose(native, reference, atol=1e-5)


def test_an_unknown_instruction_set_is_refused(monkeypatch):
    monkeypatch.setenv("NOISELOOM_CPU", "mmx")
    with pytest.raises(ValueError, match="NOISELOOM_CPU"):
        noiseloom.sample(recipe(), POINTS[:9])


@pytest.mark.parametrize(
    ("processor", "vector_instruction"),
    [
        (Processor("aarch64-unknown-linux-gnu", "generic", "+neon"), r"fmla\s+v\d+\.4s"),
        # On Windows llvmlite asks for ELF whatever the target, which has the other spelling.
        (Processor("arm64-apple-macosx", "apple-m1", ""), r"fmla(\s+v\d+)?\.4s"),
        (Processor("x86_64-unknown-linux-gnu", "skylake-avx512", "+avx2,+avx512f"), r"vfmadd\w+ps\s+%zmm"),
        (Processor("x86_64-pc-windows-msvc", "x86-64-v3", "+avx2,+fma"), r"vfmadd\w+ps\s+%ymm"),
    ],
    ids=["linux-arm64", "mac-arm64", "avx512", "windows"],
)
def test_other_processors_get_vector_code_that_calls_nothing(processor, vector_instruction, monkeypatch):
    listings = []

    def only_compile(function, inputs, widths, _):
        module = kernel.parsed(Module(function, inputs, widths, processor))
        listings.append(processor.machine().emit_assembly(module))
        raise InterruptedError

    monkeypatch.setattr(kernel, "compiled", only_compile)
    for work, where in (noiseloom.sample, POINTS[:99]), (noiseloom.sample_grid, (99, 99)):
        with pytest.raises(InterruptedError):
            work(varied_recipe(), where)
        assert re.search(vector_instruction, listings[-1])
        # A library function would be slow, and may be missing.
        assert not re.findall(r"^\s*(?:callq?|blr?)\s.*", listings[-1], re.MULTILINE)


def test_layers_of_one_family_share_its_code(monkeypatch):
    def compiled_text(count):
        layers = [{"seed": seed, "octaves": 2, "amplitude": 0.5} for seed in range(count)]
        stack = noiseloom.Recipe.from_dict({"layers": layers})
        native, reference = (noiseloom.sample_gradient(stack, POINTS[:99], backend=b) for b in arrays.BACKENDS)
        np.testing.assert_allclose(native[0], reference[0], atol=1e-5)
        np.testing.assert_allclose(native[1], reference[1], atol=1e-4)
        return texts[-1]

    texts, parsed = [], kernel.parsed
    monkeypatch.setattr(kernel, "parsed", lambda module: texts.append(module.text()) or parsed(module))
    monkeypatch.setattr("noiseloom.backends.llvm.module.DOUBLED_SIZE", 0)  # staggering repeats an octave's start
    kernel.compiled.cache_clear()
    assert compiled_text(6).count("@llvm.floor") == compiled_text(1).count("@llvm.floor")


@pytest.mark.parametrize("family", ["perlin", "worley"])
@pytest.mark.parametrize("backend", ARRAY_TARGETS)
def test_a_point_does_not_depend_on_threads_or_on_its_company(backend, family):
    noise, points = recipe(family=family), POINTS[: None if backend == "native" else 40_001]
    values, gradients = noiseloom.sample_gradient(noise, points, backend=backend, threads=1)
    parts = [slice(5, 5 + count) for count in (0, 1, 2, 7, 8, 9, 15, 17, 31, 33, 63, 65, 1001)]
    for part, threads in [*((part, 2) for part in parts), *((slice(3, None), count) for count in (2, 3, 64))]:
        results = noiseloom.sample_gradient(noise, points[part], backend=backend, threads=threads)
        assert [result.tobytes() for result in results] == [values[part].tobytes(), gradients[part].tobytes()]


AFTER_A_FORK = """
import multiprocessing, threading, numpy, noiseloom
def sample():
    points = numpy.random.default_rng(0).random((300_000, 3))
    return noiseloom.sample(noiseloom.Recipe(), points, threads=3).tobytes(), threading.active_count() > 1
before = sample()
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(before[1], pool.apply(sample) == before)
"""


@pytest.mark.linux_only(reason="Windows cannot fork")
def test_a_forked_process_gets_threads_of_its_own():
    command, folder = [sys.executable, "-c", AFTER_A_FORK], Path(noiseloom.__file__).parent.parent
    result = subprocess.run(command, cwd=folder, capture_output=True, check=True, timeout=60)
    assert result.stdout.split() == [b"True", b"True"]


def test_a_helper_that_could_not_start_gets_no_task_later(monkeypatch):
    def refuse(_thread):
        raise RuntimeError("can't start new thread")

    done = []
    pool.stop()
    with monkeypatch.context() as patch, pytest.raises(RuntimeError, match="can't start"):  # noqa: PT012
        patch.setattr(threading.Thread, "start", refuse)
        pool.share(done.extend, [1, 2, 3], 2)
    both = threading.Barrier(2)
    pool.share(lambda _: both.wait(10), [], 2)  # the helper gets here only after the earlier job
    assert done == []


def test_the_helpers_end_when_told_to():
    noiseloom.sample(recipe(), POINTS, threads=3)
    helpers = [thread for thread in threading.enumerate() if thread.name.startswith("Noiseloom")]
    pool.stop()
    for helper in helpers:
        helper.join(10)
    assert {helper.is_alive() for helper in helpers} == {False}


def test_callers_on_several_threads_share_the_helpers():
    expected = noiseloom.sample(recipe(), POINTS, threads=1).tobytes()
    with ThreadPoolExecutor(4) as callers:
        results = callers.map(lambda count: noiseloom.sample(recipe(), POINTS, threads=count), [2, 2, 3, 2] * 5)
    assert all(result.tobytes() == expected for result in results)


@pytest.mark.parametrize("shape", [(1, 1), (1, 70_001), (70_001, 1), (3, 40_001), (40_001, 3), (517, 263), (97, 1100)])
def test_a_grid_does_not_depend_on_threads(shape):
    images = [noiseloom.sample_grid(recipe(), shape, size=(9, 9), threads=threads) for threads in (1, 2, 7)]
    assert images[0].tobytes() == images[1].tobytes() == images[2].tobytes()
    np.testing.assert_allclose(
        images[0], noiseloom.sample_grid(recipe(), shape, size=(9, 9), backend="numpy"), atol=1e-5
    )


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (5, 3), (3, 37), (2, 20_001)])
@pytest.mark.parametrize("width", [1, 2, 3, 4, 5])
@pytest.mark.parametrize("backend", ARRAY_TARGETS)
def test_arrays_of_any_layout_reach_the_right_parameters(backend, width, rows, columns):
    shapes = [(rows, columns, width), (rows, 1, 2), (1, columns, 1), (1, 1, 1)]
    inputs = [np.random.default_rng(k).integers(-99, 99, shape).astype(np.float32) for k, shape in enumerate(shapes)]

    def body(own, row, column, shared):
        return tuple(x * row[0] + column for x in own[::-1]), to_int(row[1] - shared), 7.0

    function = define("spread", body, own=(0.0,) * width, row=(0.0, 0.0), column=0.0, shared=0.0)[0]
    kinds = [(width, np.float32), (1, np.int32), (1, np.float32)]
    # Each output is the middle of a larger block, whose margins must stay untouched.
    blocks = [np.full((rows + 2, columns, count), -1234, kind) for count, kind in kinds]
    arrays.evaluate(function, {}, inputs, [block[1:-1] for block in blocks], backend)
    own, row, column, shared = inputs
    for block, expected in zip(blocks, [own[..., ::-1] * row[..., :1] + column, row[..., 1:] - shared, 7], strict=True):
        assert (block[1:-1] == expected).all()
        assert (block[[0, -1]] == -1234).all()


@pytest.mark.parametrize(
    "inputs",
    [np.zeros((1, 9, 2), np.float32), np.zeros((1, 8, 1), np.float32), np.zeros((1, 9, 1)), POINTS[None, :9, :1]],
    ids=["too wide", "too short", "doubles", "strided"],
)
def test_arrays_that_do_not_fit_are_refused(inputs):
    with pytest.raises(TypeError, match="do not fit"):
        arrays.evaluate(define("same", lambda x: x, x=0.0)[0], {}, [inputs], [np.zeros((1, 9, 1), np.float32)])


@pytest.mark.parametrize("options", [{"backend": "gpu"}, {"threads": 0}, {"threads": 1.5}])
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        noiseloom.sample(recipe(), POINTS[:9], **options)


@pytest.mark.parametrize("weights", [[2.0], [2.0, 3.0, 5.0], [1.5] * 8])
@pytest.mark.parametrize("backend", ARRAY_TARGETS)
def test_settings_arrive_when_the_code_runs(backend, weights):
    bind, x, result = Binder(as_constants=False), POINTS[None, :50, :1].copy(), np.empty((1, 50, 1), np.float32)
    table, count = bind.table("weights", weights, capacity=8), bind.number("count", len(weights))
    function = define("scaled", lambda x: loop(count, lambda i, s: s * table[i][0], x), x=0.0)[0]
    arrays.evaluate(function, bind.settings, [x], [result], backend)
    np.testing.assert_allclose(result, x * np.prod(weights), rtol=1e-6)


def test_changing_a_setting_compiles_nothing():
    def compilations(**layer):
        before = kernel.compiled.cache_info().misses
        noiseloom.sample_gradient(recipe(fractal="billow", fade="cubic", **layer), POINTS[:99])
        noiseloom.sample_grid(recipe(fractal="billow", fade="cubic", **layer), (99, 99))
        return kernel.compiled.cache_info().misses - before

    assert compilations() > 0
    edits = [{"seed": 5}, {"frequency": 3.5}, {"octaves": 1}, {"octaves": 11.5}, {"gain": 0}, {"amplitude": 0.3}]
    edits += [{"lacunarity": 1}, {"offset": [1e9, 0, 2, 0]}, {"scale": [1, 0, 3]}]
    assert [compilations(**edit) for edit in edits] == [0] * len(edits)
    # Leaving the axes may take other code, once.
    compilations(rotation=[0, 0, 0.1])
    assert [compilations(rotation=[k, 2 * k, 3 * k]) for k in (0.1, 0.7, 0, np.pi / 2)] == [0] * 4


def test_edits_leave_no_objects_behind():
    def objects_after(seeds):
        for seed in seeds:
            noiseloom.sample(recipe(seed=seed, frequency=1 + seed / 7), POINTS[:99])
        gc.collect()
        return len(gc.get_objects())

    with_full_caches = objects_after(range(300))
    assert objects_after(range(300, 600)) < with_full_caches + 100


WITHOUT_LLVMLITE = """
import sys, threading
sys.path.insert(0, sys.argv[1])
threading.Thread.start = None
import numpy, noiseloom
from noiseloom.backends.arrays import fastest_backend, native_fault
assert native_fault() == "the cause"
recipe = noiseloom.Recipe.from_dict({"version": 1, "layers": [{"dimensions": 3, "octaves": 2}]})
print(fastest_backend(), noiseloom.sample(recipe, numpy.full((200_000, 3), 0.3), threads=4)[-1])
try:
    noiseloom.sample(recipe, [0, 0], backend="native")
except ValueError as error:
    print(error)
"""


@pytest.mark.parametrize("fault", ["ModuleNotFoundError", "OSError", "RuntimeError"])
def test_numpy_takes_over_without_threads_if_llvmlite_does_not_load(fault, tmp_path):
    (tmp_path / "llvmlite.py").write_text(f"raise {fault}('the cause')")
    command, folder = [sys.executable, "-c", WITHOUT_LLVMLITE, tmp_path], Path(noiseloom.__file__).parent.parent
    result, refusal = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, check=True
    ).stdout.splitlines()
    assert result.split()[0] == "numpy"
    assert float(result.split()[1]) == pytest.approx(noiseloom.sample(recipe(), [0.3] * 3), abs=1e-6)
    assert "llvmlite" in refusal
    assert "the cause" in refusal
