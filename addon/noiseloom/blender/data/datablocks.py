"""Tell whether a datablock is ours to change, let go of one without losing it, and name one in an error."""

from collections.abc import Iterator
from contextlib import contextmanager

from .types import ID, Material, MaterialSlot, Object


@contextmanager
def naming(obj: Object) -> Iterator[None]:
    """Say which object an error inside the block is about."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{obj.name}: {error}") from None


def user_count(block: ID) -> int:
    return block.users - block.use_fake_user


def is_shared(block: ID) -> bool:
    return user_count(block) > 1


def needs_copy(block: ID) -> bool:
    """A change to it would reach other users, or is not possible in this file."""
    return is_shared(block) or not block.is_editable


def is_local(block: ID) -> bool:
    """Changes to a library override's mesh data are possible, but are lost when the file is opened again."""
    return bool(block.is_editable and not block.override_library)


def keep_if_unused(block: ID | None) -> None:
    """Call this after taking a datablock's user away. Blender does not save one that has none."""
    if block and not block.users and block.is_editable:
        block.use_fake_user = True


def assign_material(slot: MaterialSlot, material: Material) -> None:
    """For the slot's object only. A mesh that others share keeps its own material."""
    if needs_copy(slot.id_data.data):
        slot.link = "OBJECT"
    slot.material = material


def replace_active_material(obj: Object, material: Material) -> None:
    """The material that it replaces stays in the file."""
    if not obj.material_slots:
        obj.data.materials.append(None)
    slot = obj.material_slots[obj.active_material_index]
    replaced = slot.material
    assign_material(slot, material)
    keep_if_unused(replaced)


def unshared_material(slot: MaterialSlot) -> Material:
    """The slot's material, which is copied first if a change to it would reach other objects."""
    if needs_copy(slot.material) or (slot.link == "DATA" and needs_copy(slot.id_data.data)):
        assign_material(slot, slot.material.copy())
    return slot.material
