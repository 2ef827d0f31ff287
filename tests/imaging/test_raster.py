"""Which triangle each pixel belongs to."""

import numpy as np
import pytest

from noiseloom.imaging.raster import rasterize
from noiseloom.imaging.steps import Task


def owners_of(corners, size, padding=0):
    return Task(rasterize(np.array(corners, float).T, *size, padding)).finish()


def test_pixels_go_to_the_last_triangle_that_holds_their_center():
    corners = np.random.default_rng(1).uniform(-100, 800, (12, 3, 2))
    x, y = np.meshgrid(np.arange(700), np.arange(600))
    expected = np.zeros_like(x)
    for number, triangle in enumerate(corners, start=1):
        ends = zip(triangle, np.roll(triangle, 1, axis=0), strict=True)
        sides = np.array([(b[0] - a[0]) * (y - a[1]) > (b[1] - a[1]) * (x - a[0]) for a, b in ends])
        expected[sides.all(axis=0) | ~sides.any(axis=0)] = number
    owners, overlap = owners_of(corners, (700, 600))
    np.testing.assert_array_equal(owners, expected)
    assert overlap > 0.1


@pytest.mark.parametrize("jitter", [0, 1.3])
def test_shared_edges_leave_no_gap_and_no_overlap(jitter):
    grid = np.dstack(np.meshgrid(*[np.arange(-4.0, 41, 4)] * 2))
    grid += np.random.default_rng(2).uniform(-jitter, jitter, grid.shape) * 0.7
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    owners, overlap = owners_of(np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 2), (36, 36))
    assert owners.all()
    assert overlap == 0


def test_an_island_between_pixel_centers_is_kept_and_padded_without_wrapping():
    owners, _ = owners_of([[(0.1, 5.1), (0.3, 5.1), (0.1, 5.3)]], (12, 12), padding=3)
    expected = np.zeros((12, 12), int)
    expected[2:9, :4] = 1
    np.testing.assert_array_equal(owners, expected)
