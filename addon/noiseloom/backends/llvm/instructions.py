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

ELEMENTS = {Type.FLOAT: "float", Type.INT: "i32", Type.BOOL: "i1"}
_LETTERS = {"f": "float", "d": "double", "i": "i32", "m": "i1"}

# Keyed by operation, or by operation and the type or kind of its last operand. Each line is one instruction.
# {a} {b} {c} are the operands and {t} the last one's type; {f} {d} {i} {m} are float, double, integer
# and mask types of the same length; {0} {1} are the earlier lines.
SPELLINGS = {
    "add FLOAT": "fadd {t} {a}, {b}",
    "sub FLOAT": "fsub {t} {a}, {b}",
    "mul FLOAT": "fmul {t} {a}, {b}",
    "neg FLOAT": "fneg {t} {a}",
    "less FLOAT": "fcmp olt {t} {a}, {b}",
    "less_equal FLOAT": "fcmp ole {t} {a}, {b}",
    "equal FLOAT": "fcmp oeq {t} {a}, {b}",
    "add": "add {t} {a}, {b}",
    "sub": "sub {t} {a}, {b}",
    "mul": "mul {t} {a}, {b}",
    "neg": "sub {t} zeroinitializer, {a}",
    "less": "icmp slt {t} {a}, {b}",
    "less_equal": "icmp sle {t} {a}, {b}",
    "equal": "icmp eq {t} {a}, {b}",
    "div": "fdiv {t} {a}, {b}",
    "min": "fcmp olt {t} {a}, {b}; select {m} {0}, {t} {a}, {t} {b}",
    "max": "fcmp ogt {t} {a}, {b}; select {m} {0}, {t} {a}, {t} {b}",
    "abs": "call {t} @llvm.fabs.{suffix}({t} {a})",
    "floor": "call {t} @llvm.floor.{suffix}({t} {a})",
    "sqrt": "call {t} @llvm.sqrt.{suffix}({t} {a})",
    "mul_add": "call {t} @llvm.fmuladd.{suffix}({t} {a}, {t} {b}, {t} {c})",
    "mul_sub": "fneg {t} {c}; call {t} @llvm.fmuladd.{suffix}({t} {a}, {t} {b}, {t} {0})",
    "sub_mul": "fneg {t} {a}; call {t} @llvm.fmuladd.{suffix}({t} {0}, {t} {b}, {t} {c})",
    "select": "select {m} {a}, {t} {b}, {t} {c}",
    "and": "and {t} {a}, {b}",
    "or": "or {t} {a}, {b}",
    "xor": "xor {t} {a}, {b}",
    "not": "icmp eq {t} {a}, zeroinitializer",
    "shift_left": "shl {t} {a}, {b}",
    "shift_right": "ashr {t} {a}, {b}",
    # No processor divides integer vectors, but doubles hold them. The half keeps the quotient off the whole numbers.
    "mod": "sitofp {i} {a} to {d}; sitofp {i} {b} to {d}; fdiv {d} {one}, {1}; fadd {d} {0}, {half}; "
    "fmul {d} {3}, {2}; call {d} @llvm.floor.{wide}({d} {4}); fptosi {d} {5} to {i}; mul {i} {6}, {b}; "
    "sub {i} {a}, {7}",
    # LLVM turns a division by a constant into a product.
    "mod constant": "srem {i} {a}, {b}; icmp slt {i} {0}, zeroinitializer; add {i} {0}, {b}; "
    "select {m} {1}, {i} {2}, {i} {0}",
    "to_int": "fptosi {f} {a} to {i}; freeze {i} {0}",  # out of range gives some integer, never poison
    "to_float": "sitofp {i} {a} to {f}",
    "flip": "bitcast {f} {a} to {i}; xor {i} {0}, {b}; bitcast {i} {1} to {f}",
    "to_bits": "bitcast {f} {a} to {i}",
    "from_bits": "bitcast {i} {a} to {f}",
}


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
        words = {key: self.spell(element, is_vector) for key, element in _LETTERS.items()}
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
            return self.loop(value.detail, args, lambda inner: value.detail.interpret(inner, self.step))[1:]
        if value.op == "when":
            return self.when(value.detail, args)
        if value.op == "call":
            return self.call(value.detail, args)
        is_vector, last = any(arg.is_vector for arg in args), args[-1]
        words = {key: self.vector(arg) if is_vector else arg.text for key, arg in zip("abc", args, strict=False)}
        words |= self.words[is_vector] | {"t": self.spell(ELEMENTS[last.type], is_vector)}
        keys = f"{value.op} {last.type.name}", f"{value.op} {value.args[-1].op}", value.op
        written: list[str] = []
        for line in next(SPELLINGS[key] for key in keys if key in SPELLINGS).split("; "):
            written.append(self.add(line.format(*written, **words)))
        return Register(written[-1], value.type, is_vector)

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
        self.declare(f"{data} @{intrinsic}({data}, {picks})")
        entries = ", ".join(f"i32 {bits}" for bits in np.resize(column.rows().view(np.int32), lanes))
        held, parts = self.add(f"bitcast {integers} <{entries}> to {data}"), []
        for first in range(0, self.lanes, lanes):
            part = self.shuffle(whole, index, "poison", range(first, first + lanes))
            part = self.add(f"bitcast {integers} {part} to {picks}")
            part = self.add(f"call {data} @{intrinsic}({data} {held}, {picks} {part})")
            parts.append(self.add(f"bitcast {data} {part} to {integers}"))
        joined = self.shuffle(integers, parts[0], parts[-1], range(self.lanes))
        return self.add(f"bitcast {whole} {joined} to {self.spell(ELEMENTS[column.type])}")

    def gather(self, addresses: str, type: Type) -> str:
        spelled, pointers, mask = self.spell(ELEMENTS[type]), self.spell("ptr"), self.spell("i1")
        name = f"@llvm.masked.gather.v{self.lanes}{type.value}32.v{self.lanes}p0"
        self.declare(f"{spelled} {name}({pointers}, i32, {mask}, {spelled})")
        everywhere = self.vector(Register("1", Type.BOOL, is_vector=False))
        return self.add(f"call {spelled} {name}({pointers} {addresses}, i32 4, {mask} {everywhere}, {spelled} poison)")

    def loop(
        self, body: Function, args: list[Register], write_body: Callable[[list[Register]], list[Register]]
    ) -> list[Register]:
        """Returns the number of steps taken, then the final state."""
        steps, initial, inputs = args[0], args[1 : 1 + len(body.results)], args[1 + len(body.results) :]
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
        results = write_body([counter, *state, *inputs])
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
        initial = args[1 : 1 + len(body.results)]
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
