"""A bake as a whole: its images, and the frames or slices in each."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from ..recipe.model import Recipe
from . import ramps
from .domains import Box, Cell, Domain, Sphere, Tile
from .maps import MAPS, look_keys
from .settings import PACKED_KEYS, Area, Look

MOST_FILES = 100_000  # of each map
VERSION = 2  # of a job as JSON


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
    ramp: ramps.Ramp = ramps.DEFAULT
    packed_recipes: tuple[Recipe | None, ...] = (None,) * 4  # in place of `recipe`, per channel of the packed map
    keyed: tuple["Job", ...] = ()  # each frame's own recipes, look, ramp and time, if keyframes change any
    surface: Domain | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if (count := self.area.tiles_x * self.area.tiles_y * len(self.frames)) > MOST_FILES:
            raise ValueError(f"A job may have at most {MOST_FILES:,} tiles times frames, not {count:,}")

    @cached_property
    def domain(self) -> Domain:
        if self.area.domain != "surface":
            return Sphere(self.area) if self.area.domain == "sphere" else Box(self.area, self.recipe.period)
        if self.surface is None:
            raise ValueError("Baking through UVs needs a mesh, and so is done from Blender's panel or operators")
        return self.surface

    @property
    def has_udims(self) -> bool:
        return self.area.domain == "surface" and self.domain.tiles != [(0, 0)]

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
        time = self.keyed[frame].time if self.keyed else self.time + self.duration * frame / self.area.frame_count
        return Cell(sheet.tile, layer, frame, time)

    def at(self, frame: int, recipe: Recipe) -> tuple[Recipe, Look, ramps.Ramp]:
        """What one of the job's recipes, its look and its ramp have become by a frame."""
        now = self.keyed[frame] if self.keyed else self
        slot = (self.recipe, *self.packed_recipes).index(recipe)
        return (now.recipe, *now.packed_recipes)[slot] or recipe, now.look, now.ramp

    def bounds(self, recipe: Recipe) -> tuple[float, float]:
        """Of one of the job's recipes, over all frames."""
        lows, highs = zip(*(self.at(n, recipe)[0].bounds() for n in range(len(self.keyed) or 1)), strict=True)
        return min(lows), max(highs)

    def channels(self, name: str, is_float: bool) -> list[tuple[Recipe, str]]:
        """What a map holds, and of which recipe."""
        if name == "packed":
            pairs = zip(self.packed_recipes, PACKED_KEYS, strict=True)
            return [(recipe or self.recipe, getattr(self.look, key)) for recipe, key in pairs]
        is_raw = name == "height" and is_float and self.look.range == "auto"
        return [(self.recipe, channel) for channel in (("value",) if is_raw else MAPS[name].channels)]

    def signature(self, name: str) -> object:
        """All that a map's pixels depend on, besides the surface."""
        channels = self.channels(name, is_float=True)
        keys = {key for _, channel in channels for key in look_keys(channel)}
        ramp = self.ramp if any(channel.startswith("color") for _, channel in channels) else None
        frames = [frame.signature(name) for frame in self.keyed]
        return channels, self.area, self.time, ramp, {key: getattr(self.look, key) for key in keys}, frames

    def stacked(self) -> "Job":
        """With each slice or frame below the last."""
        return replace(self, area=replace(self.area, columns=1))

    def warnings(self, maps: Sequence[str]) -> list[str]:
        """What may not come out as the user expects."""
        return [*self.domain.warnings, *self._frame_warnings(maps)]

    def _frame_warnings(self, maps: Sequence[str]) -> Iterator[str]:
        if self.area.frame_count == 1:
            return
        used = dict.fromkeys(recipe for name in maps for recipe, _ in self.channels(name, is_float=True))
        if not self.keyed and not any(recipe.moves() for recipe in used):
            yield "All frames are the same, since the recipe does not move; give a layer 4 dimensions, or a drift"
        for loop in dict.fromkeys(recipe.loop for recipe in used if recipe.moves()):
            if not loop or not math.isclose(self.duration / loop, round(self.duration / loop), rel_tol=1e-6):
                cause = "the duration is not a whole number of loops" if loop else "the recipe has no loop"
                yield f"The last frame does not lead back into the first, since {cause}"

    def moves(self) -> bool:
        return any(recipe.moves() for recipe in (self.recipe, *self.packed_recipes) if recipe)

    def to_json(self) -> str:
        """Everything but the surface."""
        return json.dumps({"version": VERSION, **self._to_dict()})

    def _to_dict(self) -> dict[str, Any]:
        return {
            "recipe": self.recipe.to_dict(),
            "area": self.area.to_dict(),
            "look": self.look.to_dict(),
            "time": self.time,
            "ramp": self.ramp,
            "packed_recipes": [recipe and recipe.to_dict() for recipe in self.packed_recipes],
            "keyed": [frame._to_dict() for frame in self.keyed],
        }

    @staticmethod
    @lru_cache(maxsize=256)
    def from_json(text: str) -> "Job":
        data = json.loads(text)
        if isinstance(data, list):
            return _from_dict(_upgraded(data))
        if data["version"] > VERSION:
            raise ValueError("it was baked by a newer version of Noiseloom")
        return _from_dict(data)


def _from_dict(data: dict[str, Any]) -> Job:
    return Job(
        Recipe.from_dict(data["recipe"]),
        Area.parse(data["area"]),
        Look.parse(data["look"]),
        data["time"],
        tuple(map(tuple, data["ramp"])),
        tuple(recipe and Recipe.from_dict(recipe) for recipe in data["packed_recipes"]),
        tuple(map(_from_dict, data["keyed"])),
    )


def _upgraded(version_1: list[Any]) -> dict[str, Any]:
    """That was a list, with each keyed frame as JSON text at its end."""
    (recipe, *packed), area, look, time, ramp, *frames = version_1
    keyed = [_upgraded(json.loads(frame)) for frame in frames]
    return {
        "recipe": recipe,
        "area": area,
        "look": look,
        "time": time,
        "ramp": ramp,
        "packed_recipes": packed,
        "keyed": keyed,
    }
