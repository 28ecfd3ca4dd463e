"""The progress bar, and the estimate of the time left."""

import re
import time
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin

from vrmlib import _progress, compare, guarantees
from vrmlib._progress import Progress, count_fit, describe_duration, track_progress

X = np.random.default_rng(0).normal(size=(60, 2))
y = (X[:, 0] > 0).astype(int)


class Sleepy(ClassifierMixin, BaseEstimator):
    def fit(self, X, y, sample_weight=None):
        time.sleep(0.03)
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return (X[:, 0] > 0).astype(int)


@pytest.fixture(autouse=True)
def paint_often(monkeypatch):
    monkeypatch.setattr(_progress, "_SECONDS_BETWEEN_UPDATES", 0.002)


def fits_shown(text):
    return sorted({int(count) for count in re.findall(r"(\d+) fits, about \d+ \w+ left", text)})


def test_a_task_counts_for_no_more_than_was_expected_and_in_full_once_finished(tmp_path):
    log = tmp_path / "fits"
    log.touch()
    progress = Progress([2, 6, 2], log)
    with progress.tasks[0].running():
        count_fit(1)
        assert progress.measure()[:2] == (1, 0.1)
        count_fit(5)
    count_fit(1)  # Outside any task.
    assert progress.measure()[:2] == (2, 0.2)
    progress.finish(progress.tasks[1])
    assert progress.measure()[:2] == (2, 0.8)


def test_the_estimate_falls_during_a_fit_and_leaves_out_the_start_of_a_worker(
    tmp_path, monkeypatch
):
    clock = SimpleNamespace(time=lambda: now)
    monkeypatch.setattr(_progress, "time", clock)
    log = tmp_path / "fits"
    log.touch()
    now = 0
    progress = Progress([4], log)
    now = 100
    with progress.tasks[0].running():
        now = 110
        count_fit(1)
    assert progress.measure() == (1, 0.25, 30)
    now = 115
    assert progress.measure() == (1, 0.25, 25)


@pytest.mark.parametrize(
    ("seconds", "words"),
    [(0.2, "2 seconds"), (119, "119 seconds"), (150.5, "3 minutes"), (7300, "2 hours")],
)
def test_durations_in_words(seconds, words):
    assert describe_duration(seconds) == words


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_compare_shows_fits_within_a_split(n_jobs, capsys):
    compare(Sleepy(), X, y, cv=2, quick=True, n_jobs=n_jobs, progress=True, random_state=0)
    out, err = capsys.readouterr()
    assert len(fits_shown(err)) > 3  # There are only two splits and a refit.
    assert not out


def test_guarantees_shows_fits_on_request_and_gives_the_same_result(capsys):
    silent = guarantees(Sleepy(), X, y, random_state=0)
    assert capsys.readouterr() == ("", "")
    shown = guarantees(Sleepy(), X, y, random_state=0, progress=True)
    assert fits_shown(capsys.readouterr().err)
    assert shown.table.equals(silent.table)


@pytest.mark.parametrize(("quick", "n_mentions"), [(False, 1), (True, 0)])
def test_a_long_wait_mentions_the_quick_mode_once(quick, n_mentions, capsys, monkeypatch):
    monkeypatch.setattr(_progress, "_LONG_WAIT", 0)
    monkeypatch.setattr(_progress, "_SECONDS_BEFORE_ADVICE", 0)
    options = {"vicinities": ["mixup"], "cv": 2, "random_state": 0}
    compare(Sleepy(), X, y, quick=quick, progress=True, **options)
    assert capsys.readouterr().err.count("--quick") == n_mentions


def test_a_short_wait_gets_no_advice(capsys, monkeypatch):
    monkeypatch.setattr(_progress, "_SECONDS_BEFORE_ADVICE", 0)
    with track_progress("Waiting", [1, 1], show=True, advice="Hurry.") as progress:
        for _ in progress.fits(range(2)):
            time.sleep(0.05)
    assert "Hurry" not in capsys.readouterr().err
