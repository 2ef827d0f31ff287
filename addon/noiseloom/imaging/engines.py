"""What each game engine expects of a terrain, and the numbers that its importer asks for."""

from collections.abc import Callable
from typing import Any, NamedTuple

from .settings import Area


class Terrain(NamedTuple):
    """One tile, in meters."""

    pixels: tuple[int, int]
    spacing: tuple[float, float]
    black: float  # the height that a stored 0 stands for
    span: float  # from there to white, or to a stored 1.0


class Engine(NamedTuple):
    label: str
    suffixes: tuple[str, ...]  # the first is the default
    sizes: tuple[int, ...]  # recommended
    size_rule: str
    fits: Callable[[int, int], bool]
    green: str
    is_top_first: bool
    tile_name: str
    importer: Callable[[Terrain], dict[str, Any]]

    def settings(self, width: int) -> dict[str, Any]:
        """The bake's settings, with the recommended size nearest to `width`."""
        side = min(self.sizes, key=lambda size: abs(size - width), default=width)
        return {"domain": "plane", "sampling": "corner", "width": side, "height": side, "green": self.green}

    def check(self, area: Area, suffix: str) -> None:
        if suffix not in self.suffixes:
            raise ValueError(f"{self.label} reads heights from {' or '.join(self.suffixes)} files, not {suffix}")
        if (area.domain, area.sampling, area.flipbook) != ("plane", "corner", False):
            raise ValueError(f"A terrain for {self.label} is a plane with corner sampling, and no flipbook")
        if not self.fits(area.width, area.height):
            nearest = self.settings(area.width)["width"]
            raise ValueError(
                f"A terrain for {self.label} must be {self.size_rule}, such as {nearest} x {nearest}, "
                f"not {area.width} x {area.height}"
            )


def _unity(terrain: Terrain) -> dict[str, Any]:
    x, z = ((count - 1) * step for count, step in zip(terrain.pixels, terrain.spacing, strict=True))
    return {
        "Depth": "Bit 16",
        "Resolution": terrain.pixels[0],
        "Byte Order": "Windows",
        "Flip Vertically": False,
        "Terrain Size": {"X": x, "Y": terrain.span, "Z": z},
        "Position Y": terrain.black,
    }


def _unreal(terrain: Terrain) -> dict[str, Any]:
    # At a Z scale of 1 there are 128 levels to the centimeter, and level 32768 lies at the actor's height.
    level = terrain.span * 100 / 65535
    return {
        "Overall Resolution": list(terrain.pixels),
        "Scale": {"X": terrain.spacing[0] * 100, "Y": terrain.spacing[1] * 100, "Z": level * 128},
        "Location Z": terrain.black * 100 + level * 32768,
    }


def _godot(terrain: Terrain) -> dict[str, Any]:
    return {
        "Vertex Spacing": terrain.spacing[0],
        "Import Scale": terrain.span,
        "Height Offset": terrain.black,
        "R16 Range": [0, 1],
        "R16 Size": list(terrain.pixels),
    }


_UNITY_SIZES = tuple(2**n + 1 for n in range(5, 13))
_UNREAL_SECTIONS = (7, 15, 31, 63, 127, 255)  # quads along a section

ENGINES = {
    "unity": Engine(
        label="Unity",
        suffixes=(".raw",),
        sizes=_UNITY_SIZES,
        size_rule="square and a power of two plus 1 wide, from 33 to 4097",
        fits=lambda width, height: width == height and width in _UNITY_SIZES,
        green="opengl",
        is_top_first=False,
        tile_name="_{}_{}",
        importer=_unity,
    ),
    "unreal": Engine(
        label="Unreal",
        suffixes=(".png", ".r16"),
        sizes=(127, 253, 505, 1009, 2017, 4033, 8129),
        size_rule="a whole number of sections plus 1 wide and high",
        fits=lambda width, height: any(width % quads == height % quads == 1 for quads in _UNREAL_SECTIONS),
        green="directx",
        is_top_first=True,
        tile_name="_x{}_y{}",
        importer=_unreal,
    ),
    "godot": Engine(
        label="Godot",
        suffixes=(".exr", ".r16", ".raw"),
        sizes=(),
        size_rule="any size",
        fits=lambda _width, _height: True,
        green="opengl",
        is_top_first=True,
        tile_name="_x{}_y{}",
        importer=_godot,
    ),
}
