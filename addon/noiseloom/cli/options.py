"""Command-line options derived from a record's declared parameters, and the way back."""

import argparse
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, NoReturn, TypeVar

from .. import presets
from ..parameters import Choice, Flag, Number, Numbers, Parameter, Record, hint
from ..recipe.model import Recipe

R = TypeVar("R", bound=Record)


class Parser(argparse.ArgumentParser):
    def __init__(self, **keywords: Any) -> None:
        super().__init__(allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter, **keywords)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"noiseloom: error: {message}; see `{self.prog} --help`\n")


def add_command(commands: Any, name: str, run: Callable[[argparse.Namespace], None], summary: str) -> Parser:
    parser: Parser = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
    parser.set_defaults(run=run)
    return parser


def add_recipe(parser: Parser, nargs: Literal["?"] | None = None) -> None:
    parser.add_argument("recipe", nargs=nargs, metavar="RECIPE", help="a recipe file, or the name of a preset")


def load_recipe(word: str) -> Recipe:
    if Path(word).is_file() or Path(word).suffix or Path(word).name != word:
        return Recipe.load(word)
    if word not in presets.names():
        raise ValueError(f"{word!r} is neither a file nor a preset{hint(word, presets.names())}")
    return presets.load(word)


def add_parameters(group: Any, record: type[Record], keys: Iterable[str]) -> None:
    for key in keys:
        parameter = record.parameters()[key]
        group.add_argument(f"--{key.replace('_', '-')}", **_keywords(parameter))


def _keywords(parameter: Parameter) -> dict[str, Any]:
    """The record checks the values, so that the messages are the same everywhere."""
    text = parameter.description[0].lower() + parameter.description[1:]
    if isinstance(parameter, Flag):
        action = argparse.BooleanOptionalAction if parameter.default else "store_true"
        return {"action": action, "default": None, "help": text + " (default: on)" * parameter.default}
    if isinstance(parameter, Choice):
        metavar = "N" if parameter.default.isdigit() else "NAME"
        return {"metavar": metavar, "help": f"{text}: {', '.join(parameter.choices)} (default: {parameter.default})"}
    if isinstance(parameter, Numbers):
        return {"type": float, "nargs": "+", "metavar": ("X Y", "Z"), "help": text}
    assert isinstance(parameter, Number)
    text += "" if parameter.optional else f" (default: {parameter.default:g})"
    return {"type": int if parameter.is_whole else float, "metavar": "N" if parameter.is_whole else "X", "help": text}


def read(record: type[R], options: argparse.Namespace, defaults: Mapping[str, Any]) -> R:
    given = {**defaults, **{key: value for key, value in vars(options).items() if value is not None}}
    return record(**{key: given[key] for key in record.parameters() if key in given})
