"""Turn a recipe's datablock into a job."""

from dataclasses import replace
from typing import Any

from ...imaging import ramps
from ...imaging.job import Job
from ...imaging.settings import Area, Look
from ...recipe.model import Recipe
from . import evaluation, properties, recipes, surfaces
from .bake_settings import RECIPE_KEYS
from .scratch import scratch
from .types import Depsgraph, Object, Scene, Texture, blend_data

MOST_KEYED_FRAMES = 10_000
_RAMP_STEPS = 255


def current(
    texture: Texture, area: Area, obj: Object | None, scene: Scene, depsgraph: Depsgraph, look: Look | None = None
) -> Job:
    """At the depsgraph's frame, and without a surface. `obj` is the object that would give one."""
    evaluated = texture.evaluated_get(depsgraph)
    look = look or properties.read(Look, evaluated.noiseloom_look)
    if obj and surfaces.is_displaced(obj, texture):
        look = replace(look, strength=obj.evaluated_get(depsgraph).noiseloom.strength)
    recipe = recipes.read(texture, depsgraph)
    packed = tuple(recipes.read(other, depsgraph) if other else None for other in packed_recipes(texture))
    # Several frames start at the recipe's own time, wherever the playhead is.
    time = evaluated.noiseloom.time if area.frame_count > 1 else recipes.time(texture, scene, depsgraph)
    job = Job(recipe, area, look, time, _ramp(evaluated), packed)
    return job if job.moves() else replace(job, time=0.0)


def is_keyed(texture: Texture, area: Area) -> bool:
    """Whether keyframes or drivers may change settings from one of the area's frames to the next."""
    return area.frame_count > 1 and any(one and one.animation_data for one in (texture, *packed_recipes(texture)))


def scene_frame(scene: Scene, seconds: float) -> float:
    """Where a moment of a job lies on the scene's timeline."""
    return float(1 + round(seconds * scene.render.fps / scene.render.fps_base, 4))


def with_keyframes(job: Job, texture: Texture, scene: Scene, depsgraph: Depsgraph) -> Job:
    """With each frame's own settings. It steps a scratch scene through them, which no render may do."""
    if not is_keyed(texture, job.area):
        return job
    if (count := job.area.frame_count) > MOST_KEYED_FRAMES:
        raise ValueError(f"A recipe with keyframes may be baked in at most {MOST_KEYED_FRAMES:,} frames, not {count:,}")
    own = properties.read(Look, texture.evaluated_get(depsgraph).noiseloom_look)
    given = {key: value for key in Look.parameters() if (value := getattr(job.look, key)) != getattr(own, key)}
    frames = []
    with scratch() as new, evaluation.paused():  # Stepping the real scene would evaluate all its objects.
        clock = new(blend_data().scenes)
        clock.noiseloom_recipe = texture
        for frame in range(count):
            whole, part = divmod(scene_frame(scene, job.duration * frame / count), 1)
            clock.frame_set(int(whole), subframe=part)
            frames.append(_frame(texture, job.area, given, clock.view_layers[0].depsgraph))
    if len(set(frames)) == 1:
        return frames[0]
    # A keyed time that does not play with the scene is all the time there is.
    if texture.noiseloom.use_scene_time or len({frame.time for frame in frames}) == 1:
        frames = [replace(frame, time=frame.time + job.duration * n / count) for n, frame in enumerate(frames)]
    return replace(frames[0], keyed=tuple(frames))


def _frame(texture: Texture, area: Area, given: dict[str, Any], depsgraph: Depsgraph) -> Job:
    def read(one: Texture) -> Recipe:
        # A job tells its recipes apart by value, and two may be equal in the first frame only.
        return replace(recipes.read(one, depsgraph), name=str(everyone.index(one)))

    evaluated, everyone = texture.evaluated_get(depsgraph), [texture, *packed_recipes(texture)]
    look = replace(properties.read(Look, evaluated.noiseloom_look), **given)
    packed = tuple(read(other) if other else None for other in everyone[1:])
    return Job(read(texture), area, look, evaluated.noiseloom.time, _ramp(evaluated), packed)


def packed_recipes(texture: Texture) -> list[Texture]:
    return [getattr(texture.noiseloom_look, key) for key in RECIPE_KEYS]


def _ramp(texture: Texture) -> ramps.Ramp:
    if not texture.use_color_ramp:
        return ramps.DEFAULT
    ramp = texture.color_ramp
    if (ramp.color_mode, ramp.interpolation) == ("RGB", "LINEAR"):
        return tuple(sorted(((stop.position, *stop.color[:3]) for stop in ramp.elements), key=lambda stop: stop[0]))
    return tuple((step / _RAMP_STEPS, *ramp.evaluate(step / _RAMP_STEPS)[:3]) for step in range(_RAMP_STEPS + 1))
