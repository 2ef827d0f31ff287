"""Let variables share storage, so that state is updated in place instead of copied in and out of each block."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from .syntax import Assignment, Block, Statement, Term, Variable, variables


def merge(statements: Sequence[Statement], read_later: Iterable[Variable] = ()) -> list[Statement]:
    """Assignments to variables from outside the block must come last in it."""
    mentions: defaultdict[Variable, list[int]] = defaultdict(list)
    for line, statement in enumerate(statements):
        if isinstance(statement, Block):
            statement.statements = merge(statement.statements)
        for variable in variables(statement):
            mentions[variable].append(line)
    for variable in read_later:
        mentions[variable].append(len(statements))
    declared: dict[Variable, tuple[int, Assignment]] = {}

    def move(variable: Variable, storage: Variable) -> None:
        declared.pop(variable)[1].declares = False
        variable.merged_into = storage
        mentions[storage] += mentions.pop(variable)

    for line, statement in enumerate(statements):
        if not isinstance(statement, Assignment):
            continue
        target = statement.target
        source = statement.term.storage if isinstance(statement.term, Variable) else None
        if statement.declares:
            # A new variable takes over from a finished one that it copies, or that has its name.
            forerunners = [v for v in declared if v is source or (v.name, v.type) == (target.name, target.type)]
            declared[target] = line, statement
            finished = [v for v in forerunners if max(mentions[v]) <= line]
            if finished:
                move(target, source if source in finished else finished[0])
        elif source in declared and not any(declared[source][0] < other < line for other in mentions[target]):
            # A variable that ends up copied out lives in its destination from the start.
            move(source, target)
    return [statement for statement in statements if not _is_idle(statement)]


def _is_idle(statement: Statement) -> bool:
    if isinstance(statement, Block) or statement.declares:
        return False
    term = statement.term
    return term is None or (isinstance(term, Variable) and term.storage is statement.target.storage)


def simultaneous(updates: Iterable[tuple[Variable, Term]]) -> list[Statement]:
    """Order assignments so that each reads the old values. Only a cycle needs a spare variable."""
    pending, ordered, deferred = dict(updates), list[Statement](), list[Statement]()
    while pending:
        read = {v for target, term in pending.items() for v in variables(term) if v is not target}
        target = next((target for target in pending if target not in read), next(iter(pending)))
        if target in read:
            spare = Variable(target.type, f"next_{target.name}")
            ordered.append(Assignment(spare, pending.pop(target), declares=True))
            deferred.append(Assignment(target, spare))
        else:
            ordered.append(Assignment(target, pending.pop(target)))
    return ordered + deferred
