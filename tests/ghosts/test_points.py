import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from vrmlib.ghosts import cdf_distance, cover_events, match

FRAME = pd.DataFrame({"a": [0.0, 5, 9], "b": [100.0, 3, 50]})
SWAPPED = FRAME[["b", "a"]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: match(FRAME, SWAPPED), r"Pass Z_ghost\[Z.columns\]"),
        (lambda: cdf_distance(FRAME, FRAME, SWAPPED), r"Pass reference\[Z.columns\]"),
        (lambda: cover_events(FRAME, FRAME, 1, centers=SWAPPED), r"Pass centers\[Z.columns\]"),
        (lambda: match(np.ma.array([1, 2], mask=[0, 1]), [1, 2]), "masked"),
        (lambda: match([10**400], [1]), "real numbers"),
        (lambda: cdf_distance([1], [2], norm), "its cdf method"),
        (lambda: cdf_distance([1], [2], norm.pdf), "no marginal CDF"),
    ],
)
def test_misleading_input_raises(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_frames_with_other_names_are_read_by_position():
    assert match(FRAME, FRAME.add_prefix("ghost_")).cost == 0
