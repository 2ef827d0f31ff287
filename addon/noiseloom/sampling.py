"""Evaluate a recipe at points and on grids."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .backends import arrays
from .compiler.ir import Function, Vector, constant
from .compiler.language import define, with_gradient
from .compiler.settings import Program
from .compiler.tracing import call
from .grids import pixel_centres
from .recipe import field
from .recipe.model import Recipe

Floats = NDArray[np.float32]


def sample(recipe: Recipe, points: ArrayLike, *, backend: str | None = None, threads: int | None = None) -> Floats:
    """The value at each point. Points are (..., 2 to 4): x, y, z and time, with 0 for missing columns."""
    return _at_points(field.program(_checked(recipe)), points, False, backend, threads)[0][..., 0]


def sample_gradient(
    recipe: Recipe, points: ArrayLike, *, backend: str | None = None, threads: int | None = None
) -> tuple[Floats, Floats]:
    """The value at each point, and its exact derivative by each of the point's columns."""
    values, gradients = _at_points(field.program(_checked(recipe)), points, True, backend, threads)
    return values[..., 0], gradients


def sample_curl(recipe: Recipe, points: ArrayLike, *, backend: str | None = None, threads: int | None = None) -> Floats:
    """A vector (..., 3) at each point, free of divergence: the curl of three differently seeded copies."""
    return _at_points(field.curl_program(_checked(recipe)), points, False, backend, threads)[0]


def sample_grid(
    recipe: Recipe,
    shape: Sequence[int],
    origin: Sequence[float] = (0, 0),
    size: Sequence[float] = (1, 1),
    *,
    time: float = 0.0,
    backend: str | None = None,
    threads: int | None = None,
) -> Floats:
    """image[row, column] for a shape (width, height), at pixel centres. Row 0 lies at the origin's y.

    A third number in `origin` is the plane's z. A third in `shape` and `size` gives volume[slice, row, column].
    """
    function, settings = field.program(_checked(recipe))
    columns, rows = pixel_centres(shape, origin, size, time)
    image = np.empty((len(rows), columns.shape[1], 1), np.float32)
    arrays.evaluate(function, settings, [columns, rows], [image], backend, threads)
    return image.reshape(tuple(shape)[::-1])


def _checked(recipe: Any) -> Recipe:
    if not isinstance(recipe, Recipe):
        raise ValueError(f"Expected a Recipe, not {type(recipe).__name__}; see Recipe.from_dict and Recipe.load")
    return recipe


def _at_points(
    program: Program, points: ArrayLike, gradient: bool, backend: str | None, threads: int | None
) -> list[Floats]:
    array = np.asarray(points)
    if array.dtype.kind not in "fiu" or array.ndim == 0 or not 2 <= array.shape[-1] <= 4:
        raise ValueError(f"points must be numbers in the shape (..., 2 to 4), not {array.dtype} in {array.shape}")
    *leading, columns = array.shape
    flat = np.require(array, np.float32, ("C", "A")).reshape(1, -1, columns)
    widths = [len(program.function.results), *[columns] * gradient]
    outputs = [np.empty((1, flat.shape[1], width), np.float32) for width in widths]
    arrays.evaluate(
        _for_columns(program.function, columns, gradient), program.settings, [flat], outputs, backend, threads
    )
    return [output.reshape(*leading, output.shape[2]) for output in outputs]


@lru_cache(maxsize=128)
def _for_columns(function: Function, columns: int, gradient: bool) -> Function:
    def padded(point: Vector) -> Vector:
        return call(function, point + (constant(0.0),) * (4 - columns))

    def body(point: Vector) -> Any:
        return with_gradient(lambda p: padded(p)[0], point) if gradient else padded(point)

    return define("sample", body, point=(0.0,) * columns)[0]
