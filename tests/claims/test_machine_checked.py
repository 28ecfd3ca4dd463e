"""Compares the book's marks with the sources of the proofs. It needs no Coq."""

import re
from pathlib import Path

import pytest

from vrmlib.claims import COQ_MARKS, check_all, scorecard
from vrmlib.publish._formal import STATEMENTS, proved, sections

BOOK = Path(__file__).parents[2] / "book"
SOURCE = (BOOK / STATEMENTS).read_text(encoding="utf-8")
PROOFS = "\n".join(path.read_text(encoding="utf-8") for path in BOOK.glob("proofs/*/*.v"))
CHECKED = [
    entry.strip(" .\n") for entry in SOURCE.partition("Definition checked :=")[2].split("/\\")
]
BOUNDS = [anchor for anchor, mark in COQ_MARKS.items() if mark == "Proved in Coq"]


@pytest.fixture(scope="module")
def findings():
    return check_all()


def test_the_list_of_what_is_proved_is_the_list_of_theorems():
    theorems = re.findall(r"^Theorem \w+_(?:holds|fails) :\s+(.+)\.$", PROOFS, re.MULTILINE)
    assert sorted(theorems) == sorted(CHECKED)


def test_a_result_has_the_mark_that_its_theorems_earn_and_no_other_has_one():
    marks = {
        (True, False): "Refuted in Coq",
        (True, True): "Refuted and repaired in Coq",
        (False, True): "Proved in Coq",
    }
    results = SOURCE.partition("(** * 4.")[0]
    earned = {}
    for anchor, section in sections(results).items():
        is_negated = [entry.startswith("~") for entry in proved(SOURCE, section)]
        if is_negated:
            earned[anchor] = marks[any(is_negated), not all(is_negated)]
    assert earned == COQ_MARKS


def test_every_failing_result_is_marked_as_its_verdict_says(findings):
    marks = {"false": "Refuted in Coq", "conditional": "Refuted and repaired in Coq"}
    numbered = [finding for finding in findings if finding.kind == "numbered"]
    assert numbered
    for finding in numbered:
        assert COQ_MARKS.get(finding.id) == marks.get(finding.verdict)


def test_the_scorecard_marks_refutations_and_replacements(findings):
    rows = scorecard(findings).set_axis([finding.id for finding in findings])
    assert "[Refuted in Coq](#formal-theorem-8)" in rows.loc["theorem-8", "Statement"]
    assert "[Proved in Coq](#formal-r2b)" in rows.loc["theorem-8", "Use"]
    assert "Coq" not in rows.loc["theorem-4", "Use"]
    assert "Coq" not in " ".join(rows.loc["lemma-13"])


@pytest.mark.parametrize("anchor", [a for a, mark in COQ_MARKS.items() if mark != "Refuted in Coq"])
def test_whatever_is_proved_has_an_example(anchor):
    examples = [entry.lower() + "_" for entry in CHECKED if entry.startswith("example_for_")]
    assert any(f"_{anchor.replace('-', '_')}_" in example for example in examples)


def test_the_statements_hold_no_proof_and_have_short_lines():
    assert not re.search(r"\b(Proof|Qed|Lemma \w+ :|Axiom|Parameter|Notation \")", SOURCE)
    assert "From VRM" not in SOURCE
    assert max(map(len, SOURCE.splitlines())) <= 72


def test_the_table_of_results_marks_the_proved_bounds():
    notation = (BOOK / "notation.md").read_text(encoding="utf-8")
    marked = re.findall(r"\(#([\w-]+)\)\) \[Proved in Coq\]\(#formal-\1\)", notation)
    assert marked == BOUNDS
    assert notation.count("#formal-") == len(BOUNDS)


@pytest.mark.parametrize("page", ["../README.md", "index.ipynb"])
def test_the_first_pages_name_exactly_the_proved_bounds(page):
    text = (BOOK / page).read_text(encoding="utf-8")
    named = re.search(r"the two repairs, and the bounds ([^.]+)\.", text).group(1)
    assert re.findall(r"r\d+b?", named.lower()) == BOUNDS
