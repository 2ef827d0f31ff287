"""What noise is written in, besides Python's operators on values."""

import inspect
from collections.abc import Callable, Iterable
from functools import cache, reduce, wraps
from operator import add
from typing import Any, ParamSpec, TypeVar

from . import derivatives, tracing
from .ir import Function, Operand, Value, Vector, apply, constant, node
from .trees import flatten, refill

T = TypeVar("T")
P = ParamSpec("P")


def _primitive(name: str) -> Callable[..., Value]:
    return lambda *operands: apply(name, *operands)


floor, sqrt, exp, log, sin, cos = map(_primitive, ("floor", "sqrt", "exp", "log", "sin", "cos"))
minimum, maximum, mix, select, equal = map(_primitive, ("min", "max", "mix", "select", "equal"))
to_int, to_float = map(_primitive, ("to_int", "to_float"))


def clamp(x: Operand, low: Operand, high: Operand) -> Value:
    return minimum(maximum(x, low), high)


def total(terms: Iterable[Value]) -> Value:
    return reduce(add, terms)


def dot(a: Iterable[Operand], b: Iterable[Operand]) -> Value:
    return total(apply("mul", x, y) for x, y in zip(a, b, strict=True))


def power(base: Operand, exponent: Operand) -> Value:
    """For a positive exponent. Bases under 1e-30 count as 1e-30, which keeps every derivative finite."""
    return exp(log(maximum(base, 1e-30)) * exponent)


def rounded(product: Value) -> Value:
    """Keep a product from fusing with the sum after it, so that every target rounds it alike."""
    return apply("rounded", product)


def within(x: Value, low: Operand, high: Operand) -> Value:
    """Promise that `x` lies in a range, which interval arithmetic then takes on trust."""
    return apply("within", x, low, high)


def named(name: str, tree: T) -> T:
    """Give a value, or each one of a vector, a variable of this name in shaders."""
    return refill(tree, [apply("named", value, detail=label) for label, value in flatten(tree, name)])


def loop(count: Value | int, body: Callable[[Value, T], T], state: T, counter: str = "i") -> T:
    """Replace the state by `body(i, state)` for each i below `count`, which all samples share."""
    return _region("loop", (counter, constant(count)), body, state)


def when(needed: Value, body: Callable[..., T], state: T, *inputs: Value) -> T:
    """`body(state, *inputs)` where `needed`, else `state`. Work on those is skipped if no sample nearby needs it."""
    return _region("when", ("needed", needed), lambda _, *inner: body(*inner), state, inputs)


def _region(op: str, control: tuple[str, Value], body: Callable[..., T], state: T, inputs: Vector = ()) -> T:
    def flat_body(args: Vector) -> list[Value]:
        return [value for _, value in flatten(body(args[0], *refill((state, *inputs), args[1:])))]

    return refill(state, tracing.region(op, control, list(flatten(state, "state")), inputs, flat_body))


def define(name: str, body: Callable[..., T], comment: str = "", /, **arguments: Any) -> tuple[Function, Vector, T]:
    """Trace `body` for arguments like these. Return the function, what it captured, and its result's shape."""
    shapes: list[T] = []

    def flat_body(args: Vector) -> tracing.Labelled:
        shapes.append(body(*refill(tuple(arguments.values()), args)))
        return list(flatten(shapes[0], "value"))

    signature = [(label, value.type) for key, tree in arguments.items() for label, value in flatten(tree, key)]
    return *tracing.trace(name, signature, flat_body, comment), shapes[0]


def _invoke(definition: tuple[Function, Vector, T], arguments: tuple[Any, ...]) -> T:
    traced, captured, shape = definition
    return refill(shape, tracing.call(traced, [*(value for _, value in flatten(arguments)), *captured]))


def outline(name: str, body: Callable[..., T], comment: str = "", /, **arguments: Any) -> T:
    """Call a closure as a named function of the shader."""
    return _invoke(define(name, body, comment, **arguments), tuple(arguments.values()))


def function(source: Callable[P, T]) -> Callable[P, T]:
    """Make a module's function a named function of the shader, traced once per kind of arguments.

    Values, floats and tuples of them are its parameters. Anything else selects a variant.
    """
    signature = inspect.signature(source)

    @cache
    def variant(arguments: tuple[Any, ...]) -> tuple[Function, Vector, T]:
        sizes = [f"{len(a)}d" for a in arguments if type(a) is tuple][:1]
        name = "_".join(
            [source.__name__.strip("_"), *(a.replace("-", "_") for a in arguments if isinstance(a, str)), *sizes]
        )
        summary = (inspect.getdoc(source) or "").partition("\n")[0]
        return define(name, source, summary, **dict(zip(signature.parameters, arguments, strict=True)))

    @wraps(source)
    def traced_call(*args: P.args, **kwargs: P.kwargs) -> T:
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()
        kinds = refill(bound.args, [node("parameter", value.type) for _, value in flatten(bound.args)])
        return _invoke(variant(kinds), bound.args)

    return traced_call


def with_gradient(field: Callable[[Vector], Value], point: Vector) -> tuple[Value, Vector]:
    """A field's value and its exact gradient at a point. The result can be differentiated in turn."""
    traced, captured, _ = define("field", field, p=point)
    ((value, gradient),) = derivatives.differentiate(traced, point + captured, range(len(point)))
    return value, gradient
