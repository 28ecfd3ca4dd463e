import numpy as np
import pandas as pd
import pytest

from vrmlib.complexity import ModelFamily, Thresholds, covering_number, rademacher_complexity


@pytest.mark.parametrize("losses", [[[0, 0], [0, 1], [1e17, 2]], [[1e17, 0], [1e17, 1], [1e17, 2]]])
def test_one_huge_loss_does_not_merge_other_rows(losses):
    cover = covering_number(losses, 0.1)
    assert (cover.lower, cover.upper) == (3, 3)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("weights", [None, [3]])
def test_radius_tolerance_follows_dtype(dtype, weights):
    tenths = (np.arange(11) / 10).astype(dtype)[:, None]
    assert covering_number(tenths, 0.1, weights=weights).upper == 4


@pytest.mark.parametrize("scale", [5e-324, 1.0, 1e308])
def test_scale_of_the_weights_does_not_matter(scale):
    losses, weights = [[0, 0, 0], [1, 0, 1]], [scale, scale, 0]
    assert [covering_number(losses, r, weights=weights).upper for r in (0.49, 0.5)] == [2, 1]


def test_frames_of_mixed_and_nullable_columns_are_read():
    frame = pd.DataFrame({"a": [False, True], "b": [0, 1]})
    for losses in (frame, frame.convert_dtypes()):
        assert covering_number(losses, 0.9).upper == 2
        assert rademacher_complexity(losses).value == 0.25


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([[1, 2], [3]], "real numbers"),
        (np.array([[1j], [2]]), "real numbers"),
        (np.array([["2020"], ["NaT"]], dtype="datetime64[D]"), "real numbers"),
        (np.ma.array([[1], [2]], mask=[[0], [1]]), "masked"),
    ],
)
@pytest.mark.parametrize("read", [rademacher_complexity, Thresholds().loss_matrix])
def test_non_real_values_raise(read, values, message):
    with pytest.raises(ValueError, match=message):
        read(values)


def test_too_many_draws_raise():
    with pytest.raises(ValueError, match="n_draws may be at most"):
        rademacher_complexity(np.eye(60), n_draws=10**12)


def test_model_family_from_dict_raises():
    with pytest.raises(TypeError, match="pass its values"):
        ModelFamily({"tree": object()})
