import numpy as np
import pytest

from noiseloom.backends import arrays
from noiseloom.geometry.checksums import MANY_BYTES, checksum


@pytest.fixture
def points():
    """A grid that is folded twice, with a remainder each time."""
    side = 851
    grid = np.indices((side, side, 1), np.float32).reshape(3, -1).T.copy()
    assert grid.nbytes > 8 * MANY_BYTES
    return grid


def test_any_one_number_counts(points):
    seen, words = {checksum(points)}, points.reshape(-1).view(np.int32)
    for index in np.linspace(0, len(words) - 1, 50).astype(int):
        words[index] ^= 1
        seen.add(checksum(points))
    assert len(seen) == 51


def test_edits_that_cancel_in_a_sum_count(points):
    mirrored = [points * np.float32(signs) for signs in ((-1, 1, 1), (1, -1, 1), (1, 1, -1), (-1, -1, -1))]
    edits = [points, *mirrored, points[::-1].copy(), points[:, [1, 0, 2]].copy(), np.roll(points, 8, axis=0)]
    assert len(set(map(checksum, edits))) == len(edits)


def test_a_file_stays_current_on_another_back_end(points, monkeypatch):
    native = checksum(points, 5)
    monkeypatch.setattr(arrays, "fastest_backend", lambda: "numpy")
    assert checksum(points, 5) == native != checksum(points, 6)
