"""Declare a setting once, on a dataclass field. Validation, JSON, Blender's properties and the reference follow."""

import difflib
import math
import numbers
import reprlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, NoReturn, Self

import numpy as np

SIZES = (-1e6, 1e6)  # the limits of a length or a value that has no natural ones


class RecipeError(ValueError):
    """Settings that cannot be used. The message names the layer, the key and what is allowed."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Say where in the recipe an error inside the block arose."""
    try:
        yield
    except RecipeError as error:
        raise RecipeError(f"{place}: {error}") from None


def hint(word: object, known: Iterable[str]) -> str:
    spellings = {name.lower(): name for name in known}
    nearest = difflib.get_close_matches(str(word).lower(), spellings, n=1)
    return f" (did you mean '{spellings[nearest[0]]}'?)" if nearest else ""


@dataclass(frozen=True)
class Parameter:
    label: str
    description: str
    default: Any
    optional: bool = field(default=False, kw_only=True)  # None, for off, until set; `default` is then the first value

    @property
    def allowed(self) -> str:
        raise NotImplementedError

    def clean(self, key: str, value: Any) -> Any:
        """The value in its one stored form."""
        raise NotImplementedError

    def plain(self, value: Any) -> Any:
        """A stored value as JSON data."""
        return value

    def refuse(self, key: str, value: Any, advice: str = "") -> NoReturn:
        allowed = self.allowed + " (or null, for off)" * self.optional
        raise RecipeError(f"'{key}' must be {allowed}, not {reprlib.repr(value)}{advice}")


@dataclass(frozen=True)
class Number(Parameter):
    """Whole if its default is an int."""

    limits: tuple[float, float]
    usual: tuple[float, float] | None = None  # a slider's range
    unit: str = ""  # "length", "angle" (radians), "time" or "share"

    @property
    def is_whole(self) -> bool:
        return isinstance(self.default, int)

    @property
    def allowed(self) -> str:
        return f"a {'whole ' * self.is_whole}number from {self.span}"

    @property
    def span(self) -> str:
        return " to ".join(f"{end:,.0f}" if end % 1 == 0 and abs(end) < 1e10 else f"{end:g}" for end in self.limits)

    def accepts(self, value: Any) -> bool:
        is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
        return is_number and self.limits[0] <= value <= self.limits[1] and not (self.is_whole and value % 1)

    def clean(self, key: str, value: Any) -> Any:
        if not self.accepts(value):
            self.refuse(key, value, "; write numbers without quotes" * isinstance(value, str))
        return int(value) if self.is_whole else float(value)

    def plain(self, value: Any) -> Any:
        return int(value) if value == math.floor(value) else value


@dataclass(frozen=True)
class Numbers(Number):
    """A vector. Axes left out after the second keep their default."""

    @property
    def allowed(self) -> str:
        return f"a list of 2 to {len(self.default)} numbers from {self.span}"

    def clean(self, key: str, value: Any) -> Any:
        items = value.tolist() if isinstance(value, np.ndarray) else value
        is_vector = isinstance(items, list | tuple) and 2 <= len(items) <= len(self.default)
        if not (is_vector and all(map(self.accepts, items))):
            self.refuse(key, value)
        return (*map(float, items), *self.default[len(items) :])

    def plain(self, value: Any) -> Any:
        return [Number.plain(self, item) for item in value]


@dataclass(frozen=True)
class Flag(Parameter):
    allowed = "true or false"

    def clean(self, key: str, value: Any) -> Any:
        return value if isinstance(value, bool) else self.refuse(key, value)


@dataclass(frozen=True)
class Text(Parameter):
    longest = 256
    allowed = f"text of at most {longest} characters, none of them null"

    def clean(self, key: str, value: Any) -> Any:
        # Blender's strings hold neither a null nor half of a surrogate pair.
        is_text = isinstance(value, str) and not any(c == "\0" or "\ud800" <= c <= "\udfff" for c in value)
        return value if is_text and len(value) <= self.longest else self.refuse(key, value)


