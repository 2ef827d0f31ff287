"""The settings of one layer."""

import math
from dataclasses import dataclass, replace
from typing import Any

from ..noise.blending import BLENDS
from ..noise.catalog import FAMILIES, FamilyOptions
from ..noise.family import Family
from ..noise.fractals import FRACTALS
from ..parameters import SIZES, Choice, Flag, Items, Number, Numbers, RecipeError, Record, Section, Text, declare
from .modifiers import MOST_STEPS, Mask, Shape

MOST_OCTAVES = 32
FAR = 1e12
_FAMILIES = {name: (family.label, family.description) for name, family in FAMILIES.items()}
_WARP_FAMILIES = {name: _FAMILIES[name] for name in ("perlin", "simplex", "value")}
_FRACTALS = {name: (rule.label, rule.description) for name, rule in FRACTALS.items()}
_BLENDS = {name: (blend.label, blend.description) for name, blend in BLENDS.items()}
_OCTAVES, _ANGLES = (1, MOST_OCTAVES), (-math.tau, math.tau)
_SEEDS, _FREQUENCIES = (-(2**31), 2**31 - 1), (0, 1e6)


def shifted_seed(seed: int, shift: int) -> int:
    return (seed + shift + 2**31) % 2**32 - 2**31


@dataclass(frozen=True, kw_only=True)
class Warp(Record):
    strength: float = declare(Number("Strength", "The farthest push along each axis", 0.25, SIZES, (0, 2), "length"))
    family: str = declare(Choice("Noise", "The noise that pushes", "perlin", _WARP_FAMILIES))
    seed: int = declare(Number("Seed", "Added to the layer's seed", 0, _SEEDS))
    frequency: float = declare(Number("Frequency", "Swirls per unit of length", 1.0, _FREQUENCIES, (0, 32)))
    octaves: float = declare(Number("Octaves", "More than one gives a fractal warp", 1.0, _OCTAVES, (1, 8)))
    lacunarity: float = declare(Number("Lacunarity", "Frequency of each octave over the last", 2.0, (0, 16), (1, 4)))
    gain: float = declare(Number("Gain", "Weight of each octave over the last", 0.5, (-2, 2), (0, 1)))


@dataclass(frozen=True, kw_only=True)
class _Noise(Record):
    name: str = declare(Text("Name", "Shown in the list, and used by masks to find this layer", ""))
    mute: bool = declare(Flag("Mute", "Leave this layer out; masks can still read it", False))
    family: str = declare(Choice("Noise", "The kind of noise", "perlin", _FAMILIES))
    dimensions: int = declare(Number("Dimensions", "2 reads x and y, 3 also z, and 4 also the time", 3, (2, 4)))
    seed: int = declare(Number("Seed", "Each seed gives another pattern", 0, _SEEDS))
    frequency: float = declare(Number("Frequency", "Cells per unit of length", 1.0, _FREQUENCIES, (0, 32)))
    amplitude: float = declare(Number("Amplitude", "Scales the layer's values", 1.0, SIZES, (0, 2)))


