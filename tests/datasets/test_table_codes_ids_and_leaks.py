"""Codes for missing values, ids and leaks are caught, and real features are left alone."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vrmlib.datasets import read_table

N = 200
rng = np.random.default_rng(0)
NOISE = rng.normal(size=N).round(3)
AMOUNT = rng.uniform(1, 40, N).round(2)
CLASSES = rng.choice(["ill", "well"], N)
GAPS = np.arange(N) % 20 == 7


@pytest.fixture
def read(tmp_path):
    def write_and_read(columns, **options):
        pd.DataFrame({"noise": NOISE, "y": CLASSES} | columns).to_csv(
            tmp_path / "a.csv", index=False
        )
        return read_table(tmp_path / "a.csv", "y", **options)

    return write_and_read


@pytest.mark.parametrize("code", [-999, -999.9, -99, -200, 9999, 999.99, 9998, -32768])
def test_code_far_from_the_data_is_missing(read, code):
    coded = np.where(GAPS, code, AMOUNT)
    table = read({"x": coded})
    np.testing.assert_array_equal(table.X["x"], np.where(GAPS, np.nan, AMOUNT))
    assert any(f"--not-missing={code}" in note for note in table.notes)
    np.testing.assert_array_equal(read({"y": coded}).y, AMOUNT[~GAPS])
    np.testing.assert_array_equal(read({"x": coded}, not_missing=[code]).X["x"], coded)


@pytest.mark.parametrize("at", [0, -1])
def test_gaps_do_not_make_the_first_or_last_row_odd(read, at):
    labels = {
        name: np.resize(list("abcde")[:k], N) for name, k in zip("uvw", (3, 4, 5), strict=True)
    }
    for column in labels.values():
        column[at] = "?"
    assert read(labels).X.iloc[at].isna().sum() == 3


@pytest.mark.parametrize(("values", "code"), [(3000 * AMOUNT, -999), (AMOUNT, -99), (NOISE, 9999)])
def test_nines_that_cannot_be_data_are_missing_even_once(read, values, code):
    found = read({"x": np.append(values[1:], code)}).X["x"]
    np.testing.assert_allclose(found, np.append(values[1:], np.nan))


def test_one_code_does_not_hide_another(read):
    answers = {"x": np.where(GAPS, np.resize([-9, -8, -9], N), 1 + np.arange(N) % 5)}
    for named, asked in [([], -9), ([-9], -8)]:
        with pytest.raises(ValueError, match=f"--missing={asked};"):
            read(answers, missing=named)
    np.testing.assert_array_equal(read(answers, missing=[-9, -8]).X["x"].isna(), GAPS)


def test_several_codes_in_one_column(read):
    coded = np.where(GAPS, np.resize([998, 999, -999], N), AMOUNT)
    np.testing.assert_array_equal(read({"x": coded}).X["x"].isna(), GAPS)


@pytest.mark.parametrize(
    ("name", "values", "code"),
    [
        ("x", rng.integers(1, 6, N), 99),
        ("x", rng.integers(1, 6, N), -9),
        ("x", AMOUNT, 3600),
        ("x", rng.integers(2, 1500, N), -200),
        ("x", rng.integers(0, 4500, N), 9999),
        ("y", rng.integers(1, 4, N), 999),
        ("x", np.resize(np.arange(18, 91), N), -1),
        ("x", np.linspace(120, 600, N).round(), 999),
        ("x", np.linspace(-500, 1200, N).round(), -999),
        ("x", np.resize([100, 150, 200, 250, 300, 120, 130], N), 999),
        ("x", np.resize([29, 49, 99], N), 999),
    ],
)
def test_possible_code_raises_until_declared(read, name, values, code):
    columns = {name: np.where(GAPS, code, values)}
    with pytest.raises(ValueError, match=f"row 9 .*--missing={code};.*--not-missing={code}"):
        read(columns)
    for option, is_kept in [("missing", False), ("not_missing", True)]:
        table = read(columns, **{option: [code]})
        assert (code in table.X.assign(y=table.y)[name].tolist()) == is_kept


MEASUREMENTS = {
    "doses": np.resize([0.1, 1, 10, 100, 1000], N),
    "levels below zero": np.resize(np.arange(-20, 200, 20), N),
    "zero and large amounts": np.where(GAPS, 0, 5000 + AMOUNT),
    "one outlier": np.append(AMOUNT[1:], 7310.5),
    "a cap": np.minimum(rng.lognormal(3, 1, N), 99).round(1),
    "a rare pixel": np.where(GAPS, np.resize([255, 255, 3], N), 0),
    "heavy tails": rng.standard_cauchy(N).round(1),
    "one dear thing": np.append(5 * AMOUNT[1:], 999),
    "one large count": np.append(AMOUNT[1:].round(), 997),
    "longitudes": np.resize([-97, 2, 13, 77, 139], N),
    "longitudes in the west": np.resize([-88, -74, -73, -71], N),
    "refunds": np.where(GAPS, -10, 5 * AMOUNT),
    "a scale about zero": np.resize([-3, -2, -1, 0, 1], N),
    "prices": rng.choice([199, 299, 499, 699, 999], N),
}


@pytest.mark.parametrize("values", MEASUREMENTS.values(), ids=MEASUREMENTS)
def test_measurements_are_not_taken_for_codes(read, values):
    np.testing.assert_array_equal(read({"x": values}).X["x"], values)


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.integers(12, 80), st.integers(2, 5), st.integers(0, 3))
def test_plain_table_of_numbers_needs_no_options(tmp_path_factory, seed, n_rows, width, digits):
    values = np.random.default_rng(seed).normal(50, 10, size=(n_rows, width)).round(digits)
    frame = pd.DataFrame(values, columns=list("yabcd")[:width])
    path = tmp_path_factory.getbasetemp() / "plain.csv"
    frame.to_csv(path, index=False)
    table = read_table(path, "y", task="regression")
    np.testing.assert_array_equal(table.X, values[:, 1:])


PATIENT = np.arange(N) // 4


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("patient_id", PATIENT),
        ("patient", [f"P{i:03}" for i in PATIENT]),
        ("Subject", PATIENT % 8),
        ("id", PATIENT % 12),
        ("device_id", PATIENT),
        ("studentid", PATIENT % 12),
        ("user", PATIENT),
        ("pid", PATIENT + 1),
        ("USUBJID", [f"T-{i % 40:03}" for i in range(N)]),
        ("who", [f"Ann {i * 3 // 4}" for i in range(N)]),
    ],
)
def test_an_id_that_repeats_groups_the_rows(read, name, ids):
    table = read({name: ids})
    assert (list(table.X), table.independent) == (["noise"], False)
    assert table.groups.tolist() == list(map(str, ids))
    assert read({name: ids}, drop=[name]).groups is None
    assert read({name: ids, "t": np.arange(N)}, time="t").groups is None


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("subject", ["art", "maths", "law"]),
        ("subject", ["CS101", "MA201", "PH101"]),
        ("patient", [0, 1]),
        ("paid", np.arange(40)),
        ("person", [1, 4, 2, 3, 6]),
        ("customer", np.arange(20, 300, 7)),
        ("user", ["tier1", "tier2", "tier3"]),
    ],
)
def test_a_name_alone_makes_no_groups(read, name, labels):
    table = read({name: np.resize(labels, N)})
    assert (list(table.X), table.groups) == (["noise", name], None)


@pytest.mark.parametrize(
    "y", [CLASSES[PATIENT], AMOUNT[PATIENT] + 0.1 * NOISE], ids=["classes", "amounts"]
)
@pytest.mark.parametrize(
    ("name", "ids", "order"),
    [
        ("mrn", 3 * PATIENT + 70, np.arange(N)),
        ("who", np.char.add("P", PATIENT.astype(str)), np.arange(N)),
        ("PTID", PATIENT, np.argsort(NOISE)),
    ],
)
def test_unrecognised_id_that_predicts_the_target_raises(read, name, ids, order, y):
    columns = {name: ids[order], "y": y[order]}
    with pytest.raises(ValueError, match=f"'{name}'.*--groups 3"):
        read(columns)
    assert read(columns, groups=name).groups.nunique() == N // 4
    assert name in read({name: ids[order]}).X


def test_a_row_without_its_id_is_a_group_of_its_own(read):
    table = read({"patient_id": np.where(GAPS, np.nan, PATIENT)})
    assert (len(table.y), table.groups.nunique()) == (N, 50 + GAPS.sum())


def test_nested_ids_group_by_the_outer_one_and_crossed_ids_raise(read):
    assert read({"visit_id": np.arange(N) // 2, "patient_id": PATIENT}).groups.name == "patient_id"
    assert read({"film_id": np.arange(N) % 37, "user_id": PATIENT}).groups.name == "user_id"
    with pytest.raises(ValueError, match="--groups 3 or --groups 4"):
        read({"cinema_id": PATIENT, "film_id": np.arange(N) % 37})


@pytest.mark.parametrize(("name", "separate"), [("id", True), ("patient", True), ("No", False)])
def test_distinct_ids_mark_rows_independent_but_a_counter_does_not(read, name, separate):
    assert read({name: np.arange(N)}).independent == separate


def test_dropped_id_gives_no_warning(read):
    tails = ["".join(rng.choice(list("ABCDEFGH"), 5)) for _ in range(N)]
    ids = [f"{i * 37:04}-{tail}" for i, tail in enumerate(tails)]
    for name in ("customerID", "account"):
        table = read({name: ids})
        assert (list(table.X), table.warnings) == (["noise"], ())


SORTED = np.sort(CLASSES)
LEAKS = {
    "a code": (CLASSES == "ill", CLASSES),
    "other words": (np.where(CLASSES == "ill", "sick", "fine"), CLASSES),
    "with blanks": (np.where(GAPS, np.nan, CLASSES == "ill"), CLASSES),
    "other units": ((1.8 * AMOUNT + 32).round(1), AMOUNT),
    "other units with blanks": (np.where(GAPS, np.nan, -100 * AMOUNT), AMOUNT),
    "a logarithm": (np.log(AMOUNT), AMOUNT),
    "a counter": (200 + np.cumsum(rng.integers(1, 9, N)), SORTED),
    "a countdown": (9000 - np.cumsum(rng.integers(1, 9, N)), np.sort(AMOUNT**3)),
}


@pytest.mark.parametrize(("x", "y"), LEAKS.values(), ids=LEAKS)
def test_leaking_column_raises_unless_kept_by_option(read, x, y):
    with pytest.raises(ValueError, match=r"column 'ref'.*--drop 3, or --(\w+) 3") as refusal:
        read({"ref": x, "y": y})
    option = "numeric" if "--numeric" in str(refusal.value) else "categorical"
    assert "ref" in read({"ref": x, "y": y}, **{option: [3]}).X


PREDICTORS = {
    "a threshold": (AMOUNT, AMOUNT > 20),
    "many levels to two classes": (PATIENT % 6, PATIENT % 2),
    "a sorted score with ties": (PATIENT, PATIENT + 3 * NOISE),
    "a sorted measurement": (20_000 + np.arange(N) * 613, np.arange(N) > 80),
    "nearly linear": (AMOUNT + 0.1 * NOISE, AMOUNT),
    "two things that grow": (np.sort(NOISE), np.cumsum(AMOUNT)),
    "a counter of unsorted rows": (200 + np.cumsum(rng.integers(1, 9, N)), CLASSES),
}


@pytest.mark.parametrize(("x", "y"), PREDICTORS.values(), ids=PREDICTORS)
def test_a_good_predictor_is_a_feature(read, x, y):
    np.testing.assert_array_equal(read({"ref": x, "y": y}).X["ref"], x)


def test_classes_that_differ_in_case(read):
    genes = np.resize(["AA", "Aa", "aa"], N)
    table = read({"gene": genes, "y": np.where(GAPS, np.char.title(CLASSES), CLASSES)})
    assert (table.y.tolist(), table.X["gene"].tolist()) == (CLASSES.tolist(), genes.tolist())
    with pytest.raises(ValueError, match="--categorical 2"):
        read({"y": genes})
    assert read({"y": genes}, categorical=["y"]).y.tolist() == genes.tolist()


@pytest.mark.parametrize(
    "cells",
    [
        np.where(AMOUNT < 25, "<25", AMOUNT.astype(str)),
        [f"<{i}" if i % 3 == 0 else i + 0.5 for i in range(N)],
        np.where(GAPS, "DNF", [f"1:{i % 60:02}:07" for i in range(N)]),
        [f"{10 + i}K" if i % 2 else 700 + i for i in range(N)],
        np.where(GAPS, "12K", AMOUNT.astype(str)),
    ],
    ids=["mostly censored", "many limits", "durations", "thousands", "one suffix"],
)
def test_stray_text_among_measurements_raises(read, cells):
    with pytest.raises(ValueError, match=r"column 'x'.*--categorical 3"):
        read({"x": cells})


def test_amounts_stored_as_text_are_not_dropped_as_an_id(tmp_path):
    cells = rng.integers(50, 5000, N).astype(str)
    path = tmp_path / "a.parquet"
    pd.DataFrame({"rent": cells, "y": AMOUNT, "x": NOISE}).to_parquet(path)
    with pytest.raises(ValueError, match=r"'rent' as text.*--numeric 1"):
        read_table(path, "y")
    pd.DataFrame({"order": np.arange(N).astype(str), "y": AMOUNT, "x": NOISE}).to_parquet(path)
    assert list(read_table(path, "y").X) == ["x"]
