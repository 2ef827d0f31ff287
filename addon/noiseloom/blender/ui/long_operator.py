"""An operator whose work may take long. In a window it shows progress, lets other events through, and stops on Esc."""

import math
from typing import Any, cast

import bpy

from ...imaging.steps import Task
from ..data.types import Context, Event, Outcome, current_context
from .base_operator import Operator

QUICK_SECONDS = 0.25  # Work that ends by then needs no progress bar.
SLICE_SECONDS = 0.05

running: list[Task[Any]] = []
_timers: list[bpy.types.Timer] = []


class LongOperator(Operator):
    """Subclasses write `begin`, which checks the input and returns the work, and `end`, which uses its result."""

    task = cast("Task[Any] | None", None)  # Blender would take an annotation for a property

    def begin(self, context: Context) -> Task[Any]:
        raise NotImplementedError

    def end(self, context: Context, result: Any) -> None:
        raise NotImplementedError

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return "A bake is running; wait for it, or press Esc" if running else super().obstacle(context)

    def invoke(self, context: Context, _event: Event) -> Outcome:
        return self.execute(context)

    def run(self, context: Context) -> None:
        """Do a slice of the work, and use its result if that was the last."""
        is_first, may_wait = self.task is None, self.options.is_invoke and not self.options.is_repeat and context.area
        task = self.task or self.begin(context)
        self.task = None  # Blender keeps the operator, which must not keep the pixels, even if this fails.
        if task.advance((QUICK_SECONDS if may_wait else math.inf) if is_first else SLICE_SECONDS):
            self.end(context, task.result)
        else:
            self.task = task

    def execute(self, context: Context) -> Outcome:
        outcome = super().execute(context)
        if self.task is None:
            return outcome
        running.append(self.task)
        _timers.append(context.window_manager.event_timer_add(0.001, window=context.window))
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Outcome:
        if event.type == "ESC" and event.value == "PRESS":
            self.cancel(context)
            self.report({"INFO"}, "The bake was canceled")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        try:
            outcome = super().execute(context)
        finally:
            if self.task is None:
                self.cancel(context)
        if self.task is None:
            return outcome
        _show_status(context, f"{self.bl_label}: {self.task.progress:.0%}. Press Esc to cancel")
        return {"PASS_THROUGH"}

    def cancel(self, _context: Context) -> None:
        """Blender calls this too, when it closes the window or the file."""
        self.task = None
        stop()


def _show_status(context: Context, text: str | None) -> None:
    if context.workspace:
        context.workspace.status_text_set(text)
    for area in context.screen.areas if context.screen else ():
        for region in area.regions:
            if region.type == "UI":
                region.tag_redraw()


def stop() -> None:
    context = current_context()
    while running:
        running.pop().cancel()
        context.window_manager.event_timer_remove(_timers.pop())
        _show_status(context, None)
