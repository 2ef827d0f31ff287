import numpy as np

from noiseloom.backends import arrays
from noiseloom.compiler.language import define
from noiseloom.compiler.series import arc_cosine


def test_the_arc_cosine_is_good_to_a_few_roundings_and_finite_just_past_its_ends():
    x = np.float32([-1.0000001, *np.linspace(-1, 1, 2001), 1.0000001]).reshape(1, -1, 1)
    angles = np.empty_like(x)
    arrays.evaluate(define("angle", arc_cosine, x=0.0)[0], {}, [x], [angles])
    np.testing.assert_allclose(angles, np.arccos(x.astype(float).clip(-1, 1)), atol=5e-7)
