"""On a grid, do each piece of a loop's work only as often as its inputs change.

The kernel walks down a strip of columns, and the body of each outermost loop runs in three stages:

    row     what all columns share: once per row, in the first strip
    cell    what depends on the row only through `floor`, or not at all: again when one of those floors changes
    sample  the rest

A stage leaves what later ones need in a cache, with an entry per step of the loop. For lattice noise the cell
stage takes all the hashing, and the sample stage only blends.
"""

from collections.abc import Sequence
from enum import IntEnum
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

from ...compiler.ir import Function, Settings, Value
from ...compiler.ops import Type
from .bodies import Body
from .instructions import Register, Writer
from .spellings import ELEMENTS


class Varies(IntEnum):
    """Bits, which a value inherits from its operands."""

    NEVER = 0
    BY_CELL = 1
    BY_ROW = 2
    BY_COLUMN = 4
    BY_SAMPLE = BY_ROW | BY_COLUMN


class Plan(NamedTuple):
    """For one loop."""

    repeats: Value
    row: list[Value]
    cell: list[Value]
    sample: list[Value]
    floors: list[Value]
    # The place of each value in a cache entry. A row's entry starts with the flag that a floor has changed.
    scalars: dict[Value, int]
    vectors: dict[Value, int]

    def steps(self, settings: Settings) -> int:
        if self.repeats.op == "constant":
            return max(self.repeats.detail, 0)
        lookup = self.repeats.args[0]
        return max(int(lookup.detail.rows(settings)[lookup.args[0].detail, self.repeats.detail]), 0)


def plans(function: Function, parameters: Sequence[Varies]) -> dict[Value, Plan]:
    """For the loops of a flat function that are worth it."""
    varies, found = _variation(function, parameters, has_cells=False), {}
    for value in function.schedule:
        if value.op == "loop" and _is_known(value.args[0]):
            count, state, inputs = value.detail.split(value.args)
            inner = [Varies.NEVER, *[Varies.BY_SAMPLE] * len(state), *(varies[arg] for arg in inputs)]
            plan = _plan(count, value.detail, _variation(value.detail, inner, has_cells=True))
            if len(plan.cell) > 2 * len(plan.vectors):
                found[value] = plan
    return found


def _is_known(count: Value) -> bool:
    """Whether the host can tell the count, and so the size of the caches."""
    row = count.args[0] if count.op == "result" else count
    return row.op == "constant" or (row.op == "lookup" and row.args[0].op == "constant")


def _variation(function: Function, parameters: Sequence[int], has_cells: bool) -> dict[Value, int]:
    varies: dict[Value, int] = {}
    for value in function.schedule:
        rate: int = reduce(or_, map(varies.__getitem__, value.args), Varies.NEVER)
        if value.op == "parameter":
            rate = parameters[value.detail]
        elif value.op in ("loop", "when"):
            rate |= Varies.BY_COLUMN  # their state is always a vector
        elif value.op == "floor" and has_cells and rate & Varies.BY_SAMPLE == Varies.BY_ROW:
            rate = Varies.BY_CELL
        varies[value] = rate
    return varies


def _plan(count: Value, body: Function, varies: dict[Value, int]) -> Plan:
    work = [value for value in body.schedule if value.op not in ("parameter", "constant")]
    row = [value for value in work if not varies[value] & Varies.BY_COLUMN]
    cell = [value for value in work if varies[value] & Varies.BY_SAMPLE == Varies.BY_COLUMN]
    sample = [value for value in work if varies[value] & Varies.BY_SAMPLE == Varies.BY_SAMPLE]
    floors = [value for value in row if value.op == "floor" and varies[value] & Varies.BY_CELL]
    read_last = {*body.results, *(arg for value in sample for arg in value.args)}
    read_later = {*read_last, *floors, *(arg for value in cell for arg in value.args)}
    scalars = {value: slot for slot, value in enumerate(filter(read_later.__contains__, row), start=1)}
    vectors = {value: slot for slot, value in enumerate(filter(read_last.__contains__, cell))}
    return Plan(count, row, cell, sample, floors, scalars, vectors)


