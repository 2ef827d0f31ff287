"""The targets, and their templates.

A template has `$names`. A line that starts with `@each` is repeated for every uniform, and one that starts with
`@if flag` is kept if that flag is set, or with `@unless` if it is not. Alone on its line, either covers
everything up to `@end`.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from string import Template
from typing import NamedTuple

from ..backends.shader import dialects


class Language(NamedTuple):
    label: str
    description: str
    suffix: str
    dialect: dialects.Dialect
    is_material: bool = False  # it displaces and shades a mesh


LANGUAGES = {
    "glsl": Language("GLSL", "Functions for any stage of GLSL 3.30 or ES 3.00", ".glsl", dialects.GLSL),
    "osl": Language("OSL", "A shader for Cycles' Script node and other renderers", ".osl", dialects.OSL),
    "hlsl": Language("HLSL", "Functions for Unity and Unreal", ".hlsl", dialects.HLSL),
    "three": Language("three.js", "A ShaderMaterial module, and a page that shows it", ".js", dialects.WEBGL, True),
    "godot": Language("Godot Shader", "A spatial shader for Godot 4", ".gdshader", dialects.GODOT, True),
    "godot_include": Language("Godot Include", "Functions for any Godot 4 shader", ".gdshaderinc", dialects.GODOT),
}


def language_of(word: object) -> str:
    """The key of the language that has this key, label or file ending, however it is spelled."""

    def bare(text: object) -> str:
        return re.sub(r"[\s._]", "", str(text).lower())

    for key, language in LANGUAGES.items():
        if bare(word) in map(bare, (key, language.label, language.suffix)):
            return key
    raise ValueError(f"language must be one of {', '.join(LANGUAGES)}, not {word!r}")


def fill(
    template: str, values: Mapping[str, str], flags: Collection[str] = (), uniforms: Sequence[Mapping[str, str]] = ()
) -> str:
    """The values are inserted last and once, so nothing in them is read as a template."""
    text = (Path(__file__).parent / "templates" / template).read_text(encoding="utf-8")
    for section in (r"(?ms)^@(if|unless) (\w+)\n(.*?)^@end\n", r"(?m)^@(if|unless) (\w+) (.*\n)"):
        text = re.sub(section, lambda match: match[3] * ((match[2] in flags) == (match[1] == "if")), text)
    text = re.sub(r"(?m)^@each (.*\n)", lambda match: "".join(map(Template(match[1]).safe_substitute, uniforms)), text)
    # Not every version of OSL allows a comma after the last parameter.
    return Template(text.replace(",\n)", ")")).substitute(values)
