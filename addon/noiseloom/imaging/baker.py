"""Compute a job's pixels, band by band."""

import math
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ..backends import arrays
from ..compiler.ir import Function, Settings
from ..recipe.field import program
from ..recipe.model import Recipe
from .domains import Cell, Floats, Indices
from .job import Job, Sheet
from .maps import look_keys
from .rims import Rims
from .scales import Scales
from .settings import Look
from .steps import Steps
from .texels import Tables, Variant, pixel_function

Channels = Sequence[tuple[Recipe, str]]

# Recipes and maps differ a thousandfold in cost, so a band is sized by how long the last one took.
BAND_SECONDS, FIRST_BAND_PIXELS, MOST_BAND_PIXELS = 0.04, 2**15, 2**22
CURVATURE_RADIUS = 1 / 128  # of the domain's breadth
SURVEY_PATCHES, SURVEY_PIXELS = 16, 2**17


class Band(NamedTuple):
    """Whole rows of an image."""

    start: int  # the first one's number in the image
    rows: Indices  # within the cells, from their bottom
    cells: list[Cell]  # from the left; the image's last shelf may have too few


class Baker:
    def __init__(
        self, job: Job, channels: Channels, backend: arrays.Backend = None, threads: int | None = None
    ) -> None:
        """`channels` are all that will be asked for, after `prepare` has run."""
        self.job, self.domain, self.backend, self.threads = job, job.domain, backend, threads
        self.wanted = {recipe: {name for owner, name in channels if owner == recipe} for recipe, _ in channels}
        self.scales = {recipe: Scales() for recipe in self.wanted}
        self.ranged = [
            recipe for recipe, names in self.wanted.items() if any("range" in look_keys(name) for name in names)
        ]
        self.bound: dict[tuple[Recipe, int], tuple[Function, Settings, Tables]] = {}  # by keyed frame too
        self.columns = np.arange(job.area.width)
        self.rims: dict[tuple[Recipe, Cell], Rims | None] = {}  # of the shelf that is being swept

    @property
    def pixels_to_prepare(self) -> int:
        job = self.job
        sheets = len(self.domain.tiles) * len(job.frames)
        return (job.look.range == "measured") * len(self.ranged) * sheets * math.prod(job.size)

    @property
    def levels(self) -> tuple[float, float] | None:
        """The values of black and white for the job's own recipe, if any channel depends on them."""
        scales = self.scales[self.job.recipe] if self.job.recipe in self.ranged else None
        return (scales.low, scales.high) if scales else None

    def prepare(self) -> Steps[None]:
        look = self.job.look
        for recipe, scales in self.scales.items():
            if recipe in self.ranged and look.range == "measured":
                scales.low, scales.high = yield from self._measure(recipe)
            elif recipe in self.ranged:
                scales.low, scales.high = (look.low, look.high) if look.range == "given" else self.job.bounds(recipe)
            if scales.low == scales.high:  # a constant lies in the middle
                scales.low, scales.high = scales.low - 0.5, scales.high + 0.5
            wanted = self.wanted[recipe]
            if "dissolve" in wanted:
                scales.sorted_values = np.sort((yield from self._survey(recipe, "value")))
            if wanted & {"flow_x", "flow_y"}:
                # The margin is for the pixels that the survey passes over.
                scales.flow = (
                    look.flow_scale or 1.1 * float((yield from self._survey(recipe, "steepness")).max()) or 1.0
                )
            if "curvature" in wanted:
                typical = look.curvature_scale or np.quantile(abs((yield from self._survey(recipe, "convexity"))), 0.95)
                scales.curvature = float(typical) or 1.0
        self.bound.clear()  # those were for measuring

    def sweep(self, sheet: Sheet, visit: Callable[[Band], None], is_top_first: bool = True) -> Steps[None]:
        """Visit a sheet's bands, from its first cell to its last. `is_top_first` is the order within each."""
        yield from self.domain.load(sheet.tile)
        job, (across, down), height = self.job, self.job.layout, self.job.area.height
        rows, pixels = np.arange(height)[:: -1 if is_top_first else 1], float(FIRST_BAND_PIXELS)
        for shelf in range(down):
            cells, done = [job.cell(sheet, index) for index in range(job.cell_count)[shelf * across :][:across]], 0
            self.rims.clear()
            while done < height:
                # A lone row would be compiled for separately.
                end = done + max(int(pixels / job.size[0]), 2)
                band, start = rows[done : end + (end == height - 1)], time.perf_counter()
                visit(Band(shelf * height + done, band, cells))
                count, done = len(band) * job.size[0], done + len(band)
                pixels = min(count * BAND_SECONDS / max(time.perf_counter() - start, 1e-6), MOST_BAND_PIXELS)
                yield count

    def fill(self, band: Band, channels: Channels, is_srgb: bool, *outs: Floats) -> None:
        """Each of `outs` is (rows, the image's width, some channels). Side by side they take all the channels."""
        width, slots = self.job.area.width, dict[Recipe, list[int]]()
        for slot, (recipe, _) in enumerate(channels):
            slots.setdefault(recipe, []).append(slot)
        for out in outs:
            out[:, len(band.cells) * width :] = 0
        for column, cell in enumerate(band.cells):
            targets = [out[:, column * width : (column + 1) * width] for out in outs]
            for recipe, own in slots.items():
                names = tuple(channels[slot][1] for slot in own)
                laplacian = self._laplacian(recipe, cell, band.rows) if "curvature" in names else None
                planes = [out[..., k : k + 1] for out in targets for k in range(out.shape[2])]
                # A kernel writes only to contiguous arrays.
                wanted = targets if len(slots) == 1 else [planes[slot] for slot in own]
                parts = [part if part.flags.c_contiguous else np.empty(part.shape, np.float32) for part in wanted]
                self._evaluate(recipe, cell, names, band.rows, self.columns, parts, is_srgb, laplacian)
                for target, part in zip(wanted, parts, strict=True):
                    if target is not part:
                        target[...] = part

    def image(self, sheet: Sheet, channels: Channels, is_srgb: bool, *images: Floats) -> Steps[None]:
        """Fill whole images, which have their bottom row first, in one pass."""
        height, tall = len(images[0]), self.job.area.height

        def put(band: Band) -> None:
            shelf, row = divmod(band.start, tall)
            start = height - (shelf + 1) * tall + row
            self.fill(band, channels, is_srgb, *(pixels[start : start + len(band.rows)] for pixels in images))

        yield from self.sweep(sheet, put, is_top_first=False)

    def _curvature_radius(self, look: Look) -> float:
        return look.curvature_radius or self.domain.breadth * CURVATURE_RADIUS

    def _laplacian(self, recipe: Recipe, cell: Cell, rows: Indices) -> Floats | None:
        if (recipe, cell) not in self.rims:
            _, look, _ = self.job.at(cell.frame, recipe)
            self.rims[recipe, cell] = Rims.of(self.domain, self._curvature_radius(look))
        rims = self.rims[recipe, cell]
        return rims.laplacian(rows, partial(self._evaluate, recipe, cell)) if rims else None

    def _evaluate(
        self,
        recipe: Recipe,
        cell: Cell,
        names: tuple[str, ...],
        rows: Indices,
        columns: Indices,
        outs: Sequence[Floats],
        is_srgb: bool = False,
        laplacian: Floats | None = None,
    ) -> None:
        key = recipe, cell.frame if self.job.keyed else 0
        noise, settings, tables = self.bound[key] = self.bound.get(key) or self._bind(*key)
        locate, inputs = self.domain.samples(cell, rows, columns, names)
        inputs += [] if laplacian is None else [laplacian]
        variant = Variant(self.job.look.normal_space == "tangent", is_srgb, laplacian is not None)
        count = sum(array.shape[2] for array in inputs)
        function = pixel_function(noise, locate, count, names, tables, variant)
        arrays.evaluate(function, settings, inputs, outs, self.backend, self.threads)

    def _bind(self, recipe: Recipe, frame: int) -> tuple[Function, Settings, Tables]:
        now, look, ramp = self.job.at(frame, recipe)
        noise, settings = program(now, fading=True)
        return noise, *self.scales[recipe].bind(settings, look, ramp, self._curvature_radius(look))

    def _quantity(self, recipe: Recipe, name: str, cell: Cell, rows: Indices, columns: Indices) -> Floats:
        """At those of the pixels that lie on the domain."""
        out = np.empty((len(rows), len(columns), 2), np.float32)
        self._evaluate(recipe, cell, (name, "covered"), rows, columns, [out])
        return out[..., 0][out[..., 1] > 0]

    def _measure(self, recipe: Recipe) -> Steps[tuple[float, float]]:
        low, high = math.inf, -math.inf

        def widen(band: Band) -> None:
            nonlocal low, high
            for cell in band.cells:
                values = self._quantity(recipe, "value", cell, band.rows, self.columns)
                low, high = float(values.min(initial=low)), float(values.max(initial=high))

        for sheet in self.job.sheets:
            yield from self.sweep(sheet, widen)
        return low, high

    def _survey(self, recipe: Recipe, name: str) -> Steps[Floats]:
        """A quantity at some pixels from all over the job. They are the same whichever share is baked."""
        job, chance = self.job, np.random.RandomState(0)  # its stream is the same in every NumPy
        shape = len(self.domain.tiles), len(job.frames), job.cell_count

        def spread(total: int, most: int) -> Indices:
            """One from each of equal parts, but not evenly spaced, which could fall in step with the noise."""
            edges = np.arange(min(total, most) + 1, dtype=np.int64) * total // min(total, most)
            return np.asarray(chance.randint(edges[:-1], edges[1:], dtype=np.int64), np.intp)

        patches = spread(math.prod(shape), SURVEY_PATCHES)
        side, parts = math.isqrt(SURVEY_PIXELS // len(patches)), []
        for number, frame, index in np.transpose(np.unravel_index(patches, shape)).tolist():
            rows, columns = spread(job.area.height, side), spread(job.area.width, side)
            sheet = Sheet(self.domain.tiles[number], frame)
            yield from self.domain.load(sheet.tile)
            for some in np.array_split(rows, min(SURVEY_PATCHES // len(patches), len(rows))):
                parts.append(self._quantity(recipe, name, job.cell(sheet, index), some, columns))
                yield 0
        found = np.concatenate(parts)
        return found if found.size else np.zeros(1, np.float32)
