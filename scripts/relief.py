"""Lit pictures of a recipe, from its values and exact gradients: from above, as a landscape, or as a ball."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

import noiseloom
from noiseloom.presets.looks import Look

Array = NDArray[np.floating]
SUN = np.array([-0.72, 0.0, 0.5]) / np.hypot(0.72, 0.5)  # along the rows, so that a running maximum casts shadows
BACKGROUND = np.array([0.16, 0.17, 0.19]) ** 2.2


def ramp(colors: str, values: Array) -> Array:
    """Linear RGB."""
    stops = np.array([list(bytes.fromhex(word)) for word in colors.split()]) / 255
    channels = [np.interp(values, np.linspace(-1, 1, len(stops)), channel) for channel in stops.T]
    return np.asarray(np.stack(channels, axis=-1) ** 2.2)


def flat(recipe: noiseloom.Recipe, look: Look, size: int) -> Array:
    """The square from -1 to 1, unlit."""
    return ramp(look.colors, noiseloom.sample_grid(recipe, (size, size), (-1, -1), (2, 2)))[::-1]


def surface(recipe: noiseloom.Recipe, look: Look, size: int) -> Array:
    """The square from -1 to 1, displaced and seen from above."""
    return _lit_plane(recipe, look, size, heading=-0.6, reach=1.0, view=(0, 0, 1))[0][::-1]


def landscape(recipe: noiseloom.Recipe, look: Look, size: int) -> Array:
    """The square from -1 to 1, displaced and seen from above one corner."""
    tilt, reach = 0.72, 2**0.5
    view = (0, -np.cos(tilt), np.sin(tilt))
    colors, heights, points = _lit_plane(recipe, look, size, heading=np.pi / 4, reach=reach, view=view, turned=True)
    across = np.linspace(-reach, reach, size)
    screen = across[:, None] * np.sin(tilt) + (heights - heights.mean()) * np.cos(tilt)
    is_inside = np.abs(points).max(axis=-1) <= 1
    skyline = np.maximum.accumulate(np.where(is_inside, screen, -np.inf))
    image = np.tile(BACKGROUND, (size, size, 1))
    for column in np.flatnonzero(is_inside.any(axis=0)):
        first, rows = is_inside[:, column].argmax(), np.searchsorted(skyline[:, column], across)
        ground = (rows < size) & (across > across[first] * np.sin(tilt) - 0.25)
        image[ground, column] = colors[rows[ground], column]
        image[ground & (rows <= first), column] = 0.09 if column < size / 2 else 0.045
    margin = size // 10  # the far corners are not worth the room
    return image[::-1][margin:-margin, margin:-margin]


def ball(recipe: noiseloom.Recipe, look: Look, size: int) -> Array:
    """The unit sphere, displaced along its normals, with z up."""
    x, y = np.meshgrid(*[np.linspace(-1, 1, size) * (1.06 + look.strength * 0.6)] * 2)
    depth, is_hit = np.zeros_like(x), np.zeros_like(x, dtype=bool)
    step = (1 + look.strength) / 48

    def is_under(z: Array) -> NDArray[np.bool_]:
        points = np.stack([x, -z, y], axis=-1)
        radius = np.linalg.norm(points, axis=-1) + 1e-9
        return np.asarray(radius < 1 + _height(noiseloom.sample(recipe, points / radius[..., None]), look))

    for z in np.arange(1 + look.strength, -step, -step):
        depth = np.where(is_hit, depth, z)
        is_hit |= is_under(depth)
    for halving in range(1, 9):
        depth += np.where(is_under(depth + step / 2**halving), step / 2**halving, 0)
    points = np.stack([x, -depth, y], axis=-1)
    up = points / np.linalg.norm(points, axis=-1, keepdims=True)
    values, gradients = noiseloom.sample_gradient(recipe, up)
    tangent = gradients - up * (gradients * up).sum(axis=-1, keepdims=True)
    normals = up - _slope(values, tangent, look) / (1 + _height(values, look))[..., None]
    colors = _shaded(values, normals, look, np.array([-0.65, -0.57, 0.5]), (0, -1, 0), np.ones_like(x))
    return np.where(is_hit[..., None], colors, BACKGROUND)[::-1]


def _lit_plane(
    recipe: noiseloom.Recipe,
    look: Look,
    size: int,
    heading: float,
    reach: float,
    view: Sequence[float],
    turned: bool = False,
) -> tuple[Array, Array, Array]:
    """Colors, heights and places. Either the plane is turned by the heading and casts shadows, or the sun is."""
    turn = np.array([[np.cos(heading), np.sin(heading)], [-np.sin(heading), np.cos(heading)]])
    across = np.linspace(-reach, reach, size)
    points = np.stack(np.meshgrid(across, across), axis=-1) @ (turn if turned else np.eye(2))
    values, gradients = noiseloom.sample_gradient(recipe, points)
    heights, slopes = _height(values, look), _slope(values, gradients, look) @ (turn.T if turned else np.eye(2))
    sun, sunlit = np.append(SUN[:2] @ turn, SUN[2]), np.ones_like(heights)
    if turned:
        rays = np.where(np.abs(points).max(axis=-1) <= 1, heights, -9) - across * SUN[2] / SUN[0]
        sun, sunlit = SUN, np.clip(1 - (np.maximum.accumulate(rays, axis=1) - rays) * 60, 0, 1)
    normals = np.concatenate([-slopes, np.ones_like(slopes[..., :1])], axis=-1)
    return _shaded(values, normals, look, sun, view, sunlit), heights, points


def _height(values: Array, look: Look) -> Array:
    return (np.maximum(values, 0) if look.sea else values) * look.strength


def _slope(values: Array, gradients: Array, look: Look) -> Array:
    return gradients * look.strength * ((values > 0) | (not look.sea))[..., None]


def _shaded(values: Array, normals: Array, look: Look, sun: Array, view: Sequence[float], sunlit: Array) -> Array:
    normals = normals / np.linalg.norm(normals, axis=-1, keepdims=True)
    direct = (np.maximum(normals @ sun, 0) * sunlit)[..., None] * np.array([1.5, 1.38, 1.2])
    sky = (0.5 + 0.5 * normals[..., 2:]) ** 2 * np.array([0.17, 0.2, 0.27])
    halfway = (sun + view) / np.linalg.norm(sun + view)
    highlight = np.maximum(normals @ halfway, 0) ** 40 * sunlit * look.gloss
    return np.asarray(ramp(look.colors, values) * (direct + sky) + highlight[..., None])
