"""fBm from FastNoise2, through its C API."""

import ctypes
from collections.abc import Sequence
from ctypes import c_char_p, c_float, c_uint, c_void_p

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

# The values of its FeatureSet, for those of NOISELOOM_CPU.
FEATURE_SETS = {"": 0xFFFFFFFF, "avx2": 0x3FE, "sse4.2": 0xFE}
NODES = {"value": "Value", "perlin": "Perlin", "simplex": "Simplex", "worley": "CellularDistance"}


class Fractal:
    """Every call allocates its result, as Noiseloom's do."""

    def __init__(self, path: str, family: str, octaves: int, cpu: str) -> None:
        self.api = api = ctypes.CDLL(path)
        api.fnNewFromMetadata.restype = c_void_p
        api.fnGetMetadataName.restype = api.fnGetMetadataVariableName.restype = c_char_p
        self.features = c_uint(FEATURE_SETS[cpu])
        source, self.node = self._new(NODES[family]), self._new("FractalFBm")
        api.fnSetVariableFloat(source, self._variable(source, "Feature Scale"), c_float(1))
        if family == "worley":
            api.fnSetVariableIntEnum(source, self._variable(source, "Distance Function"), 0)  # Euclidean
        api.fnSetVariableIntEnum(self.node, self._variable(self.node, "Octaves"), octaves)
        api.fnSetNodeLookup(self.node, 0, source)

    def _new(self, name: str) -> c_void_p:
        names = [self.api.fnGetMetadataName(kind).decode() for kind in range(self.api.fnGetMetadataCount())]
        return c_void_p(self.api.fnNewFromMetadata(names.index(name), self.features))

    def _variable(self, node: c_void_p, name: str) -> int:
        kind = self.api.fnGetMetadataID(node)
        count = self.api.fnGetMetadataVariableCount(kind)
        return [self.api.fnGetMetadataVariableName(kind, index).decode() for index in range(count)].index(name)

    def grid(self, shape: Sequence[int], size: float) -> Floats:
        values = np.empty(shape[::-1], np.float32)
        generate = self.api.fnGenUniformGrid2D if len(shape) == 2 else self.api.fnGenUniformGrid3D
        origin, steps = [c_float(0)] * len(shape), [c_float(size / count) for count in shape]
        generate(self.node, values.ctypes, *origin, *shape, *steps, 0, None)
        return values

    def points(self, axes: Floats, offset: Sequence[float] = (0, 0, 0)) -> Floats:
        """`axes` is (3, n), the layout that FastNoise2 reads."""
        values = np.empty(axes.shape[1], np.float32)
        arguments = *(axis.ctypes for axis in axes), *map(c_float, offset)
        self.api.fnGenPositionArray3D(self.node, values.ctypes, len(values), *arguments, 0, None)
        return values

    def differences(self, axes: Floats) -> list[Floats]:
        """The four evaluations that a gradient takes, without the subtractions."""
        return [self.points(axes, offset) for offset in (1e-3 * np.eye(4, 3)).tolist()]
