"""Short ways to make recipes and points."""

import numpy as np

import noiseloom
from noiseloom.noise.catalog import FAMILIES

NATIVE = ("value", "perlin", "simplex", "worley")
EVERY_FORM = [(name, dimensions) for name, family in FAMILIES.items() for dimensions in family.dimensions]
NATIVE_FORMS = [(name, dimensions) for name, dimensions in EVERY_FORM if name in NATIVE]


def stack(*layers: dict, **settings) -> noiseloom.Recipe:
    return noiseloom.Recipe.from_dict({"layers": layers, **settings})


def single(family: str = "perlin", dimensions: int = 3, **settings) -> noiseloom.Recipe:
    return stack({"family": family, "dimensions": dimensions, **settings})


def scatter(count: int, columns: int = 4, reach: float = 4.0, seed: int = 0) -> np.ndarray:
    """Random points on both sides of zero. They are whole 4096ths, so adding a period to them is exact."""
    return (np.random.default_rng(seed).integers(-reach * 4096, reach * 4096, (count, columns)) / 4096).astype("f4")


def correlation(a, b) -> float:
    return abs(np.corrcoef(a, b)[0, 1])
