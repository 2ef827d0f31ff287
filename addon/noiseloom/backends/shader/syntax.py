"""The statements of a shader function, and their layout as text."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, zip_longest
from typing import NamedTuple, TypeAlias

from .dialects import Binding, Spelling
from .text import INDENT, Names, broken

_COMPOUND = {f"{{0}} {symbol} {{1}}": f"{symbol}=" for symbol in "+-*/^"}


@dataclass(eq=False)
class Variable:
    type: str
    name: str  # a wish, until its declaration is laid out
    merged_into: Variable | None = None

    @property
    def storage(self) -> Variable:
        return self.merged_into.storage if self.merged_into else self


class Expression(NamedTuple):
    spelling: Spelling
    operands: tuple[Term, ...] = ()


Term: TypeAlias = Variable | Expression


@dataclass
class Assignment:
    target: Variable
    term: Term | None  # None declares a variable for a call to fill
    declares: bool = False


@dataclass
class Block:
    opening: Expression
    statements: list[Statement]
    counter: Variable | None = None


Statement: TypeAlias = Assignment | Block


def variables(part: Term | Statement | None) -> Iterator[Variable]:
    """Every mention of a variable."""
    if isinstance(part, Variable):
        yield part.storage
    elif isinstance(part, Expression):
        for operand in part.operands:
            yield from variables(operand)
    elif part is not None:
        for inner in (part.target, part.term) if isinstance(part, Assignment) else (part.opening, *part.statements):
            yield from variables(inner)


def substitute(term: Term, replacement: Callable[[Variable], Term]) -> Term:
    if isinstance(term, Variable):
        return replacement(term)
    return Expression(term.spelling, tuple(substitute(operand, replacement) for operand in term.operands))


def spell(term: Term, needs: int = Binding.CHOICE) -> str:
    if isinstance(term, Variable):
        return term.storage.name
    template, binding, operand_needs = term.spelling
    pairs = zip_longest(term.operands, operand_needs[: len(term.operands)])
    text = template.format(*(spell(operand, least or 0) for operand, least in pairs))
    return text if binding >= needs else f"({text})"


def layout(statements: Sequence[Statement], names: Names, indent: str = INDENT) -> list[str]:
    """Lines of text. A name is taken only until its block ends."""
    lines: list[str] = []
    for blank_type, group in groupby(statements, _blank_type):
        if blank_type:
            blanks = [_declare(s.target, names) for s in group if isinstance(s, Assignment)]
            lines += broken(f"{blank_type} {', '.join(blanks)};", indent)
            continue
        for statement in group:
            if isinstance(statement, Assignment):
                lines += broken(_assignment(statement, names), indent)
                continue
            inner = Names(names.taken)
            if statement.counter:
                _declare(statement.counter, inner)
            lines += broken(spell(statement.opening) + " {", indent)
            lines += [*layout(statement.statements, inner, indent + INDENT), indent + "}"]
    return lines


def _blank_type(statement: Statement) -> str | None:
    return statement.target.type if isinstance(statement, Assignment) and statement.term is None else None


def _declare(variable: Variable, names: Names) -> str:
    variable.name = names.claim(variable.name)
    return variable.name


def _assignment(statement: Assignment, names: Names) -> str:
    target, term = statement.target.storage, statement.term
    assert term is not None
    if statement.declares:
        return f"{target.type} {_declare(target, names)} = {spell(term)};"
    if isinstance(term, Expression) and term.spelling.template in _COMPOUND:
        left, right = term.operands
        if isinstance(left, Variable) and left.storage is target:
            return f"{target.name} {_COMPOUND[term.spelling.template]} {spell(right)};"
    return f"{target.name} = {spell(term)};"
