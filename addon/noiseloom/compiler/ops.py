"""The primitive operations: their types and their reference meaning, in NumPy."""

from collections.abc import Callable
from enum import Enum
from typing import Any, NamedTuple

import numpy as np


class Type(Enum):
    FLOAT = "f"
    INT = "i"  # 32 bits, signed, wrapping
    BOOL = "b"

    __hash__ = object.__hash__  # every traced value hashes its type, and Enum's own hash is slow

    @property
    def dtype(self) -> Any:
        return _DTYPES[self]


_DTYPES = {Type.FLOAT: np.float32, Type.INT: np.int32, Type.BOOL: np.bool_}


class Op(NamedTuple):
    operands: str  # a letter of `Type` each; "T" is any one type, the same throughout
    result: str
    meaning: Callable[..., Any]


OPS = {
    "add": Op("TT", "T", np.add),
    "sub": Op("TT", "T", np.subtract),
    "mul": Op("TT", "T", np.multiply),
    "neg": Op("T", "T", np.negative),
    "div": Op("ff", "f", np.divide),
    "min": Op("ff", "f", np.minimum),
    "max": Op("ff", "f", np.maximum),
    "mix": Op("fff", "f", lambda a, b, t: a + t * (b - a)),
    "abs": Op("f", "f", np.abs),
    "floor": Op("f", "f", np.floor),
    "sqrt": Op("f", "f", np.sqrt),
    "exp": Op("f", "f", np.exp),
    "log": Op("f", "f", np.log),
    "sin": Op("f", "f", np.sin),
    "cos": Op("f", "f", np.cos),
    "less": Op("TT", "b", np.less),
    "less_equal": Op("TT", "b", np.less_equal),
    "equal": Op("TT", "b", np.equal),
    "select": Op("bTT", "T", np.where),
    "and": Op("TT", "T", np.bitwise_and),
    "or": Op("TT", "T", np.bitwise_or),
    "not": Op("b", "b", np.logical_not),
    "xor": Op("ii", "i", np.bitwise_xor),
    "shift_left": Op("ii", "i", np.left_shift),
    "shift_right": Op("ii", "i", np.right_shift),  # keeps the sign
    "mod": Op("ii", "i", np.mod),  # floored; the divisor is positive
    "to_int": Op("f", "i", lambda x: x.astype(np.int32)),  # toward zero
    "to_float": Op("i", "f", lambda i: i.astype(np.float32)),
    # OSL cannot reinterpret bits, so only the machine-code back end uses these two.
    "to_bits": Op("f", "i", lambda x: x.view(np.int32)),
    "from_bits": Op("i", "f", lambda i: i.view(np.float32)),
    # These return their first operand and tell a pass something about it: see `language`.
    "rounded": Op("f", "f", lambda x: x),
    "within": Op("fff", "f", lambda x, _low, _high: x),
    "named": Op("T", "T", lambda x: x),
}