@dataclass(frozen=True)
class Choice(Parameter):
    choices: Mapping[str, tuple[str, str]]  # each one's label and description

    @property
    def allowed(self) -> str:
        return "one of " + ", ".join(self.choices)

    def clean(self, key: str, value: Any) -> Any:
        word = value.strip().lower() if isinstance(value, str) else None
        return word if word in self.choices else self.refuse(key, value, hint(value, self.choices))


@dataclass(frozen=True)
class Section(Parameter):
    record: type["Record"]
    allowed = "an object"

    def clean(self, key: str, value: Any) -> Any:
        if not isinstance(value, Mapping | self.record):
            self.refuse(key, value)
        with located(key):
            return self.record.parse(value)

    def plain(self, value: Any) -> Any:
        return value.to_dict()


@dataclass(frozen=True)
class Items(Parameter):
    record: type["Record"]
    limits: tuple[int, int]

    @property
    def allowed(self) -> str:
        return f"a list of {self.limits[0]} to {self.limits[1]} objects"

    def clean(self, key: str, value: Any) -> Any:
        if not isinstance(value, list | tuple):
            self.refuse(key, value)
        if not self.limits[0] <= len(value) <= self.limits[1]:
            raise RecipeError(f"'{key}' must be {self.allowed}, not {len(value)}")
        records = []
        for index, item in enumerate(value):
            with located(self.record.place(index, item.get("name") if isinstance(item, Mapping) else None)):
                records.append(self.record.parse(item))
        return tuple(records)

    def plain(self, value: Any) -> Any:
        return [item.to_dict() for item in value]


def declare(parameter: Parameter) -> Any:
    return field(default=None if parameter.optional else parameter.default, metadata={"parameter": parameter})


@dataclass(frozen=True, kw_only=True)
class Record:
    """A frozen dataclass of declared fields, which is valid from the moment it exists."""

    def __post_init__(self) -> None:
        for key, parameter in self.parameters().items():
            value = getattr(self, key)
            if value is not (None if parameter.optional else parameter.default):
                object.__setattr__(self, key, parameter.clean(key, value))
        self.check()

    def check(self) -> None:
        """Refuse combinations of values."""

    @classmethod
    @cache
    def parameters(cls) -> dict[str, Parameter]:
        return {entry.name: entry.metadata["parameter"] for entry in fields(cls)}

    @classmethod
    def place(cls, index: int, name: object = None) -> str:
        """How messages call an item of a list."""
        return f"{cls.__name__.lower()} {index + 1}" + (f" ({reprlib.repr(name)})" if name else "")

    @classmethod
    def parse(cls, data: Any) -> Self:
        if isinstance(data, cls):
            return data
        entries = cls.entries(data)
        for key in entries:
            if key not in cls.parameters():
                advice = hint(key, cls.parameters()) or "; the keys are " + ", ".join(cls.parameters())
                raise RecipeError(f"unknown key {reprlib.repr(key)}{advice}")
        return cls(**entries)

    @staticmethod
    def entries(data: Any) -> dict[str, Any]:
        """An object's entries, whatever the case of its keys."""
        if not isinstance(data, Mapping):
            raise RecipeError(f"expected an object with keys and values, not {reprlib.repr(data)}")
        return without_repeats([(str(key).strip().lower(), value) for key, value in data.items()])

    def to_dict(self) -> dict[str, Any]:
        """JSON data, without the values that are at their default."""
        return {
            key: parameter.plain(value)
            for key, parameter in self.parameters().items()
            if (value := getattr(self, key)) != (None if parameter.optional else parameter.default)
        }


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for key, value in pairs:
        if key in entries:
            raise RecipeError(f"the key {reprlib.repr(key)} appears twice")
        entries[key] = value
    return entries
