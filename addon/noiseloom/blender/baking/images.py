"""Compute a job's maps, and put them into Blender's images."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...files import safe_name
from ...imaging import formats
from ...imaging.baker import Baker
from ...imaging.domains import Floats
from ...imaging.job import Job
from ...imaging.maps import MAPS
from ...imaging.steps import Steps, Task
from ...imaging.unwrapped import udim
from .. import properties, recipes
from ..properties import props
from ..shading import gpu_baking

MOST_PIXELS = 100_000_000  # of one image, which as floats stays under the 2 GiB that Blender can pack
MOST_PIXELS_AT_ONCE = 300_000_000  # of all maps and tiles: 5 GB, and as much again while they are computed
SPARE_BYTES = 2**27  # a default bake at 2048²


class Result(NamedTuple):
    tiles: list[Floats]
    span: float  # the difference in value that a height map shows as 1


shown: dict[int, str] = {}  # the `version` whose pixels each image's buffer holds
spare: list[Floats] = []  # the last bake's arrays, since fresh memory takes about as long to map as to fill


def baked() -> list[Any]:
    images: Any = bpy.data.images
    return [image for image in images if image.noiseloom.job and image.is_editable]


def of(texture: Any, obj: Any) -> dict[str, Any]:
    """A recipe's images by map: those of an object's surface, or else of no object."""
    fitting = [image for image in baked() if (image.noiseloom.recipe, image.noiseloom.object) == (texture, obj)]
    return {image.noiseloom.map: image for image in reversed(fitting) if has_sources(image)}


def has_sources(image: Any) -> bool:
    """Whether its recipe and its object still exist."""
    state = image.noiseloom
    return bool(state.recipe and (state.object or Job.from_json(state.job).area.domain != "surface"))


def version(image: Any) -> str:
    """Changes with the pixels."""
    return str(image.noiseloom.job + image.noiseloom.stamp + str(image.noiseloom.bakes))


def was_dropped(image: Any) -> bool:
    """Reload, a new color space and copying all drop the pixels for those last packed, or else for black."""
    state = image.noiseloom
    if image.is_dirty:
        return False
    if image.source == "GENERATED":
        return True
    return bool(state.packed_version != version(image) and _present_checksum(image) == state.packed_checksum)


def is_painted(image: Any) -> bool:
    """Whether its pixels were changed since they were computed."""
    if not image.noiseloom.checksum or was_dropped(image):
        return False
    if image.source == "TILED":  # whose own pixels come from files
        return bool(image.is_dirty)
    return _present_checksum(image) not in (None, image.noiseloom.checksum)


def _present_checksum(image: Any) -> str | None:
    if not image.size[0]:  # its file is gone
        return None
    pixels = _buffer((image.size[1], image.size[0], image.channels))
    image.pixels.foreach_get(pixels.reshape(-1))
    _recycle(pixels)
    return _checksum(pixels)


def _checksum(pixels: Floats) -> str:
    # All rows would add a tenth to a large bake, and a brush is wider than the gaps.
    rows = pixels[:: 4 if len(pixels) > 1024 else 1]
    return str(rows.reshape(len(rows), -1).view(np.uint64).sum())


def compute(job: Job, maps: Sequence[str], device: str) -> Task[dict[str, Result]]:
    width, height = job.size
    pixels = width * height * len(job.sheets) * len(maps)
    if width * height > MOST_PIXELS or pixels > MOST_PIXELS_AT_ONCE:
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

    def steps() -> Steps[dict[str, Result]]:
        yield from baker.prepare()
        low, high = baker.levels if baker.levels and job.look.range != "auto" else (0.0, 1.0)
        results = {name: Result([], high - low) for name in maps}
        for sheet in job.sheets:
            for names in passes:
                for name in names:
                    results[name].tiles.append(_buffer((height, width, 4)))
                channels, tiles = [c for name in names for c in layouts[name]], [results[n].tiles[-1] for n in names]
                yield from baker.image(sheet, channels, "color" in names, *tiles)
        return results

    return Task(steps(), baker.pixels_to_prepare + pixels // len(maps) * len(passes))


def _buffer(shape: tuple[int, int, int]) -> Floats:
    return spare.pop() if spare and spare[-1].shape == shape else np.empty(shape, np.float32)


def _recycle(pixels: Floats) -> None:
    alike = [array for array in spare if array.shape == pixels.shape]
    spare[:] = [pixels, *alike][: SPARE_BYTES // pixels.nbytes]


def create(texture: Any, obj: Any, name: str, job: Job) -> Any:
    is_data, label = name != "color", f"{(obj or texture).name} {MAPS[name].label}"
    image: Any = bpy.data.images.new(label, *job.size, alpha=name == "packed", float_buffer=is_data, is_data=is_data)
    if name == "packed":
        image.alpha_mode = "CHANNEL_PACKED"
    image.use_fake_user = True
    image.noiseloom.recipe, image.noiseloom.object, image.noiseloom.map = texture, obj, name
    return image


def show(image: Any, job: Job, result: Result, stamp: str) -> None:
    """`result` is used up."""
    state, first = image.noiseloom, result.tiles[0]
    if job.has_udims or image.source == "TILED":
        _load_tiles(image, job, result.tiles)
    else:
        if tuple(image.size) != job.size:
            image.scale(*job.size)
        image.pixels.foreach_set(first.reshape(-1))
        image.update()
        if not image.is_float:
            image.pixels.foreach_get(first.reshape(-1))  # as Blender rounded them
    image.update_tag()
    state.job, state.stamp, state.span, state.checksum = job.to_json(), stamp, result.span, _checksum(first)
    _recycle(first)
    shown[image.session_uid] = version(image)
    if image.source == "TILED":
        state.packed_version = version(image)


def _load_tiles(image: Any, job: Job, tiles: list[Floats]) -> None:
    """Python reaches only the first tile's pixels, so they all go through files."""
    bpy.utils.expose_bundled_modules()
    is_color = image.noiseloom.map == "color"
    form, channels = formats.Format(*(("png", 8) if is_color else ("exr", 32))), 3 + (image.noiseloom.map == "packed")
    with tempfile.TemporaryDirectory() as folder:
        for sheet, tile in zip(job.sheets, tiles, strict=True):
            path = Path(folder, f"tile.{udim(sheet.tile)}.{form.kind}")
            with formats.writing(path, form, job.size, channels, is_color) as write:
                write(0, form.encode(tile[::-1, :, :channels].copy())[0])
        if image.packed_files:
            image.unpack(method="REMOVE")
        image.source = "TILED"
        image.filepath_raw = str(Path(folder, f"tile.<UDIM>.{form.kind}"))
        image.reload()
        image.pack()
    image.filepath_raw = f"//{safe_name(image.name)}.<UDIM>.{form.kind}"


