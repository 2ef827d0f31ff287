"""Objects that use another datablock's result. They compute nothing, but that result needs to know of them."""

from ..data import modifiers
from ..data.types import ID, Object
from ..nodes import osl_coordinates
from .result import Result


class Borrower(Result[Object]):
    """A Boolean garbles its operand's exact normals, and an OSL material takes its objects' coordinates."""

    collection = "objects"

    @staticmethod
    def applies_to(block: Object) -> bool:
        return bool(_borrowed(block))

    def sources(self, block: Object) -> list[ID]:
        return _borrowed(block)


def _borrowed(obj: Object) -> list[ID]:
    materials = [slot.material for slot in obj.material_slots if osl_coordinates.is_placed(slot.material)]
    return [*modifiers.operands(obj), *materials]
