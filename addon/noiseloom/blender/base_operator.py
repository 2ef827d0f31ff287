"""What every operator shares."""

from typing import Any

import bpy


class Operator(bpy.types.Operator):
    """Subclasses write `run`, which checks before it changes anything. Bad input becomes a message."""

    bl_options = {"REGISTER", "UNDO"}

    def run(self, context: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> set[Any]:
        try:
            self.run(context)
        except (ValueError, OSError) as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        """Why the operator cannot run now, if it cannot."""
        return None

    @classmethod
    def poll(cls, context: Any) -> bool:
        if reason := cls.obstacle(context):
            cls.poll_message_set(reason)
        return not reason