def _resume(state: Any, _context: Any) -> None:
    if state.use_live and state.recipe:
        state.checksum = ""  # the user gives up any painting
        state.recipe.update_tag()


NoiseloomImage = properties.group(
    "NoiseloomImage",
    {
        "recipe": recipes.pointer("The recipe that the image was baked from"),
        "object": props.PointerProperty(type=bpy.types.Object, name="Object", description="Whose UVs it is laid on"),
        "use_live": props.BoolProperty(
            name="Live",
            description="Follow the recipe as it is edited and from frame to frame. Painting turns this off",
            default=True,
            update=_resume,
        ),
        "map": props.StringProperty(name="Map", description="Which map the image is"),
        "job": props.StringProperty(name="Job", description="The settings that the pixels were computed from"),
        "stamp": props.StringProperty(name="Stamp", description="The displacement that they were computed for"),
        "span": props.FloatProperty(name="Span", description="The values from a height of 0 to 1", default=1),
        "checksum": props.StringProperty(name="Checksum", description="Of the pixels as they were computed"),
        "bakes": props.IntProperty(name="Bakes", description="How often the image was baked"),
        "packed_checksum": props.StringProperty(name="Packed Checksum", description="Of the pixels that are packed"),
        "packed_version": props.StringProperty(name="Packed Version", description="Which pixels are packed"),
    },
)
CLASSES = (NoiseloomImage,)
PROPERTIES = ((bpy.types.Image, "noiseloom", props.PointerProperty(type=NoiseloomImage)),)
