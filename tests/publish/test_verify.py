import json

import pytest

from vrmlib import cli
from vrmlib.publish import changes


def quote(value, spec=""):
    return {"value": value, "text": format(value, spec)}


def results(values, platform="here", **settings):
    common = {"format": 1, "profile": "full", "seed": 0, "platform": platform, "not_run": []}
    return common | {"chapters": {"one": values}} | settings


def moved(before, after, platform="here"):
    found = changes(results(before), results(after, platform))
    return [change.key for change in found if not change.excused]


@pytest.mark.parametrize(
    ("before", "after", "spec", "passes_here", "passes_elsewhere"),
    [
        (0.5, 0.509, ".3f", True, True),
        (0.5, 0.511, ".3f", False, False),
        (0.004, 0.0049, ".3f", True, True),
        (0.004, 0.0051, ".3f", False, False),
        (0.012, 0.0129, ".1%", True, True),
        (0.012, 0.014, ".1%", False, False),
        (1.2e-5, 1.29e-5, ".1e", True, True),
        (1.2e-5, 2e-5, ".1e", False, False),
        (0.1, 0.2, ".3g", False, False),
        (0.0, 1e-17, ".3g", True, True),
        (0.0, 0.01, ".3g", False, False),
        (12, 13, "", False, True),
        (12, 14, "", False, False),
        (0, 1, "", False, False),
        (True, False, "", False, False),
        (1.0, "inf", "", False, False),
        ("wins", "ties", "", False, False),
        ("0.251 ± 0.012", "0.252 ± 0.013", "", True, True),
        ("0.251 ± 0.012", "0.351 ± 0.012", "", False, False),
        ("+0.50", "-0.50", "", False, False),
    ],
)
def test_tolerances(before, after, spec, passes_here, passes_elsewhere):
    old, new = {"x": quote(before, spec)}, {"x": quote(after, spec)}
    assert (not moved(old, new)) == passes_here
    assert (not moved(old, new, "elsewhere")) == passes_elsewhere


BEFORE = {"risk": quote(0.25), "best": quote("Gaussian"), "verdict": quote("**holds**")}
SHIFTED = BEFORE | {"risk": quote(0.2501)}


def test_a_word_may_change_only_on_another_platform_and_beside_a_shifted_number():
    flip = {"best": quote("Mixup")}
    assert moved(BEFORE, SHIFTED | flip, "elsewhere") == []
    assert moved(BEFORE, SHIFTED | flip) == ["best"]
    assert moved(BEFORE, BEFORE | flip, "elsewhere") == ["best"]


def test_a_changed_verdict_and_a_new_or_lost_value_always_fail():
    assert moved(BEFORE, SHIFTED | {"verdict": quote("**false**")}, "elsewhere") == ["verdict"]
    assert moved(BEFORE, SHIFTED | {"new": quote(1)}, "elsewhere") == ["new"]
    assert moved(BEFORE | {"gone": quote(1)}, SHIFTED, "elsewhere") == ["gone"]


def test_many_changes_are_not_excused():
    old, new = ({f"x{i}": quote(value) for i in range(4)} for value in (1.0, 2.0))
    assert len(moved(BEFORE | old, SHIFTED | new, "elsewhere")) == 4


def test_a_lost_chapter_has_moved_but_one_left_out_on_purpose_has_not():
    assert len(changes(results(BEFORE), results({}, chapters={}))) == 3
    assert changes(results(BEFORE), results({}, chapters={}, not_run=["one"])) == []


@pytest.fixture
def verify(unbuilt, capsys):
    def verify(content, *options):
        unbuilt.out.mkdir(exist_ok=True)
        (unbuilt.out / "results.json").write_text(json.dumps(content))
        (unbuilt.out / "provenance.json").write_text('{"seconds": {"one": 2.4}}')
        return cli.main(["verify", *options]), "".join(capsys.readouterr())

    assert verify(results(BEFORE), "--update")[0] == 0
    return verify


def test_the_command_lists_what_moved(verify):
    status, printed = verify(results(SHIFTED))
    assert status == 0
    assert "3 values" in printed
    assert "0 moved" in printed
    status, printed = verify(results(BEFORE | {"risk": quote(0.5)}))
    assert status == 1
    assert "MOVED  one  risk: 0.25 -> 0.5" in printed


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (results(BEFORE, seed=1), [], "--seed 0"),
        (results(BEFORE, profile="quick"), [], "no reference for the quick profile"),
        (results(BEFORE, format=2), [], "has format 2"),
        ([], [], "not a results file"),
        (results({"x": 1}), [], "not a results file"),
        (results(BEFORE), ["--out", "nowhere"], "holds no build"),
        (results(BEFORE, not_run=["two"]), ["--update"], "two was not run"),
    ],
)
def test_the_command_refuses_what_it_cannot_compare(verify, content, options, cause):
    status, printed = verify(content, *options)
    assert status == 2
    assert cause in printed
