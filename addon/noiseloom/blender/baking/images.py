"""Compute a job's maps, and put them into Blender's images."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np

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
LARGEST_SPARE = 2**26  # bytes
Pixels = list[Floats]  # of each tile

shown: dict[int, str] = {}  # the `version` whose pixels each image's buffer holds
spare: list[Floats] = []  # the last bake's array, since fresh memory takes about as long to map as to fill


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


def compute(job: Job, maps: Sequence[str], device: str) -> Task[dict[str, Pixels]]:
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

    def steps() -> Steps[dict[str, Pixels]]:
        yield from baker.prepare()
        results: dict[str, Pixels] = {name: [] for name in maps}
        for sheet in job.sheets:
            for name, channels in layouts.items():
                results[name].append(_buffer((height, width, 4)))
                yield from baker.image(sheet, channels, name == "color", results[name][-1])
        return results

    return Task(steps(), baker.pixels_to_prepare + pixels)


def _buffer(shape: tuple[int, int, int]) -> Floats:
    return spare.pop() if spare and spare[-1].shape == shape else np.empty(shape, np.float32)


def create(texture: Any, obj: Any, name: str, job: Job) -> Any:
    is_data, label = name != "color", f"{(obj or texture).name} {MAPS[name].label}"
    image: Any = bpy.data.images.new(label, *job.size, alpha=name == "packed", float_buffer=is_data, is_data=is_data)
    if name == "packed":
        image.alpha_mode = "CHANNEL_PACKED"
    image.use_fake_user = True
    image.noiseloom.recipe, image.noiseloom.object, image.noiseloom.map = texture, obj, name
    return image


def show(image: Any, job: Job, pixels: Pixels, stamp: str) -> None:
    """`pixels` is used up."""
    if job.has_udims or image.source == "TILED":
        _load_tiles(image, job, pixels)
    else:
        if tuple(image.size) != job.size:
            image.scale(*job.size)
        image.pixels.foreach_set(pixels[0].reshape(-1))
        image.update()
    image.update_tag()
    spare[:] = [array for array in pixels[:1] if array.nbytes <= LARGEST_SPARE]
    state = image.noiseloom
    state.job, state.stamp = job.to_json(), stamp
    shown[image.session_uid] = version(image)
    if image.source == "TILED":
        state.packed_version = version(image)


def _load_tiles(image: Any, job: Job, pixels: Pixels) -> None:
    """Python reaches only the first tile's pixels, so they all go through files."""
    bpy.utils.expose_bundled_modules()
    is_color = image.noiseloom.map == "color"
    form, channels = formats.Format(*(("png", 8) if is_color else ("exr", 32))), 3 + (image.noiseloom.map == "packed")
    with tempfile.TemporaryDirectory() as folder:
        for sheet, tile in zip(job.sheets, pixels, strict=True):
            path = Path(folder, f"tile.{udim(sheet.tile)}.{form.kind}")
            with formats.writing(path, form, job.size, channels, is_color) as write:
                write(0, form.encode(tile[::-1, :, :channels].copy())[0])
        if image.packed_files:
            image.unpack(method="REMOVE")
        image.source = "TILED"
        image.filepath_raw = str(Path(folder, f"tile.<UDIM>.{form.kind}"))
        image.reload()
        image.pack()
    image.filepath_raw = f"//{bpy.path.clean_name(image.name)}.<UDIM>.{form.kind}"


NoiseloomImage = properties.group(
    "NoiseloomImage",
    {
        "recipe": recipes.pointer("The recipe that the image was baked from"),
        "object": props.PointerProperty(type=bpy.types.Object, name="Object", description="Whose UVs it is laid on"),
        "use_live": props.BoolProperty(
            name="Live",
            description="Follow the recipe as it is edited and from frame to frame",
            default=True,
            update=lambda state, _: state.recipe and state.recipe.update_tag(),
        ),
        "map": props.StringProperty(name="Map", description="Which map the image is"),
        "job": props.StringProperty(name="Job", description="The settings that the pixels were computed from"),
        "stamp": props.StringProperty(name="Stamp", description="The displacement that they were computed for"),
        "bakes": props.IntProperty(name="Bakes", description="How often the image was baked"),
        "packed_version": props.StringProperty(name="Packed Version", description="Which pixels are packed"),
    },
)
CLASSES = (NoiseloomImage,)
PROPERTIES = ((bpy.types.Image, "noiseloom", props.PointerProperty(type=NoiseloomImage)),)
