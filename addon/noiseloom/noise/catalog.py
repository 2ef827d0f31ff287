"""Every family, in the order of the panel's menu."""

from dataclasses import dataclass

from .cubic_grid import FadeOptions
from .fastnoiselite import FASTNOISE_PERLIN, FASTNOISE_VALUE, FASTNOISE_VALUE_CUBIC, RotationOptions
from .improved_perlin import IMPROVED_PERLIN
from .opensimplex2 import OPENSIMPLEX2, OPENSIMPLEX2S
from .perlin import PERLIN
from .psrdnoise import PSRDNOISE, FlowOptions
from .simplex import SIMPLEX
from .value import VALUE
from .worley import WORLEY, WorleyOptions

FAMILIES = {
    family.name: family
    for family in (
        *(PERLIN, SIMPLEX, VALUE, WORLEY),
        *(IMPROVED_PERLIN, PSRDNOISE),
        *(OPENSIMPLEX2, OPENSIMPLEX2S, FASTNOISE_PERLIN, FASTNOISE_VALUE, FASTNOISE_VALUE_CUBIC),
    )
}


@dataclass(frozen=True, kw_only=True)
class FamilyOptions(RotationOptions, FlowOptions, WorleyOptions, FadeOptions):
    """The options of all families. A layer keeps them all, and its family reads its own."""
