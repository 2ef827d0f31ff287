import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from noiseloom.backends import arrays
from noiseloom.checksum import checksum

WORDS = np.arange(3 * 2**20 + 7, dtype=np.uint32) * np.uint32(2654435761)  # Enough to be folded twice, with a rest.
PLACES = st.integers(0, len(WORDS) - 1)


@pytest.mark.parametrize("backend", arrays.BACKENDS)
def test_it_is_the_one_that_files_store(monkeypatch, backend):
    monkeypatch.setattr(arrays, "fastest_backend", lambda: backend)
    assert checksum(WORDS) == "c111235d7da75ec81b5003bc341717e4"


@given(st.sets(PLACES, min_size=1, max_size=4), st.integers(0, 31))
def test_any_flipped_bits_change_it(places, bit):
    changed = WORDS.copy()
    changed[list(places)] ^= np.uint32(1 << bit)
    assert checksum(changed) != checksum(WORDS)


@given(st.integers(1, 15), st.integers(0, 31))
def test_changes_that_are_folded_together_do_not_cancel(part, bit):
    changed = WORDS.copy()
    changed[[5, 5 + part * (len(WORDS) // 16)]] ^= np.uint32(1 << bit)
    assert checksum(changed) != checksum(WORDS)


def test_the_order_and_the_shape_count():
    some = WORDS[: 2**20]
    assert len({checksum(array) for array in (some, some[::-1].copy(), some.reshape(2, -1), np.roll(some, 2**16))}) == 4
