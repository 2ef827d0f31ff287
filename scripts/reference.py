"""Write docs/reference.md from the parameter declarations."""

import argparse

import environment

environment.enter()

import json
from collections.abc import Sequence

from noiseloom import Layer, Mask, Recipe, Shape, Warp
from noiseloom.noise.catalog import FAMILIES
from noiseloom.noise.fractals import FRACTALS
from noiseloom.parameters import Choice, Items, Parameter, Record, Section
from noiseloom.recipe.modifiers import MASK_KEYS, SHAPE_KEYS
from system import ROOT

PAGE = ROOT / "docs" / "reference.md"
INTRODUCTION = """\
# Recipe reference

Every key of a [recipe](recipes.md). `python3 scripts/reference.py` writes this page.

A key whose default is `null` is off until it is set. Angles are in radians. A key is ignored by the families,
fractals and kinds that are not listed under "Read by".
"""
# For each record: groups of choices, and the keys that each choice reads.
READERS: dict[type[Record], list[dict[str, tuple[str, ...]]]] = {
    Recipe: [],
    Layer: [
        {name: tuple(family.options.parameters()) for name, family in FAMILIES.items()},
        {name: rule.options for name, rule in FRACTALS.items()},
    ],
    Warp: [],
    Shape: [dict(SHAPE_KEYS)],
    Mask: [dict(MASK_KEYS)],
}


def table(heading: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (heading, ("---",) * len(heading), *rows))


def key_row(record: type[Record], key: str, parameter: Parameter) -> tuple[str, ...]:
    default = json.dumps(None if parameter.optional else parameter.plain(parameter.default))
    allowed = "see below" if isinstance(parameter, Choice) else parameter.allowed
    if isinstance(parameter, Section | Items):
        allowed += f": [{parameter.record.__name__}](#{parameter.record.__name__.lower()})"
    readers = [f"`{name}`" for group in READERS[record] for name, keys in group.items() if key in keys]
    shown = "required" if key == "layers" else f"`{default}`"
    return f"`{key}`", parameter.label, parameter.description, shown, allowed, ", ".join(readers)


def section(record: type[Record]) -> str:
    parameters = record.parameters()
    heading = ("Key", "In the panel", "Meaning", "Default", "Allowed", "Read by")[: 6 if READERS[record] else 5]
    rows = [key_row(record, *entry)[: len(heading)] for entry in parameters.items()]
    parts = [f"## {record.__name__}\n", table(heading, rows)]
    for key, parameter in parameters.items():
        if isinstance(parameter, Choice):
            choices = [(f"`{name}`", *texts) for name, texts in parameter.choices.items()]
            parts.append(table((f"`{key}`", "In the panel", "Meaning"), choices))
    return "\n".join(parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, parents=[environment.OPTIONS])
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if the page is out of date")
    text = "\n".join([INTRODUCTION, *map(section, READERS)])
    if not parser.parse_args().check:
        PAGE.write_text(text, encoding="utf-8")
    elif PAGE.read_text(encoding="utf-8") != text:
        raise SystemExit(f"{PAGE.name} is out of date; run python3 scripts/reference.py")


if __name__ == "__main__":
    main()
