"""Godot 4's FastNoiseLite resource, as a .tres file."""

from __future__ import annotations

import json
import re
import reprlib
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..noise.catalog import FamilyOptions
from ..parameters import RecipeError, Text, hint
from . import fastnoiselite
from .layer import Layer

if TYPE_CHECKING:
    from .model import Recipe

SUFFIX = ".tres"
# Godot leaves out of a file whatever is at its default, and its defaults are not the library's.
DEFAULTS = {
    "noise_type": 1,
    "seed": 0,
    "frequency": 0.01,
    "offset": (0.0, 0.0, 0.0),
    "fractal_type": 1,
    "fractal_octaves": 5,
    "fractal_lacunarity": 2.0,
    "fractal_gain": 0.5,
    "fractal_weighted_strength": 0.0,
    "fractal_ping_pong_strength": 2.0,
    "domain_warp_enabled": False,
}
_ENUMS = {
    "noise_type": ("OpenSimplex2", "OpenSimplex2S", "Cellular", "Perlin", "ValueCubic", "Value"),
    "fractal_type": ("None", "FBm", "Ridged", "PingPong"),
}
# Cellular noise and the warp are refused where they are switched on, so their other keys change nothing.
_IDLE_KEYS = ("cellular_", "domain_warp_", "resource_", "metadata/", "script")
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|;[^\n]*|[^"\n;()\[\]{}]+|.', re.DOTALL)
_NESTING = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


def read(content: bytes, dimensions: int) -> tuple[str, Layer]:
    """The resource's name, and the layer that gives its `get_noise_2d` or `get_noise_3d`."""
    entries = _noise_entries(content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n"))
    for key in entries:
        if key not in DEFAULTS and not key.startswith(_IDLE_KEYS):
            raise RecipeError(f"unknown key {reprlib.repr(key)}{hint(key, DEFAULTS)}")
    name = str(_value("resource_name", entries.get("resource_name", '""')))[: Text.longest]
    return name, _layer({key: _value(key, entries[key]) for key in DEFAULTS if key in entries}, dimensions)


def write(recipe: Recipe) -> str:
    """A resource with the recipe's values. Raises RecipeError, naming the setting, if Godot has no such noise."""
    layers = [layer for _, layer in recipe.used_layers()]
    if len(layers) != 1:
        raise RecipeError(f"Godot's FastNoiseLite is one layer, and this recipe has {len(layers)}")
    (layer,) = layers
    settings = _settings(layer)
    same = _layer(settings, layer.dimensions)
    idle = ("name", "blend", "blend_radius", "bias", "erosion", "flow", "weighted_strength", "offset")
    used = (Layer.parameters().keys() - FamilyOptions.parameters().keys() - set(idle)) | layer.options.keys()
    lost = [key for key in Layer.parameters() if key in used and getattr(layer, key) != getattr(same, key)]
    if lost := lost + ["shape"] * bool(recipe.shape):
        raise RecipeError(f"Godot's FastNoiseLite has nothing that matches this recipe's '{lost[0]}'")
    entries = {"resource_name": recipe.name, **settings}
    lines = [f"{key} = {_text(value)}" for key, value in entries.items() if value != DEFAULTS.get(key, "")]
    return "\n".join(['[gd_resource type="FastNoiseLite" format=3]', "", "[resource]", *lines, ""])


def _layer(given: dict[str, Any], dimensions: int) -> Layer:
    settings: dict[str, Any] = DEFAULTS | given
    for key, names in _ENUMS.items():
        if settings[key] not in range(len(names)):
            raise RecipeError(f"'{key}' must be 0 to {len(names) - 1}, not {reprlib.repr(settings[key])}")
        settings[key] = names[int(settings[key])]
    if not settings["domain_warp_enabled"]:
        del settings["domain_warp_enabled"]
    offset = settings.pop("offset")
    own = {key if key in _ENUMS else key.removeprefix("fractal_"): value for key, value in settings.items()}
    return replace(fastnoiselite.layer(dimensions, own), offset=offset)


def _settings(layer: Layer) -> dict[str, Any]:
    def number(key: str, ours: str) -> int:
        known = {fastnoiselite.NAMES[key].get(name): index for index, name in enumerate(_ENUMS[key])}
        if ours not in known:
            raise RecipeError(f"Godot's FastNoiseLite has no {ours}, only {', '.join(filter(None, known))}")
        return known[ours]

    return {
        "noise_type": number("noise_type", layer.family),
        "seed": layer.seed,
        "frequency": layer.frequency,
        "offset": layer.offset[:3],
        "fractal_type": number("fractal_type", layer.fractal),
        "fractal_octaves": int(layer.octaves),
        "fractal_lacunarity": layer.lacunarity,
        "fractal_gain": layer.gain,
        "fractal_weighted_strength": layer.weighted_strength or 0.0,
        "fractal_ping_pong_strength": layer.ping_pong_strength,
    }


def _text(value: object) -> str:
    return f"Vector3{value}" if isinstance(value, tuple) else json.dumps(value, ensure_ascii=False)


def _value(key: str, text: str) -> Any:
    try:
        return json.loads(re.sub(r"^Vector3\s*\((.*)\)$", r"[\1]", text, flags=re.DOTALL), strict=False)
    except (ValueError, RecursionError):
        raise RecipeError(f"cannot read the value of '{key}': {reprlib.repr(text)}") from None


def _noise_entries(text: str) -> dict[str, str]:
    """The keys of the file's one FastNoiseLite, wherever it is, with their values as text."""
    statements = list(_statements(text))
    if not statements or not statements[0].startswith("[gd_resource"):
        raise RecipeError("not a Godot text resource: it must start with [gd_resource")
    noises: list[dict[str, str]] = []
    entries: dict[str, str] = {}
    for statement in statements:
        if statement.startswith("["):
            entries = {}
            header = statements[0] if statement == "[resource]" else statement * statement.startswith("[sub_resource")
            if re.search(r'\stype\s*=\s*"FastNoiseLite"', header):
                noises.append(entries)
        elif "=" in statement:
            key, _, value = statement.partition("=")
            entries[key.strip().strip('"')] = value.strip()  # Godot quotes a key that is not plain ASCII
        else:
            raise RecipeError(f"expected 'key = value', not {reprlib.repr(statement)}")
    if any(re.match(r"noise\s*=\s*ExtResource", statement) for statement in statements):
        raise RecipeError("its noise is saved in another file; load that one")
    if len(noises) != 1:
        raise RecipeError(f"expected one FastNoiseLite in this resource, found {len(noises)}")
    return noises[0]


def _statements(text: str) -> Iterator[str]:
    """Lines without their comments, except that strings and brackets may run over several."""
    tokens: list[str] = []
    depth = 0
    # Lazily, since each quote in an unclosed string would be followed to the end of the file.
    for token in (match[0] for match in _TOKEN.finditer(text + "\n")):
        if token == '"':
            raise RecipeError("the file ends inside a string")
        depth += _NESTING.get(token, 0)
        if token == "\n" and not depth:
            yield from filter(None, ["".join(tokens).strip()])
            tokens.clear()
        elif not token.startswith(";"):
            tokens.append(token)
    if depth:
        raise RecipeError("the file's brackets do not match")
