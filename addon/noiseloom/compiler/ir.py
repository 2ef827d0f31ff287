"""The intermediate representation: a graph of immutable values, closed into functions.

Equal values are one object, so common subexpressions merge as they are traced, and two
functions with the same structure are equal. Besides the primitives in `ops`, a value is one of:

    constant     detail: the number
    placeholder  an argument of a function that is still being traced
    parameter    detail: its position in a finished function
    lookup       detail: a Table     args: the row index
    call         detail: a Function  args: its arguments
    loop         detail: the body    args: count, initial state, captured values
    when         detail: the body    args: condition, initial state, captured values
    result       detail: a position  args: one of the four above, which have several results

A body's parameters line up with its node's arguments; in a loop the first is the counter.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from typing import Any, NoReturn, TypeAlias, TypeVar
from weakref import ref

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .ops import OPS, Type
from .simplify import RULES

T = TypeVar("T")
Operand: TypeAlias = "Value | float"


def _operator(op: str, swapped: bool = False) -> Callable[[Value, Operand], Value]:
    """`apply` for two operands, without its lists: most of a trace passes through here."""

    def trace(self: Value, other: Operand) -> Value:
        other = constant(other, self.type)
        args = (other, self) if swapped else (self, other)
        return simplified(op, _signature(op, args[0].type, args[1].type)[1], args)

    return trace


class Value:
    """One number per sample. Python's operators trace; `==` compares identity, so use `equal`."""

    __slots__ = ("__weakref__", "args", "detail", "literal", "op", "scope", "type")
    __array_ufunc__ = None  # NumPy scalars defer to the operators below

    def __init__(self, op: str, type: Type, args: tuple[Value, ...], detail: Any, scope: int = 0) -> None:
        self.op, self.type, self.args, self.detail = op, type, args, detail
        for arg in args:
            if arg.scope > scope:
                scope = arg.scope
        self.scope: int = scope  # the number of the innermost trace whose placeholders it reads, or 0
        self.literal: float | None = detail if op == "constant" else None  # the number, if it is known while tracing

    __add__, __radd__ = _operator("add"), _operator("add", swapped=True)
    __sub__, __rsub__ = _operator("sub"), _operator("sub", swapped=True)
    __mul__, __rmul__ = _operator("mul"), _operator("mul", swapped=True)
    __truediv__, __rtruediv__ = _operator("div"), _operator("div", swapped=True)
    __lt__, __gt__ = _operator("less"), _operator("less", swapped=True)
    __le__, __ge__ = _operator("less_equal"), _operator("less_equal", swapped=True)
    __and__, __or__, __xor__ = _operator("and"), _operator("or"), _operator("xor")
    __lshift__, __rshift__, __mod__ = _operator("shift_left"), _operator("shift_right"), _operator("mod")

    def __neg__(self) -> Value:
        return apply("neg", self)

    def __abs__(self) -> Value:
        return apply("abs", self)

    def __invert__(self) -> Value:
        return apply("not", self)

    def __bool__(self) -> NoReturn:
        raise TypeError("A traced value differs per sample: choose with select(), not with if, and, or, min or max")


Vector: TypeAlias = tuple[Value, ...]


class _Interned(dict[Hashable, ref[Value]]):
    """Dead entries are swept in bulk, which is faster than a WeakValueDictionary's callback for each."""

    limit = 0

    def sweep(self) -> None:
        keys = list(self)
        while keys:  # newest first, since a key keeps its value's arguments alive
            key = keys.pop()
            if (known := self.get(key)) and known() is None:  # another thread may be sweeping too
                self.pop(key, None)
        self.limit = 2 * len(self) + 2**14


_interned = _Interned()
# The values touched by the trace in progress, so that generated code keeps the order of its source.
tape: ContextVar[list[Value] | None] = ContextVar("tape", default=None)


def node(op: str, type: Type, args: Sequence[Value] = (), detail: Hashable = None) -> Value:
    key = (op, type, *args, detail)
    known = _interned.get(key)
    if known is None or (value := known()) is None:
        value = Value(op, type, tuple(args), detail)
        _interned[key] = ref(value)
        if len(_interned) > _interned.limit:
            _interned.sweep()
    if (touched := tape.get()) is not None:
        touched.append(value)
    return value


def _type_of(kind: Any) -> Type:
    return Type.BOOL if kind is bool else Type.INT if kind is int else Type.FLOAT


def constant(number: Operand, type: Type | None = None) -> Value:
    """Make a Python number a value. Integers wrap, so 0xFFFFFFFF is -1."""
    if isinstance(number, Value):
        return number
    type = type or _type_of(number.__class__)
    if type is Type.INT:
        if number != int(number):
            raise TypeError(f"{number} is not an integer")
        number = (int(number) + 2**31) % 2**32 - 2**31
    return node("constant", type, detail=type.dtype(number + 0).item())  # adding 0 turns -0.0 into 0.0


def apply(name: str, *operands: Operand, detail: Hashable = None) -> Value:
    """Trace one primitive operation, checked, folded and simplified."""
    given: list[Any] = [x.type if isinstance(x, Value) else type(x) for x in operands]
    types, result = _signature(name, *given)
    return simplified(name, result, list(map(constant, operands, types)), detail)


