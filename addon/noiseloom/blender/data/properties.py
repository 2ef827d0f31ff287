"""Blender properties derived from a record's declared parameters, and the way back."""

import zlib
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, TypeVar, cast

import bpy
import numpy as np

from ...parameters import Choice, Flag, Items, Number, Numbers, Parameter, Record, Section, Text
from .types import ID, Context, Operator, PropertyGroup

R = TypeVar("R", bound=Record)
Update = Callable[[PropertyGroup, Context], None]
props: Any = bpy.props  # The stubs say that these functions return nothing.
_UNITS = {"length": {"unit": "LENGTH"}, "angle": {"unit": "ROTATION"}, "share": {"subtype": "FACTOR"}}


def changed(_owner: PropertyGroup, _context: Context) -> None:
    """Having an update callback makes Blender tag the owner, also when a script sets the property."""


def enum_items(choices: Mapping[str, tuple[str, str]]) -> list[tuple[str, str, str, int]]:
    # Files store the number. Taking it from the name keeps it when choices are added or reordered.
    return [(name.upper(), *texts, zlib.crc32(name.encode()) & 0xFFFF) for name, texts in choices.items()]


def annotations(
    record: type[Record], groups: Mapping[type[Record], type] | None = None, update: Update | None = changed
) -> dict[str, Any]:
    """A property for each parameter, and `use_<key>` for each optional one. `groups` holds the nested records."""
    made: dict[str, Any] = {}
    for key, parameter in record.parameters().items():
        common: dict[str, Any] = {"name": parameter.label, "description": parameter.description}
        live = common | ({"update": update} if update else {})
        if parameter.optional:
            made[f"use_{key}"] = props.BoolProperty(**live)
        if isinstance(parameter, Section | Items):
            nest = props.PointerProperty if isinstance(parameter, Section) else props.CollectionProperty
            made[key] = nest(type=(groups or {})[parameter.record], **common)
        else:
            made[key] = _property(parameter, live)
    return made


def _property(parameter: Parameter, options: dict[str, Any]) -> Any:
    if isinstance(parameter, Choice):
        return props.EnumProperty(items=enum_items(parameter.choices), default=parameter.default.upper(), **options)
    options = options | {"default": parameter.default}
    if isinstance(parameter, Text):
        return props.StringProperty(**options)
    if isinstance(parameter, Flag):
        return props.BoolProperty(**options)
    assert isinstance(parameter, Number)
    ranges = (*parameter.limits, *(parameter.usual or parameter.limits))
    options |= dict(zip(("min", "max", "soft_min", "soft_max"), ranges, strict=True))
    if parameter.is_whole:
        return props.IntProperty(**options)
    options |= {"precision": 3, "step": 100 if parameter.unit == "angle" else 1, **_UNITS.get(parameter.unit, {})}
    if isinstance(parameter, Numbers):
        subtype = "EULER" if parameter.unit == "angle" else "XYZ"
        return props.FloatVectorProperty(size=len(parameter.default), **(options | {"subtype": subtype}))
    return props.FloatProperty(**options)


def overridable(declared: Any) -> Any:
    """Without this, a change to a library override's property is lost when the file is opened again."""
    by_position = {"NO_PROPERTY_NAME"} if declared.function is props.CollectionProperty else set()
    return declared.function(**declared.keywords | {"override": {"LIBRARY_OVERRIDABLE", *by_position}})


def group(name: str, properties: dict[str, Any]) -> type[PropertyGroup]:
    declared = {key: overridable(one) for key, one in properties.items()}
    return type(name, (PropertyGroup,), {"__annotations__": declared})


def all_values(settings: PropertyGroup) -> list[object]:
    """Also those that are switched off or do not go together. Datablocks count by their names."""

    def plain(value: Any) -> object:
        if isinstance(value, ID | PropertyGroup):
            return value.name if isinstance(value, ID) else all_values(value)
        return list(map(plain, value)) if hasattr(value, "__len__") and not isinstance(value, str) else value

    return [plain(getattr(settings, key)) for key in settings.__annotations__ if key != "active_layer"]


def write(source: Record, target: PropertyGroup) -> None:
    for key, parameter in source.parameters().items():
        value = getattr(source, key)
        if parameter.optional:
            setattr(target, f"use_{key}", value is not None)
            value = parameter.default if value is None else value
        if isinstance(parameter, Items):
            getattr(target, key).clear()
            for item in value:
                write(item, getattr(target, key).add())
        elif isinstance(parameter, Section):
            write(value, getattr(target, key))
        else:
            setattr(target, key, value.upper() if isinstance(parameter, Choice) else value)


def read(record: type[R], source: PropertyGroup | Operator) -> R:
    """Raises RecipeError if the values do not go together. Cheap while they stay the same."""
    made: R = _parsed(cast(Any, record), _snapshot(record, source))
    return made


def _snapshot(record: type[Record], source: PropertyGroup | Operator) -> tuple[Any, ...]:
    values: list[Any] = []
    for key, parameter in record.parameters().items():
        value = getattr(source, key)
        if parameter.optional and not getattr(source, f"use_{key}"):
            value = None
        elif isinstance(parameter, Items):
            value = tuple(_snapshot(parameter.record, item) for item in value)
        elif isinstance(parameter, Section):
            value = _snapshot(parameter.record, value)
        elif isinstance(parameter, Numbers):
            value = value[:]
        values.append(value)
    return tuple(values)


@lru_cache(maxsize=256)
def _parsed(record: Any, snapshot: tuple[Any, ...]) -> Any:
    return record.parse(_data(record, snapshot))


def _data(record: type[Record], snapshot: tuple[Any, ...]) -> dict[str, Any]:
    data: dict[str, Any] = {}
    for (key, parameter), value in zip(record.parameters().items(), snapshot, strict=True):
        if value is None:
            continue
        if isinstance(parameter, Items):
            data[key] = [_data(parameter.record, item) for item in value]
        elif isinstance(parameter, Section):
            data[key] = _data(parameter.record, value)
        elif isinstance(parameter, Numbers):
            data[key] = list(map(_as_typed, value))
        else:
            data[key] = _as_typed(value) if isinstance(value, float) else value
    return data


def _as_typed(number: float) -> float:
    """0.1 for the float32 nearest to 0.1, so that Blender and a recipe file give the same noise far away."""
    return float(str(np.float32(number)))
