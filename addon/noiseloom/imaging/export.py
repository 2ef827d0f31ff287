"""Write a job's maps as files."""

import json
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..backends.arrays import Backend
from ..files import replacing
from ..grids import LONGEST_SIDE, MOST_PIXELS
from ..recipe.model import Recipe
from . import formats
from .baker import Baker, Band
from .domains import Box, Tile
from .engines import ENGINES, Terrain
from .formats import Format
from .job import Job, Sheet
from .maps import look_keys
from .settings import Output
from .steps import Steps
from .unwrapped import udim


class File(NamedTuple):
    path: Path
    map: str
    sheet: Sheet
    form: Format


class Report(NamedTuple):
    paths: list[Path]
    warnings: list[str]
    range: tuple[float, float] | None  # the values of black and white, if any map depends on them

    def summary(self) -> str:
        others = f" and {len(self.paths) - 1} more" if self.paths[1:] else ""
        levels = "; black is {:.7g} and white is {:.7g}".format(*self.range) if self.range else ""
        return f"Wrote {self.paths[0]}{others}{levels}"


class Export:
    """Making one checks everything and writes nothing. `tiles` and `frames` pick a share of the job, by number."""

    def __init__(
        self,
        job: Job,
        maps: Sequence[str],
        path: Path,
        output: Output,
        *,
        tiles: Iterable[int] | None = None,
        frames: Iterable[int] | None = None,
        backend: Backend = None,
        threads: int | None = None,
    ) -> None:
        self.path, self.maps, self.output, self.engine = path, list(maps), output, ENGINES.get(output.engine)
        is_raw = formats.kind_of(path) == "raw"
        is_voxels = is_raw and job.area.domain == "volume"
        self.job = job = job.stacked() if is_voxels else job
        self.is_top_first = (self.engine.is_top_first if self.engine else not is_voxels) or not is_raw
        if output.rows != "auto":
            self.is_top_first = output.rows == "top"
        self._check(is_raw)
        self.tiles = sorted(job.domain.tiles, key=lambda tile: self._numbered(tile)[::-1])
        picked = _share("tile", self.tiles, tiles), _share("frame", job.frames, frames)
        sheets = [Sheet(tile, frame) for tile in picked[0] for frame in picked[1]]
        self.files = [File(self._path(name, s), name, s, self._format(name)) for s in sheets for name in self.maps]
        self.sidecar = path.with_name(f"{path.name}.json") if output.sidecar or self.engine else None
        self.channels = {name: job.channels(name, self._format(name).is_float) for name in self.maps}
        self.baker = Baker(job, [pair for pairs in self.channels.values() for pair in pairs], backend, threads)

    @property
    def pixels(self) -> int:
        return self.baker.pixels_to_prepare + len(self.files) * math.prod(self.job.size)

    @property
    def paths(self) -> list[Path]:
        return [file.path for file in self.files] + ([self.sidecar] if self.sidecar else [])

    def existing(self) -> list[Path]:
        return [path for path in self.paths if path.exists()]

    def run(self) -> Steps[Report]:
        self._refuse_replacing(file.path for file in self.files)
        yield from self.baker.prepare()
        description = json.dumps(self._description(), indent=2) + "\n"
        # Every share of a job writes the same sidecar.
        if self.sidecar and self.sidecar.is_file() and self.sidecar.read_bytes() != description.encode():
            self._refuse_replacing([self.sidecar])
        clipped = dict.fromkeys(self.maps, 0)
        for file in self.files:
            clipped[file.map] += yield from self._write(file)
        if self.sidecar:
            with replacing(self.sidecar) as draft:
                draft.write_bytes(description.encode())
        return Report(self.paths, self._warnings(clipped), self.baker.levels)

    def _check(self, is_raw: bool) -> None:
        suffix, look = self.path.suffix.lower(), self.job.look
        width, height = self.job.size
        if width * height > MOST_PIXELS or (not is_raw and max(width, height) > LONGEST_SIDE):
            raise ValueError(f"A file may have at most {LONGEST_SIDE} x {LONGEST_SIDE} pixels, not {width} x {height}")
        if not self.path.parent.is_dir():
            raise ValueError(f"The folder {self.path.parent} does not exist")
        if self.output.rows == "bottom" and not is_raw:
            raise ValueError(f"Only raw files can start with the bottom row, not {suffix} files")
        if suffix == ".r16" and self.output.bits == "8" and not self.engine:
            raise ValueError("An .r16 file has 16 bits; name it .raw for 8")
        if self.engine:
            self.engine.check(self.job.area, suffix)
            if self.is_top_first != self.engine.is_top_first:
                raise ValueError(f"{self.engine.label} reads the rows in the other order; leave 'rows' automatic")
            if look.strength <= 0 or (look.range == "given" and look.low > look.high):
                raise ValueError(f"A terrain for {self.engine.label} needs a positive strength, and 'low' under 'high'")

    def _refuse_replacing(self, paths: Iterable[Path]) -> None:
        taken = [path for path in paths if path.exists()]
        if folders := [path for path in taken if not path.is_file()]:
            raise ValueError(f"{folders[0]} is not a file")
        if taken and not self.output.overwrite:
            others = f" and {len(taken) - 1} more exist" if taken[1:] else " exists"
            raise ValueError(f"{taken[0]}{others}; use the overwrite option to replace files")

    def _suffix(self, name: str) -> str:
        """An engine reads only heights from its terrain format."""
        return ".png" if self.engine and name != "height" else self.path.suffix

    def _format(self, name: str) -> Format:
        bits = 16 if self.engine and name == "height" else int(self.output.bits)
        kind = formats.KINDS[self._suffix(name).lower()]
        return Format(kind, 32 if kind == "exr" else bits)

    def _numbered(self, tile: Tile) -> Tile:
        """A plane's tiles count in the direction of its rows."""
        is_reversed = self.job.area.domain == "plane" and self.is_top_first
        return tile[0], self.job.area.tiles_y - 1 - tile[1] if is_reversed else tile[1]

    def _path(self, name: str, sheet: Sheet) -> Path:
        stem = self.path.stem + f"_{name}" * (len(self.maps) > 1)
        if self.job.area.domain == "plane" and len(self.tiles) > 1:
            stem += (self.engine.tile_name if self.engine else "_x{}_y{}").format(*self._numbered(sheet.tile))
        if len(self.job.frames) > 1:
            stem += f"_{sheet.frame:04}"
        if self.job.has_udims:
            stem += f".{udim(sheet.tile)}"
        return self.path.with_name(stem + self._suffix(name))

    def _write(self, file: File) -> Steps[int]:
        """Returns the number of clipped pixels."""
        channels, is_srgb, clipped = self.channels[file.map], file.map == "color" and not file.form.is_float, 0
        with formats.writing(file.path, file.form, self.job.size, len(channels), is_srgb) as write:

            def put(band: Band) -> None:
                nonlocal clipped
                pixels = np.empty((len(band.rows), self.job.size[0], len(channels)), np.float32)
                self.baker.fill(band, channels, is_srgb, pixels)
                encoded, count = file.form.encode(pixels)
                clipped += count
                write(band.start, encoded)

            yield from self.baker.sweep(file.sheet, put, self.is_top_first or file.form.kind != "raw")
        return clipped

    def _warnings(self, clipped: dict[str, int]) -> list[str]:
        job, pixels = self.job, len(self.files) // len(self.maps) * math.prod(self.job.size)
        warnings = [
            f"{count:,} pixels ({count / pixels:.2%}) of the {name} map lay outside the range and were clipped"
            for name, count in clipped.items()
            if count
        ]
        if self.output.engine == "godot" and not math.isclose(*self._spacing(), rel_tol=1e-6):
            warnings.append("Terrain3D has one vertex spacing, but these pixels are not square")
        return warnings + job.warnings(self.maps)

    def _spacing(self) -> tuple[float, float]:
        box = Box(self.job.area, self.job.recipe.period)
        return box.spacing(0), box.spacing(1)

    def _description(self) -> dict[str, Any]:
        job, area = self.job, self.job.area
        facts: dict[str, Any] = {
            "maps": {
                name: {
                    "bits": self._format(name).bits,
                    "channels": [self._channel_facts(*channel) for channel in channels],
                }
                for name, channels in self.channels.items()
            },
            "domain": area.domain,
            "size": [area.width, area.height, *[area.slices] * (area.domain == "volume")],
            "first_row": "top" if self.is_top_first else "bottom",
            "tiles": len(self.tiles),
            "frames": area.frame_count,
            "duration": job.duration,
            "columns_and_rows": job.layout,
            "strength": job.look.strength,
            "green": job.look.green,
        }
        if self.engine and "height" in self.maps:
            scales = self.baker.scales[job.recipe]
            low, high = (0.0, 1.0) if self.channels["height"][0][1] == "value" else (scales.low, scales.high)
            meters, (across, up) = self.output.meters, self._spacing()
            rise, spacing = job.look.strength * meters, (across * meters, up * meters)
            terrain = Terrain((area.width, area.height), spacing, low * rise, (high - low) * rise)
            return {"engine": self.engine.label, "importer": self.engine.importer(terrain), **facts}
        return facts

    def _channel_facts(self, recipe: Recipe, name: str) -> dict[str, Any]:
        """What it takes to turn a channel back into a quantity, or to bake it again without measuring."""
        scales = self.baker.scales[recipe]
        known = {"range": [scales.low, scales.high], "flow_scale": scales.flow, "curvature_scale": scales.curvature}
        return {"holds": name} | {key: value for key, value in known.items() if key in look_keys(name)}


def _share(noun: str, everything: Sequence[Any], numbers: Iterable[int] | None) -> list[Any]:
    if numbers is None:
        return list(everything)
    picked = set()
    for number in numbers:
        if not 0 <= number < len(everything):
            raise ValueError(f"There is no {noun} {number}; the files cover {noun}s 0 to {len(everything) - 1}")
        picked.add(number)
    return [everything[number] for number in sorted(picked)]
