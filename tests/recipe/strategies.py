"""Random recipes: tame ones, whose derivatives float32 differences can check, and wild ones at the limits."""

import math

from hypothesis import strategies as st

from noiseloom import Layer, Mask, Recipe, Shape
from noiseloom.noise.catalog import FAMILIES
from noiseloom.noise.family import Octaves
from noiseloom.parameters import Choice, Flag, Items, Number, Numbers, Record, Section


def tame_recipe(random) -> Recipe:
    """Every choice is equally likely, which hypothesis's own strategies avoid."""
    uniform, choice = random.uniform, random.choice
    period, loop = choice([(0, 0, 0), (2, 3.5, 0), (1.5, 4, 3)]), choice([0, 0, 1.5, 4])
    closes = any(period) or loop
    families = [f for f in FAMILIES.values() if not (closes and f.octaves is Octaves.FASTNOISELITE)]

    def pick(record: type[Record], key: str) -> str:
        return choice(list(record.parameters()[key].choices))

    def vector(low: float, high: float) -> list[float]:
        return [uniform(low, high) for _ in range(3)]

    def steps() -> list[dict]:
        pattern = choice(["x", "y", "z", "contours", *["rings"] * (not any(period))])
        numbers = {"low": uniform(-0.8, -0.1), "high": uniform(0.7, 1.5), "exponent": uniform(0.7, 3), "spacing": 0.5}
        more = {"softness": uniform(0.6, 1), "level": uniform(0, 0.3), "frequency": uniform(0.2, 1), "distortion": 0.5}
        return [{"kind": pick(Shape, "kind"), "pattern": pattern, **numbers, **more}] * (random.random() < 0.5)

    def layer(index: int) -> dict:
        family, feature = choice([*families, FAMILIES["worley"]]), pick(Layer, "feature")
        dimensions = choice(family.dimensions)
        mask = {"kind": pick(Mask, "kind"), "layer": "0", "low": uniform(-0.5, 0), "high": uniform(1, 3)}
        return {
            "name": str(index),
            "family": family.name,
            "dimensions": dimensions,
            "seed": random.randrange(-(2**31), 2**31),
            "feature": feature,
            "metric": "euclidean" if feature == "edge" else pick(Layer, "metric"),
            **{key: pick(Layer, key) for key in ("fade", "rotation_3d", "fractal", "blend")},
            **{key: uniform(0.4, 1) for key in ("frequency", "amplitude", "jitter", "factor", "gain", "flow")},
            "octaves": uniform(1, 3),
            "lacunarity": uniform(1.2, 2.2),
            "weighted_strength": choice([None, 0.6]),
            "offset": vector(-5, 5),
            "rotation": [0, 0, choice([0, math.pi / 2])] if any(period) else vector(-3, 3),
            "scale": vector(0.6, 1.2),
            "drift": choice([(0, 0), vector(-1, 1)]),
            "evolve": choice([None, 0.8]) if dimensions + 1 in family.dimensions else None,
            "warp": choice([None, None, {"family": choice(["perlin", "simplex", "value"]), "octaves": 1.5}]),
            "shape": steps(),
            "masks": [{**mask, "invert": choice([False, True])}] * (index > 0),
        }

    layers = [layer(index) for index in range(choice([1, 2, 2, 3]))]
    return Recipe.from_dict({"period": period, "loop": loop, "layers": layers, "shape": steps()})


def _extremes(parameter: Number) -> st.SearchStrategy:
    low, high = parameter.limits
    return st.sampled_from([x for x in (0, 1, -1, low, high, 1e-300, 1e-6, 1000) if parameter.accepts(x)])


def wild(record: type[Record], **fixed) -> st.SearchStrategy[dict]:
    """Settings at their limits, at zero and at one. Many are refused."""
    optional = {}
    for key, parameter in record.parameters().items():
        if isinstance(parameter, Numbers):
            optional[key] = st.lists(_extremes(parameter), min_size=3, max_size=3)
        elif isinstance(parameter, Number) and key != "dimensions":
            optional[key] = _extremes(parameter)
        elif isinstance(parameter, Choice):
            optional[key] = st.sampled_from(list(parameter.choices))
        elif isinstance(parameter, Flag):
            optional[key] = st.booleans()
        elif isinstance(parameter, Section):
            optional[key] = wild(parameter.record)
        elif isinstance(parameter, Items):
            optional[key] = st.lists(wild(parameter.record), max_size=2)
    return st.fixed_dictionaries(fixed, optional={key: s for key, s in optional.items() if key not in fixed})


tame_recipes = st.randoms(use_true_random=True).map(tame_recipe)
wild_settings = wild(Recipe, layers=st.lists(wild(Layer), min_size=1, max_size=2))
