"""The recipes that come with Noiseloom. Each is a plain recipe file in this folder."""

from pathlib import Path

from ..parameters import RecipeError, hint
from ..recipe.model import Recipe
from .looks import LOOKS, Look
from .scaling import scaled

FOLDER = Path(__file__).parent
DEFAULT = "mountains"


def names() -> list[str]:
    return sorted(LOOKS)


def load(name: str, scale: float = 1.0) -> Recipe:
    return scaled(Recipe.load(FOLDER / f"{known(name)}.json"), scale)


def label(name: str) -> str:
    return name.replace("_", " ").title()


def look(name: str) -> Look:
    return LOOKS[known(name)]


def thumbnail(name: str) -> Path:
    """A square PNG picture of the preset."""
    return FOLDER / "thumbnails" / f"{known(name)}.png"


def known(name: str) -> str:
    """The preset's own spelling."""
    word = str(name).strip().lower().replace(" ", "_")
    if word not in names():
        advice = hint(word, names()) or "; the presets are " + ", ".join(names())
        raise RecipeError(f"there is no preset {name!r}{advice}")
    return word
