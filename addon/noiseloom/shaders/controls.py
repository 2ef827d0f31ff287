"""A recipe whose main settings are inputs of the shader: uniforms, or the sockets of an OSL node.

Elsewhere the host turns settings into a table of octaves. An exported shader has no such host, so here each row of
that table is traced from the settings.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..compiler.ir import Table, Value, Vector, constant
from ..compiler.language import clamp, floor, function, loop, maximum, minimum, named, to_float, to_int
from ..compiler.ops import Type
from ..compiler.settings import Binder
from ..noise.family import Octaves
from ..recipe import placement
from ..recipe.field import CURL_SEED_SHIFTS
from ..recipe.layer import MOST_OCTAVES, Layer
from ..recipe.model import Recipe

NEAR_CELLS = 64  # an offset of up to this many cells loses under 1e-5 of a cell to float32
Formula = Callable[[Table, Value], Vector]  # (the table as the recipe has it, index) -> row


class Control(NamedTuple):
    layer: int
    key: str
    value: float  # an int for the seed

    @property
    def table(self) -> Table:
        return Table(f"layer{self.layer + 1}_{self.key}", Type.INT if self.key == "seed" else Type.FLOAT, 1, 1)

    @property
    def socket(self) -> str:
        return (self.table.name if self.layer else self.key).title()


def controls(recipe: Recipe) -> list[Control]:
    found = []
    for index, layer in recipe.used_layers():
        free = ("frequency", "octaves", "lacunarity") * _is_free(layer, recipe.frame(layer))
        found += [Control(index, key, getattr(layer, key)) for key in ("seed", *free, "gain", "amplitude")]
        if layer.warp:
            found.append(Control(index, "warp_strength", layer.warp.strength))
    return found


def binder(recipe: Recipe) -> Binder:
    """Binds the recipe's controls as inputs, also in the curl's copies, and everything else as constants."""
    formulas: dict[str, Formula] = {}
    every = controls(recipe)
    for index, layer in recipe.used_layers():
        inputs = {control.key: control.table[0][0] for control in every if control.layer == index}
        own = _layer_formulas(layer, recipe.frame(layer), inputs)
        for copy, shift in enumerate(CURL_SEED_SHIFTS):
            scope, reseeded = f"copy{copy}_" * bool(copy) + f"layer{index + 1}_", layer.reseeded(shift)
            formulas |= {scope + name: formula for name, formula in own.items()}
            warps = {f"warp{axis + 1}_": warp for axis, warp in enumerate(reseeded.warp_layers())}
            for part, noise in {"": reseeded, **warps}.items():
                formulas[f"{scope}{part}seed"] = _seeds(inputs["seed"] + (noise.seed - layer.seed), noise.noise.octaves)
    return _FormulaBinder(as_constants=True, formulas=formulas)


def _is_free(layer: Layer, frame: placement.Frame) -> bool:
    """Octaves that tile, loop or lie far away were placed in float64, and must stay where they are."""
    is_far = np.abs(frame.start * placement.wanted_frequency(layer)).max() > NEAR_CELLS
    return layer.noise.octaves is Octaves.FASTNOISELITE or not (frame.period.any() or is_far)


def _seeds(seed: Value, layout: Octaves) -> Formula:
    return lambda _, index: (seed if layout is Octaves.FASTNOISELITE else _octave_seed(seed, index, layout),)


def _layer_formulas(layer: Layer, frame: placement.Frame, inputs: Mapping[str, Value]) -> dict[str, Formula]:
    """By the names under which the layer binds its numbers."""
    octaves, gain = clamp(inputs.get("octaves", layer.octaves), 1.0, float(MOST_OCTAVES)), inputs["gain"]
    formulas: dict[str, Formula] = {
        "amplitude": lambda *_: (inputs["amplitude"],),
        "warp_strength": lambda *_: (inputs["warp_strength"],),
        "octaves": lambda *_: (_octave_count(octaves),),
        "weight": lambda _, index: (_raw_weight(index, octaves, gain) / _weight_totals(octaves, gain)[0],),
        "tuning": lambda known, _: (*known[0][:-1], _weight_totals(octaves, gain)[1]),
    }
    if "frequency" not in inputs:
        return formulas
    unit = replace(layer, frequency=1.0, lacunarity=1.0, octaves=MOST_OCTAVES)
    rows = placement.octave_table(unit, frame._replace(start=0 * frame.start))
    shifts = Table.of(f"octave{layer.lattice_axes}d_shift", rows.shift, cyclic=False)
    origins = Table.of(f"octave{layer.lattice_axes}d_origin", rows.origin, cyclic=False)
    steepness = max(layer.scale[: layer.space_axes]) * layer.noise.steepness

    def frequency(index: Value) -> Value:
        return named("frequency", inputs["frequency"] * _whole_power(inputs["lacunarity"], index))

    def scaled(index: Value, lengths: placement.Floats) -> Vector:
        return tuple(frequency(index) * length for length in (rows.frequency[0] * lengths).tolist())

    return formulas | {
        "lacunarity": lambda *_: (inputs["lacunarity"],),
        "frequency": lambda _, index: scaled(index, np.ones(layer.lattice_axes)),
        "shift": lambda _, k: tuple(a + b for a, b in zip(shifts[k], scaled(k, frame.start), strict=True)),
        "origin": lambda _, index: origins[index],
        "unit": lambda _, index: (1.0 / maximum(frequency(index) * steepness, 1e-12),),
    }


@function
def _octave_seed(seed: Value, octave: Value, layout: Octaves) -> Value:
    return placement.octave_seed(seed, octave, layout)


@function
def _octave_count(octaves: Value) -> Value:
    return -to_int(floor(-octaves))


def _whole_power(base: Value, exponent: Value) -> Value:
    return constant(1.0) if exponent.literal == 0 else _repeated_product(base, exponent)


@function
def _repeated_product(base: Value, count: Value) -> Value:
    """A power that is exact for 2 and 0.5, and defined for any base."""
    return loop(count, lambda _, product: product * base, constant(1.0))


def _share(octave: Value, octaves: Value) -> Value:
    return minimum(octaves - to_float(octave), 1.0)


def _raw_weight(octave: Value, octaves: Value, gain: Value) -> Value:
    return _whole_power(gain, octave) * _share(octave, octaves)


class _Totals(NamedTuple):
    total: Value
    largest: Value
    power: Value


@function
def _weight_totals(octaves: Value, gain: Value) -> Vector:
    """The sum of the octaves' absolute weights, and that sum over the largest of them."""

    def add(octave: Value, so_far: _Totals) -> _Totals:
        weight = named("weight", so_far.power * _share(octave, octaves))
        return _Totals(so_far.total + weight, maximum(so_far.largest, weight), so_far.power * abs(gain))

    total, largest, _ = loop(_octave_count(octaves), add, _Totals(*map(constant, (0.0, 0.0, 1.0))), "octave")
    return total, total / largest


@dataclass(frozen=True, kw_only=True)
class _TracedTable(Table):
    known: Table
    formula: Formula

    def __getitem__(self, index: Value | int) -> Vector:
        return self.formula(self.known, constant(index))


@dataclass(frozen=True)
class _FormulaBinder(Binder):
    formulas: Mapping[str, Formula] = field(default_factory=dict)

    def table(self, name: str, rows: ArrayLike, capacity: int = 1) -> Table:
        known = super().table(name, rows, capacity)
        if known.name not in self.formulas:
            return known
        return _TracedTable(
            known.name, known.type, known.length, known.width, known=known, formula=self.formulas[known.name]
        )
