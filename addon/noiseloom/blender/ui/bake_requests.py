"""What baking and exporting share: from an operator's arguments to a job, and back to the user."""

from ...imaging.job import Job
from ...imaging.settings import Area, Look
from ..data import bake_jobs, properties
from ..data.types import Context, Object, Operator, Texture
from ..gpu import gpu_baking
from ..live import baked_images, scheduler


def surface_object(context: Context, domain: str) -> Object | None:
    """The object whose UVs a bake of this domain goes through."""
    return context.active_object if domain.lower() == "surface" else None


def job(context: Context, texture: Texture, area: Area, maps: list[str], look: Look | None) -> Job:
    if area.domain == "surface":
        scheduler.settle()
    obj, scene, depsgraph = surface_object(context, area.domain), context.scene, context.evaluated_depsgraph_get()
    job = bake_jobs.with_keyframes(
        bake_jobs.current(texture, area, obj, scene, depsgraph, look), texture, scene, depsgraph
    )
    return baked_images.on_surface(job, maps, texture, obj, scene, context.evaluated_depsgraph_get())


def warn(operator: Operator, warnings: list[str]) -> None:
    gpu_baking.report(operator)
    for warning in warnings:
        operator.report({"WARNING"}, warning)


def read_area(source: Operator) -> Area:
    """Without the settings that the panel hides for this domain."""
    if source.domain != "PLANE":
        source.tiles_x = source.tiles_y = 1
    if source.domain == "VOLUME":
        source.flipbook = False
    return properties.read(Area, source)
