"""Baked images, and what keeps their pixels.

Packing an image takes several times as long as baking it, and so waits until the file is saved or the add-on is
disabled. Undo does not cover pixels. Each image therefore holds its job, from which they are computed again.
"""

from collections.abc import Sequence
from typing import Any

import bpy

from ...imaging.baker import Baker, Steps, finish
from ...imaging.job import Job
from ...imaging.maps import MAPS
from .. import properties, recipes
from ..properties import props

MOST_PIXELS = 100_000_000  # of one image, which as floats stays under the 2 GiB that Blender can pack
_shown: dict[int, str] = {}  # the job whose pixels each image's buffer holds


def baked() -> list[Any]:
    images: Any = bpy.data.images
    return [image for image in images if image.noiseloom.job and image.is_editable]


def find(texture: Any, name: str) -> Any:
    return next((image for image in baked() if (image.noiseloom.recipe, image.noiseloom.map) == (texture, name)), None)


def check_size(job: Job) -> None:
    width, height = job.size
    if width * height > MOST_PIXELS:
        raise ValueError(f"An image in Blender may have at most {MOST_PIXELS:,} pixels, not {width} x {height}")


def compute(job: Job, names: Sequence[str]) -> Steps[dict[str, Any]]:
    layouts = {}
    for name in names:
        channels = job.channels(name, is_float=True)
        layouts[name] = [*channels * (3 if len(channels) == 1 else 1), (job.recipe, "white")][:4]
    baker = Baker(job, [channel for channels in layouts.values() for channel in channels])
    yield from baker.prepare()
    results = {}
    for name, channels in layouts.items():
        results[name] = yield from baker.image(job.sheets[0], channels, is_srgb=name == "color")
    return results


def create(texture: Any, name: str, job: Job) -> Any:
    is_data = name != "color"
    label = f"{texture.name} {MAPS[name].label}"
    image: Any = bpy.data.images.new(label, *job.size, alpha=name == "packed", float_buffer=is_data, is_data=is_data)
    image.use_fake_user = True
    image.noiseloom.recipe, image.noiseloom.map = texture, name
    return image


def show(image: Any, job: Job, pixels: Any) -> None:
    if tuple(image.size) != job.size:
        image.scale(*job.size)
    image.pixels.foreach_set(pixels.reshape(-1))
    image.update()
    image.update_tag()
    image.noiseloom.job = _shown[image.session_uid] = job.to_json()


def _pack(*_: Any) -> None:
    for image in baked():
        if image.is_dirty or image.noiseloom.packed_job != image.noiseloom.job:
            image.pack()
            image.noiseloom.packed_job = image.noiseloom.job


def _restore(*_: Any) -> None:
    before = _shown.copy()
    _shown.clear()
    for image in baked():
        state = image.noiseloom
        if (before.get(image.session_uid, state.packed_job) if image.has_data else state.packed_job) == state.job:
            _shown[image.session_uid] = state.job
        else:
            job = Job.from_json(state.job)
            show(image, job, finish(compute(job, [state.map]))[state.map])


def stop() -> None:
    _pack()
    _shown.clear()


NoiseloomImage = properties.group(
    "NoiseloomImage",
    {
        "recipe": recipes.pointer("The recipe that the image was baked from"),
        "map": props.StringProperty(name="Map", description="Which map the image is"),
        "job": props.StringProperty(name="Job", description="All that the pixels were computed from"),
        "packed_job": props.StringProperty(name="Packed Job", description="The job of the packed pixels"),
    },
)
CLASSES = (NoiseloomImage,)
PROPERTIES = ((bpy.types.Image, "noiseloom", props.PointerProperty(type=NoiseloomImage)),)
HANDLERS = (("save_pre", _pack), ("undo_post", _restore), ("redo_post", _restore), ("load_post", _restore))
