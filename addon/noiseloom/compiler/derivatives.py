"""Forward-mode differentiation, from IR to IR.

Each value travels with its derivative in every direction. Most of those are the constant zero and
vanish as they are traced. A called function is differentiated once, with respect to its own
parameters, and the chain rule is applied where it is called.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from . import tracing
from .ir import Function, Operand, Value, Vector, apply, constant

ZERO, ONE = constant(0.0), constant(1.0)
_select = partial(apply, "select")
_LARGEST = 3e38

# (result, *operands, *their derivatives) -> the result's derivative. At a crease one side is taken.
RULES: dict[str, Callable[..., Operand]] = {
    "add": lambda _r, _a, _b, da, db: da + db,
    "sub": lambda _r, _a, _b, da, db: da - db,
    "mul": lambda _r, a, b, da, db: (a + a) * da if a is b else da * b + a * db,
    "neg": lambda _r, _a, da: -da,
    "div": lambda r, _a, b, da, db: (da - r * db) / b,
    "min": lambda _r, a, b, da, db: _select(a < b, da, db),
    "max": lambda _r, a, b, da, db: _select(b < a, da, db),
    "mix": lambda _r, a, b, t, da, db, dt: apply("mix", da, db, t) + dt * (b - a),
    "abs": lambda _r, a, da: _select(a < 0.0, -1.0, 1.0) * da,
    "floor": lambda _r, _a, _da: 0.0,
    # Flat at the tip of the cone, and soon enough that the next two derivatives do not overflow.
    "sqrt": lambda r, a, da: _select(a > 1e-12, 0.5 / r, 0.0) * da,
    "exp": lambda r, _a, da: r * da,
    "log": lambda _r, a, da: da / a,
    "sin": lambda _r, a, da: apply("cos", a) * da,
    "cos": lambda _r, a, da: -apply("sin", a) * da,
    "select": lambda _r, test, _a, _b, _dtest, da, db: _select(test, da, db),
    "rounded": lambda _r, _a, da: da,
    "within": lambda _r, _a, _low, _high, da, _dl, _dh: apply("within", da, -_LARGEST, _LARGEST),
}


class Dual(NamedTuple):
    value: Value
    slopes: Vector  # one per direction

    @property
    def varies(self) -> bool:
        return any(slope is not ZERO for slope in self.slopes)


def differentiate(function: Function, args: Sequence[Value], by: Iterable[int]) -> list[Dual]:
    """Trace the function's body on `args`, with its derivatives by the parameters at the positions `by`."""
    positions = list(by)
    directions = [_direction(function, position) for position in positions]
    seeded = [Dual(arg, tuple(ONE if p == index else ZERO for p in positions)) for index, arg in enumerate(args)]
    return function.interpret(seeded, _Forward(directions).step)


def gradient_function(function: Function, by: tuple[int, ...]) -> Function:
    """The function with all its partial derivatives by the parameters at `by` as further results."""
    return _jacobian(function, by, keep_zeros=True)[0]


@lru_cache(maxsize=512)
def _jacobian(
    function: Function, by: tuple[int, ...], keep_zeros: bool = False
) -> tuple[Function, list[tuple[int, int]]]:
    """Also returns which (result, parameter) each further result is for."""
    entries: list[tuple[int, int]] = []

    def body(args: Vector) -> tracing.Labelled:
        duals = differentiate(function, args, by)
        results = [(name, dual.value) for name, dual in zip(function.result_names, duals, strict=True)]
        for index, dual in enumerate(duals):
            for position, slope in zip(by, dual.slopes, strict=True):
                if keep_zeros or slope is not ZERO:
                    entries.append((index, position))
                    results.append((f"{function.result_names[index]}_{_direction(function, position)}", slope))
        return results

    return tracing.retrace(function, f"{function.name}_gradient", body), entries


def _direction(function: Function, position: int) -> str:
    return "d" + function.parameter_names[position].rpartition("_")[2]


class _Forward:
    def __init__(self, directions: Sequence[str]) -> None:
        self.directions = directions
        self.flat = (ZERO,) * len(directions)

    def step(self, value: Value, args: list[Dual]) -> Dual | Sequence[Dual]:
        if value.op == "call":
            return self.call(value.detail, args)
        if value.op in ("loop", "when"):
            return self.region(value, args)
        operands = [arg.value for arg in args]
        result = tracing.rebuild(value, operands)
        if isinstance(result, tuple):
            return [Dual(column, self.flat) for column in result]
        if value.type is not ZERO.type or not any(arg.varies for arg in args):
            return Dual(result, self.flat)
        slopes = []
        for direction, *inner in zip(self.directions, *(arg.slopes for arg in args), strict=True):
            if all(slope is ZERO for slope in inner):
                slopes.append(ZERO)
            elif value.op == "named":
                slopes.append(apply("named", inner[0], detail=f"{value.detail}_{direction}"))
            else:
                slopes.append(constant(RULES[value.op](result, *operands, *inner)))
        return Dual(result, tuple(slopes))

    def call(self, function: Function, args: list[Dual]) -> list[Dual]:
        varying = tuple(position for position, arg in enumerate(args) if arg.varies)
        extended, entries = _jacobian(function, varying) if varying else (function, [])
        operands, count = [arg.value for arg in args], len(function.results)
        results = tracing.call(extended, operands)
        if all(slope.op == "constant" for slope in results[count:]):
            results = tracing.call(function, operands) + results[count:]
        slopes = [self.flat] * count
        for (index, position), outer in zip(entries, results[count:], strict=True):
            chained = zip(slopes[index], args[position].slopes, strict=True)
            slopes[index] = tuple(so_far + outer * inner for so_far, inner in chained)
        return list(map(Dual, results, slopes))

    def region(self, value: Value, args: list[Dual]) -> list[Dual]:
        """Carry a slope only where one can arise: trace again until no new one appears."""
        body: Function = value.detail
        control, initial, inputs = body.split(args)
        stride = 1 + len(self.directions)
        names = [name + suffix for name in body.result_names for suffix in ("", *(f"_{d}" for d in self.directions))]
        start = _spread(initial)
        carried = [slot for slot, entry in enumerate(start) if slot % stride == 0 or entry is not ZERO]
        arisen = set(carried)

        def gather(flat: Sequence[Value]) -> list[Dual]:
            return [Dual(flat[slot], tuple(flat[slot + 1 : slot + stride])) for slot in range(0, len(flat), stride)]

        def widen(state: Sequence[Value]) -> list[Dual]:
            known = dict(zip(carried, state, strict=True))
            return gather([known.get(slot, ZERO) for slot in range(len(start))])

        def iteration(inner: Vector) -> list[Value]:
            duals = [Dual(inner[0], self.flat), *widen(inner[1 : 1 + len(carried)]), *gather(inner[1 + len(carried) :])]
            following = _spread(body.interpret(duals, self.step))
            arisen.update(slot for slot, entry in enumerate(following) if entry is not ZERO)
            return [following[slot] for slot in carried]

        while True:
            state = [(names[slot], start[slot]) for slot in carried]
            final = tracing.reenter(value, control.value, state, _spread(inputs), iteration)
            if len(arisen) == len(carried):
                return widen(final)
            carried = sorted(arisen)


def _spread(duals: Iterable[Dual]) -> list[Value]:
    return [entry for dual in duals for entry in (dual.value, *dual.slopes)]
