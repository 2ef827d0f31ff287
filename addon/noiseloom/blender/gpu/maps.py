"""Compute a job's maps as Blender's RGBA pixels, on the device that the user chose."""

from collections.abc import Sequence
from typing import NamedTuple

from ...imaging.baker import Baker
from ...imaging.domains import Floats
from ...imaging.job import Job
from ...imaging.steps import Steps, Task
from ..data import pixels
from . import gpu_baking

MOST_PIXELS = 100_000_000  # One image of as many floats stays under the 2 GiB that Blender can pack.
MOST_PIXELS_AT_ONCE = 300_000_000  # All maps and tiles then take 5 GB, and as much again while they are computed.


class BakedMap(NamedTuple):
    tiles: list[Floats]
    span: float  # The difference in value that a height map shows as 1.


def compute(job: Job, maps: Sequence[str], device: str) -> Task[dict[str, BakedMap]]:
    width, height = job.size
    count = width * height * len(job.sheets) * len(maps)
    if width * height > MOST_PIXELS or count > MOST_PIXELS_AT_ONCE:
        raise ValueError(
            f"An image in Blender may have at most {MOST_PIXELS:,} pixels, and a bake {MOST_PIXELS_AT_ONCE:,}, "
            f"not {len(job.sheets) * len(maps)} of {width} x {height}; export larger maps as files"
        )
    layouts = {}
    for name in maps:
        channels = job.channels(name, is_float=True)
        layouts[name] = [*channels * (3 if len(channels) == 1 else 1), (job.recipe, "white")][:4]
    baker = Baker(job, [channel for channels in layouts.values() for channel in channels], gpu_baking.backend(device))

    # Working out a normal gives the height too, but the GPU returns only four numbers at a time.
    pair = [name for name in maps if name in ("height", "normal") and not callable(baker.backend)]
    passes = [[name] for name in maps if name not in pair] + [pair] * bool(pair)

    def steps() -> Steps[dict[str, BakedMap]]:
        yield from baker.prepare()
        low, high = baker.levels if baker.levels and job.look.range != "auto" else (0.0, 1.0)
        results = {name: BakedMap([], high - low) for name in maps}
        for sheet in job.sheets:
            for names in passes:
                for name in names:
                    results[name].tiles.append(pixels.buffer((height, width, 4)))
                channels, tiles = [c for name in names for c in layouts[name]], [results[n].tiles[-1] for n in names]
                yield from baker.image(sheet, channels, "color" in names, *tiles)
        return results

    return Task(steps(), baker.pixels_to_prepare + count // len(maps) * len(passes))
