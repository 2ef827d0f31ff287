"""Write the LLVM instructions for a flat function: vectors, or scalars where all lanes agree."""

import struct
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from ...compiler.ir import Function, Table, Value
from ...compiler.ops import Type
from .processors import Processor

ELEMENTS = {Type.FLOAT: "float", Type.INT: "i32", Type.BOOL: "i1"}

# Keyed by operation, or by operation and the type of its last operand. Each line is one instruction.
# {a} {b} {c} are the operands and {t} the last one's type; {f} {d} {i} {m} are float, double, integer
# and mask types of the same length; {0} {1} are the earlier lines.
SPELLINGS = {
    "add FLOAT": "fadd contract {t} {a}, {b}",
    "sub FLOAT": "fsub contract {t} {a}, {b}",
    "mul FLOAT": "fmul contract {t} {a}, {b}",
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
    "rounded": "call {t} @llvm.arithmetic.fence.{suffix}({t} {a})",
    "select": "select {m} {a}, {t} {b}, {t} {c}",
    "and": "and {t} {a}, {b}",
    "or": "or {t} {a}, {b}",
    "xor": "xor {t} {a}, {b}",
    "not": "icmp eq {t} {a}, zeroinitializer",
    "shift_left": "shl {t} {a}, {b}",
    "shift_right": "ashr {t} {a}, {b}",
    # No processor divides integer vectors; doubles hold them exactly.
    "mod": "sitofp {i} {a} to {d}; sitofp {i} {b} to {d}; fdiv {d} {0}, {1}; call {d} @llvm.floor.{wide}({d} {2}); "
    "fptosi {d} {3} to {i}; mul {i} {4}, {b}; sub {i} {a}, {5}",
    "to_int": "fptosi {f} {a} to {i}; freeze {i} {0}",  # out of range gives some integer, never poison
    "to_float": "sitofp {i} {a} to {f}",
    "to_bits": "bitcast {f} {a} to {i}",
    "from_bits": "bitcast {i} {a} to {f}",
}


class Register(NamedTuple):
    text: str
    type: Type
    is_vector: bool


def literal(number: float, type: Type) -> str:
    return "0x" + struct.pack(">d", number).hex() if type is Type.FLOAT else str(int(number))


