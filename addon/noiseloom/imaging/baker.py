"""Compute a job's pixels, band by band.

Long work is a generator that yields how many pixels it has just computed. Its caller can show progress, do
something else in between, or close it to cancel.
"""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import numpy as np

from ..backends import arrays
from ..compiler.settings import Binder
from ..recipe.field import program
from ..recipe.model import Recipe
from .domains import Cell, Floats, Indices
from .job import Job, Sheet
from .texels import CURVE_POINTS, NEED_SLOPE, Dials, Tables, Variant, pixel_function

T = TypeVar("T")
Steps = Generator[int, None, T]
Channels = Sequence[tuple[Recipe, str]]

BAND_PIXELS = {"native": 2**19, "numpy": 2**15}  # some tens of milliseconds of work
SURVEY_PATCHES, SURVEY_PIXELS = 16, 2**17
_NEED_RANGE = frozenset(("height", "color_r", "color_g", "color_b", "roughness"))
_SURVEYED = {"dissolve": "value", "flow_x": "steepness", "flow_y": "steepness", "curvature": "convexity"}
_EVEN = np.linspace(0.0, 1.0, CURVE_POINTS)


def finish(steps: Steps[T]) -> T:
    try:
        while True:
            next(steps)
    except StopIteration as stop:
        result: T = stop.value
        return result


@dataclass
class Scales:
    """What all tiles and frames of one recipe share."""

    low: float = 0.0
    high: float = 1.0
    flow: float = 1.0
    curvature: float = 1.0
    sorted_values: Floats = field(default_factory=lambda: np.array([0, 1], np.float32))


class Band(NamedTuple):
    """Whole rows of an image."""

    start: int
    first_cell: int
    rows: Indices  # within the cells


