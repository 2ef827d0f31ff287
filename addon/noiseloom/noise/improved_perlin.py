"""Perlin's "Improving Noise" (2002), with the values of his reference implementation at seed 0.

Range ±1.05 in 3D and ±1.55 in 4D, the most that its gradients can give. Period 256. C2 with the quintic fade.
Other seeds enter the permutation at other places. The packed form is Green's (GPU Gems 2, chapter 26).
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..compiler.ir import Table, Value, Vector
from ..compiler.language import dot, function, named
from .cubic_grid import Corner, FadeOptions, interpolate, offset_from, split
from .family import Family, Lattice, Octaves
from .hashing import wrap

# fmt: off
_ORDER = np.array([
    151, 160, 137, 91, 90, 15, 131, 13, 201, 95, 96, 53, 194, 233, 7, 225, 140, 36, 103, 30, 69, 142, 8, 99, 37, 240,
    21, 10, 23, 190, 6, 148, 247, 120, 234, 75, 0, 26, 197, 62, 94, 252, 219, 203, 117, 35, 11, 32, 57, 177, 33, 88,
    237, 149, 56, 87, 174, 20, 125, 136, 171, 168, 68, 175, 74, 165, 71, 134, 139, 48, 27, 166, 77, 146, 158, 231, 83,
    111, 229, 122, 60, 211, 133, 230, 220, 105, 92, 41, 55, 46, 245, 40, 244, 102, 143, 54, 65, 25, 63, 161, 1, 216,
    80, 73, 209, 76, 132, 187, 208, 89, 18, 169, 200, 196, 135, 130, 116, 188, 159, 86, 164, 100, 109, 198, 173, 186,
    3, 64, 52, 217, 226, 250, 124, 123, 5, 202, 38, 147, 118, 126, 255, 82, 85, 212, 207, 206, 59, 227, 47, 16, 58,
    17, 182, 189, 28, 42, 223, 183, 170, 213, 119, 248, 152, 2, 44, 154, 163, 70, 221, 153, 101, 155, 167, 43, 172, 9,
    129, 22, 39, 253, 19, 98, 108, 110, 79, 113, 224, 232, 178, 185, 112, 104, 218, 246, 97, 228, 251, 34, 242, 193,
    238, 210, 144, 12, 191, 179, 162, 241, 81, 51, 145, 235, 249, 14, 239, 107, 49, 192, 214, 31, 181, 199, 106, 157,
    184, 84, 204, 176, 115, 121, 50, 45, 127, 4, 150, 254, 138, 236, 205, 93, 222, 114, 67, 29, 24, 72, 243, 141, 128,
    195, 78, 66, 215, 61, 156, 180,
])
# fmt: on


def _edges(axes: str, signs: Callable[[int], list[int]]) -> np.ndarray:
    """Midpoints of a cube's edges: row h has `signs(h)` on the axes that the h-th word names."""
    words = axes.split()
    rows = np.zeros((len(words), len(words[0]) + 1))
    for index, word in enumerate(words):
        rows[index, ["xyzw".index(axis) for axis in word]] = signs(index)
    return rows


def _pair_hashes() -> np.ndarray:
    """For every (y, x): the hashes after two axes of the corners 00, 01, 10 and 11."""
    hashes = _ORDER[(_ORDER + np.arange(256)[:, None]) % 256]
    return np.stack([np.roll(hashes, (-j, -i), axis=(0, 1)).ravel() for i in (0, 1) for j in (0, 1)], axis=1)


_GRADIENTS = {
    3: _edges("xy " * 4 + "xz " * 4 + "yz " * 4 + "yx yz yx yz", lambda h: [-1 if h & bit else 1 for bit in (1, 2)]),
    4: _edges("yzw " * 8 + "wxy " * 8 + "zwx " * 8 + "yzw " * 8, lambda h: [1 if h & bit else -1 for bit in (4, 2, 1)]),
}
PERMUTATION = Table.of("permutation", _ORDER)
PAIR_HASHES = Table.of("pair_hashes", _pair_hashes())
GRADIENTS = {n: Table.of(f"edge{n}d_gradient", rows) for n, rows in _GRADIENTS.items()}
PERMUTED_GRADIENTS = {n: Table.of(f"permuted{n}d_gradient", rows[_ORDER % len(rows)]) for n, rows in _GRADIENTS.items()}


@function
def permute(index: Value) -> Value:
    return PERMUTATION[index][0]


@function
def edge_ramp(index: Value, offset: Vector, packed: bool) -> Value:
    """A plane through a corner, rising toward an edge of the cell."""
    gradient = PERMUTED_GRADIENTS[len(offset)][index] if packed else GRADIENTS[len(offset)][permute(index)]
    return dot(gradient, offset)


@function
def improved_perlin(p: Vector, lattice: Lattice, fade: str, packed: bool = False) -> Value:
    """Improved noise, by Ken Perlin."""
    cell, inside = split(p, lattice.origin)

    def index(axis: int, side: int) -> Value:
        period = lattice.period[axis]
        place = cell[axis] + side if period is None else wrap(cell[axis] + side, period)
        return named(f"index{side}_{'xyzw'[axis]}", place + (lattice.seed >> 8 * axis))

    def pair_hash(i: int, j: int) -> Value:
        if not packed:
            return permute(named(f"hash{i}", permute(index(0, i))) + index(1, j))
        # One texel holds all four corners, unless a tile's border may run between them.
        x, y = (side * (period is not None) for side, period in zip((i, j), lattice.period, strict=False))
        return PAIR_HASHES[(index(0, x) & 255) + (index(1, y) << 8)][2 * (i - x) + j - y]

    def corner_index(corner: Corner) -> Value:
        before = pair_hash(*corner[:2]) if len(corner) == 3 else permute(corner_index(corner[:-1]))
        return named("hash" + "".join(map(str, corner[:-1])), before) + index(len(corner) - 1, corner[-1])

    return interpolate(
        fade, inside, lambda corner: edge_ramp(corner_index(corner), offset_from(corner, inside), packed)
    )


IMPROVED_PERLIN = Family(
    "improved_perlin",
    "Improved Perlin",
    "Ken Perlin's 2002 reference noise, value for value",
    dimensions=(3, 4),
    basis=improved_perlin,
    limits=lambda dimensions, **_: (-1.05, 1.05) if dimensions == 3 else (-1.55, 1.55),
    options=FadeOptions,
    octaves=Octaves.TEXTBOOK,
    credit="Improved noise is by Ken Perlin (2002); its texture forms are by Simon Green (GPU Gems 2).",
    textures=(PERMUTATION, PAIR_HASHES, *GRADIENTS.values(), *PERMUTED_GRADIENTS.values()),
    forms={"packed": partial(improved_perlin, packed=True)},
)
