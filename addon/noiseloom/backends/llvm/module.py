"""Wrap a function in the loops that stream interleaved arrays through it."""

from collections.abc import Sequence
from functools import partial

from ...compiler.inlining import inline, size, worth_sharing
from ...compiler.ir import Function
from ...compiler.ops import Type
from ...compiler.pruning import prune
from . import hoisting, staggering
from .expansions import expansions
from .fusing import fuse
from .hoisting import Varies
from .instructions import Register, Writer
from .processors import CACHE_LINE, Processor
from .signs import delay_flips
from .spellings import ELEMENTS

# For each number in an array's entries. Unless they vary by column, one entry serves a whole row.
Layout = tuple[Varies, ...]

# Functions up to this size run on two registers at a time and, unless they hoist, are staggered. Both hide latency,
# but take longer to compile.
DOUBLED_SIZE = 600
_PREFETCH_BYTES = 1024  # a step of the loop is too long for the processor to start the next one's loads itself
_PARAMETERS = (
    "ptr %settings, ptr %arrays, ptr %scalars, ptr %vectors, "
    "i64 %top, i64 %bottom, i64 %start, i64 %stop, i64 %strip, i64 %row_bytes"
)


class Module:
    """The LLVM function `kernel`, which fills a window that is at least one row high and `lanes` wide.

    It walks down one strip after another, each `%strip` columns wide, a multiple of `lanes`.

    `%settings` holds the tables of `function` that have no data, `%arrays` an address and a row stride in bytes for
    each array. For the caches of `plans`, `%vectors` has room for a strip's columns, and `%scalars` has `%row_bytes`
    for each row and for one before them.
    """

    def __init__(
        self, function: Function, inputs: Sequence[Layout], widths: Sequence[int], processor: Processor
    ) -> None:
        parameters = [varies for layout in inputs for varies in layout]
        is_grid = Varies.BY_COLUMN in parameters  # where calls and late flips would get in the way of hoisting
        flat = fuse(prune(inline(function, expansions(processor), () if is_grid else worth_sharing(function))))
        self.function = flat if is_grid else delay_flips(flat)
        self.inputs, self.widths, self.processor = inputs, widths, processor
        self.lanes = processor.lanes * (2 if size(self.function) <= DOUBLED_SIZE else 1)
        self.plans = hoisting.plans(self.function, parameters) if is_grid else {}

    def text(self) -> str:
        writer = Writer(self.processor, self.lanes, self.function.tables)
        writer.declare("void @llvm.prefetch.p0(ptr, i32, i32, i32)")
        add, lines, count = writer.add, writer.lines, len(self.inputs) + len(self.widths)
        words = [add(f"load i64, ptr {add(f'getelementptr i64, ptr %arrays, i64 {k}')}") for k in range(2 * count)]
        lines += [
            f"%very_last = sub i64 %stop, {self.lanes}",
            f"%across = sub i64 %strip, {self.lanes}",
            "br label %down",
            "down:",
            "%left = phi i64 [%start, %entry], [%next_left, %down_done]",
            *_up_to("%last", "%left", "%across", "%very_last"),
            "br label %row",
            "row:",
            "%y = phi i64 [%top, %down], [%next_y, %row_done]",
            "%above = phi ptr [%scalars, %down], [%own, %row_done]",
            "%own = getelementptr i8, ptr %above, i64 %row_bytes",
            "%back = sub i64 0, %row_bytes",
            "%is_first_row = icmp eq i64 %y, %top",
        ]
        row_starts = [
            add(f"inttoptr i64 {add(f'add i64 {base}, ' + add(f'mul i64 %y, {stride}'))} to ptr")
            for base, stride in zip(words[::2], words[1::2], strict=True)
        ]
        lines.append("br label %column")
        writer.enter("column")
        lines += [
            "%x = phi i64 [%left, %row], [%next_x, %column_done]",
            "%cached = phi ptr [%vectors, %row], [%next_cached, %column_done]",
            "%is_first_column = icmp eq i64 %x, %start",
        ]
        hoister = hoisting.Hoister(writer, self.plans, "%own", "%cached")
        arguments: list[Register] = []
        for layout, start in zip(self.inputs, row_starts, strict=False):
            arguments += _load(writer, start, layout, self.function.parameters[len(arguments)].type)
        is_staggered = self.lanes > self.processor.lanes and not self.plans
        results = self.function.interpret(arguments, partial(staggering.step, writer) if is_staggered else hoister.step)
        for width, start in zip(self.widths, row_starts[len(self.inputs) :], strict=True):
            _store(writer, start, results[:width])
            results = results[width:]
        lines += [
            "br label %column_done",
            "column_done:",
            f"%next_cached = getelementptr i8, ptr {hoister.vectors}, i64 0",
            # The last vector steps back to overlap the one before.
            *_up_to("%next_x", "%x", self.lanes, "%last"),
            "%more_columns = icmp slt i64 %x, %last",
            "br i1 %more_columns, label %column, label %row_done",
            "row_done:",
            "%next_y = add i64 %y, 1",
            "%more_rows = icmp slt i64 %next_y, %bottom",
            "br i1 %more_rows, label %row, label %down_done",
            "down_done:",
            *_up_to("%next_left", "%left", "%strip", "%very_last"),
            "%more_strips = icmp slt i64 %last, %very_last",
            "br i1 %more_strips, label %down, label %done",
            "done:",
            "ret void",
        ]
        definition = writer.definition(f"void @kernel({_PARAMETERS})")
        return "\n".join([*writer.globals, definition])


