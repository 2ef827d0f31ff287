"""Turn a recipe's datablock into a job."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...imaging import ramps
from ...imaging.job import Job
from ...imaging.settings import Area, Look
from .. import properties, recipes
from . import surfaces
from .settings import RECIPE_KEYS

_RAMP_STEPS = 255


def current(texture: Any, area: Area, obj: Any, scene: Any, depsgraph: Any, look: Look | None = None) -> Job:
    """At the depsgraph's frame, and without a surface. `obj` is the object that would give one."""
    evaluated = texture.evaluated_get(depsgraph)
    look = look or properties.read(Look, evaluated.noiseloom_look)
    if surfaces.is_displaced(obj, texture):
        look = replace(look, strength=obj.evaluated_get(depsgraph).noiseloom.strength)
    recipe, others = recipes.read(texture, depsgraph), (getattr(texture.noiseloom_look, key) for key in RECIPE_KEYS)
    packed = tuple(other and recipes.read(other, depsgraph) for other in others)
    # Several frames start at the recipe's own time, wherever the playhead is.
    time = evaluated.noiseloom.time if area.frame_count > 1 else recipes.time(texture, scene, depsgraph)
    moves = any(one.moves() for one in (recipe, *packed) if one)
    return Job(recipe, area, look, time if moves else 0.0, _ramp(evaluated), packed)


def on_surface(job: Job, maps: Sequence[str], texture: Any, obj: Any, scene: Any, depsgraph: Any) -> Job:
    """With the object's surface, if the job is for one."""
    if job.area.domain != "surface":
        return job
    channels = [channel for name in maps for _, channel in job.channels(name, is_float=True)]
    return replace(job, surface=surfaces.read(obj, texture, job.area, channels, scene, depsgraph))


def _ramp(texture: Any) -> ramps.Ramp:
    if not texture.use_color_ramp:
        return ramps.DEFAULT
    ramp = texture.color_ramp
    if (ramp.color_mode, ramp.interpolation) == ("RGB", "LINEAR"):
        return tuple(sorted(((stop.position, *stop.color[:3]) for stop in ramp.elements), key=lambda stop: stop[0]))
    return tuple((step / _RAMP_STEPS, *ramp.evaluate(step / _RAMP_STEPS)[:3]) for step in range(_RAMP_STEPS + 1))