class Writer:
    """Collects the body of one LLVM function, whose settings lie in table order behind `%settings`."""

    def __init__(self, processor: Processor, tables: Sequence[Table]) -> None:
        self.processor, self.lanes = processor, processor.lanes
        self.lines = ["entry:"]
        self.block = "entry"
        self.numbers = count()
        self.globals = [f"declare {t} @llvm.{name}.{suffix}({t})" for name, t, suffix in self._intrinsics()]
        self.addresses: dict[Table, str] = {}
        offset = 0
        for table in tables:
            if table.data is None:
                self.addresses[table] = self.add(f"getelementptr i32, ptr %settings, i64 {offset}")
                offset += table.length * table.width
            else:
                self.addresses[table] = name = f"@table{len(self.addresses)}"
                data = "".join(f"\\{byte:02x}" for byte in table.data)
                self.globals.append(f'{name} = private constant [{len(table.data)} x i8] c"{data}", align 4')

    def _intrinsics(self) -> list[tuple[str, str, str]]:
        return [
            (name, self.spell(element, is_vector), self.suffix(bits, is_vector))
            for name in ("fabs", "floor", "sqrt", "arithmetic.fence")
            for element, bits in (("float", 32), ("double", 64))
            for is_vector in (False, True)
        ]

    def spell(self, element: str, is_vector: bool = True) -> str:
        return f"<{self.lanes} x {element}>" if is_vector else element

    def suffix(self, bits: int, is_vector: bool) -> str:
        return f"v{self.lanes}f{bits}" if is_vector else f"f{bits}"

    def name(self) -> str:
        return f"n{next(self.numbers)}"

    def add(self, instruction: str) -> str:
        name = "%" + self.name()
        self.lines.append(f"{name} = {instruction}")
        return name

    def enter(self, block: str) -> None:
        self.lines.append(f"{block}:")
        self.block = block

    def declare(self, declaration: str) -> None:
        if declaration not in self.globals:
            self.globals.append(declaration)

    def vector(self, register: Register) -> str:
        if register.is_vector:
            return register.text
        element = ELEMENTS[register.type]
        if not register.text.startswith("%"):
            return "<" + ", ".join([f"{element} {register.text}"] * self.lanes) + ">"
        spelled = self.spell(element)
        first = self.add(f"insertelement {spelled} poison, {element} {register.text}, i32 0")
        return self.add(f"shufflevector {spelled} {first}, {spelled} poison, {self.spell('i32')} zeroinitializer")

    def step(self, value: Value, args: list[Register]) -> Register | list[Register]:
        if value.op == "constant":
            return Register(literal(value.detail, value.type), value.type, is_vector=False)
        if value.op == "lookup":
            return self.lookup(value.detail, args[0])
        if value.op in ("loop", "when"):
            return self.loop(value.detail, args) if value.op == "loop" else self.when(value.detail, args)
        is_vector = any(arg.is_vector for arg in args)
        elements = {"t": ELEMENTS[args[-1].type], "f": "float", "d": "double", "i": "i32", "m": "i1"}
        words = {key: self.spell(element, is_vector) for key, element in elements.items()}
        words |= {"suffix": self.suffix(32, is_vector), "wide": self.suffix(64, is_vector)}
        words |= {key: self.vector(arg) if is_vector else arg.text for key, arg in zip("abc", args, strict=False)}
        written: list[str] = []
        for line in SPELLINGS.get(f"{value.op} {args[-1].type.name}", SPELLINGS[value.op]).split("; "):
            written.append(self.add(line.format(*written, **words)))
        return Register(written[-1], value.type, is_vector)

    def lookup(self, table: Table, index: Register) -> list[Register]:
        element, indices = ELEMENTS[table.type], self.spell("i32", index.is_vector)
        spelled, permute = self.spell(element), self.processor.permute
        if permute and index.is_vector and table.cyclic and table.type is Type.FLOAT and table.length <= self.lanes:
            self.declare(f"declare {spelled} @{permute}({spelled}, {indices})")
            entries = ", ".join(f"float {literal(x, table.type)}" for x in np.resize(table.rows(), self.lanes))
            permuted = self.add(f"call {spelled} @{permute}({spelled} <{entries}>, {indices} {index.text})")
            return [Register(permuted, table.type, is_vector=True)]
        row = index.text
        if table.cyclic:
            mask = Register(str(table.length - 1), Type.INT, is_vector=False)
            row = self.add(f"and {indices} {row}, {self.vector(mask) if index.is_vector else mask.text}")
        loaded = []
        for column in range(table.width):
            start = self.add(f"getelementptr i32, ptr {self.addresses[table]}, i32 {column}")
            address = self.add(f"getelementptr [{table.width} x i32], ptr {start}, {indices} {row}")
            loaded.append(
                self.gather(address, table.type) if index.is_vector else self.add(f"load {element}, ptr {address}")
            )
        return [Register(text, table.type, index.is_vector) for text in loaded]

    def gather(self, addresses: str, type: Type) -> str:
        spelled, pointers, mask = self.spell(ELEMENTS[type]), self.spell("ptr"), self.spell("i1")
        name = f"@llvm.masked.gather.v{self.lanes}{type.value}32.v{self.lanes}p0"
        self.declare(f"declare {spelled} {name}({pointers}, i32, {mask}, {spelled})")
        everywhere = self.vector(Register("1", Type.BOOL, is_vector=False))
        return self.add(f"call {spelled} {name}({pointers} {addresses}, i32 4, {mask} {everywhere}, {spelled} poison)")

    def loop(self, body: Function, args: list[Register]) -> list[Register]:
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
        results = body.interpret([counter, *state, *inputs], self.step)
        following = [self.add(f"add i32 {counter.text}, 1"), *map(self.vector, results)]
        self.lines.append(f"br label %{head}")
        self.lines[phis_at:phis_at] = [
            f"{r.text} = phi {self.spell(ELEMENTS[r.type], r.is_vector)} [{start}, %{before}], [{then}, %{self.block}]"
            for r, start, then in zip([counter, *state], starts, following, strict=True)
        ]
        self.enter(after)
        return state

    def when(self, body: Function, args: list[Register]) -> list[Register]:
        initial = args[1 : 1 + len(body.results)]
        mask, needed, skipped = self.spell("i1"), self.vector(args[0]), [self.vector(start) for start in initial]
        types = [self.spell(ELEMENTS[start.type]) for start in initial]
        before, inside, after = self.block, self.name(), self.name()
        bits = self.add(f"bitcast {mask} {needed} to i{self.lanes}")
        self.lines.append(f"br i1 {self.add(f'icmp ne i{self.lanes} {bits}, 0')}, label %{inside}, label %{after}")
        self.enter(inside)
        # Selecting per lane keeps a sample's result independent of its neighbours.
        taken = [
            self.add(f"select {mask} {needed}, {t} {self.vector(result)}, {t} {old}")
            for t, result, old in zip(types, body.interpret(args, self.step), skipped, strict=True)
        ]
        last = self.block
        self.lines.append(f"br label %{after}")
        self.enter(after)
        return [
            Register(self.add(f"phi {t} [{old}, %{before}], [{new}, %{last}]"), start.type, is_vector=True)
            for t, old, new, start in zip(types, skipped, taken, initial, strict=True)
        ]
