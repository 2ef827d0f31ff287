"""Print traced functions as code for people: named functions, named variables and real loops."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from ...compiler.ir import Function, Table, Value
from ...compiler.ops import Type
from ...compiler.pruning import prune
from ...compiler.trees import AXES
from . import copies, tables
from .dialects import Binding, Dialect, Spelling
from .syntax import Assignment, Block, Expression, Statement, Term, Variable, layout, spell, substitute, variables
from .text import INDENT, Names, broken, comment, wrapped

LONGEST_EXPRESSION = 72  # longer ones get a variable
TRANSPARENT = ("named", "within")
# What to call a value that is used twice and that its author did not name.
NOUNS = {"add": "sum", "sub": "difference", "mul": "product", "div": "ratio", "select": "choice", "floor": "whole"}
NOUNS |= {"sqrt": "root", "min": "lesser", "max": "greater", "abs": "size", "sin": "sine", "cos": "cosine"}
NOUNS |= {"rounded": "product"}
RESERVED = (
    *("abs", "cos", "exp", "floor", "log", "max", "min", "mix", "sin", "sqrt", "distance", "length", "step", "hash"),
    *("color", "flat", "half", "main", "noise", "normal", "point", "sample", "shared", "smooth", "vector", "u", "v"),
    *("lerp", "line", "linear", "matrix", "pass", "precise", "texture", "triangle"),  # HLSL
    *("constant", "device", "fragment", "kernel", "new", "signed", "thread", "vertex"),  # Metal
)
_OPPOSITE = {"add": "sub", "sub": "add"}
_MIRRORED = {"less": "greater", "less_equal": "greater_equal"}
_FOR = Spelling("for (int {0} = 0; {0} < {1}; {0}++)", needs=(Binding.ATOM, Binding.SUM))
_IF = Spelling("if ({0})")


class Printer:
    """Collects functions and whatever they use. Every name at file scope starts with the prefix.

    `supplied` says how to read each column of a table that the caller declares itself, such as a uniform.
    """

    def __init__(
        self,
        dialect: Dialect,
        prefix: str,
        taken: Collection[str] = (),
        textures: Collection[Table] = (),
        supplied: Mapping[Table, Sequence[Spelling]] | None = None,
    ) -> None:
        self.dialect, self.prefix, self.textures, self.supplied = dialect, prefix, textures, supplied or {}
        self.names = Names(f"{prefix}_{name}" for name in taken)
        self.printed: dict[Function | Table, str] = {}
        self.blocks: list[list[str]] = []

    def text(self) -> str:
        return "\n\n".join("\n".join(block) for block in self.blocks) + "\n"

    def function(self, function: Function, is_entry: bool = False) -> str:
        """Print a function once and return its name. It returns its first result; the rest are outputs.

        An entry keeps its signature, while the functions below it lose the parameters that they do not read.
        """
        function = prune(function) if is_entry else function
        if function not in self.printed:
            self.blocks.append(self._definition(function))
        return self.printed[function]

    def table(self, table: Table) -> str:
        if table not in self.printed:
            self.printed[table] = name = self.names.claim(f"{self.prefix}_{table.name}")
            self.blocks.append(tables.declaration(table, name, self.dialect, table in self.textures))
        return self.printed[table]

    def _definition(self, function: Function) -> list[str]:
        body, types = _Body(self), self.dialect.types
        inputs = list(map(Variable, (types[p.type] for p in function.parameters), function.parameter_names))
        outputs = list(map(Variable, (types[r.type] for r in function.results[1:]), function.result_names[1:]))
        returned, *others = body.run(function, inputs)
        statements = copies.merge([*body.statements, *map(Assignment, outputs, others)], variables(returned))
        last = statements[-1] if statements else None
        if isinstance(last, Assignment) and last.term and last.target is returned and returned.storage not in outputs:
            returned, statements = last.term, statements[:-1]

        self.printed[function] = name = self.names.claim(f"{self.prefix}_{function.name}")
        names = Names(body.names.taken | self.names.taken)
        for variable in (*inputs, *outputs):
            variable.name = names.claim(variable.name)
        parameters = [f"{v.type} {v.name}" for v in inputs]
        parameters += [f"{self.dialect.output_qualifier} {v.type} {v.name}" for v in outputs]
        arrays = [tables.declaration(table, local, self.dialect, False) for table, local in body.local_tables.items()]
        return [
            *comment(function.comment),
            *wrapped(f"{types[function.results[0].type]} {name}(", parameters, ")"),
            "{",
            *(INDENT + line for array in arrays for line in array),
            *layout(statements, names),
            *broken(f"return {spell(returned)};", INDENT),
            "}",
        ]


def _invocation(name: str, operands: Sequence[Term]) -> Expression:
    return Expression(Spelling(f"{name}({', '.join(['{}'] * len(operands))})"), tuple(operands))


class _Body:
    """Turns the values of one function, and those of its loops, into statements."""

    def __init__(self, printer: Printer) -> None:
        self.printer, self.dialect = printer, printer.dialect
        self.statements: list[Statement] = []
        self.names = Names(RESERVED)
        self.local_tables: dict[Table, str] = {}

    def run(self, function: Function, args: Sequence[Term]) -> list[Term]:
        usage = _Usage(function, self.dialect)
        return function.interpret(args, lambda value, operands: self.step(value, operands, usage))

    def variable(self, type: str, wish: str, term: Term | None) -> Variable:
        self.statements.append(Assignment(variable := Variable(type, wish), term, declares=True))
        return variable

    def settle(self, value: Value, term: Term, usage: "_Usage", noun: str | None = None) -> Term:
        """Give the term a variable if it has a name, is used twice or has grown long."""
        if value in usage.labels or usage.counts[value] > 1 or len(spell(term)) > LONGEST_EXPRESSION:
            noun = noun or ("test" if value.type is Type.BOOL else NOUNS.get(value.op, "term"))
            return self.variable(self.dialect.types[value.type], usage.labels.get(value, noun), term)
        return term

    def literal(self, literal: float, type: Type) -> Expression:
        text = self.dialect.booleans[int(literal)] if type is Type.BOOL else self.dialect.number(literal, type)
        return Expression(Spelling(text, Binding.PREFIX if text.startswith("-") else Binding.ATOM))

    def step(self, value: Value, args: list[Term], usage: "_Usage") -> Term | Sequence[Term]:
        op = value.op
        if op == "constant":
            return self.literal(value.detail, value.type)
        if op in TRANSPARENT:
            return args[0]
        if op in self.dialect.helpers:
            return self.settle(value, _invocation(self.printer.function(self.dialect.helpers[op]), args), usage)
        if op == "lookup":
            return self.lookup(value, args[0], usage)
        if op == "call":
            return self.call(value, args, usage)
        if op in ("loop", "when"):
            return self.region(value, args)
        if op in _OPPOSITE and -(2**31) < (amount := value.args[1].literal or 0) < 0:
            op, args = _OPPOSITE[op], [args[0], self.literal(-amount, value.type)]
        elif op in _MIRRORED and value.args[0].literal is not None:
            op, args = _MIRRORED[op], args[::-1]
        return self.settle(value, Expression(self.dialect.spelling(op, value.type), tuple(args)), usage)

    def lookup(self, value: Value, index: Term, usage: "_Usage") -> list[Term]:
        table: Table = value.detail
        noun = table.name.rpartition("_")[2]
        if table in self.printer.supplied:
            if table.length > 1 and not isinstance(index, Variable):
                index = self.variable("int", "row", index)
            return [Expression(column, (index,)) for column in self.printer.supplied[table]]
        if self.dialect.vectors:
            fetch = tables.row(table, self.printer.table(table), self.dialect, table in self.printer.textures)
            row = self.variable(tables.row_type(table, self.dialect), noun, Expression(fetch, (index,)))
            return [Expression(Spelling(f"{{0}}.{axis}"), (row,)) for axis in AXES] if table.width > 1 else [row]
        if table not in self.local_tables:
            self.local_tables[table] = self.names.claim(table.name)
        if table.cyclic:
            index = Expression(tables.wrapped_index(table), (index,))
        if table.width > 1 and not isinstance(index, Variable):
            index = self.variable("int", "row", index)
        columns: list[Term] = []
        for k, axis in enumerate(AXES[: table.width]):
            entry = Expression(tables.entry(table, self.local_tables[table], k), (index,))
            wish = f"{noun}_{axis}" if table.width > 1 else noun
            is_read = (value, k) in usage.results
            columns.append(self.variable(self.dialect.types[table.type], wish, entry) if is_read else entry)
        return columns

    def call(self, value: Value, args: list[Term], usage: "_Usage") -> Sequence[Term]:
        callee: Function = value.detail
        name, noun = self.printer.function(callee), re.sub(r"(_\dd|_gradient)+$", "", callee.name)
        results = [usage.results.get((value, index), value) for index in range(len(callee.results))]
        if len(results) == 1:
            return [self.settle(results[0], _invocation(name, args), usage, noun)]
        # An unnamed result takes after the one that it extends: `corner_dx` for `value_dx`, if `value` is `corner`.
        wishes = {"value": noun}
        for label, result in zip(callee.result_names, results, strict=True):
            stem = max((known for known in wishes if f"{label}_".startswith(f"{known}_")), key=len, default="")
            wishes[label] = usage.labels.get(result, wishes.get(stem, "") + label.removeprefix(stem))
        first, *others = zip(callee.results, callee.result_names, strict=True)
        outputs = [self.variable(self.dialect.types[result.type], wishes[label], None) for result, label in others]
        return [
            self.variable(self.dialect.types[first[0].type], wishes[first[1]], _invocation(name, [*args, *outputs])),
            *outputs,
        ]

    def region(self, value: Value, args: list[Term]) -> Sequence[Term]:
        body: Function = value.detail
        types = [self.dialect.types[result.type] for result in body.results]
        state = list(map(self.variable, types, body.result_names, args[1:]))
        if value.op == "loop":
            counter = Variable("int", body.parameter_names[0])
            block = Block(Expression(_FOR, (counter, args[0])), [], counter)
        else:
            # The test reads the state's copies, which frees the originals to be merged with them.
            copy_of = dict(zip(args[1:], state, strict=False))
            block = Block(Expression(_IF, (substitute(args[0], lambda v: copy_of.get(v, v)),)), [])
        outer, self.statements = self.statements, block.statements
        results = self.run(body, [block.counter or self.literal(True, Type.BOOL), *state, *args[1 + len(state) :]])
        block.statements += copies.simultaneous(zip(state, results, strict=True))
        self.statements = outer
        outer.append(block)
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
                _, _, inputs = value.detail.split(value.args)
                self.counts.update([*value.args, *inputs])  # inputs get variables
            elif value.op in dialect.spellings:
                template = dialect.spelling(value.op, value.type).template
                for position, arg in enumerate(value.args):
                    self.counts[arg] += template.count(f"{{{position}}}")
            else:
                self.counts.update(value.args)
