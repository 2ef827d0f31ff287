"""A bake as a whole: its images, and the frames or slices in each."""

import json
import math
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from ..recipe.model import Recipe
from .domains import Box, Cell, Domain, Sphere, Tile
from .maps import MAPS
from .settings import LONGEST_SIDE, PACKED_KEYS, Area, Look

Ramp = tuple[tuple[float, ...], ...]  # stops in order: a position, then linear red, green and blue
DEFAULT_RAMP: Ramp = ((0.3, 0.03, 0.025, 0.02), (0.5, 0.2, 0.15, 0.1), (0.7, 0.6, 0.56, 0.5))


class Sheet(NamedTuple):
    """One image of each map."""

    tile: Tile
    frame: int


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    area: Area = field(default_factory=Area)
    look: Look = field(default_factory=Look)
    time: float = 0.0  # of the first frame
    ramp: Ramp = DEFAULT_RAMP
    packed_recipes: tuple[Recipe | None, ...] = (None,) * 4  # in place of `recipe`, per channel of the packed map
    surface: Domain | None = None

    def __post_init__(self) -> None:
        width, height = self.size
        if max(width, height) > LONGEST_SIDE:
            raise ValueError(f"An image may be at most {LONGEST_SIDE} pixels wide and high, not {width} x {height}")

    @property
    def domain(self) -> Domain:
        if self.area.domain != "surface":
            return Sphere(self.area) if self.area.domain == "sphere" else Box(self.area, self.recipe.period)
        if self.surface is None:
            raise ValueError("Baking through UVs needs a mesh, and so is done from Blender's panel or operators")
        return self.surface

    @property
    def duration(self) -> float:
        return self.area.duration or self.recipe.loop or 1.0

    @property
    def frames(self) -> range:
        """Those that have an image of their own."""
        return range(1 if self.area.flipbook else self.area.frame_count)

    @property
    def sheets(self) -> list[Sheet]:
        return [Sheet(tile, frame) for tile in self.domain.tiles for frame in self.frames]

    @property
    def cell_count(self) -> int:
        area = self.area
        return area.slices if area.domain == "volume" else area.frame_count if area.flipbook else 1

    @property
    def layout(self) -> tuple[int, int]:
        """Cells across and down each image."""
        across = min(self.area.columns or math.ceil(math.sqrt(self.cell_count)), self.cell_count)
        return across, -(-self.cell_count // across)

    @property
    def size(self) -> tuple[int, int]:
        across, down = self.layout
        return across * self.area.width, down * self.area.height

    def cell(self, sheet: Sheet, index: int) -> Cell:
        """Cells count in reading order."""
        frame, layer = (index, 0) if self.area.flipbook else (sheet.frame, index)
        return Cell(sheet.tile, layer, self.time + self.duration * frame / self.area.frame_count)

    def channels(self, name: str, is_float: bool) -> list[tuple[Recipe, str]]:
        """What a map holds, and of which recipe."""
        if name == "packed":
            pairs = zip(self.packed_recipes, PACKED_KEYS, strict=True)
            return [(recipe or self.recipe, getattr(self.look, key)) for recipe, key in pairs]
        is_raw = name == "height" and is_float and self.look.range == "auto"
        return [(self.recipe, channel) for channel in (("value",) if is_raw else MAPS[name].channels)]

    def to_json(self) -> str:
        """Everything but the surface."""
        recipes = [recipe and recipe.to_dict() for recipe in (self.recipe, *self.packed_recipes)]
        return json.dumps([recipes, self.area.to_dict(), self.look.to_dict(), self.time, self.ramp])

    @staticmethod
    @lru_cache(maxsize=64)
    def from_json(text: str) -> "Job":
        (recipe, *others), area, look, time, ramp = json.loads(text)
        packed = tuple(other and Recipe.from_dict(other) for other in others)
        return Job(Recipe.from_dict(recipe), Area.parse(area), Look.parse(look), time, tuple(map(tuple, ramp)), packed)
