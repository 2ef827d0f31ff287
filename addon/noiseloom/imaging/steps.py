"""Long work is a generator that yields how many pixels it has just finished.

Its caller can show progress, do something else in between, or close it to cancel.
"""

import time
from collections.abc import Generator
from typing import Generic, TypeVar

T = TypeVar("T")
Steps = Generator[int, None, T]


class Task(Generic[T]):
    result: T

    def __init__(self, steps: Steps[T], pixels: int = 0) -> None:
        self.steps, self.pixels, self.done = steps, pixels, 0

    @property
    def progress(self) -> float:
        return min(self.done / max(self.pixels, 1), 1.0)

    def advance(self, seconds: float) -> bool:
        """Work for about this long. Returns whether `result` is there."""
        deadline = time.monotonic() + seconds
        try:
            while True:
                self.done += next(self.steps)
                if time.monotonic() >= deadline:
                    return False
        except StopIteration as stop:
            self.result = stop.value
            return True

    def finish(self) -> T:
        self.advance(float("inf"))
        return self.result

    def cancel(self) -> None:
        self.steps.close()
