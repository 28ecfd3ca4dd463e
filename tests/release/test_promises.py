"""What any release stored opens, and what the last one documents works. A folder is a release."""

import functools
import gzip
import importlib
import inspect
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
import sklearn

from vrmlib.publish import load_results

HERE = Path(__file__).parent
RELEASES = ["f41d97e", "4018141"]
LAST = RELEASES[-1]
# CHANGELOG.md gives the upgrade step for each of these.
REMOVED = {"CopiesWarning", "RepeatedRowsWarning"}
# The lines of a page that showed a false bound on purpose, with the warning that is now an error.
SHOWED_A_FAULT = {
    "certificates": [
        ("*copies, random_state", "*copies, independent=True, random_state"),
        ('print(str(caught[0].message).split(".")[0])', ""),
    ]
}
BY_POSITION = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")

for_each_release = pytest.mark.parametrize("release", RELEASES)


def stored(release, name):
    return gzip.decompress((HERE / release / f"{name}.gz").read_bytes())


def promised(release, what):
    return json.loads(stored(release, "promises.json"))[what]


@pytest.fixture
def record(monkeypatch):
    monkeypatch.syspath_prepend(HERE)
    return importlib.import_module("record")


def breaking_changes(old, new):
    """List the ways in which a call that suits ``old`` could fail, or change, under ``new``."""
    now = {name: (place, kind, default) for place, (name, kind, default) in enumerate(new)}
    faults = []
    for place, (name, kind, default) in enumerate(old):
        if name not in now:
            faults.append(f"{name} is gone")
            continue
        new_place, new_kind, new_default = now.pop(name)
        if new_kind not in (kind, "POSITIONAL_OR_KEYWORD"):
            faults.append(f"{name} is now {new_kind}")
        if kind in BY_POSITION and new_place != place:
            faults.append(f"{name} has moved")
        if default not in (None, new_default):
            faults.append(f"{name} now defaults to {new_default}")
    for name, (_, kind, default) in now.items():
        if default is None and "VAR" not in kind:
            faults.append(f"{name} is new and required")
    return faults


@pytest.mark.parametrize(
    ("new", "n_faults"),
    [
        (lambda a, b=1, c=2, *, d=3, **e: 0, 0),
        (lambda a: 0, 1),
        (lambda a, *, b=1: 0, 1),
        (lambda a, c=2, b=1: 0, 1),
        (lambda a, b=2: 0, 1),
        (lambda a, b: 0, 1),
        (lambda a, b=1, *, c: 0, 1),
    ],
)
def test_breaking_changes_of_a_signature_are_found(record, new, n_faults):
    old = record.arguments(lambda a, b=1: 0)
    assert len(breaking_changes(old, record.arguments(new))) == n_faults


def test_names_and_arguments_remain(record):
    faults = {}
    for path, old in promised(LAST, "names").items():
        module, _, qualified = path.partition(":")
        if qualified in REMOVED:
            assert f"`{qualified}`" in (HERE.parents[1] / "CHANGELOG.md").read_text("utf-8")
            continue
        *owners, name = qualified.split(".")
        owner = functools.reduce(getattr, owners, importlib.import_module(module))
        is_field = inspect.isclass(owner) and name in record.members(owner)
        if not (hasattr(owner, name) or is_field):
            faults[path] = "is gone"
        elif old:
            new = record.arguments(getattr(owner, name)) or []
            if found := breaking_changes(old, new):
                faults[path] = found
    assert faults == {}


def test_flags_remain(record):
    old, new = promised(LAST, "flags"), record.flags()
    assert [flag for flag in old if flag not in new] == []
    for flag, now in new.items():
        if flag not in old:
            is_old_command = f"{flag.split()[0]} -h" in old
            assert not (now["required"] and is_old_command), flag
            continue
        was = old[flag]
        if was["nargs"] is None:
            assert now["nargs"] in (None, "?", "+", "*"), flag
        else:
            assert now["nargs"] == was["nargs"], flag
        assert was["required"] or not now["required"], flag
        if now["choices"]:
            assert was["choices"], flag
            assert set(was["choices"]) <= set(now["choices"]), flag


def test_json_keys_remain(record):
    # A tuned setting goes by scikit-learn's name for it, which changes with that package.
    ours = {key for key in promised(LAST, "json_keys") if "__" not in key}
    assert sorted(ours - set(record.json_keys())) == []


def unpickled(release, name):
    if sklearn.__version__ != promised(release, "scikit-learn"):
        pytest.skip("scikit-learn opens only its own version's pickles")
    return pickle.loads(stored(release, name))


def test_pickled_results_keep_their_repr():
    for result, printed in unpickled(LAST, "results.pickle"):
        assert repr(result) == printed


@for_each_release
def test_pickles_open_and_behave_as_they_did(release, record):
    for each, expected in unpickled(release, "objects.pickle"):
        # The first record also holds the predictions of a refit, which may change.
        for found, wanted in zip(record.behaviour(each), expected, strict=False):
            if np.asarray(wanted).dtype.kind == "f":
                np.testing.assert_allclose(found, wanted, atol=1e-6, err_msg=repr(each))
            else:
                np.testing.assert_array_equal(found, wanted, err_msg=repr(each))


@for_each_release
def test_stored_results_json_loads(release, tmp_path):
    content = stored(release, "results.json")
    (tmp_path / "results.json").write_bytes(content)
    loaded = load_results(tmp_path / "results.json")
    assert loaded["chapters"] == json.loads(content)["chapters"]


@pytest.mark.shown_code
@pytest.mark.parametrize("page", json.loads(stored(LAST, "shown_code.json")))
def test_the_shown_code_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "template")
    code = json.loads(stored(LAST, "shown_code.json"))[page]
    for old, upgraded in SHOWED_A_FAULT.get(page, []):
        code = code.replace(old, upgraded)
    exec(code.replace('profile = "full"', 'profile = "quick"'), {"__name__": "__main__"})
