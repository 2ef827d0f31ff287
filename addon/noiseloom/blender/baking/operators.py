"""The operators that bake."""

from typing import Any

from ...imaging.baker import finish
from ...imaging.job import Job
from ...imaging.settings import Area, Look
from .. import properties, recipes
from ..base_operator import Operator
from . import images, settings


class NOISELOOM_OT_bake(Operator):
    """Bake the chosen maps of the active recipe into images"""

    bl_idname = "noiseloom.bake"
    bl_label = "Bake Images"
    __annotations__ = settings.as_arguments(settings.annotations())

    def run(self, context: Any) -> None:
        scene = context.scene
        settings.complete(self, scene)
        names, area, look = settings.chosen_maps(self), properties.read(Area, self), properties.read(Look, self)
        texture = recipes.active(scene)
        job = Job(recipes.read(texture), area, look, recipes.time(texture, scene))
        images.check_size(job)
        for name, pixels in finish(images.compute(job, names)).items():
            images.show(images.find(texture, name) or images.create(texture, name, job), job, pixels)


CLASSES = (NOISELOOM_OT_bake,)
