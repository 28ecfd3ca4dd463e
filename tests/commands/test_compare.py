"""``vrmlib compare`` from its arguments to its output, its report and its refusals."""

import contextlib
import html
import io
import json
import os
import re

import joblib
import numpy as np
import pandas as pd
import pytest

from vrmlib import cli
from vrmlib.comparison import MODELS
from vrmlib.vicinities import NAMES

AWKWARD_NAME = '<b>$\\frac{1$</b> {{ 7*7 }} "it\'s"'
AWKWARD_FILE = "it's <i>& größe.csv"


def run(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            status = cli.main(["compare", "--jobs", "1", *map(str, arguments)])
        except SystemExit as stop:
            status = stop.code
    return status, out.getvalue(), err.getvalue()


def strict_json(text):
    return json.loads(text, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(60, 2)).round(2)
    return pd.DataFrame(
        {
            "id": np.arange(60) // 2,
            "day": pd.date_range("2024-01-01", periods=60)[::-1],
            "size": np.where(np.arange(60) == 7, np.nan, x[:, 0]),
            "weight": x[:, 1],
            "town": rng.choice(["Ulm", "Orléans", "Rom"], 60),
            AWKWARD_NAME: np.where(x.sum(axis=1) + rng.normal(size=60) > 0, "yes", "no"),
        }
    )


@pytest.fixture(scope="module")
def data(frame, tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / AWKWARD_FILE
    frame.to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def finished(data):
    """The JSON, the standard error and the report of one run with several options."""
    report = data.with_name("report.html")
    status, out, err = run(
        data,
        "--target",
        AWKWARD_NAME,
        "--quick",
        "--json",
        "--seed",
        3,
        "--input-noise",
        0.5,
        "--scoring",
        "neg_log_loss",
        "--model",
        "tree",
        "--skip-rows",
        "4-5",
        "--report",
        report,
    )
    assert status == 0, err
    return strict_json(out), err, report.read_text(encoding="utf-8")


def test_json(finished):
    record, err, _ = finished
    assert (record["n_rows"], record["n_columns"], record["task"]) == (58, 6, "classification")
    assert (record["scoring"], record["seed"], record["target"]) == (
        "neg_log_loss",
        3,
        AWKWARD_NAME,
    )
    erm, *vicinities = record["results"]
    assert (erm["method"], erm["gain"]) == ("erm", None)
    winners = [row["method"] for row in vicinities if row["low"] > 0]
    assert record["recommendation"] in (winners or ["erm"])
    assert [c["name"] for c in record["columns"] if c["perturbed"]] == ["size", "weight"]
    assert record["splits"].startswith("5 grouped folds")
    assert "warning" not in err


def test_the_reports_code_gives_the_same_result(finished):
    record, _, page = finished
    scope = {}
    exec(html.unescape(re.search(r'<code id="code">(.*?)</code>', page, re.S)[1]), scope)
    assert scope["result"].summary == record["summary"]
    assert scope["result"].table["score"].tolist() == [row["score"] for row in record["results"]]


def test_the_report_is_complete_and_users_text_stays_text(finished):
    record, _, page = finished
    text = html.unescape(re.sub("</?code>", "", page))
    for words in (
        AWKWARD_NAME,
        AWKWARD_FILE,
        record["summary"],
        *record["notes"],
        *record["warnings"],
    ):
        assert words in text
    assert not re.search("<(b|i|script)>", page)
    assert set(re.findall(r'(?:src|href)="(.{5})', page)) == {"data:"}


def test_an_untidy_file_gives_the_clean_files_result(frame, data, tmp_path):
    untidy = tmp_path / "untidy.txt"
    text = frame.to_csv(sep=";", decimal=",", na_rep="?", index=False)
    untidy.write_text(f"Survey\n\n{text}\nSource: ours\n", encoding="utf-16")
    options = ("--target", "WEIGHT", "--quick", "--json", "--groups", "id", "--drop", 5, 6)
    clean, other = (strict_json(run(path, *options)[1]) for path in (data, untidy))
    assert clean["results"] == other["results"]
    assert clean["task"] == "regression"
    assert "group" in clean["splits"]


def test_text_states_every_decision(data):
    status, out, _ = run(data, "--target", 4, "--quick", "--time", "day")
    assert status == 0
    for words in (
        "Read 60 rows and 6 columns",
        "Row 1 names",
        "task is regression",
        "Dropped column 'id'",
        "never move: 'town'",
        "mixup",
        "time",
    ):
        assert words in out


@pytest.mark.parametrize(
    ("n_values", "options", "task"),
    [
        (6, ["--scoring", "r2"], "regression"),
        (6, ["--model", "ridge"], "regression"),
        (12, ["--scoring", "accuracy"], "classification"),
    ],
)
def test_the_scorer_or_the_model_settles_the_task(frame, tmp_path, n_values, options, task):
    frame[["weight"]].assign(y=np.arange(60) % n_values).to_csv(tmp_path / "a.csv", index=False)
    quick = "--quick", "--vicinity", "gaussian", "--json"
    assert json.loads(run(tmp_path / "a.csv", "--target", "y", *options, *quick)[1])["task"] == task


def test_a_class_of_two_rows(frame, tmp_path):
    frame.assign(y=["rare"] * 2 + ["a", "b"] * 29).to_csv(tmp_path / "a.csv", index=False)
    status, out, err = run(
        tmp_path / "a.csv", "--target", "y", "--quick", "--json", "--model", "svm"
    )
    assert status == 0, err
    assert strict_json(out)["n_rows_used"] == 60


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--target", "wieght"], "Did you mean 'weight'"),
        (["--model", "oracle"], "oracle"),
        (["--model", "ridge"], "ridge"),
        (["--scoring", "acuracy"], "acuracy"),
        (["--input-noise", "nan"], "noise"),
        (["--input-noise", "-1"], "noise"),
        (["--seed", "-1"], "--seed"),
        (["--shape", "28"], "such as 28x28"),
        (["--vicinity", "cube"], "cube"),
        (["--target", "weight", "--scoring", "roc_auc"], "is for classes"),
        (["--jobs", "0"], "--jobs"),
        (["--skip-rows", "9-2"], "backwards"),
        (["--skip-rows", "1-" + "9" * 30], "over a million"),
        (["--drop", "size", "weight"], "column"),
    ],
)
def test_bad_input_exits_2_with_one_line(data, arguments, message):
    status, out, err = run(data, "--target", "last", *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("data.html", "is the input file"),
        ("link.html", "is the input file"),
        ("other.csv", "must end in .html"),
        ("folder.html", "is a folder"),
        ("absent/report.html", "cannot write"),
    ],
)
def test_a_bad_report_path_is_refused_before_the_run(tmp_path, name, message):
    source = tmp_path / "data.html"
    source.write_text("precious")
    (tmp_path / "link.html").symlink_to(source)
    (tmp_path / "folder.html").mkdir()
    # Reading this source would fail with another message.
    status, _, err = run(source, "--target", "y", "--report", tmp_path / name)
    assert (status, source.read_text()) == (2, "precious")
    assert message in err


