"""Labels keep their spelling, and each doubtful row is reported, whether kept or skipped."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

from vrmlib.datasets import read_table

N = 48
rng = np.random.default_rng(0)
LOAD = rng.normal(40, 6, N).round(3)
HEAT = (0.5 * LOAD + rng.normal(size=N)).round(2)
SITES = np.resize(["quay", "mill", "yard"], N)
BODY = list(zip(SITES, LOAD, HEAT, strict=True))
NAMES = ("site", "load", "heat")


@pytest.fixture
def read(tmp_path):
    def write_and_read(rows, target="last", saved_as="utf-8", **options):
        text = "".join(",".join(map(str, row)) + "\n" for row in rows)
        (tmp_path / "a.csv").write_bytes(text.encode(saved_as))
        return read_table(tmp_path / "a.csv", target, **options)

    return write_and_read


def with_column(cells):
    return [("load", "code", "heat"), *zip(LOAD, np.resize(cells, N), HEAT, strict=True)]


def warned(table, *words):
    return any(all(word in text for word in words) for text in table.warnings)


LABELS = {
    "stages": ["1", "2", "2a", "3"],
    "each its own letter": ["1a", "1b", "2a", "2b"],
    "zero with a letter": ["0", "1a", "2a"],
    "post codes": ["00731", "04109", "80331"],
    "twelve padded classes": [f"{code:03d}" for code in range(5, 65, 5)],
    "padded or not": ["01", "1", "02"],
    "versions": ["3.1", "3.10", "3.2"],
    "longer than a float": ["12345678901234567", "12345678901234568"],
}


@pytest.mark.parametrize("labels", LABELS.values(), ids=LABELS)
def test_labels_keep_their_spelling(read, labels):
    expected = np.resize(labels, N).tolist()
    assert read(with_column(labels)).X["code"].tolist() == expected
    table = read(with_column(labels), "code")
    assert (table.task, table.y.tolist()) == ("classification", expected)


def test_a_suffix_that_every_cell_has_is_a_unit(read):
    table = read(with_column([f"{value} kg" for value in LOAD + 1]))
    np.testing.assert_allclose(table.X["code"], LOAD + 1)


def test_superscript_digit_raises(read):
    with pytest.raises(ValueError, match="'41²' in row 2 of column 'code' is not a number"):
        read(with_column(["41²", *LOAD[1:]]))


def test_dot_among_classes_raises_until_declared(read):
    rows = with_column(["yes", "no", "yes", "no", "yes", "."])
    with pytest.raises(ValueError, match=r"holds '\.'.*--missing"):
        read(rows, "code")
    assert set(read(rows, "code", not_missing=["."]).y) == {"yes", "no", "."}
    assert set(read(rows, "code", missing=["."]).y) == {"yes", "no"}


def test_durations_are_seconds(read):
    table = read(with_column([f"01:02:{second:02d}" for second in range(24)]), "code")
    assert (table.task, table.y.tolist()) == ("regression", [3720.0 + i % 24 for i in range(N)])


@pytest.mark.parametrize("kind", ["parquet", "xlsx"])
def test_digits_stored_as_text_stay_text(tmp_path, kind):
    frame = pd.DataFrame({"code": np.resize(["7", "12", "30"], N), "load": LOAD, "heat": HEAT})
    path = tmp_path / f"a.{kind}"
    save = frame.to_parquet if kind == "parquet" else frame.to_excel
    save(path, index=False)
    assert read_table(path, "heat").X["code"].tolist() == frame["code"].tolist()


def test_stored_categories_of_numbers_stay_categories(tmp_path):
    frame = pd.DataFrame({"code": pd.Categorical(np.resize([7, 12, 30], N)), "heat": HEAT})
    frame.to_parquet(tmp_path / "a.parquet")
    assert read_table(tmp_path / "a.parquet", "heat").X["code"].dtype == "category"


def test_a_merged_cell_fills_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [NAMES, *sorted(BODY)]:
        book.active.append(row)
    for top in range(2, N + 2, N // 3):
        book.active.merge_cells(f"A{top}:A{top + N // 3 - 1}")
    book.save(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx", "heat").X["site"].tolist() == sorted(SITES)


def test_arff_gives_its_names_and_types(read):
    head = ["@relation r", "@attribute site {quay,mill,yard}", "@attribute 'net load' real"]
    head += ["% a remark", "@attribute grade {1,2,3}", "@attribute heat numeric", "@data"]
    body = [(f"'{site}'", load, 1 + i % 3, heat) for i, (site, load, heat) in enumerate(BODY)]
    table = read([*zip(head), *body], "heat")
    assert table.X.dtypes.astype(str).to_dict() == {
        "site": "category",
        "net load": "float64",
        "grade": "category",
    }
    assert table.X["site"].tolist() == SITES.tolist()


@pytest.mark.parametrize("labels", [("maçã", "pêra"), ("yö", "päivä"), ("å", "ø"), ("œuf", "5€+")])
def test_windows_1252(read, labels):
    table = read(with_column(labels), "code", saved_as="cp1252")
    assert set(table.y) == set(labels)


def test_latin_1_fallback_warns(read):
    table = read(with_column(["né\x8d", "ou"]), "code", saved_as="latin-1")
    assert set(table.y) == {"né", "ou"}
    assert warned(table, "--encoding")


STATISTICS = {
    "Mean": np.mean,
    "SD": lambda values: np.std(values, ddof=1),
    "Total": np.sum,
    "Variance": np.var,
    "Median": np.median,
}


@pytest.mark.parametrize("name", STATISTICS)
def test_a_row_that_equals_the_statistic_it_names_is_skipped(read, name):
    summary = (name, *(round(STATISTICS[name](values), 3) for values in (LOAD, HEAT)))
    table = read([NAMES, *BODY, summary])
    assert table.y.tolist() == HEAT.tolist()
    assert any(f"row {N + 2}" in note for note in table.notes)


def test_a_statistic_under_any_other_name_is_skipped_with_a_warning(read):
    rows = [NAMES, *BODY, ("Mittelwert", LOAD.mean().round(3), HEAT.mean().round(3))]
    assert len(read(rows).y) == N
    assert warned(read(rows), f"--keep-rows {N + 2}")
    assert len(read(rows, keep_rows=[N + 2]).y) == N + 1


@pytest.mark.parametrize("name", ["SD", "Max", "Mean"])
def test_row_that_only_names_a_statistic_is_kept_with_a_warning(read, name):
    people = [*(f"P{chr(65 + i // 8)}{chr(97 + i % 8)}" for i in range(N - 1)), name]
    table = read([NAMES, *zip(people, LOAD, HEAT, strict=True)])
    assert table.y.tolist() == HEAT.tolist()
    assert warned(table, f"--skip-rows {N + 1}")


@pytest.mark.parametrize("mark", ["%", "#"])
def test_a_comment_with_as_many_cells_as_a_row_is_skipped(read, mark):
    remarks = [(f"{mark} Sources:",), (f"{mark} 1. Ash", " Elm", " 2004"), (f"{mark} and others",)]
    table = read([*remarks, *zip(LOAD, HEAT, SITES, strict=True)])
    assert table.y.tolist() == SITES.tolist()


ODD_ROWS = {
    "widths": [NAMES, (4, 6, 5), *BODY],
    "widths of numbers only": [NAMES[1:], (6, 5), *zip(LOAD, HEAT, strict=True)],
    "declared widths": [NAMES[1:], (12, 12), *zip(LOAD, HEAT, strict=True)],
    "last row": [NAMES, *BODY, ("quay", 7310.5, 912.25)],
}


@pytest.mark.parametrize("case", ODD_ROWS)
def test_odd_row_raises_until_it_is_skipped_or_kept(read, case):
    rows = ODD_ROWS[case]
    number = N + 2 if case == "last row" else 2
    with pytest.raises(ValueError, match=f"row {number} .*--skip-rows {number}.*--keep-rows"):
        read(rows)
    assert read(rows, skip_rows=[number]).y.tolist() == HEAT.tolist()
    assert len(read(rows, keep_rows=[number]).y) == N + 1


@pytest.mark.parametrize("row", [("quay", 0, 0), ("quay", 7310.5, 20.25)])
def test_a_start_from_zero_or_one_outlying_value_is_data(read, row):
    assert len(read([NAMES, row, *BODY]).y) == N + 1


def test_a_survey_has_two_rows_of_names(read):
    choices = ("Tram", "Ferry", "Bus")
    ticks = np.where(rng.random((N, len(choices))) < 0.6, choices, "")
    head = [("Age", "How do you travel?", "", "", "Site"), ("", *choices, "Response")]
    body = zip(LOAD, *ticks.T, SITES, strict=True)
    table = read([*head, *body], "Site")
    assert table.y.tolist() == SITES.tolist()
    assert list(table.X) == ["Age", "How do you travel?", "Ferry", "Bus"]


def test_uneven_wavelengths_are_not_taken_for_data(read):
    bands = rng.uniform(size=(N, 5)).round(3)
    rows = [("leaf", 443, 490, 665, 842, 1610), *((f"L-{i}", *row) for i, row in enumerate(bands))]
    assert read(rows).y.tolist() == bands[:, -1].tolist()


@pytest.mark.parametrize("target", [None, 1.5, ["heat"]])
def test_target_of_the_wrong_type_raises(read, target):
    with pytest.raises(ValueError, match="target must be a column's name"):
        read([NAMES, *BODY], target)