class Hoister:
    """Writes a function for one vector of the strip. `scalars` and `vectors` point at the unused rest of each cache."""

    def __init__(self, writer: Writer, plans: dict[Value, Plan], scalars: str, vectors: str) -> None:
        self.writer, self.plans, self.scalars, self.vectors = writer, plans, scalars, vectors

    def step(self, value: Value, args: list[Register]) -> Register | list[Register]:
        if value not in self.plans:
            return self.writer.step(value, args)
        plan, add = self.plans[value], self.writer.add
        count, initial, inputs = value.detail.split(args)

        def entry_at(counter: Register) -> tuple[str, str]:
            widths = 1 + len(plan.scalars), self.writer.lanes * len(plan.vectors)
            scalars, vectors = (
                add(f"getelementptr [{width} x i32], ptr {start}, i32 {counter.text}")
                for width, start in zip(widths, (self.scalars, self.vectors), strict=True)
            )
            return scalars, vectors

        def staged(inner: list[Register]) -> list[Register]:
            return _Stages(self.writer, plan, inner + inputs, *entry_at(inner[0])).write(value.detail.results)

        steps, *state = self.writer.loop(count, initial, staged)
        self.scalars, self.vectors = entry_at(steps)
        return state


class _Stages(Body):
    def __init__(self, writer: Writer, plan: Plan, arguments: list[Register], scalars: str, vectors: str) -> None:
        super().__init__(writer, arguments)
        self.plan, self.scalars, self.vectors = plan, scalars, vectors

    def write(self, results: Sequence[Value]) -> list[Register]:
        writer, plan, add = self.writer, self.plan, self.writer.add
        with writer.only_if("%is_first_column"):
            self.run(plan.row)
            is_stale = "%is_first_row"
            for floor in plan.floors:
                old = add("load float, ptr " + add(f"getelementptr i8, ptr {self.place(floor)[1]}, i64 %back"))
                is_stale = add(f"or i1 {is_stale}, " + add(f"fcmp une float {self.known[floor].text}, {old}"))
            writer.lines.append(f"store i1 {is_stale}, ptr {self.scalars}")
        with writer.only_if(add(f"load i1, ptr {self.scalars}")):
            self.run(plan.cell)
        self.run(plan.sample)
        return list(map(self.get, results))

    def run(self, stage: Sequence[Value]) -> None:
        self.known = {}
        for value in stage:
            self.known[value] = self.compute(value)
            if value in self.plan.scalars or value in self.plan.vectors:
                self.store(value)

    def fetch(self, value: Value) -> Any:
        """What a stage has not computed itself, an earlier one has."""
        return self.compute(value) if value.op == "constant" else self.load(value)

    def place(self, value: Value) -> tuple[str, str]:
        """The type of a value's slot, and its address. Flags take 32 bits like the rest."""
        is_vector = value in self.plan.vectors
        start, slots = (self.vectors, self.plan.vectors) if is_vector else (self.scalars, self.plan.scalars)
        spelled = self.writer.spell("i32" if value.type is Type.BOOL else ELEMENTS[value.type], is_vector)
        return spelled, self.writer.add(f"getelementptr {spelled}, ptr {start}, i32 {slots[value]}")

    def load(self, value: Value) -> Register:
        spelled, address = self.place(value)
        text = self.writer.add(f"load {spelled}, ptr {address}, align 4")
        if value.type is Type.BOOL:
            text = self.writer.add(f"icmp slt {spelled} {text}, zeroinitializer")
        return Register(text, value.type, value in self.plan.vectors)

    def store(self, value: Value) -> None:
        (spelled, address), (text, _, is_vector) = self.place(value), self.known[value]
        if value.type is Type.BOOL:
            text = self.writer.add(f"sext {self.writer.spell('i1', is_vector)} {text} to {spelled}")
        self.writer.lines.append(f"store {spelled} {text}, ptr {address}, align 4")
