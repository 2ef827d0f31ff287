"""Wrap a function in the loops that stream interleaved arrays through it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...compiler.inlining import inline
from ...compiler.ir import Function, Value
from ...compiler.ops import Type
from .expansions import expansions
from .instructions import ELEMENTS, Register, Writer
from .processors import Processor


class Layout(NamedTuple):
    width: int
    per_column: bool = True  # else one entry serves a whole row


def write_module(
    function: Function, layouts: Sequence[Layout], input_count: int, processor: Processor
) -> tuple[str, Function]:
    """LLVM text for `kernel`, and the flattened function, whose tables give the order of the settings.

    `%arrays` holds an address and a row stride in bytes for each array. The kernel fills a window that
    is at least one row high and one vector wide; its last vector steps back to overlap the one before.
    """
    flat = inline(function, expansions(processor))
    writer = Writer(processor, flat.tables)
    add, lines = writer.add, writer.lines
    words = [add(f"load i64, ptr {add(f'getelementptr i64, ptr %arrays, i64 {k}')}") for k in range(2 * len(layouts))]
    last = add(f"sub i64 %right, {writer.lanes}")
    lines += ["br label %row", "row:", "%y = phi i64 [%top, %entry], [%next_y, %row_done]"]
    row_starts = [
        add(f"inttoptr i64 {add(f'add i64 {base}, ' + add(f'mul i64 %y, {stride}'))} to ptr")
        for base, stride in zip(words[::2], words[1::2], strict=True)
    ]
    lines.append("br label %column")
    writer.enter("column")
    lines.append("%x = phi i64 [%left, %row], [%next_x, %column_done]")
    addresses = [
        add(f"getelementptr [{layout.width} x i32], ptr {start}, i64 %x") if layout.per_column else start
        for layout, start in zip(layouts, row_starts, strict=True)
    ]
    arguments: list[Register] = []
    for layout, address in zip(layouts[:input_count], addresses, strict=False):
        arguments += _load(writer, address, layout, flat.parameters[len(arguments) :][: layout.width])
    results = flat.interpret(arguments, writer.step)
    for layout, address in zip(layouts[input_count:], addresses[input_count:], strict=True):
        _store(writer, address, results[: layout.width])
        results = results[layout.width :]
    lines += [
        "br label %column_done",
        "column_done:",
        f"%ahead = add i64 %x, {writer.lanes}",
        f"%fits = icmp slt i64 %ahead, {last}",
        f"%next_x = select i1 %fits, i64 %ahead, i64 {last}",
        f"%more_columns = icmp slt i64 %x, {last}",
        "br i1 %more_columns, label %column, label %row_done",
        "row_done:",
        "%next_y = add i64 %y, 1",
        "%more_rows = icmp slt i64 %next_y, %bottom",
        "br i1 %more_rows, label %row, label %done",
        "done:",
        "ret void",
    ]
    signature = "ptr %settings, ptr %arrays, i64 %top, i64 %bottom, i64 %left, i64 %right"
    # Without the last attribute LLVM splits 512-bit vectors on processors that it tunes for 256.
    header = f'define void @kernel({signature}) nounwind "prefer-vector-width"="{32 * writer.lanes}" {{'
    return "\n".join([*writer.globals, header, *lines, "}"]), flat


def _shuffle(writer: Writer, spelled: str, first: str, second: str, lanes: Iterable[int]) -> str:
    picks = [f"i32 {lane}" for lane in lanes]
    return writer.add(f"shufflevector {spelled} {first}, {spelled} {second}, <{len(picks)} x i32> <{', '.join(picks)}>")


def _load(writer: Writer, address: str, layout: Layout, parameters: Sequence[Value]) -> list[Register]:
    element, type = ELEMENTS[parameters[0].type], parameters[0].type
    if not layout.per_column:
        entries = [writer.add(f"getelementptr i32, ptr {address}, i64 {k}") for k in range(layout.width)]
        return [Register(writer.add(f"load {element}, ptr {entry}"), type, is_vector=False) for entry in entries]
    size = writer.lanes * layout.width
    spelled = f"<{size} x {element}>"
    whole = writer.add(f"load {spelled}, ptr {address}, align 4")
    picks = [range(k, size, layout.width) for k in range(layout.width)]
    return [Register(_shuffle(writer, spelled, whole, "poison", lanes), type, is_vector=True) for lanes in picks]


def _store(writer: Writer, address: str, results: Sequence[Register]) -> None:
    element = "float" if results[0].type is Type.FLOAT else "i32"
    parts, size = [writer.vector(result) for result in results], writer.lanes
    while len(parts) > 2:
        pairs = zip(parts[::2], [*parts[1::2], "poison"], strict=False)
        parts = [_shuffle(writer, f"<{size} x {element}>", a, b, range(2 * size)) for a, b in pairs]
        size *= 2
    order = [k * writer.lanes + lane for lane in range(writer.lanes) for k in range(len(results))]
    whole = _shuffle(writer, f"<{size} x {element}>", parts[0], [*parts, "poison"][1], order)
    writer.lines.append(f"store <{len(order)} x {element}> {whole}, ptr {address}, align 4")
