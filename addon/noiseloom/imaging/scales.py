"""The numbers that turn a recipe's values into a map's, and how they reach the traced code."""

from dataclasses import dataclass, field

import numpy as np

from ..compiler.ir import Settings
from ..compiler.settings import Binder
from .domains import Floats
from .ramps import Ramp
from .settings import Look
from .texels import CURVE_POINTS, Dials, Tables

_EVEN = np.linspace(0.0, 1.0, CURVE_POINTS)


@dataclass
class Scales:
    """What all tiles and frames of one recipe share."""

    low: float = 0.0
    high: float = 1.0
    flow: float = 1.0
    curvature: float = 1.0
    sorted_values: Floats = field(default_factory=lambda: np.array([0, 1], np.float32))

    def bind(self, settings: Settings, look: Look, ramp: Ramp, curvature_radius: float) -> tuple[Settings, Tables]:
        """The recipe's `settings` with the maps' added, and the tables that name those."""
        values, bind = self.sorted_values, Binder(False, "map_", dict(settings))
        low, high = (look.low, look.high) if look.range == "given" else (self.low, self.high)
        lowest, spread = float(values[0]), float(values[-1] - values[0]) or 1.0
        dials = Dials(
            low=low,
            span=high - low,
            strength=look.strength,
            green=1.0 if look.green == "opengl" else -1.0,
            threshold=look.threshold,
            softness=look.softness,
            roughness_low=look.roughness_low,
            roughness_high=look.roughness_high,
            swirl=float(look.flow == "swirl"),
            flow_scale=look.flow_scale or self.flow,
            curvature_scale=look.curvature_scale or self.curvature,
            curvature_radius=curvature_radius,
            survey_low=lowest,
            survey_span=spread,
        )
        positions, *colors = np.transpose(ramp)
        curves = np.stack([np.interp(_EVEN, positions, color) for color in colors], axis=1)
        ranks = np.searchsorted(values, (lowest + _EVEN * spread).astype(np.float32), "right") / len(values)
        return bind.settings, Tables(
            bind.table("dials", [np.array(dials, float)]),
            bind.table("ramp", curves, CURVE_POINTS),
            bind.table("ranks", ranks, CURVE_POINTS),
        )