def _up_to(name: str, start: str, step: str | int, limit: str) -> list[str]:
    """name = min(start + step, limit)"""
    return [
        f"{name}.sum = add i64 {start}, {step}",
        f"{name}.fits = icmp slt i64 {name}.sum, {limit}",
        f"{name} = select i1 {name}.fits, i64 {name}.sum, i64 {limit}",
    ]


def _load(writer: Writer, row: str, layout: Layout, type: Type) -> list[Register]:
    element, width = ELEMENTS[type], len(layout)
    if not layout[0] & Varies.BY_COLUMN:
        entries = [writer.add(f"getelementptr i32, ptr {row}, i64 {k}") for k in range(width)]
        return [Register(writer.add(f"load {element}, ptr {entry}"), type, is_vector=False) for entry in entries]
    spelled, address = f"<{writer.lanes * width} x {element}>", _address(writer, row, width)
    whole = writer.add(f"load {spelled}, ptr {address}, align 4")
    for offset in range(0, 4 * writer.lanes * width, CACHE_LINE):
        ahead = writer.add(f"getelementptr i8, ptr {address}, i64 {_PREFETCH_BYTES + offset}")
        writer.lines.append(f"call void @llvm.prefetch.p0(ptr {ahead}, i32 0, i32 3, i32 1)")  # data, to read from L1
    picks = [range(k, writer.lanes * width, width) for k in range(width)]
    return [Register(writer.shuffle(spelled, whole, "poison", lanes), type, is_vector=True) for lanes in picks]


def _address(writer: Writer, row: str, width: int) -> str:
    return writer.add(f"getelementptr [{width} x i32], ptr {row}, i64 %x")


def _store(writer: Writer, row: str, results: Sequence[Register]) -> None:
    element = "float" if results[0].type is Type.FLOAT else "i32"
    parts, length = [writer.vector(result) for result in results], writer.lanes
    while len(parts) > 2:
        pairs = zip(parts[::2], [*parts[1::2], "poison"], strict=False)
        parts = [writer.shuffle(f"<{length} x {element}>", a, b, range(2 * length)) for a, b in pairs]
        length *= 2
    order = [k * writer.lanes + lane for lane in range(writer.lanes) for k in range(len(results))]
    whole = writer.shuffle(f"<{length} x {element}>", parts[0], [*parts, "poison"][1], order)
    address = _address(writer, row, len(results))
    writer.lines.append(f"store <{len(order)} x {element}> {whole}, ptr {address}, align 4")
