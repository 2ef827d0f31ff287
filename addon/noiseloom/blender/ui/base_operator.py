"""What every operator shares."""

from ..data import types
from ..data.types import Context, Outcome


class Operator(types.Operator):
    """Subclasses write `run`, which checks before it changes anything. Bad input becomes a message."""

    bl_options = {"REGISTER", "UNDO"}

    def run(self, context: Context) -> None:
        raise NotImplementedError

    def execute(self, context: Context) -> Outcome:
        try:
            self.run(context)
        except (ValueError, OSError) as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        """Why the operator cannot run now, if it cannot."""
        return None

    @classmethod
    def poll(cls, context: Context) -> bool:
        if reason := cls.obstacle(context):
            cls.poll_message_set(reason)
        return not reason
