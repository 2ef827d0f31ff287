"""Baked images as datablocks. Each holds the job that its pixels came from, and so can be computed again."""

from ...imaging.job import Job
from ...imaging.maps import MAPS
from . import pixels, properties, recipes
from .properties import props
from .types import Context, Image, Object, PropertyGroup, Texture, blend_data

VERSION = 2


def is_baked(image: Image) -> bool:
    return bool(image.is_property_set("noiseloom") and image.noiseloom.job)


def stored_job(image: Image) -> Job:
    return Job.from_json(image.noiseloom.job)


def has_sources(image: Image) -> bool:
    """Whether its recipe and its object still exist."""
    state = image.noiseloom
    return bool(state.recipe and (state.object or stored_job(image).area.domain != "surface"))


def of(texture: Texture, obj: Object | None) -> dict[str, Image]:
    """A recipe's images by map: those of an object's surface, or else of no object."""
    baked = [image for image in blend_data().images if is_baked(image) and image.is_editable]
    fitting = [image for image in baked if (image.noiseloom.recipe, image.noiseloom.object) == (texture, obj)]
    return {image.noiseloom.map: image for image in reversed(fitting) if has_sources(image)}


def create(texture: Texture, obj: Object | None, name: str, job: Job) -> Image:
    is_data, label = name != "color", f"{(obj or texture).name} {MAPS[name].label}"
    image = blend_data().images.new(label, *job.size, alpha=name == "packed", float_buffer=is_data, is_data=is_data)
    if name == "packed":
        image.alpha_mode = "CHANNEL_PACKED"
    image.use_fake_user = True
    state = image.noiseloom
    state.recipe, state.object, state.map, state.version = texture, obj, name, VERSION  # type: ignore[assignment]
    return image


def set_aside(painted: Image) -> Image:
    """Leave a painted image to the user under another name, and return a blank one that takes its place everywhere.

    Undo does not cover pixels, so only leaving them where they are can make this safe to undo.
    """
    state, name = painted.noiseloom, painted.name
    fresh = create(state.recipe, state.object, state.map, stored_job(painted))
    fresh.noiseloom.job, fresh.noiseloom.stamp, fresh.noiseloom.span = state.job, state.stamp, state.span
    if painted.size[0]:
        pixels.pack(painted)
    painted.user_remap(fresh)
    painted.name, fresh.name, painted.use_fake_user = f"{name} Painted", name, True
    state.job, state.recipe, state.object = "", None, None  # type: ignore[assignment]
    return fresh


def _resume(state: PropertyGroup, _context: Context) -> None:
    image: Image = state.id_data  # type: ignore[assignment]
    if state.use_live and state.job and image.is_editable and has_sources(image):
        if state.is_painted or pixels.examine(image) is pixels.Condition.PAINTED:
            set_aside(image)
        else:
            image.update_tag()


NoiseloomImage = properties.group(
    "NoiseloomImage",
    {
        "version": props.IntProperty(name="Version", description="The format of these properties", default=1),
        "recipe": recipes.pointer("The recipe that the image was baked from"),
        "object": props.PointerProperty(type=Object, name="Object", description="Whose UVs it is laid on"),
        "use_live": props.BoolProperty(
            name="Live",
            description="Follow the recipe as it is edited and from frame to frame. Painting turns this off",
            default=True,
            update=_resume,
        ),
        "is_painted": props.BoolProperty(name="Painted", description="The pixels are the user's own"),
        "map": props.StringProperty(name="Map", description="Which map the image is"),
        "job": props.StringProperty(name="Job", description="The settings that the pixels were computed from"),
        "stamp": props.StringProperty(name="Stamp", description="The displacement that they were computed for"),
        "span": props.FloatProperty(name="Span", description="The values from a height of 0 to 1", default=1),
        "checksum": props.StringProperty(name="Checksum", description="Of the pixels as they were computed"),
        "packed_checksum": props.StringProperty(name="Packed Checksum", description="Of those that were last saved"),
    },
)
CLASSES = (NoiseloomImage,)
PROPERTIES = ((Image, "noiseloom", props.PointerProperty(type=NoiseloomImage)),)
