"""Start each step of a loop during the one before.

An octave begins with a long chain, from the position through `floor` to the first product of the hash, in which the
processor has little else to do. Written among the blends of the octave before, that chain costs no wait.
"""

import math
from collections.abc import Sequence

from ...compiler.ir import Function, Value
from ...compiler.ops import Type
from .bodies import Body
from .instructions import Register, Writer

HEAD_DEPTH = 7  # operations in a row that run a step early
MOST_HANDED_ON = 24  # vectors from one step to the next; beyond that, spilling them costs more than the wait


def step(writer: Writer, value: Value, args: list[Register]) -> Register | list[Register]:
    """`Writer.step`, with the innermost loops staggered."""
    if value.op != "loop" or any(isinstance(inner.detail, Function) for inner in value.detail.schedule):
        return writer.step(value, args)
    body: Function = value.detail
    count, initial, inputs = body.split(args)
    width, depths = len(initial), _depths(body, args)
    head = [v for v in body.schedule if v.args and 0 < depths[v] <= HEAD_DEPTH]
    tail = [v for v in body.schedule if v.args and depths[v] > HEAD_DEPTH]
    read_late = {*body.results, *(arg for v in tail for arg in v.args)}
    handed_on = list(filter(read_late.__contains__, head))
    if len(handed_on) > MOST_HANDED_ON:
        return writer.step(value, args)

    def write_body(inner: list[Register]) -> list[Register]:
        counter, state = inner[0], inner[1:]
        # The last step has no next one, and the tables no row for it.
        following = writer.add(f"add i32 {counter.text}, 1")
        exists = writer.add(f"icmp slt i32 {following}, {count.text}")
        ahead = counter._replace(text=writer.add(f"select i1 {exists}, i32 {following}, i32 {counter.text}"))
        early, late = (Body(writer, [number, *state[:width], *inputs]) for number in (ahead, counter))
        late.known.update(zip(handed_on, state[width:], strict=True))
        turns = [(k / len(part), half, v) for part, half in ((head, early), (tail, late)) for k, v in enumerate(part)]
        for _, half, v in sorted(turns, key=lambda turn: turn[0]):
            half.get(v)
        return [*map(late.get, body.results), *map(early.get, handed_on)]

    # Even a loop of no steps runs this, which is safe since every table has a first row.
    first = Body(writer, [Register("0", Type.INT, is_vector=False), *args[1:]])
    return writer.loop(count, [*initial, *map(first.get, handed_on)], write_body)[1 : 1 + width]


def _depths(body: Function, args: Sequence[Register]) -> dict[Value, float]:
    """The longest chain of vector operations up to each value: -inf for a scalar, and inf if it reads the state."""
    depths: dict[Value, float] = {}
    for value in body.schedule:
        if value.op != "parameter":
            depths[value] = max(map(depths.__getitem__, value.args), default=-math.inf) + (value.op != "result")
        elif 1 <= value.detail <= len(body.results):
            depths[value] = math.inf
        else:
            depths[value] = 0 if args[value.detail].is_vector else -math.inf
    return depths
