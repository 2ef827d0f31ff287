"""What an orthographic camera sees of a displaced unit sphere, worked out on the CPU."""

import numpy as np

import noiseloom

LAYER = {"family": "perlin", "frequency": 1.1, "octaves": 2, "seed": 4}
RECIPE = noiseloom.Recipe.from_dict({"layers": [LAYER]})
RAISED = noiseloom.Recipe.from_dict({"layers": [LAYER | {"offset": (0, 0, 1)}]})  # what a sphere at z = 1 meets
STRENGTH, SIDE, SPAN = 0.3, 24, 0.9  # the view is SPAN wide, and looks down -Z with Y up


def expected(strength=STRENGTH, is_displaced=True, recipe=RECIPE, time=0.0):
    """The value (SIDE, SIDE) and the unit normal (SIDE, SIDE, 3), bottom row first."""
    centers = ((np.arange(SIDE) + 0.5) / SIDE - 0.5) * SPAN
    seen, radius = np.stack(np.meshgrid(centers, centers), axis=-1), 1.0
    for _ in range(40):
        across = seen / radius
        up = np.dstack([across, np.sqrt(1 - (across**2).sum(axis=-1))])
        value, gradient = noiseloom.sample_gradient(recipe, np.dstack([up, np.full((SIDE, SIDE), time)]))
        radius = 1 + strength * value[..., None] * is_displaced
    slope = gradient[..., :3] - up * (gradient[..., :3] * up).sum(axis=-1, keepdims=True)
    normal = up - strength * slope / radius
    return value, normal / np.linalg.norm(normal, axis=-1, keepdims=True)


def degrees_between(a, b):
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), (a * b).sum(axis=-1)))
