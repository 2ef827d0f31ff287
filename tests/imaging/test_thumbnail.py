import numpy as np
import pytest

import noiseloom
from noiseloom.imaging.thumbnail import HISTOGRAM_HEIGHT, SIZE, View, thumbnail

RECIPE = noiseloom.Recipe.from_dict({"layers": [{"frequency": 3}]})
VALUES = noiseloom.sample_grid(RECIPE, (SIZE, SIZE), (-1, -1), (2, 2))


def test_the_threshold_view_reports_its_coverage():
    made = thumbnail(RECIPE, View(view="threshold"), 0.0, 0.1, None)
    assert made.coverage == (VALUES > 0.1).mean()
    assert made.pixels[HISTOGRAM_HEIGHT:, :, 0].mean() == pytest.approx(made.coverage, abs=0.03)
    assert made.clipped == 0


def test_what_a_range_clips_is_counted_and_colored():
    made = thumbnail(RECIPE, View(view="value"), 0.0, 0.0, (-0.2, 0.2))
    assert made.clipped == (np.abs(VALUES) > 0.2).mean()
    picture = made.pixels[HISTOGRAM_HEIGHT:]
    assert (picture[..., 0] != picture[..., 2]).mean() == pytest.approx(made.clipped, abs=0.03)


def test_the_histogram_spans_the_bounds():
    made = thumbnail(RECIPE, View(), 0.0, 0.0, None)
    filled = np.flatnonzero(made.pixels[0, :, 0] > 0.5)
    assert np.interp(filled[[0, -1]], (0, SIZE), RECIPE.bounds()) == pytest.approx(
        (VALUES.min(), VALUES.max()), abs=0.02
    )


@pytest.mark.parametrize("period", [0, 2])
def test_seams_show_unless_the_recipe_tiles(period):
    recipe = noiseloom.Recipe.from_dict({"period": [period, period], "layers": [{"frequency": 2}]})
    steps = np.abs(np.diff(thumbnail(recipe, View(view="seams"), 0.0, 0.0, None).pixels[50:100, :, 0], axis=1))
    assert (steps.max() < 0.1) == bool(period)


@pytest.mark.parametrize("view", ["value", "relief", "threshold", "seams"])
def test_a_constant_has_a_picture(view):
    flat = noiseloom.Recipe.from_dict({"layers": [{"amplitude": 0}]})
    assert np.isfinite(thumbnail(flat, View(view=view), 0.0, 0.0, None).pixels).all()
