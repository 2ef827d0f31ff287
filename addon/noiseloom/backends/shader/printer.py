"""Print traced functions as code for people: named functions, named variables and real loops."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ...compiler.ir import Function, Table, Value
from ...compiler.ops import Type
from . import tables
from .dialects import Binding, Dialect
from .text import INDENT, Names, comment, number, wrapped

LONGEST_EXPRESSION = 72  # longer ones get a variable
TRANSPARENT = ("named", "rounded", "within")
# What to call a value that is used twice and that its author did not name.
NOUNS = {"add": "sum", "sub": "difference", "mul": "product", "div": "ratio", "select": "choice", "floor": "whole"}
RESERVED = ("main", "length", "distance", "step", "noise", "point", "normal", "vector", "color", "hash", "u", "v")


class Expression(NamedTuple):
    text: str
    binding: int = Binding.ATOM

    def operand(self, needs: int) -> str:
        return self.text if self.binding >= needs else f"({self.text})"


class Printer:
    """Collects functions and whatever they use. Every name at file scope starts with the prefix."""

    def __init__(
        self, dialect: Dialect, prefix: str, taken: Collection[str] = (), textures: Collection[Table] = ()
    ) -> None:
        self.dialect, self.prefix, self.textures = dialect, prefix, textures
        self.names = Names(f"{prefix}_{name}" for name in taken)
        self.printed: dict[Function | Table, str] = {}
        self.blocks: list[list[str]] = []

    def text(self) -> str:
        return "\n\n".join("\n".join(block) for block in self.blocks) + "\n"

    def function(self, function: Function, is_entry: bool = False) -> str:
        """Print a function once and return its name. It returns its first result; the rest are outputs.

        Only an entry keeps the parameters that it does not read.
        """
        if function not in self.printed:
            body, read = _Body(self), set(function.schedule)
            types, qualifier = self.dialect.types, self.dialect.output_qualifier
            inputs = [body.names.claim(name) for name in function.parameter_names]
            outputs = [body.names.claim(name) for name in function.result_names[1:]]
            returned, *others = body.run(function, [Expression(name) for name in inputs])
            lines = body.lines + [f"{name} = {other.text};" for name, other in zip(outputs, others, strict=True)]
            parameters = [
                f"{types[p.type]} {name}"
                for p, name in zip(function.parameters, inputs, strict=True)
                if is_entry or p in read
            ]
            parameters += [
                f"{qualifier} {types[r.type]} {n}" for r, n in zip(function.results[1:], outputs, strict=True)
            ]
            self.printed[function] = name = self.names.claim(f"{self.prefix}_{function.name}")
            self.blocks.append(
                [
                    *comment(function.comment),
                    *wrapped(f"{types[function.results[0].type]} {name}(", parameters, ")"),
                    "{",
                    *(INDENT + line for line in (*body.declarations, *lines, f"return {returned.text};")),
                    "}",
                ]
            )
        return self.printed[function]

    def table(self, table: Table) -> str:
        if table not in self.printed:
            self.printed[table] = name = self.names.claim(f"{self.prefix}_{table.name}")
            self.blocks.append(tables.declaration(table, name, self.dialect, table in self.textures))
        return self.printed[table]


class _Body:
    """The statements of one shader function, with those of its loops."""

    def __init__(self, printer: Printer) -> None:
        self.printer, self.dialect = printer, printer.dialect
        self.names = Names(RESERVED)
        self.lines: list[str] = []
        self.declarations: list[str] = []
        self.local_tables: dict[Table, str] = {}

    def run(self, function: Function, args: Sequence[Expression]) -> list[Expression]:
        usage = _Usage(function, self.dialect)
        return function.interpret(args, lambda value, operands: self.step(value, operands, usage))

    def variable(self, type: str, wish: str, text: str) -> Expression:
        name = self.names.claim(wish)
        self.lines.append(f"{type} {name} = {text};")
        return Expression(name)

    def settle(self, value: Value, expression: Expression, usage: "_Usage", noun: str | None = None) -> Expression:
        """Give the expression a variable if it has a name, is used twice or has grown long."""
        if value in usage.labels or usage.counts[value] > 1 or len(expression.text) > LONGEST_EXPRESSION:
            noun = noun or ("test" if value.type is Type.BOOL else NOUNS.get(value.op, "term"))
            return self.variable(self.dialect.types[value.type], usage.labels.get(value, noun), expression.text)
        return expression

    def step(self, value: Value, args: list[Expression], usage: "_Usage") -> Expression | list[Expression]:
        if value.op == "constant":
            text = self.dialect.booleans[value.detail] if value.type is Type.BOOL else number(value.detail, value.type)
            return Expression(text, Binding.PREFIX if text.startswith("-") else Binding.ATOM)
        if value.op in TRANSPARENT:
            return args[0]
        if value.op == "lookup":
            return self.lookup(value.detail, args[0])
        if value.op == "call":
            return self.call(value, args, usage)
        if value.op in ("loop", "when"):
            return self.region(value, args)
        spelling = self.dialect.spelling(value)
        text = spelling.template.format(*map(Expression.operand, args, spelling.needs))
        return self.settle(value, Expression(text, spelling.binding), usage)

    def lookup(self, table: Table, index: Expression) -> list[Expression]:
        if self.dialect.vectors:
            name = self.printer.table(table)
        elif (name := self.local_tables.get(table, "")) == "":
            self.local_tables[table] = name = self.names.claim(table.name)
            self.declarations += tables.declaration(table, name, self.dialect, is_texture=False)
        row = tables.read(table, name, index.operand(Binding.PREFIX), self.dialect, table in self.printer.textures)
        variable = self.variable(row.type, table.name.rpartition("_")[2] + "_row" * (table.width > 1), row.expression)
        return [Expression(column.format(variable.text)) for column in row.columns]

    def call(self, value: Value, args: list[Expression], usage: "_Usage") -> list[Expression]:
        callee: Function = value.detail
        name, noun = self.printer.function(callee), re.sub(r"(_\dd|_gradient)+$", "", callee.name)
        results = [usage.results.get((value, index), value) for index in range(len(callee.results))]
        read = set(callee.schedule)
        operands = [arg.text for parameter, arg in zip(callee.parameters, args, strict=True) if parameter in read]
        if len(results) == 1 and len(text := f"{name}({', '.join(operands)})") <= LONGEST_EXPRESSION:
            return [self.settle(results[0], Expression(text), usage, noun)]
        # Unnamed results take after the first: `corner` and `corner_dx` for `value` and `value_dx`.
        stem = self.names.claim(usage.labels.get(results[0], callee.result_names[0].replace("value", noun)))
        wishes = [label.replace(callee.result_names[0], stem).replace("value", noun) for label in callee.result_names]
        outputs = [self.names.claim(usage.labels.get(r, wish)) for r, wish in zip(results[1:], wishes[1:], strict=True)]
        types = [self.dialect.types[result.type] for result in callee.results]
        for type in dict.fromkeys(types[1:]):
            self.lines += wrapped(f"{type} ", [o for o, t in zip(outputs, types[1:], strict=True) if t == type], ";")
        self.lines += wrapped(f"{types[0]} {stem} = {name}(", operands + outputs, ");")
        return [Expression(variable) for variable in (stem, *outputs)]

    def region(self, value: Value, args: list[Expression]) -> list[Expression]:
        body: Function = value.detail
        types = [self.dialect.types[result.type] for result in body.results]
        state = [
            self.variable(*entry, start.text) for *entry, start in zip(types, body.result_names, args[1:], strict=False)
        ]
        if value.op == "loop":
            control = Expression(self.names.claim(body.parameter_names[0]))
            opening = f"for (int {control.text} = 0; {control.text} < {args[0].operand(Binding.SUM)}; {control.text}++) {{"
        else:
            control, opening = args[0], f"if ({args[0].text}) {{"
        outer, self.lines = self.lines, []
        results = self.run(body, [control, *state, *args[1 + len(state) :]])
        updates: dict[str, str] = {}
        for type, variable, result in zip(types, state, results, strict=True):
            # All of the state changes at once, so nothing may read a variable that was already assigned.
            is_stale = not updates.keys().isdisjoint(re.findall(r"\w+", result.text))
            if result != variable:
                updates[variable.text] = (
                    self.variable(type, f"next_{variable.text}", result.text) if is_stale else result
                ).text
        inner = self.lines + [f"{name} = {text};" for name, text in updates.items()]
        self.lines = [*outer, opening, *(INDENT + line for line in inner), "}"]
        return state


class _Usage:
    """For one function: each value's name and how often the text will mention it."""

    def __init__(self, function: Function, dialect: Dialect) -> None:
        self.labels: dict[Value, str] = {}
        self.results = {(value.args[0], value.detail): value for value in function.schedule if value.op == "result"}
        self.counts = Counter(function.results)
        for value in reversed(function.schedule):
            if value.op in TRANSPARENT:
                self.counts[value.args[0]] += self.counts[value]
                if label := value.detail or self.labels.get(value):
                    self.labels[value.args[0]] = label
            elif value.op in ("loop", "when"):
                self.counts.update(value.args + value.args[1 + len(value.detail.results) :])  # inputs get variables
            elif value.op in dialect.spellings:
                template = dialect.spelling(value).template
                for position, arg in enumerate(value.args):
                    self.counts[arg] += template.count(f"{{{position}}}")
            else:
                self.counts.update(value.args)