class Baker:
    def __init__(self, job: Job, channels: Channels, backend: str | None = None, threads: int | None = None) -> None:
        """`channels` are all that will be asked for, after `prepare` has run."""
        self.job, self.domain, self.backend, self.threads = job, job.domain, backend, threads
        self.wanted = {recipe: {name for owner, name in channels if owner == recipe} for recipe, _ in channels}
        self.scales = {recipe: Scales() for recipe in self.wanted}
        self.ranged = [recipe for recipe, names in self.wanted.items() if names & _NEED_RANGE]
        self.columns = np.arange(job.area.width)

    @property
    def pixels_to_prepare(self) -> int:
        job = self.job
        cells = len(self.domain.tiles) * len(job.frames) * job.cell_count
        return (job.look.range == "measured") * len(self.ranged) * cells * job.area.width * job.area.height

    def prepare(self) -> Steps[None]:
        look = self.job.look
        for recipe, scales in self.scales.items():
            if recipe in self.ranged and look.range == "measured":
                scales.low, scales.high = yield from self._measure(recipe)
            elif recipe in self.ranged:
                scales.low, scales.high = (look.low, look.high) if look.range == "given" else recipe.bounds()
            if scales.low == scales.high:  # a constant lies in the middle
                scales.low, scales.high = scales.low - 0.5, scales.high + 0.5
            surveyed = {_SURVEYED.get(name) for name in self.wanted[recipe]}
            if "value" in surveyed:
                scales.sorted_values = np.sort(self._survey(recipe, "value"))
            if "steepness" in surveyed:
                # The margin is for the pixels that the survey passes over.
                scales.flow = look.flow_scale or 1.1 * float(self._survey(recipe, "steepness").max()) or 1.0
            if "convexity" in surveyed:
                typical = look.curvature_scale or np.quantile(np.abs(self._survey(recipe, "convexity")), 0.95)
                scales.curvature = float(typical) or 1.0
            yield 0

    def bands(self, top_first: bool) -> Iterator[Band]:
        (across, down), height = self.job.layout, self.job.area.height
        step = max(BAND_PIXELS[self.backend or arrays.fastest_backend()] // self.job.size[0], 1)
        rows = np.arange(height)[:: -1 if top_first else 1]
        # One column of cells is a stream of slices, which keeps its order whichever way the rows run.
        for shelf in range(down):
            first = (shelf if top_first else down - 1 - shelf) * across
            for start in range(0, height, step):
                yield Band(shelf * height + start, first, rows[start : start + step])

    def fill(self, sheet: Sheet, band: Band, channels: Channels, is_srgb: bool, out: Floats) -> None:
        """`out` is (rows, the image's width, channels)."""
        job, width = self.job, self.job.area.width
        recipes = dict.fromkeys(recipe for recipe, _ in channels)
        for column in range(job.layout[0]):
            target, index = out[:, column * width : (column + 1) * width], band.first_cell + column
            if index >= job.cell_count:
                target[...] = 0
                continue
            for recipe in recipes:
                slots = [slot for slot, (owner, _) in enumerate(channels) if owner is recipe or owner == recipe]
                is_direct = len(recipes) == 1 and target.flags.c_contiguous
                part = target if is_direct else np.empty((*target.shape[:2], len(slots)), np.float32)
                names = tuple(channels[slot][1] for slot in slots)
                self._evaluate(recipe, names, is_srgb, job.cell(sheet, index), band.rows, self.columns, part)
                if not is_direct:
                    target[..., slots] = part

    def image(self, sheet: Sheet, channels: Channels, is_srgb: bool = False) -> Steps[Floats]:
        """A whole image, with its bottom row first."""
        width, height = self.job.size
        pixels = np.empty((height, width, len(channels)), np.float32)
        for band in self.bands(top_first=False):
            self.fill(sheet, band, channels, is_srgb, pixels[band.start : band.start + len(band.rows)])
            yield len(band.rows) * width
        return pixels

    def _evaluate(
        self,
        recipe: Recipe,
        names: tuple[str, ...],
        is_srgb: bool,
        cell: Cell,
        rows: Indices,
        columns: Indices,
        out: Floats,
    ) -> None:
        noise, settings = program(recipe, fading=True)
        bind = Binder(as_constants=False, prefix="map_", settings=dict(settings))
        locate, inputs = self.domain.samples(cell, rows, columns, not NEED_SLOPE.isdisjoint(names))
        variant = Variant(self.job.look.normal_space == "tangent", is_srgb)
        count = sum(array.shape[2] for array in inputs)
        function = pixel_function(noise, locate, count, names, self._tables(self.scales[recipe], bind), variant)
        arrays.evaluate(function, bind.settings, inputs, [out], self.backend, self.threads)

    def _tables(self, scales: Scales, bind: Binder) -> Tables:
        look, values = self.job.look, scales.sorted_values
        lowest, spread = float(values[0]), float(values[-1] - values[0]) or 1.0
        dials = Dials(
            low=scales.low,
            span=scales.high - scales.low,
            strength=look.strength,
            green=1.0 if look.green == "opengl" else -1.0,
            threshold=look.threshold,
            softness=max(look.softness, 1e-20),
            roughness_low=look.roughness_low,
            roughness_high=look.roughness_high,
            swirl=float(look.flow == "swirl"),
            flow_scale=scales.flow,
            curvature_scale=scales.curvature,
            survey_low=lowest,
            survey_span=spread,
        )
        positions, *colors = np.transpose(self.job.ramp)
        ramp = np.stack([np.interp(_EVEN, positions, color) for color in colors], axis=1)
        ranks = np.searchsorted(values, (lowest + _EVEN * spread).astype(np.float32), "right") / len(values)
        return Tables(
            bind.table("dials", [np.array(dials, float)]),
            bind.table("ramp", ramp, CURVE_POINTS),
            bind.table("ranks", ranks, CURVE_POINTS),
        )

    def _quantity(self, recipe: Recipe, name: str, cell: Cell, rows: Indices, columns: Indices) -> Floats:
        """At those of the pixels that lie on the domain."""
        out = np.empty((len(rows), len(columns), 2), np.float32)
        self._evaluate(recipe, (name, "covered"), False, cell, rows, columns, out)
        return out[..., 0][out[..., 1] > 0]

    def _measure(self, recipe: Recipe) -> Steps[tuple[float, float]]:
        low, high, job = np.inf, -np.inf, self.job
        for sheet in job.sheets:
            for band in self.bands(top_first=True):
                for index in range(band.first_cell, min(band.first_cell + job.layout[0], job.cell_count)):
                    values = self._quantity(recipe, "value", job.cell(sheet, index), band.rows, self.columns)
                    low, high = float(values.min(initial=low)), float(values.max(initial=high))
                    yield len(band.rows) * job.area.width
        return low, high

    def _survey(self, recipe: Recipe, name: str) -> Floats:
        """A quantity at some pixels from all over the job. They are the same whichever share is baked."""
        job, chance = self.job, np.random.RandomState(0)  # its stream is the same in every NumPy
        tiles = self.domain.tiles
        shape = len(tiles), len(job.frames), job.cell_count
        total = int(np.prod(shape))
        patches = (
            range(total) if total <= SURVEY_PATCHES else chance.randint(total, size=SURVEY_PATCHES, dtype=np.int64)
        )
        side, parts = int((SURVEY_PIXELS / len(patches)) ** 0.5), [np.empty(0, np.float32)]
        for tile, frame, index in sorted(zip(*np.unravel_index(patches, shape), strict=True)):
            rows, columns = (np.sort(chance.permutation(count)[:side]) for count in (job.area.height, job.area.width))
            parts.append(self._quantity(recipe, name, job.cell(Sheet(tiles[tile], frame), index), rows, columns))
        found = np.concatenate(parts)
        return found if found.size else np.zeros(1, np.float32)
