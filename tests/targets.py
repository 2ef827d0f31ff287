"""Run a traced function or a recipe on any target. Only OSL needs bpy."""

import platform
from collections.abc import Callable, Collection, Sequence

import numpy as np

import noiseloom
from noiseloom.backends import arrays
from noiseloom.backends.shader import dialects, tables
from noiseloom.backends.shader.printer import Printer
from noiseloom.compiler.ir import Function, Table, constant
from noiseloom.compiler.language import define, select, to_float, to_int
from noiseloom.compiler.ops import Type
from noiseloom.compiler.tracing import call
from runners import glsl

ARRAY_TARGETS = ("numpy", "native")
SHADER_TARGETS = ("glsl", "osl")
TARGETS = ARRAY_TARGETS + SHADER_TARGETS
# Values of NOISELOOM_CPU. "" is the host, with its widest vectors.
CPU_LEVELS = ["", "avx2", "sse4.2"] if platform.machine() in ("x86_64", "AMD64") else [""]


def sample_gradient(target: str, recipe: noiseloom.Recipe, points, lookup: str = "array"):
    """Values (n,) and gradients (n, 3) at points (n, 2 to 4). `lookup` is for GLSL."""
    points = np.asarray(points, np.float32)
    points = np.pad(points, ((0, 0), (0, 4 - points.shape[1])))
    if target in ARRAY_TARGETS:
        values, gradients = noiseloom.sample_gradient(recipe, points, backend=target)
        return values, gradients[:, :3]
    source = noiseloom.shader(recipe, target, lookup=lookup)
    if target == "osl":
        results = _osl().run(source, {"Vector": points[:, :3], "Time": points[:, 3]}, ["Value", "Gradient"])
        return results["Value"], results["Gradient"]
    body = """
        vec3 p = vec3(inputs[0], inputs[1], inputs[2]), slope;
        outputs[0] = noiseloom_value(p, inputs[3]);
        outputs[4] = noiseloom_gradient(p, inputs[3], slope);
        outputs[1] = slope.x; outputs[2] = slope.y; outputs[3] = slope.z;
    """
    results = glsl.run(source, body, points, 5, noiseloom.lookup_textures(recipe, lookup))
    np.testing.assert_allclose(results[:, 4], results[:, 0], 1e-4, 1e-4, err_msg="The two GLSL entries disagree")
    return results[:, 0], results[:, 1:4]


def evaluate(target: str, body: Callable, *columns, textures: Collection[Table] = ()) -> list[np.ndarray]:
    """Trace `body` on one value per array, of that array's kind, and return an array per value in its result."""
    examples = tuple(constant(np.asarray(column).dtype.type(0).item()) for column in columns)
    return run(target, define("tested", lambda x: body(*x), x=examples)[0], columns, textures)


def run(target: str, function: Function, columns: Sequence, textures: Collection[Table] = ()) -> list[np.ndarray]:
    """One array (n,) per parameter in, one per result out: float32, int32 or bool. Its tables must be constant."""
    types = [parameter.type for parameter in function.parameters]
    columns = [np.asarray(column).astype(type.dtype) for column, type in zip(columns, types, strict=True)]
    floats = [part for column in columns for part in ((column >> 16, column & 0xFFFF) if _is_int(column) else [column])]
    inputs, wrapper = np.column_stack(floats).astype(np.float32), _on_floats(function, len(floats))
    if target in ARRAY_TARGETS:
        outputs = [np.empty((1, len(inputs), 1), np.float32) for _ in wrapper.results]
        arrays.evaluate(wrapper, {}, [inputs[None]], outputs, backend=target)
        parts = iter(output.ravel() for output in outputs)
    else:
        parts = iter(_run_glsl(wrapper, inputs, textures) if target == "glsl" else _run_osl(wrapper, inputs))
    return [
        next(parts).astype(np.int32) << 16 | next(parts).astype(np.int32)
        if result.type is Type.INT
        else next(parts).astype(result.type.dtype)
        for result in function.results
    ]


def _is_int(column: np.ndarray) -> bool:
    return column.dtype == np.int32


def _on_floats(function: Function, count: int) -> Function:
    """Shaders take and give only floats, so an integer travels as two exact halves."""

    def body(x):
        parts = iter(x)
        decode = {
            Type.FLOAT: lambda: next(parts),
            Type.INT: lambda: to_int(next(parts)) << 16 | to_int(next(parts)),
            Type.BOOL: lambda: next(parts) > 0.5,
        }
        encode = {
            Type.FLOAT: lambda value: [value],
            Type.INT: lambda value: [to_float(value >> 16), to_float(value & 0xFFFF)],
            Type.BOOL: lambda value: [select(value, 1.0, 0.0)],
        }
        results = call(function, [decode[parameter.type]() for parameter in function.parameters])
        return tuple(part for result in results for part in encode[result.type](result))

    return define("on_floats", body, x=(0.0,) * count)[0]


def _printed(function: Function, dialect: dialects.Dialect, inputs: Sequence[str], textures: Collection[Table] = ()):
    """The source, and statements that leave the results in r0, r1 and so on."""
    printer = Printer(dialect, "test", textures=textures)
    name, results = printer.function(function, is_entry=True), [f"r{k}" for k in range(len(function.results))]
    return printer.text(), f"float {', '.join(results)};\nr0 = {name}({', '.join([*inputs, *results[1:]])});\n"


def _run_glsl(function: Function, inputs: np.ndarray, textures: Collection[Table]) -> list[np.ndarray]:
    source, statements = _printed(function, dialects.GLSL, [f"inputs[{k}]" for k in range(inputs.shape[1])], textures)
    texels = {f"test_{table.name}": tables.texels(table) for table in textures}
    results = []
    for first in range(0, len(function.results), glsl.MAX_OUTPUTS):
        count = min(glsl.MAX_OUTPUTS, len(function.results) - first)
        copies = "".join(f"outputs[{k}] = r{first + k};\n" for k in range(count))
        results += list(glsl.run(source, statements + copies, inputs, count, texels).T)
    return results


def _run_osl(function: Function, inputs: np.ndarray) -> list[np.ndarray]:
    sockets = {f"In{k}": column for k, column in enumerate(inputs.T)}
    source, statements = _printed(function, dialects.OSL, list(sockets))
    count = len(function.results)
    outputs = [f"Out{k}" for k in range(-(-count // 3))]
    parameters = [f"float {name} = 0" for name in sockets] + [f"output vector {name} = 0" for name in outputs]
    copies = "".join(f"Out{k // 3}[{k % 3}] = r{k};\n" for k in range(count))
    results = _osl().run(f"{source}shader test({', '.join(parameters)})\n{{\n{statements}{copies}}}", sockets, outputs)
    return [results[outputs[k // 3]][:, k % 3] for k in range(count)]


def _osl():
    from runners import osl

    return osl
