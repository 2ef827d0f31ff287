"""A baked animation's frames, end to end in one mesh, so that each costs the same however many there are."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from bpy.types import FCurve

from ...geometry.displacement import Result
from ...geometry.surface import Surface
from ..data import mesh_data, mesh_results, modifiers
from ..data.attribute_names import SAMPLE
from ..data.modifiers import FRAMES
from ..data.types import Mesh, Object, blend_data
from . import carriers

BYTES_PER_SAMPLE = 32


class Store:
    """The frames of one carrier. Each has a point for each vertex, and one for each further normal at a crease."""

    def __init__(self, carrier: Mesh, surface: Surface, count: int) -> None:
        self.size, self.mesh = surface.normals.shape[1], blend_data().meshes.new("Frames")
        self.mesh.vertices.add(self.size * count)
        mesh_data.remove(self.mesh, [".select_vert"])
        self.arrays = mesh_results.open_attributes(self.mesh, offsets="position")
        if surface.corner_samples is not None:
            mesh_data.write(carrier, SAMPLE, np.asarray(surface.corner_samples, np.int32), "CORNER")
        self.holder: Object | None = None

    def frame(self, number: int) -> Result:
        """The arrays to write a frame into."""
        return Result(*(array[number * self.size : (number + 1) * self.size] for array in self.arrays))


def attach(obj: Object, stores: Sequence[Store], frames: range, times: Sequence[float]) -> None:
    """`times` holds, for each stored frame, what drivers call `frame`, which differs under Time Stretching."""
    step = (times[-1] - times[0]) / max(len(times) - 1, 1) or 1
    for store in stores:
        if store.holder is None:
            store.holder = carriers.create(obj, store.mesh, "frames")
            driver = cast(FCurve, store.holder.driver_add("location", 0)).driver
            assert driver
            driver.expression = f"clamp((frame - {times[0]}) / {step}, 0, {len(times) - 1})"
    carriers.replace(obj, [store.holder for store in stores if store.holder], FRAMES)
    sizes = {"Frame Size": stores[0].size, "Render Frame Size": stores[-1].size}
    modifiers.set_inputs(
        modifiers.ours(obj), {"Baked": True, "First Frame": frames[0], "Last Frame": frames[-1], **sizes}
    )


def free(obj: Object) -> None:
    carriers.replace(obj, [], FRAMES)
    modifiers.set_inputs(modifiers.ours(obj), {"Baked": False})
