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


def assign_material(slot: Any, material: Any) -> None:
    """For the slot's object only. A mesh that others share keeps its own."""
    if needs_copy(slot.id_data.data):
        slot.link = "OBJECT"
    slot.material = material


def unshared_material(slot: Any) -> Any:
    """The slot's material, which is copied first if a change to it would reach other objects."""
    if needs_copy(slot.material) or (slot.link == "DATA" and needs_copy(slot.id_data.data)):
        assign_material(slot, slot.material.copy())
    return slot.material
