"""The code in a report saves its model, and predicts on a new file in another process."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from vrmlib.cli import main


@pytest.fixture
def homes(tmp_path, monkeypatch):
    """Only a code with leading zeros tells the class, and the new file has no target."""
    monkeypatch.chdir(tmp_path)
    area = np.tile(["00412", "01000", "02139"], 40)
    frame = pd.DataFrame({"area": area, "size": np.random.default_rng(0).normal(size=120).round(3)})
    frame[:3].to_csv("new.csv", sep=";", decimal=",", index=False)
    frame["sold"] = np.where(area == "00412", "yes", "no")
    frame.to_csv("homes.csv", sep=";", decimal=",", index=False)
    return ["homes.csv", "--target", "sold", "--report", "page.html"]


def read_report():
    with open("page.html", encoding="utf-8") as file:
        return BeautifulSoup(file, "html.parser")


@pytest.mark.parametrize(
    "command",
    [["bounds"], ["bounds", "--per-class"], ["compare", "--quick", "--jobs", "1"]],
    ids=" ".join,
)
def test_the_saved_model_predicts_on_a_file_with_no_target(homes, command):
    assert main([*command, *homes]) == 0
    page = read_report()
    exec(page.select_one("#code").text + "\n" + page.select_one("#saving").text, {})
    printed = subprocess.check_output(
        [sys.executable, "-W", "error::UserWarning", "-c", page.select_one("#predicting").text]
    )
    assert [line.split()[-1] for line in printed.decode().splitlines()[-3:]] == ["yes", "no", "no"]


@pytest.mark.parametrize("flags", [[], ["--per-class"]])
def test_the_bounds_lead_with_one_number_its_model_and_a_guess(homes, capsys, flags):
    main(["bounds", *homes, *flags, "--json"])
    record = json.loads(capsys.readouterr().out)
    main(["bounds", *homes, *flags])
    text, page = capsys.readouterr().out, read_report()
    lead = " ".join(text.partition("\n\n")[0].split())
    assert lead == record["summary"] == page.select_one("h1 + p").text
    number = f"at most {np.ceil(record['bound'] * 1e4) / 100:.2f}%"
    assert all(words in lead for words in (number, "linear model", f"{record['baseline']:.1%}"))
    assert "voids the bound" in page.text
    assert len(page.select(".recommended")) == (0 if flags else 1)
    for words in (text, page.select_one("main").text):
        assert not pd.Series(words).str.contains(r"\bR\d").any()
        assert words.lower().index("held-out certificate") < words.index("Theorem 8")


def test_the_json_has_each_class(homes, capsys):
    main(["bounds", *homes, "--per-class", "--json"])
    record = json.loads(capsys.readouterr().out)
    assert record["class_errors"] == {"no": 0, "yes": 0}
    # With no errors on n rows, a class's bound u has (1 - u)^n = delta / 2.
    counts = np.log(0.025) / np.log1p(-np.array(list(record["class_bounds"].values())))
    assert counts.sum() == pytest.approx(record["n_held_out"])
    assert record["bound"] == pytest.approx(np.mean(list(record["class_bounds"].values())))