@cache
def _signature(name: str, *given: Type | type) -> tuple[list[Type], Type]:
    """The types of the operands and the result. Python numbers take on those that the values require."""
    op = OPS[name]
    generic = [kind for letter, kind in zip(op.operands, given, strict=True) if letter == "T"]
    shared = next((kind for kind in generic if isinstance(kind, Type)), _type_of(generic[0] if generic else int))
    *types, result = (shared if letter == "T" else Type(letter) for letter in op.operands + op.result)
    actual = [kind if isinstance(kind, Type) else wanted for kind, wanted in zip(given, types, strict=True)]
    if actual != types:
        raise TypeError(f"{name} cannot take {' and '.join(kind.name for kind in actual)}")
    return types, result


def simplified(name: str, type: Type, args: Sequence[Value], detail: Hashable = None) -> Value:
    """`apply` for operands that are known to fit."""
    if args[0].op == args[-1].op == "constant" and all(arg.op == "constant" for arg in args):
        return _folded(name, type, *args)
    simpler = RULES[name](*args) if name in RULES else None
    return node(name, type, args, detail) if simpler is None else simpler


@lru_cache(maxsize=1024)
def _folded(name: str, type: Type, *args: Value) -> Value:
    with np.errstate(all="ignore"):
        return constant(OPS[name].meaning(*(arg.type.dtype(arg.detail) for arg in args)).item(), type)


@dataclass(frozen=True)
class Table:
    """Read-only rows of up to four numbers. Without `data` it is a setting, supplied when the code runs."""

    name: str
    type: Type
    length: int
    width: int
    data: bytes | None = None
    cyclic: bool = False  # any index is taken modulo the length, a power of two

    @classmethod
    def of(cls, name: str, rows: ArrayLike, cyclic: bool = True) -> Table:
        array = np.asarray(rows)
        type = Type.FLOAT if array.dtype.kind == "f" else Type.INT
        if cyclic and len(array).bit_count() != 1:
            raise ValueError(f"The length of the cyclic table {name} must be a power of two")
        return cls(name, type, len(array), array.size // len(array), array.astype(type.dtype).tobytes(), cyclic)

    def rows(self, settings: Settings | None = None) -> NDArray[Any]:
        data = (settings or {})[self] if self.data is None else self.data
        return np.frombuffer(data, self.type.dtype).reshape(self.length, self.width)

    def __getitem__(self, index: Value | int) -> Vector:
        index = constant(index)
        row = node("lookup", self.type, (index,), self)
        results = tuple(node("result", self.type, (row,), column) for column in range(self.width))
        if self.data is None:
            return results
        rows = self.rows() if index.literal is None else self.rows()[[index.detail % self.length]]
        return tuple(
            constant(column[0].item(), self.type) if (column == column[0]).all() else result
            for column, result in zip(rows.T, results, strict=True)
        )


Settings: TypeAlias = dict[Table, bytes]


@dataclass(frozen=True)
class Function:
    name: str
    parameters: Vector
    results: Vector
    parameter_names: tuple[str, ...]
    result_names: tuple[str, ...]
    comment: str
    schedule: Vector = field(compare=False, repr=False)  # every value, after its arguments

    @cached_property
    def tables(self) -> tuple[Table, ...]:
        """The tables read here or in any function used here."""
        found: list[Table] = []
        for value in self.schedule:
            if isinstance(value.detail, Table):
                found.append(value.detail)
            elif isinstance(value.detail, Function):
                found += value.detail.tables
        return tuple(dict.fromkeys(found))

    @cached_property
    def _last_uses(self) -> dict[Value, list[Value]]:
        last_user = {arg: value for value in self.schedule for arg in value.args}
        uses: dict[Value, list[Value]] = {value: [] for value in self.schedule}
        for arg in last_user.keys() - set(self.results):
            uses[last_user[arg]].append(arg)
        return uses

    def split(self, arguments: Sequence[T]) -> tuple[T, list[T], list[T]]:
        """Those of a region with this body: its count or condition, its state, and its inputs."""
        control, *rest = arguments
        return control, rest[: len(self.results)], rest[len(self.results) :]

    def interpret(self, arguments: Sequence[T], step: Callable[[Value, list[T]], Any]) -> list[T]:
        """Run the function in any domain: `step` gives a value's meaning from those of its arguments.

        Every pass and back end is such a step. For a value with several results it returns a sequence.
        """
        known: dict[Value, Any] = {}
        for value, finished in self._last_uses.items():
            if value.op == "parameter":
                known[value] = arguments[value.detail]
            elif value.op == "result":
                known[value] = known[value.args[0]][value.detail]
            else:
                known[value] = step(value, [known[arg] for arg in value.args])
            for arg in finished:  # NumPy's temporaries stay in the cache only if they are freed early
                del known[arg]
        return [known[result] for result in self.results]

    def rewritten(self, rewrite: Callable[[Value, list[Value]], Value]) -> Function:
        """With each value replaced, given the replacements of its arguments. Nothing is simplified."""
        new: dict[Value, Value] = {}
        for value in self.schedule:
            new[value] = rewrite(value, [new[arg] for arg in value.args])
        results = tuple(new[result] for result in self.results)
        needed = in_order(results)
        return replace(self, results=results, schedule=tuple(in_order(filter(needed.__contains__, new.values()))))


def in_order(roots: Iterable[Value], scope: int = 0) -> dict[Value, None]:
    """Everything that the roots depend on, each after its arguments. Values of traces outside `scope` are leaves."""
    done: dict[Value, None] = {}
    stack = list(roots)[::-1]
    while stack:
        value = stack[-1]
        for arg in () if 0 < value.scope < scope else value.args:
            if arg not in done:
                stack.append(arg)
                break
        else:
            done[stack.pop()] = None
    return done
