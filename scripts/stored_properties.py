"""What a .blend file relies on in the add-on's properties.

A file stores values by name, choices by number, and nothing for a property that was left at its default.
"""

from collections.abc import Iterator
from typing import Any

from noiseloom.blender import registration


def stored_properties() -> dict[str, Any]:
    """By path, as JSON data. The add-on must be registered."""
    roots = [entry[:2] for module in registration.MODULES for entry in getattr(module, "PROPERTIES", ())]
    roots = [(owner, name) for owner, name in roots if owner.__name__ != "WindowManager"]  # which is not saved
    return dict(entry for owner, name in roots for entry in _facts(owner.__name__, owner.bl_rna.properties[name]))


def _facts(parent: str, prop: Any) -> Iterator[tuple[str, Any]]:
    path = f"{parent}.{prop.identifier}"
    if prop.type in ("POINTER", "COLLECTION"):
        yield path, [prop.type]
        for inner in prop.fixed_type.properties if prop.fixed_type.identifier.startswith("Noiseloom") else ():
            yield from _facts(path, inner) if inner.identifier != "rna_type" else ()
    elif prop.type == "ENUM":
        yield path, [prop.type, sorted(prop.default_flag) if prop.is_enum_flag else prop.default]
        yield from ((f"{path}.{item.identifier}", item.value) for item in prop.enum_items)
    else:
        yield path, [prop.type, list(prop.default_array) if getattr(prop, "is_array", False) else prop.default]
