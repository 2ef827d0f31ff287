"""What baking and exporting share: from an operator's arguments to a job, and back to the user."""

from typing import Any

from ...imaging.job import Job
from ...imaging.settings import Area, Look
from .. import properties
from ..shading import gpu_baking
from . import jobs


def surface_object(context: Any, domain: str) -> Any:
    """The object whose UVs a bake of this domain goes through."""
    return context.active_object if domain.lower() == "surface" else None


def job(context: Any, texture: Any, area: Area, maps: list[str], look: Look | None) -> Job:
    obj, scene, depsgraph = surface_object(context, area.domain), context.scene, context.evaluated_depsgraph_get()
    job = jobs.with_keyframes(jobs.current(texture, area, obj, scene, depsgraph, look), texture, scene, depsgraph)
    return jobs.on_surface(job, maps, texture, obj, scene, context.evaluated_depsgraph_get())


def warn(operator: Any, warnings: list[str]) -> None:
    gpu_baking.report(operator)
    for warning in warnings:
        operator.report({"WARNING"}, warning)


def read_area(source: Any) -> Area:
    """Without the settings that the panel hides for this domain."""
    if source.domain != "PLANE":
        source.tiles_x = source.tiles_y = 1
    if source.domain == "VOLUME":
        source.flipbook = False
    return properties.read(Area, source)
