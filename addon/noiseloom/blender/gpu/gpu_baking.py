"""The GPU as a back end for bakes, with the CPU behind it."""

from dataclasses import dataclass, field

import bpy
import numpy as np
from numpy.typing import NDArray

from ...backends import arrays
from ...compiler.ir import Function, Settings
from ..data.types import Operator
from . import device, gpu_arrays
from .gpu_arrays import Arrays

SPOT_CHECKS, SPOT_TOLERANCE = 64, 1e-2


@dataclass
class _State:
    notice: str = ""  # This says why the last bake left the GPU, if it did.
    trusted: set[int] = field(default_factory=set)  # These are the hashes of functions that passed their spot check.


state = _State()


def backend(choice: str) -> arrays.Backend:
    """For one bake, given the value of a bake's `device`."""
    state.notice = ""
    # A machine that runs Blender in the background may have no GPU, and asking for one can end the process.
    prefers_gpu = arrays.fastest_backend() != "native" and not bpy.app.background
    return _Bake().evaluate if choice == "GPU" or (choice == "AUTO" and prefers_gpu) else None


def report(operator: Operator) -> None:
    if state.notice:
        operator.report({"WARNING"}, state.notice)


class _Bake:
    has_failed = False

    def evaluate(self, function: Function, settings: Settings, inputs: Arrays, outputs: Arrays) -> None:
        if not self.has_failed:
            try:
                gpu_arrays.evaluate(function, settings, inputs, outputs)
                _spot_check(function, settings, inputs, outputs)
                return
            except device.GpuError as error:
                self.has_failed, state.notice = True, f"Baked on the CPU instead. {error}"
        arrays.evaluate(function, settings, inputs, outputs)


def _spot_check(function: Function, settings: Settings, inputs: Arrays, outputs: Arrays) -> None:
    """A driver can also fail in silence, by miscompiling a shader or by cutting its loops short."""
    if hash(function) in state.trusted:
        return
    shape = outputs[0].shape[:2]
    spots = np.unravel_index(np.linspace(0, shape[0] * shape[1] - 1, SPOT_CHECKS).astype(int), shape)

    def picked(parts: Arrays) -> NDArray[np.float32]:
        return np.hstack([np.broadcast_to(part, (*shape, part.shape[2]))[spots] for part in parts])[None]

    found = picked(outputs)
    expected = np.empty_like(found)
    arrays.evaluate(function, settings, [picked(inputs)], [expected], "numpy")
    is_right = np.isclose(found, expected, SPOT_TOLERANCE, SPOT_TOLERANCE, equal_nan=True).all(axis=2)
    if is_right.mean() < 0.9:  # A few may lie on a crease or a step.
        raise device.GpuError("The GPU's results differ from the CPU's")
    state.trusted.add(hash(function))
