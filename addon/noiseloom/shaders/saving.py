"""Write a shader, and what it needs beside it."""

import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from ..files import replacing
from ..imaging import formats
from ..recipe.model import Recipe
from .languages import LANGUAGES, language_of
from .source import is_page, lookup_textures, page, shader


def language_for(path: str | os.PathLike[str]) -> str:
    """By the file's ending, else GLSL."""
    return next((key for key, language in LANGUAGES.items() if language.suffix == Path(path).suffix.lower()), "glsl")


def save_shader(
    recipe: Recipe,
    path: str | os.PathLike[str],
    language: str | None = None,
    *,
    prefix: str = "noiseloom",
    lookup: str = "array",
    **options: Any,
) -> list[Path]:
    """Write `shader(...)` and return the files: that one, then three.js's page or GLSL's lookup textures.

    All are written before any takes the place of an old one. The caller named only the first, so a page that was
    edited stays as it is, and another picture under a texture's name is an error.
    """
    path, language = Path(path), language_of(language or language_for(path))
    texts = {path: shader(recipe, language, prefix=prefix, lookup=lookup, **options)}
    beside = path.with_name(f"{path.stem}.preview.html")
    if language == "three" and (not beside.is_file() or is_page(beside.read_text("utf-8", "replace"), path.name)):
        texts[beside] = page(recipe, path.name)
    textures = {path.with_name(f"{n}.png"): t for n, t in lookup_textures(recipe, lookup, prefix=prefix).items()}
    if folders := [target for target in (*texts, *textures) if target.is_dir()]:
        raise IsADirectoryError(f"{folders[0]} is a folder")
    with ExitStack() as drafts:
        for target, text in texts.items():
            drafts.enter_context(replacing(target)).write_text(text, encoding="utf-8")
        for target, texels in textures.items():
            height, width, channels = texels.shape
            draft = drafts.enter_context(replacing(target))
            with formats.writing(draft, formats.Format("png", 8), (width, height), channels, is_srgb=False) as write:
                write(0, np.ascontiguousarray(texels))
            if target.exists() and target.read_bytes() != draft.read_bytes():
                raise ValueError(f"{target} exists and is another picture; move it, or choose another prefix")
    return [*texts, *textures]