def test_a_failed_write_leaves_the_old_report(data, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError("No space left on device")

    report = tmp_path / "report.html"
    report.write_text("old")
    monkeypatch.setattr(os, "replace", fail)
    status, _, err = run(data, "--target", "last", "--quick", "--model", "knn", "--report", report)
    assert status == 2
    assert "No space" in err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_help_names_every_model():
    status, out, _ = run("--help")
    assert status == 0
    assert all(re.search(rf"\b{name}\b", out) for name in MODELS)


def test_help_names_every_vicinity():
    assert all(name in run("--help")[1] for name in NAMES)


def test_the_report_names_the_model_and_ends_by_saving_it(finished, tmp_path, monkeypatch):
    record, _, page = finished
    assert all(words in page for words in ("Model: tree", "max_depth=", "noise of 0.5 SD"))
    monkeypatch.chdir(tmp_path)
    scope, blocks = {}, re.findall(r'<code id="(?:code|saving)">(.*?)</code>', page, re.S)
    exec(html.unescape("\n".join(blocks)), scope)
    X, chosen = scope["table"].X, scope["result"].estimators[record["recommendation"]]
    np.testing.assert_array_equal(joblib.load("model.joblib").predict(X), chosen.predict(X))


def test_the_positive_label_can_be_named(data):
    options = (
        "--scoring",
        "f1",
        "--positive",
        "no",
        "--vicinity",
        "uniform-ball",
        "--model",
        "knn",
    )
    record = strict_json(run(data, "--target", "last", "--quick", "--json", *options)[1])
    assert (record["positive"], list(record["settings"])) == ("no", ["erm", "uniform_ball"])
    assert sum(record["class_counts"].values()) == 60
