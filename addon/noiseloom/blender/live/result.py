"""What the scheduler asks of each kind of result."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from types import GenericAlias
from typing import TYPE_CHECKING, ClassVar, Generic

from ..data.evaluation import Block
from ..data.types import ID, Depsgraph, Scene, blend_data


@dataclass(frozen=True)
class Round:
    """One pass over the results that are due."""

    scene: Scene
    depsgraph: Depsgraph
    deadline: float = math.inf  # In a window, work that can be split stops at this time and goes on after a redraw.
    is_new_frame: bool = False
    is_for_file: bool = False  # The file is being saved or was just opened, so hidden objects count too.

    @property
    def is_render(self) -> bool:
        return self.depsgraph.mode == "RENDER"

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()


class Result(ABC, Generic[Block]):
    """What is remembered of one datablock that follows others. It holds no Blender data, which undo would free."""

    collection: ClassVar[str]  # The collection of `bpy.data` in which such datablocks are.

    if not TYPE_CHECKING:
        # Generic's cache would keep this class for ever, and with it bpy, which as a module then hangs at exit in 4.5.
        __class_getitem__ = classmethod(GenericAlias)

    def __init__(self, block: Block) -> None:
        self.uid, self.name = block.session_uid, block.name
        self.source_uids: set[int] = set()
        self.problem = ""  # Why it is not up to date, if it is not.
        self.follows_time = False  # Blender reports keyframes as changes, but not that the recipe's own time has moved.
        self.is_animated = False  # A render may have to change it between frames.
        self.is_unfinished = False  # It asks for another turn in the next round.

    def find(self) -> Block | None:
        blocks = getattr(blend_data(), self.collection)
        block: Block | None = blocks.get(self.name)
        if block is None or block.session_uid != self.uid:
            block = next((other for other in blocks if other.session_uid == self.uid), None)
            self.name = block.name if block else self.name
        return block

    @staticmethod
    @abstractmethod
    def applies_to(block: Block) -> bool: ...

    @abstractmethod
    def sources(self, block: Block) -> Iterable[ID | None]:
        """The other datablocks that it depends on."""

    def notice(self, reshaped: set[int] | None) -> None:
        """Hear whose geometry has changed, by `session_uid`. After an undo that is unknown, and so None."""

    def has_changed_unreported(self) -> bool:
        """The timer asks this often, for what Blender tells no handler. It has to be quick."""
        return False

    def update(self, block: Block, now: Round) -> None:
        """Compute what is out of date. An exception becomes the problem, and the last good result stays."""

    def store(self, block: Block) -> None:
        """Put into the file whatever is only in memory."""
