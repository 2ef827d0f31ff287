"""Color ramps, as stops in order: a position from 0 to 1, then linear red, green and blue."""

import re
from collections.abc import Sequence

Ramp = tuple[tuple[float, ...], ...]
DEFAULT: Ramp = ((0.1, 0.015, 0.012, 0.01), (0.5, 0.22, 0.16, 0.11), (0.9, 0.7, 0.66, 0.6))


def parse(words: Sequence[str]) -> Ramp:
    """From sRGB colors such as `1a2b3c` or `0.25=#1a2b3c`. Those without a position are evenly spaced."""
    stops = []
    for index, word in enumerate(words):
        match = re.fullmatch(r"(?:(0|0?\.\d+|1(?:\.0*)?)=)?#?([0-9a-fA-F]{6})", word)
        if not match:
            raise ValueError(f"A ramp's stop is a position from 0 to 1 and a color, such as 0.25=1a2b3c, not {word!r}")
        position = float(match[1] or index / max(len(words) - 1, 1))
        stops.append((position, *(_linear(byte / 255) for byte in bytes.fromhex(match[2]))))
    return tuple(sorted(stops, key=lambda stop: stop[0]))


def _linear(srgb: float) -> float:
    return srgb / 12.92 if srgb <= 0.04045 else float(((srgb + 0.055) / 1.055) ** 2.4)
