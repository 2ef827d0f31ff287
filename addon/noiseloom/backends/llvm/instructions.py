"""Write the LLVM instructions for a flat function: vectors, or scalars where all lanes agree."""

import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import NamedTuple

import numpy as np

from ...compiler.ir import Function, Table, Value
from ...compiler.ops import Type
from .processors import Processor
from .spellings import ELEMENTS, LETTERS, PAIRS, SPELLINGS

Typed = tuple[str, str]  # an LLVM type, and an operand of it


class Register(NamedTuple):
    text: str
    type: Type
    is_vector: bool


def literal(number: float, type: Type) -> str:
    return "0x" + struct.pack(">d", number).hex() if type is Type.FLOAT else str(int(number))


def _listed(types: Sequence[str], registers: Sequence[Register]) -> str:
    return ", ".join(["ptr %settings", *(f"{t} {r.text}" for t, r in zip(types, registers, strict=True))])


class Writer:
    """Collects the body of one LLVM function, whose settings lie in table order behind `%settings`.

    Its vectors have `lanes` numbers, which fill one or two registers.
    """

    def __init__(self, processor: Processor, lanes: int, tables: Sequence[Table]) -> None:
        self.processor, self.lanes = processor, lanes
        self.lines = ["entry:"]
        self.block = "entry"
        self.numbers = count()
        self.globals: list[str] = []
        self.words = {is_vector: self._words(is_vector) for is_vector in (False, True)}
        self.operands: dict[str, list[Register]] = {}  # of each vector that an operation gave
        self.callees: dict[tuple[Function, tuple[str, ...]], str] = {}
        self.addresses: dict[Table, tuple[str, int]] = {}  # a pointer, and a number of words past it
        offset = 0
        for table in tables:
            if table.data is None:
                self.addresses[table] = "%settings", offset
                offset += table.length * table.width
            else:
                name = f"@table{len(self.addresses)}"
                self.addresses[table] = name, 0
                data = "".join(f"\\{byte:02x}" for byte in table.data)
                self.globals.append(f'{name} = private constant [{len(table.data)} x i8] c"{data}", align 4')

    def _words(self, is_vector: bool) -> dict[str, str]:
        """For the fields of SPELLINGS that no operand decides."""
        words = {key: self.spell(element, is_vector) for key, element in LETTERS.items()}
        length = f"v{self.lanes}" * is_vector
        words |= {"suffix": f"{length}f32", "wide": f"{length}f64"}
        for key, number in (("half", 0.5), ("one", 1.0)):
            words[key] = self.repeated(f"double {number}") if is_vector else str(number)
        for name, arity in (("fabs", 1), ("floor", 1), ("sqrt", 1), ("fmuladd", 3)):
            self.declare(f"{words['f']} @llvm.{name}.{words['suffix']}({', '.join([words['f']] * arity)})")
        self.declare(f"{words['d']} @llvm.floor.{words['wide']}({words['d']})")
        return words

    def repeated(self, element: str) -> str:
        return "<" + ", ".join([element] * self.lanes) + ">"

    def spell(self, element: str, is_vector: bool = True) -> str:
        return f"<{self.lanes} x {element}>" if is_vector else element

    def name(self) -> str:
        return f"n{next(self.numbers)}"

    def add(self, instruction: str) -> str:
        name = "%" + self.name()
        self.lines.append(f"{name} = {instruction}")
        return name

    def enter(self, block: str) -> None:
        self.lines.append(f"{block}:")
        self.block = block

    @contextmanager
    def only_if(self, test: str) -> Iterator[None]:
        inside, after = self.name(), self.name()
        self.lines.append(f"br i1 {test}, label %{inside}, label %{after}")
        self.enter(inside)
        yield
        self.lines.append(f"br label %{after}")
        self.enter(after)

    def definition(self, signature: str) -> str:
        # Without these LLVM splits 512-bit vectors on processors that it tunes for 256.
        widths = " ".join(f'"{key}-vector-width"="{32 * self.processor.lanes}"' for key in ("prefer", "min-legal"))
        # The stack is aligned because spills across cache lines cost up to a third.
        return "\n".join([f"define {signature} nounwind alignstack(64) {widths} {{", *self.lines, "}"])

    def declare(self, signature: str) -> None:
        if f"declare {signature}" not in self.globals:
            self.globals.append(f"declare {signature}")

    def shuffle(self, spelled: str, first: str, second: str, lanes: Iterable[int]) -> str:
        picks = [f"i32 {lane}" for lane in lanes]
        return self.add(
            f"shufflevector {spelled} {first}, {spelled} {second}, <{len(picks)} x i32> <{', '.join(picks)}>"
        )

    def vector(self, register: Register) -> str:
        if register.is_vector:
            return register.text
        element = ELEMENTS[register.type]
        if not register.text.startswith("%"):
            return self.repeated(f"{element} {register.text}")
        spelled = self.spell(element)
        first = self.add(f"insertelement {spelled} poison, {element} {register.text}, i32 0")
        return self.add(f"shufflevector {spelled} {first}, {spelled} poison, {self.spell('i32')} zeroinitializer")

    def step(self, value: Value, args: list[Register]) -> Register | list[Register]:
        if value.op == "constant":
            return Register(literal(value.detail, value.type), value.type, is_vector=False)
        if value.op == "lookup":
            return self.lookup(value.detail, args[0])
        if value.op == "loop":
            steps, initial, inputs = value.detail.split(args)
            return self.loop(steps, initial, lambda inner: value.detail.interpret(inner + inputs, self.step))[1:]
        if value.op == "when":
            return self.when(value.detail, args)
        if value.op == "call":
            return self.call(value.detail, args)
        result = self.paired(value, args) or self.spelled(value, args)
        if result.is_vector:
            self.operands[result.text] = args
        return result

    def paired(self, value: Value, args: list[Register]) -> Register | None:
        pair = PAIRS.get((value.op, value.args[0].op)) if self.processor.lanes == 16 else None
        if not (pair and value.type is Type.INT and args[0].text in self.operands):
            return None
        (name, rest), operands = pair, self.operands[args[0].text] + args[1:]
        return self.by_register(operands, lambda parts: self.intrinsic("<16 x i32>", name, [*parts, *rest]))

    def spelled(self, value: Value, args: list[Register]) -> Register:
        is_vector, last = any(arg.is_vector for arg in args), args[-1]
        words = {key: self.vector(arg) if is_vector else arg.text for key, arg in zip("abc", args, strict=False)}
        words |= self.words[is_vector] | {"t": self.spell(ELEMENTS[last.type], is_vector)}
        keys = f"{value.op} {last.type.name}", f"{value.op} {value.args[-1].op}", value.op
        written: list[str] = []
        for line in next(SPELLINGS[key] for key in keys if key in SPELLINGS).split("; "):
            written.append(self.add(line.format(*written, **words)))
        return Register(written[-1], value.type, is_vector)

    def intrinsic(self, result: str, name: str, arguments: Sequence[Typed]) -> str:
        self.declare(f"{result} @{name}({', '.join(spelled for spelled, _ in arguments)})")
        return self.add(f"call {result} @{name}({', '.join(map(' '.join, arguments))})")

    def by_register(self, vectors: Sequence[Register], write: Callable[[list[Typed]], str]) -> Register:
        """Join the integers that `write` makes of each register's share of the vectors."""
        lanes, results = self.processor.lanes, []
        wholes = [(ELEMENTS[vector.type], self.vector(vector)) for vector in vectors]
        for first in range(0, self.lanes, lanes):
            share = range(first, first + lanes)
            results.append(
                write([(f"<{lanes} x {e}>", self.shuffle(self.spell(e), text, "poison", share)) for e, text in wholes])
            )
        return Register(self.shuffle(f"<{lanes} x i32>", results[0], results[-1], range(self.lanes)), Type.INT, True)

    def lookup(self, table: Table, index: Register) -> list[Register]:
        sizes = [size for size in self.processor.shuffles if size >= table.length]
        if sizes and index.is_vector and table.cyclic:
            return [Register(self.permute(table, index.text, self.processor.shuffles[min(sizes)]), table.type, True)]
        element, indices = ELEMENTS[table.type], self.spell("i32", index.is_vector)
        row = index.text
        if table.cyclic:
            mask = Register(str(table.length - 1), Type.INT, is_vector=False)
            row = self.add(f"and {indices} {row}, {self.vector(mask) if index.is_vector else mask.text}")
        (pointer, offset), loaded = self.addresses[table], []
        for column in range(table.width):
            start = self.add(f"getelementptr i32, ptr {pointer}, i32 {offset + column}")
            address = self.add(f"getelementptr [{table.width} x i32], ptr {start}, {indices} {row}")
            loaded.append(
                self.gather(address, table.type) if index.is_vector else self.add(f"load {element}, ptr {address}")
            )
        return [Register(text, table.type, index.is_vector) for text in loaded]

    def permute(self, column: Table, index: str, intrinsic: str) -> str:
        """Look each lane up in a register that holds the column."""
        lanes, whole = self.processor.lanes, self.spell("i32")
        integers = f"<{lanes} x i32>"
        data, picks = f"<{lanes} x float>", integers
        if lanes == 4:
            data = picks = "<16 x i8>"
            for op, number in (("and", 3), ("mul", 0x04040404), ("add", 0x03020100)):
                index = self.add(f"{op} {whole} {index}, {self.repeated(f'i32 {number}')}")
        entries = ", ".join(f"i32 {bits}" for bits in np.resize(column.rows().view(np.int32), lanes))
        held = self.add(f"bitcast {integers} <{entries}> to {data}")

        def write(parts: list[Typed]) -> str:
            part = self.add(f"bitcast {' '.join(parts[0])} to {picks}")
            return self.add(
                f"bitcast {data} {self.intrinsic(data, intrinsic, [(data, held), (picks, part)])} to {integers}"
            )

        joined = self.by_register([Register(index, Type.INT, is_vector=True)], write)
        return self.add(f"bitcast {whole} {joined.text} to {self.spell(ELEMENTS[column.type])}")

    def gather(self, addresses: str, type: Type) -> str:
        spelled, everywhere = self.spell(ELEMENTS[type]), (self.spell("i1"), self.repeated("i1 1"))
        name = f"llvm.masked.gather.v{self.lanes}{type.value}32.v{self.lanes}p0"
        return self.intrinsic(
            spelled, name, [(self.spell("ptr"), addresses), ("i32", "4"), everywhere, (spelled, "poison")]
        )

    def loop(
        self, steps: Register, initial: list[Register], write_body: Callable[[list[Register]], list[Register]]
    ) -> list[Register]:
        """`write_body` takes the counter and the state. Returns the number of steps taken, then the final state."""
        if steps.is_vector:
            raise TypeError("A loop's count must be the same for all samples")
        head, inside, after = self.name(), self.name(), self.name()
        counter = Register("%" + self.name(), Type.INT, is_vector=False)
        state = [Register("%" + self.name(), start.type, is_vector=True) for start in initial]
        before, starts = self.block, ["0", *map(self.vector, initial)]
        self.lines.append(f"br label %{head}")
        self.enter(head)
        phis_at = len(self.lines)
        more = self.add(f"icmp slt i32 {counter.text}, {steps.text}")
        self.lines.append(f"br i1 {more}, label %{inside}, label %{after}")
        self.enter(inside)
        results = write_body([counter, *state])
        following = [self.add(f"add i32 {counter.text}, 1"), *map(self.vector, results)]
        self.lines.append(f"br label %{head}")
        self.lines[phis_at:phis_at] = [
            f"{r.text} = phi {self.spell(ELEMENTS[r.type], r.is_vector)} [{start}, %{before}], [{then}, %{self.block}]"
            for r, start, then in zip([counter, *state], starts, following, strict=True)
        ]
        self.enter(after)
        return [counter, *state]

    def call(self, callee: Function, args: list[Register]) -> list[Register]:
        types = tuple(self.spell(ELEMENTS[arg.type], arg.is_vector) for arg in args)
        results = [self.spell(ELEMENTS[result.type]) for result in callee.results]
        whole = "{" + ", ".join(results) + "}"
        if (callee, types) not in self.callees:
            name = self.callees[callee, types] = f"@shared{len(self.callees)}"
            outer, self.lines, self.block = (self.lines, self.block), ["entry:"], "entry"
            parameters, filled = [arg._replace(text=f"%a{k}") for k, arg in enumerate(args)], "poison"
            for k, result in enumerate(callee.interpret(parameters, self.step)):
                filled = self.add(f"insertvalue {whole} {filled}, {results[k]} {self.vector(result)}, {k}")
            self.lines.append(f"ret {whole} {filled}")
            self.globals.append(self.definition(f"private fastcc {whole} {name}({_listed(types, parameters)})"))
            self.lines, self.block = outer
        returned = self.add(f"call fastcc {whole} {self.callees[callee, types]}({_listed(types, args)})")
        return [
            Register(self.add(f"extractvalue {whole} {returned}, {k}"), result.type, is_vector=True)
            for k, result in enumerate(callee.results)
        ]

    def when(self, body: Function, args: list[Register]) -> list[Register]:
        _, initial, _ = body.split(args)
        mask, needed, skipped = self.spell("i1"), self.vector(args[0]), [self.vector(start) for start in initial]
        types = [self.spell(ELEMENTS[start.type]) for start in initial]
        before, bits = self.block, self.add(f"bitcast {mask} {needed} to i{self.lanes}")
        with self.only_if(self.add(f"icmp ne i{self.lanes} {bits}, 0")):
            # Selecting per lane keeps a sample's result independent of its neighbours.
            taken = [
                self.add(f"select {mask} {needed}, {t} {self.vector(result)}, {t} {old}")
                for t, result, old in zip(types, body.interpret(args, self.step), skipped, strict=True)
            ]
            last = self.block
        return [
            Register(self.add(f"phi {t} [{old}, %{before}], [{new}, %{last}]"), start.type, is_vector=True)
            for t, old, new, start in zip(types, skipped, taken, initial, strict=True)
        ]
