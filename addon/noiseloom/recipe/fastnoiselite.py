"""FastNoiseLite's settings as a layer."""

from typing import Any

from ..parameters import RecipeError, hint, located
from .layer import Layer

DEFAULTS = {
    "noise_type": "OpenSimplex2",
    "seed": 1337,
    "frequency": 0.01,
    "rotation_3d": "None",
    "fractal_type": "None",
    "octaves": 3,
    "lacunarity": 2.0,
    "gain": 0.5,
    "weighted_strength": 0.0,
    "ping_pong_strength": 2.0,
}
NAMES = {
    "noise_type": {
        "OpenSimplex2": "opensimplex2",
        "OpenSimplex2S": "opensimplex2s",
        "Perlin": "fastnoise_perlin",
        "Value": "fastnoise_value",
        "ValueCubic": "fastnoise_value_cubic",
    },
    "rotation_3d": {"None": "none", "ImproveXYPlanes": "improve_xy_planes", "ImproveXZPlanes": "improve_xz_planes"},
    "fractal_type": {"None": "", "FBm": "fbm", "Ridged": "ridged", "PingPong": "ping_pong"},
}
# These have no effect at their defaults, so a full list of settings may include them.
_CELLULAR_DEFAULTS = {"cellular_distance": "EuclideanSq", "cellular_return": "Distance", "cellular_jitter": 1}
_NOT_REPRODUCED = (
    "FastNoiseLite's cellular noise and domain warp are not reproduced; use the family worley or a layer's warp"
)


def layer(dimensions: int, settings: dict[str, Any]) -> Layer:
    with located("FastNoiseLite settings"):
        for key, value in settings.items():
            if key in DEFAULTS or (key in _CELLULAR_DEFAULTS and value == _CELLULAR_DEFAULTS[key]):
                continue
            if "cellular" in key or "warp" in key:
                raise RecipeError(f"'{key}' cannot be set: {_NOT_REPRODUCED}")
            raise RecipeError(f"unknown key '{key}'{hint(key, DEFAULTS)}")
        given = {key: settings.get(key, default) for key, default in DEFAULTS.items()}
        family, rotation, fractal = (_translated(key, given.pop(key)) for key in NAMES)
        given["weighted_strength"] = given["weighted_strength"] or None
        kept = given if fractal else {key: given[key] for key in ("seed", "frequency")}
        return Layer(family=family, dimensions=dimensions, rotation_3d=rotation, fractal=fractal or "fbm", **kept)


def _translated(key: str, value: Any) -> str:
    names, word = {name.lower(): ours for name, ours in NAMES[key].items()}, str(value).lower().replace("_", "")
    if word not in names:
        reason = f": {_NOT_REPRODUCED}" if "cellular" in word or "warp" in word else ""
        raise RecipeError(f"'{key}' must be one of {', '.join(NAMES[key])}, not {value!r}{reason}")
    return names[word]