@dataclass(frozen=True, kw_only=True)
class Layer(FamilyOptions, _Noise):
    fractal: str = declare(Choice("Fractal", "How octaves add up", "fbm", _FRACTALS))
    octaves: float = declare(
        Number("Octaves", "Levels of ever finer detail; a fraction fades the last one in", 1.0, _OCTAVES, (1, 12))
    )
    lacunarity: float = declare(Warp.parameters()["lacunarity"])
    gain: float = declare(Warp.parameters()["gain"])
    weighted_strength: float | None = declare(
        Number("Weighted", "How far low ground damps the finer octaves", 0.5, (0, 1), unit="share", optional=True)
    )
    ping_pong_strength: float = declare(Number("Folds", "How often Ping-Pong folds an octave", 2.0, (0, 100), (0, 5)))
    bias: float = declare(Number("Bias", "Raises each octave, and so makes more ground rough", 0.7, (-2, 2), (0, 1.5)))
    erosion: float = declare(Number("Erosion", "How strongly slopes damp the detail", 1.0, (0, 100), (0, 4)))

    offset: tuple[float, ...] = declare(
        Numbers("Offset", "Added to x, y, z and the time; keeps full detail however large", (0.0,) * 4, (-FAR, FAR))
    )
    rotation: tuple[float, ...] = declare(
        Numbers("Rotation", "Turns the pattern about x, then y, then z", (0.0,) * 3, SIZES, _ANGLES, "angle")
    )
    scale: tuple[float, ...] = declare(
        Numbers("Scale", "Multiplies the frequency along each axis", (1.0,) * 3, _FREQUENCIES, (0, 8))
    )
    warp: Warp | None = declare(
        Section("Warp", "Push the pattern around with another noise", Warp(), Warp, optional=True)
    )

    drift: tuple[float, ...] = declare(
        Numbers("Drift", "Slides the pattern this far per unit of time", (0.0,) * 3, SIZES, (-4, 4))
    )
    evolve: float | None = declare(
        Number("Evolve", "Changes the pattern in place, at this speed", 1.0, (0, 1e6), (0, 4), optional=True)
    )
    flow: float = declare(Number("Flow", "Turns of psrdnoise's flow angle per unit of time", 0.0, SIZES, (-2, 2)))

    shape: tuple[Shape, ...] = declare(
        Items("Shape", "Curves applied in turn, before the amplitude", (), Shape, (0, MOST_STEPS))
    )
    masks: tuple[Mask, ...] = declare(
        Items("Masks", "Where the layer applies; they multiply", (), Mask, (0, MOST_STEPS))
    )
    blend: str = declare(Choice("Blend", "How the layer joins those below; the first always adds", "add", _BLENDS))
    factor: float = declare(Number("Factor", "How much of the blend applies", 1.0, (0, 1), unit="share"))
    blend_radius: float = declare(
        Number("Radius", "Difference in value over which a smooth blend rounds", 0.2, (0, 1e6), (0, 1))
    )

    @property
    def noise(self) -> Family:
        return FAMILIES[self.family]

    @property
    def options(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in self.noise.options.parameters()}

    @property
    def space_axes(self) -> int:
        return min(self.dimensions, 3)

    @property
    def has_time(self) -> bool:
        return self.dimensions == 4 or self.evolve is not None

    @property
    def lattice_axes(self) -> int:
        return self.space_axes + self.has_time

    @property
    def cell(self) -> tuple[float, ...]:
        return self.noise.cell(self.space_axes, self.has_time)

    @property
    def limits(self) -> tuple[float, float]:
        """Of one raw octave."""
        return self.noise.limits(self.lattice_axes, **self.options)

    def warp_layers(self) -> list["Layer"]:
        """The noise that pushes along each axis. It moves, turns and evolves with this layer."""
        if self.warp is None:
            return []
        own = {key: getattr(self.warp, key) for key in ("family", "frequency", "octaves", "lacunarity", "gain")}
        shared = {key: getattr(self, key) for key in ("dimensions", "scale", "evolve")}
        seeds = [shifted_seed(self.seed, self.warp.seed + 0x3C6EF372 * (axis + 1)) for axis in range(self.space_axes)]
        return [Layer(seed=seed, **own, **shared) for seed in seeds]

    def reseeded(self, shift: int) -> "Layer":
        return replace(self, seed=shifted_seed(self.seed, shift))

    def check(self) -> None:
        allowed = self.noise.dimensions
        if self.dimensions not in allowed:
            choices = " or ".join(map(str, allowed))
            raise RecipeError(f"'dimensions' must be {choices} for {self.family}, not {self.dimensions}")
        if self.lattice_axes not in allowed:
            raise RecipeError(
                f"{self.family} cannot 'evolve' in 3D, since it has no 4D form; "
                "set 'dimensions' to 2, or use perlin, simplex, value or worley"
            )
        self.noise.limits(self.lattice_axes, **self.options)

    def to_dict(self) -> dict[str, Any]:
        return {"family": self.family, "dimensions": self.dimensions, **super().to_dict()}
