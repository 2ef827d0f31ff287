"""Measure every family, and print the table in docs/noises.md."""

import argparse
import time

import environment

environment.enter()

import numpy as np
from numpy.typing import NDArray

from noiseloom import Layer, Recipe, sample
from noiseloom.noise.catalog import FAMILIES

RANDOM = np.random.default_rng(0)
POINTS = RANDOM.uniform(0, 256, (200_000, 4)).astype(np.float32)


def extreme(recipe: Recipe, sign: int) -> float:
    """By hill climbing from the best of many points."""
    points: NDArray[np.floating] = POINTS
    for step in np.geomspace(0.3, 0.001, 50):
        best = points[np.argsort(sign * sample(recipe, points))[-200:]]
        points = np.concatenate([best, *(best + RANDOM.normal(0, step, (8, *best.shape)))])
    return sign * float((sign * sample(recipe, points)).max())


def pulsing(recipe: Recipe, axis: int) -> str:
    """How much the spread of a flat picture varies as it moves along an axis."""
    plane = POINTS * np.array([1, 1, 0, 0], np.float32)
    spreads = [sample(recipe, plane + np.eye(4)[axis] * place).std() for place in np.arange(36) / 20]
    return f"{np.ptp(spreads) / np.mean(spreads):.0%}"


def costs(recipes: list[Recipe]) -> list[float]:
    """The best of several interleaved runs, relative to the first recipe's."""

    def seconds(recipe: Recipe) -> float:
        start = time.process_time()
        sample(recipe, POINTS, threads=1)
        return time.process_time() - start

    best = np.min([[seconds(recipe) for recipe in recipes] for _ in range(15)], axis=0)
    return list(best / best[0])


def row(layer: Layer, label: str, cost: float) -> str:
    recipe, n = Recipe(layers=(layer,)), layer.dimensions
    low, high = recipe.bounds()
    moving = recipe if n == 4 else None
    if n == 2 and 3 in layer.noise.dimensions:
        moving = Recipe.from_dict({"layers": [{**layer.to_dict(), "evolve": 1}]})
    cells = [
        label,
        n,
        f"{low:.2f} to {high:.2f}".replace("-0.00", "0.00"),
        f"{extreme(recipe, -1):.2f} to {extreme(recipe, 1):.2f}",
        f"{sample(recipe, POINTS).std():.2f}",
        f"{cost:.1f}",
        pulsing(moving, 3) if moving else "",
        pulsing(recipe, 2) if n == 3 else "",
    ]
    return "| " + " | ".join(map(str, cells)) + " |"


def main() -> None:
    argparse.ArgumentParser(description=__doc__, parents=[environment.OPTIONS]).parse_args()
    layers = [(f"`{name}`", Layer(family=name, dimensions=n)) for name in FAMILIES for n in FAMILIES[name].dimensions]
    features = ("f2", "f2-f1", "smooth_f1", "cell", "edge")
    layers += [(f"`worley`, `{name}`", Layer(family="worley", feature=name)) for name in features]
    metrics = ("manhattan", "chebyshev", "minkowski")
    layers += [(f"`worley`, `{name}`", Layer(family="worley", metric=name)) for name in metrics]
    timed = [Layer(), *(layer for _, layer in layers)]
    _, *relative = costs([Recipe.from_dict({"layers": [{**layer.to_dict(), "octaves": 4}]}) for layer in timed])
    print("| Family | Dimensions | `bounds()` | Found | Spread | Cost | Pulsing in time | Pulsing along z |")
    print("|---" * 8 + "|")
    for (label, layer), cost in zip(layers, relative, strict=True):
        print(row(layer, label, cost))


if __name__ == "__main__":
    main()
