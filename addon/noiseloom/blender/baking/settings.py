"""The scene's bake settings, which an operator's arguments override."""

from typing import Any

import bpy

from ...imaging.maps import MAPS
from ...imaging.settings import Area, Look
from .. import properties
from ..properties import props


def annotations() -> dict[str, Any]:
    made = properties.annotations(Area) | properties.annotations(Look)
    made["maps"] = props.EnumProperty(
        name="Maps",
        description="The maps to bake",
        items=[(name.upper(), kind.label, kind.description, 1 << bit) for bit, (name, kind) in enumerate(MAPS.items())],
        default={"HEIGHT", "NORMAL"},
        options={"ENUM_FLAG"},
    )
    return made


def as_arguments(declared: dict[str, Any]) -> dict[str, Any]:
    """The same properties for an operator: not remembered, and not clamped, so that a bad number is refused."""
    made = {}
    for key, deferred in declared.items():
        keywords = {name: value for name, value in deferred.keywords.items() if name not in ("min", "max", "update")}
        made[key] = deferred.function(**keywords | {"options": keywords.get("options", set()) | {"SKIP_SAVE"}})
    return made


def complete(operator: Any, scene: Any) -> None:
    """Give each argument that was left out the panel's value."""
    given = {key for key in NoiseloomBake.__annotations__ if operator.properties.is_property_set(key)}
    for key in NoiseloomBake.__annotations__.keys() - given:
        if hasattr(operator.properties, key):
            is_implied = key.startswith("use_") and key.removeprefix("use_") in given
            setattr(operator, key, is_implied or getattr(scene.noiseloom_bake, key))


def chosen_maps(source: Any) -> list[str]:
    if not source.maps:
        raise ValueError("No map is chosen")
    return [name for name in MAPS if name.upper() in source.maps]


NoiseloomBake = properties.group("NoiseloomBake", annotations())
CLASSES = (NoiseloomBake,)
PROPERTIES = ((bpy.types.Scene, "noiseloom_bake", props.PointerProperty(type=NoiseloomBake)),)
