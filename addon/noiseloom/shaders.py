"""A recipe as GLSL or OSL."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .backends.shader import dialects, tables, text
from .backends.shader.printer import Printer
from .compiler.derivatives import gradient_function
from .compiler.ir import Function, Table
from .noise.catalog import FAMILIES
from .noise.fractals import FRACTALS
from .recipe import field
from .recipe.model import Recipe


class Language(NamedTuple):
    label: str
    suffix: str
    dialect: dialects.Dialect
    point: str  # what the entry calls the position
    # {prefix} is the user's; {value}, {gradient} and {curl} are the printed functions.
    entry: str
    curl_parts: tuple[str, ...]  # fill {0} and {1} of the entry if the curl is wanted


LANGUAGES = {
    "glsl": Language(
        "GLSL",
        ".glsl",
        dialects.GLSL,
        "p",
        """\
float {prefix}_value(vec3 p, float time)
{{
    return {value}(p.x, p.y, p.z, time);
}}

float {prefix}_gradient(vec3 p, float time, out vec3 gradient)
{{
    return {gradient}(p.x, p.y, p.z, time, gradient.x, gradient.y, gradient.z);
}}
{0}{1}""",
        (
            """
vec3 {prefix}_curl(vec3 p, float time)
{{
    float y, z;
    float x = {curl}(p.x, p.y, p.z, time, y, z);
    return vec3(x, y, z);
}}
""",
            "",
        ),
    ),
    "osl": Language(
        "OSL",
        ".osl",
        dialects.OSL,
        "Vector",
        """\
shader {prefix}_noise(
    point Vector = transform("object", P),
    float Time = 0.0,
    output float Value = 0.0,
    output vector Gradient = 0.0{0})
{{
    float x, y, z;
    Value = {gradient}(Vector[0], Vector[1], Vector[2], Time, x, y, z);
    Gradient = vector(x, y, z);{1}
}}
""",
        (
            ",\n    output vector Curl = 0.0",
            "\n    x = {curl}(Vector[0], Vector[1], Vector[2], Time, y, z);\n    Curl = vector(x, y, z);",
        ),
    ),
}
LOOKUPS = ("array", "texture", "packed")
_TEXTURES = frozenset(table for family in FAMILIES.values() for table in family.textures)


def shader(
    recipe: Recipe, language: str, *, prefix: str = "noiseloom", curl: bool = False, lookup: str = "array"
) -> str:
    """Source text that gives the recipe's values, in "glsl" or "osl".

    `curl` adds the vector output of `sample_curl`. With `lookup` "texture" or "packed", GLSL reads the tables
    of `improved_perlin` from the textures that `lookup_textures` returns.
    """
    target = LANGUAGES.get(str(language).lower())
    if target is None:
        raise ValueError(f"language must be {' or '.join(LANGUAGES)}, not {language!r}")
    if lookup != "array" and target.dialect is not dialects.GLSL:
        raise ValueError(f"lookup must be 'array' for {target.label}; only GLSL reads textures")
    stack = _stack(recipe, prefix, lookup)
    printer = Printer(target.dialect, prefix, ("value", "gradient", "curl", "noise"), _texture_tables(stack, lookup))

    functions = {"value": stack, "gradient": gradient_function(stack, by=(0, 1, 2))}
    if curl:
        functions["curl"] = field.curl_program(recipe, as_constants=True, form=lookup).function
    wanted = "".join((target.entry, *target.curl_parts))
    names = {role: printer.function(f, is_entry=True) for role, f in functions.items() if f"{{{role}}}" in wanted}
    parts = [part.format(prefix=prefix, **names) if curl else "" for part in target.curl_parts]
    return "\n".join(
        [*_header(recipe, target), "", printer.text(), target.entry.format(*parts, prefix=prefix, **names)]
    )


def lookup_textures(recipe: Recipe, lookup: str, *, prefix: str = "noiseloom") -> dict[str, NDArray[np.uint8]]:
    """The textures that the GLSL samples, by uniform name: (height, width, channels), with texel row 0 first."""
    return {f"{prefix}_{t.name}": tables.texels(t) for t in _texture_tables(_stack(recipe, prefix, lookup), lookup)}


def _stack(recipe: Recipe, prefix: str, lookup: str) -> Function:
    # GLSL reserves names that start with gl_ or hold two underscores in a row.
    if not re.fullmatch(r"(?!gl(_|$))[A-Za-z](_?[A-Za-z0-9]){0,63}", prefix, re.IGNORECASE | re.ASCII):
        raise ValueError(
            f"prefix must be letters and digits, joined by single underscores, and not start with gl_: {prefix!r}"
        )
    if lookup not in LOOKUPS:
        raise ValueError(f"lookup must be one of {', '.join(LOOKUPS)}, not {lookup!r}")
    return field.program(recipe, as_constants=True, form=lookup).function


def _texture_tables(stack: Function, lookup: str) -> list[Table]:
    return [table for table in stack.tables if lookup != "array" and table in _TEXTURES]


def _quoted(name: str) -> str:
    """A user's name, with nothing left that could end a comment or that a driver might refuse."""
    return '"' + re.sub(r"[^A-Za-z0-9 _.,()+-]", "_", name) + '"'


def _header(recipe: Recipe, target: Language) -> list[str]:
    low, high = recipe.bounds()
    periods = [
        f"{length:g} along {axis}"
        for axis, length in zip((*"xyz", "time"), (*recipe.period, recipe.loop), strict=True)
        if length
    ]
    layers = recipe.used_layers()
    lines = [
        f"{_quoted(recipe.name) if recipe.name else 'Noise'}, generated by Noiseloom. This text is yours, for any use.",
        *(
            f"Layer {index + 1}{' ' + _quoted(layer.name) if layer.name else ''}: {layer.noise.label} {layer.dimensions}D, "
            f"{FRACTALS[layer.fractal].label}, {layer.octaves:g} octaves, frequency {layer.frequency:g}, seed {layer.seed}"
            for index, layer in layers
        ),
        f"Input: {target.point} is a position in the recipe's space, which in Blender is object space. "
        "The recipe's offsets and start time are built in.",
        f"Range: {low:.6g} to {high:.6g}",
        f"Period: {', '.join(periods) or 'none'}",
        f"Gradient: the exact derivative of the value with respect to {target.point}, at a fixed time",
        *dict.fromkeys(layer.noise.credit for _, layer in layers if layer.noise.credit),
    ]
    return [row for line in lines for row in text.comment(line)]
