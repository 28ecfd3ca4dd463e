import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from vrmlib._input.learners import undo_small_moves


@given(seed=st.integers(0, 999))
def test_undo_small_moves_matches_brute_force(seed):
    rng = np.random.default_rng(seed)
    X = np.vstack([rng.choice([0, 1, 1.5, 4, np.nan], (8, 3)), [[0] * 3, [4] * 3]])
    origin = np.arange(10).repeat(3)
    drawn = X[origin] + rng.normal(0, 0.6, (30, 3))
    expected = drawn.copy()
    for (draw, column), own in np.ndenumerate(X[origin]):
        distances = np.abs(X[:, column] - own)
        if abs(drawn[draw, column] - own) < distances[distances > 0].min(initial=np.inf) / 2:
            expected[draw, column] = own
    np.testing.assert_array_equal(undo_small_moves(drawn, X, origin), expected)
