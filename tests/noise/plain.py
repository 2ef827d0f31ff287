"""The native families once more, in plain float64 NumPy and by brute force. Nothing here comes from the package."""

import math
from itertools import product

import numpy as np

MULTIPLIERS = [int(math.sqrt(prime) % 1 * 2**32) | 1 for prime in (2, 3, 5, 7, 11, 13, 17, 19, 23, 29)]
ORDERS = {"euclidean": 2, "manhattan": 1, "chebyshev": np.inf}
# The sides of the box in which the simplex lattice repeats. It has a point at each corner and one in the middle.
SIMPLEX_SIDES = {2: [math.sqrt(2), math.sqrt(2 / 3)], 3: [1, 1, 1]}
SIMPLEX_SKEW = {2: [[1, 1], [-1, 1]], 3: [[0, 1, 1], [1, 0, 1], [1, 1, 0]]}


def signed(integers):
    return np.asarray(integers).astype(np.int64).astype(np.int32).astype(np.int64)


def times(integers, multiplier):
    return signed(signed(integers) * signed(multiplier))


def key(cells, seed, first_axis=0):
    multiples = times(signed(cells) + seed, MULTIPLIERS[first_axis : first_axis + cells.shape[-1]])
    return np.bitwise_xor.reduce(multiples ^ (multiples >> 15), axis=-1)


def uniform(keys, stream):
    """From -0.5 to 0.5."""
    return times(keys, MULTIPLIERS[4 + stream]) / 2**32


def direction(keys, dimensions):
    pick = (times(keys, MULTIPLIERS[4]) >> 28) & 15
    angle, sign = (pick % 8 + 0.5) * math.pi / 8, np.where(pick < 8, 1, -1)
    if dimensions == 2:
        parts = [np.cos(angle), np.sin(angle)]
    elif dimensions == 3:
        z = np.where(pick % 2, math.sqrt(2 / 3 - 9 / 64), 3 / 8)
        parts = [np.cos(2 * angle) * np.sqrt(1 - z * z), np.sin(2 * angle) * np.sqrt(1 - z * z), z]
    else:
        parts = [wave(k * angle) / math.sqrt(2) for k in (1, 3) for wave in (np.cos, np.sin)]
    return np.stack(parts, axis=-1) * sign[..., None]


def share(distance):
    t = 1 - np.abs(distance)
    return t**3 * (6 * t * t - 15 * t + 10)


def moments(keys, time, seed, axis):
    """Each end of the time cell at a lattice point: its key, the time since it, and its weight."""
    own = time + uniform(keys, 5)
    for moment in (np.floor(own), np.floor(own) + 1):
        yield keys ^ key(moment[..., None], seed, axis), own - moment, share(own - moment)


def on_cubes(p, seed, has_time, height):
    space, total = p[:, : p.shape[1] - has_time], 0
    for corner in product((0, 1), repeat=space.shape[1]):
        cell = np.floor(space) + corner
        keys, offset = key(cell, seed), space - cell
        if has_time:
            ends = moments(keys, p[:, -1], seed, space.shape[1])
            own = sum(weight * height(k, np.column_stack([offset, since])) for k, since, weight in ends)
        else:
            own = height(keys, offset)
        total += share(offset).prod(axis=1) * own
    return total


def value(p, seed, has_time):
    return on_cubes(p, seed, has_time, lambda keys, _: uniform(keys, 0) * 2 * (1 - 1e-5))


def perlin(p, seed, has_time):
    n = p.shape[1]
    return on_cubes(p, seed, has_time, lambda keys, d: (direction(keys, n) * d).sum(axis=1)) * 2 / math.sqrt(n)


def simplex(p, seed, has_time):
    """Sum over every lattice point nearby, with no choice of a simplex."""
    n, total = p.shape[1] - has_time, 0
    skewed = p[:, :n] @ np.transpose(SIMPLEX_SKEW[n])
    for step in product(range(-1, 3), repeat=n):
        cell = np.floor(skewed) + step
        offset = skewed - cell - (skewed - cell).sum(axis=1, keepdims=True) * (1 - (n + 1) ** -0.5) / n
        keys = key(cell, seed)
        ends = moments(keys, p[:, -1], seed, n) if has_time else [(keys, 0, 1)]
        slope = sum(weight * (direction(k, n) * offset).sum(axis=1) for k, _, weight in ends)
        total += np.maximum(0.5 - (offset**2).sum(axis=1), 0) ** 4 * slope
    return total * {2: 99.2, 3: 107.6}[n]


def worley_points(p, seed, jitter=1.0, reach=3):
    """For each sample, the offset and the key of the point in each cell within reach; x varies fastest."""
    steps = np.array(list(product(range(-reach, reach + 1), repeat=p.shape[1])))[:, ::-1]
    cells = np.floor(p)[:, None] + steps
    keys = key(cells, seed)
    strays = np.stack([uniform(keys, axis) for axis in range(p.shape[1])], axis=-1)
    return cells - p[:, None] + 0.5 + strays * jitter, keys


def worley(p, seed, _has_time):
    return np.linalg.norm(worley_points(p, seed, reach=2)[0], axis=-1).min(axis=1)


def octave_seed(seed, octave):
    def mixed(x):
        x %= 2**32
        x = (x ^ x >> 16) * 0x85EBCA6B % 2**32
        x = (x ^ x >> 13) * 0xC2B2AE35 % 2**32
        return x ^ x >> 16

    return mixed(mixed(seed) + 0x9E3779B9 * (octave + 1))


def octave_shift(octave, axes):
    x, y = ((first + octave * 1.1673039782614187**-k) % 1 for k, first in ((1, 0.37), (2, 0.61)))
    return np.array([x, y, 0.27, 0.27])[:axes]


def octave(family, q, seed=0, index=0, has_time=False):
    """`q` is the position times the frequency, with the time as its last column if there is one."""
    space = q.shape[1] - has_time
    sides = [*SIMPLEX_SIDES[space], *[1] * has_time] if family == "simplex" else 1
    basis = {"value": value, "perlin": perlin, "simplex": simplex, "worley": worley}[family]
    return basis(q / sides + octave_shift(index, q.shape[1]), octave_seed(seed, index), has_time)


def fbm(family, q, seed=0, octaves=1, has_time=False):
    weights = 0.5 ** np.arange(octaves)
    return sum(w * octave(family, q * 2**k, seed, k, has_time) for k, w in enumerate(weights)) / weights.sum()
