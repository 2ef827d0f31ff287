"""Write a loop's body in an order other than its own."""

from collections.abc import Sequence
from typing import Any

from ...compiler.ir import Value
from .instructions import Register, Writer


class Body:
    """One step of a loop. Each value is written when it is first asked for."""

    def __init__(self, writer: Writer, arguments: Sequence[Register]) -> None:
        self.writer, self.arguments = writer, arguments
        self.known: dict[Value, Any] = {}

    def get(self, value: Value) -> Any:
        if value.op == "parameter":
            return self.arguments[value.detail]
        if value not in self.known:
            self.known[value] = self.fetch(value)
        return self.known[value]

    def fetch(self, value: Value) -> Any:
        return self.compute(value)

    def compute(self, value: Value) -> Any:
        args = list(map(self.get, value.args))
        return args[0][value.detail] if value.op == "result" else self.writer.step(value, args)
