"""Whether a datablock is ours to change."""

from typing import Any


def is_shared(block: Any) -> bool:
    return bool(block.users - block.use_fake_user > 1)


def needs_copy(block: Any) -> bool:
    """A change to it would reach other users, or is not possible in this file."""
    return is_shared(block) or not block.is_editable


def is_local(block: Any) -> bool:
    """Changes to a library override are possible, but are lost when the file is opened again."""
    return bool(block.is_editable and not block.override_library)
