"""An object's displacement settings."""

from typing import Any, cast

import bpy

from ...geometry.settings import Displacement
from ..data import properties, recipes, renaming
from ..data.properties import props
from ..data.types import Context, Object, PropertyGroup
from ..live import displacement


def _changed(settings: PropertyGroup, context: Context) -> None:
    # Between two steps of a drag Blender has evaluated everything; between two lines of a script it has not.
    under_mouse = getattr(context, "property", None)
    if under_mouse and under_mouse[0] == settings.id_data:
        displacement.refresh_early(cast(Object, settings.id_data), context.scene)


def options(update: properties.Update | None) -> dict[str, Any]:
    """The properties that the object and the Displace operator share."""
    live = {"update": update} if update else {}
    return {
        **properties.annotations(Displacement, update=update),
        "uv_map": props.StringProperty(
            name="UV Map", description="The map to use; empty is the one that renders", **live
        ),
        "mask": props.StringProperty(
            search=lambda _settings, context, _typed: renaming.mask_names(context.active_object),
            name="Mask",
            description="A vertex group or attribute that scales the strength",
            **live,
        ),
        "invert_mask": props.BoolProperty(name="Invert", description="Displace where the mask is zero", **live),
        "use_normals": props.BoolProperty(
            name="Exact Normals",
            description="Shade with the true normals of the displaced surface; turn off for flat, low-poly facets",
            default=True,
            **live,
        ),
    }


NoiseloomDisplacement = properties.group(
    "NoiseloomDisplacement",
    {
        "recipe": recipes.pointer("The recipe that displaces this object"),
        "space_object": props.PointerProperty(
            type=bpy.types.Object,
            name="Object",
            description="The noise moves with this object",
            update=properties.changed,
        ),
        **options(_changed),
    },
)
CLASSES = (NoiseloomDisplacement,)
PROPERTIES = ((bpy.types.Object, "noiseloom", props.PointerProperty(type=NoiseloomDisplacement)),)
