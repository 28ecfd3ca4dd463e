"""What cells mean, and what each column is used for."""

import numpy as np
import pandas as pd
import pytest

from vrmlib.datasets import read_table

N = 120
rng = np.random.default_rng(0)
NAN = float("nan")


@pytest.fixture
def read(tmp_path):
    """Read the given columns, followed by a feature "z" and a target "y" unless they are given."""

    def write_and_read(columns, target="y", names=True, sep=",", **options):
        n = len(next(iter(columns.values())))
        frame = pd.DataFrame(columns)
        for name, values in {"z": np.arange(n) * 37 % 11, "y": np.arange(n) % 2}.items():
            frame[name] = columns.get(name, values)
        frame.to_csv(tmp_path / "a.csv", index=False, header=names, sep=sep)
        return read_table(tmp_path / "a.csv", target if names else "last", **options)

    return write_and_read


def is_logged(table, words):
    return any(words in sentence for sentence in table.notes + table.warnings)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "12", "1,000,000", "1,23,456"], [1234.5, 12, 1e6, 123456]),
        (["1.234,5", "12", "1.000", "0,25"], [1234.5, 12, 1000, 0.25]),
        (["1 234,5", "1\u202f000", "2'500", "7"], [1234.5, 1000, 2500, 7]),
        (["$1,200.50", "-$3", "$-4", "($5.00)"], [1200.5, -3, -4, -5]),
        (["1,50 €", "2 €", "3", "0,1€"], [1.5, 2, 3, 0.1]),
        (["12%", "7.5 %", "0", "-1%"], [12, 7.5, 0, -1]),
        (["5 kg", "6.5kg", "0", "8 kg"], [5, 6.5, 0, 8]),
        (["\u22121.5", "2.5-", "+3", "\uff14\uff12"], [-1.5, -2.5, 3, 42]),
        (["1e-3", "1.5E+2", ".5", "5."], [0.001, 150, 0.5, 5]),
        (["?", "NA", "#DIV/0!", "-", "None", "", "1.5", "2"], [NAN] * 6 + [1.5, 2]),
        (["inf", "-Infinity", "1.5", "2"], [NAN, NAN, 1.5, 2]),
    ],
)
def test_numbers_as_people_write_them(read, cells, values):
    np.testing.assert_array_equal(read({"x": cells}).X["x"], values)


@pytest.mark.parametrize(("cell", "sep"), [("1,234", ","), ("1,234", "\t"), ("1.234", ";")])
def test_an_ambiguous_number_needs_an_option_or_evidence(read, cell, sep):
    cells = [cell, "5", "7", "9"]
    mark = cell[1]
    other = "." if mark == "," else ","
    with pytest.raises(ValueError, match=f"'{cell}' in row 2 of column 'x' could be.*--decimal"):
        read({"x": cells}, sep=sep)
    assert read({"x": cells}, sep=sep, decimal=mark).X["x"].iloc[0] == 1.234
    assert read({"x": cells}, sep=sep, decimal=other).X["x"].iloc[0] == 1234
    assert read({"x": cells, "w": [f"0{other}5", "1", "2", "4"]}, sep=sep).X["x"].iloc[0] == 1234


@pytest.mark.parametrize(
    ("odd", "message"),
    [
        ("<0.1", "'<0.1' in row 5 of column 'x' is not a number"),
        ("2,5", "decimal marks differ"),
        ("50%", "units differ"),
        ("1e300", "too large"),
    ],
)
def test_stray_cell_raises_unless_declared_missing(read, odd, message):
    cells = [str(i + 0.5) for i in range(20)]
    cells[3] = odd
    with pytest.raises(ValueError, match=message):
        read({"x": cells})
    assert read({"x": cells}, missing=[odd]).X["x"].isna().tolist() == [i == 3 for i in range(20)]
    assert list(read({"x": cells}, drop=["x"]).X.columns) == ["z"]


@pytest.mark.parametrize(
    "levels", [["2", "3", "4", "5+"], ["1st", "2nd", "3rd", "crew"], ["1_1", "1_2", "2_1", "2_2"]]
)
def test_levels_with_digits_are_categories(read, levels):
    assert read({"x": levels * 4}).X["x"].tolist() == levels * 4


def test_none_and_region_codes_are_labels(read):
    table = read({"region": ["NA", "EU", "AS"] * 4, "y": ["None", "Mild"] * 6})
    assert set(table.X["region"]) == {"NA", "EU", "AS"}
    assert set(table.y) == {"None", "Mild"}
    assert is_logged(table, "Kept 'NA'")
    assert is_logged(table, "Kept 'None'")


def test_na_among_words_is_missing_by_default(read):
    columns = {"y": ["cat", "dog", "NA"] * 3}
    table = read(columns)
    assert (table.n_rows, len(table.y)) == (9, 6)
    assert is_logged(table, "'y': rows 4, 7, 10")
    assert read(columns, not_missing=["NA"]).y.tolist() == columns["y"]


def test_in_a_feature_case_is_merged_only_for_booleans(read):
    table = read({"a": ["TRUE", "true", "False", "false"], "b": ["Ulm", "ulm", "Rom", "Rom"]})
    assert table.X.nunique().tolist()[:2] == [2, 3]


@pytest.mark.parametrize(
    ("y", "task"),
    [
        (["a", "b", "c"] * 8, "classification"),
        ([3, 4, 5, 6, 7, 8] * 4, "classification"),
        ([0.5, 1.5] * 12, "classification"),
        (list(range(21)) * 2, "regression"),
        ([0.5, 1.5, 2.0] * 8, "regression"),
    ],
)
def test_task_is_guessed_from_the_target(read, y, task):
    table = read({"y": y})
    assert table.task == task
    assert is_logged(table, f"{task} (--task)")
    assert table.y.astype(type(y[0])).tolist() == y


def test_task_can_be_overridden(read):
    with pytest.raises(ValueError, match=r"12 different whole numbers.*--task"):
        read({"y": list(range(12)) * 2})
    assert read({"y": [1, 2, 3] * 4}, task="regression").y.dtype == float
    assert read({"y": list(range(12)) * 2}, task="classification").y.dtype == np.int64


def test_class_with_one_row_is_kept_and_reported(read):
    table = read({"y": ["a"] * 6 + ["b"] * 2 + ["c"]})
    assert table.y.value_counts().to_dict() == {"a": 6, "b": 2, "c": 1}
    assert is_logged(table, "'c' (row 10)")


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"Outcome": [1, 2] * 3}, {"target": "outcom"}, "Did you mean 'Outcome'"),
        ({"x": [1, 2] * 3}, {"target": 0}, "position from 1 to 3"),
        ({"x": [1, 2] * 3}, {"target": "²"}, "position from 1 to 3"),
        ({"x": [1, 2] * 3}, {"drop": ["Y"]}, "Both --target and --drop"),
        ({"y": [1] * 6}, {}, "holds only '1'"),
        ({"y": ["a"] * 5 + ["b"], "g": [1] * 5 + [""]}, {"groups": "g"}, "only one value"),
        ({"y": list("abcdef")}, {}, "too many for classes"),
        ({"y": ["a", "b"] * 3}, {"task": "regression"}, "'a' in row 2 .* not a number"),
        ({"y": ["2024-01-02", "2024-01-03"] * 3}, {}, "holds dates"),
        ({"z": [1] * 6}, {}, "No column is left.*constant"),
        ({"x": [1, 2] * 3}, {"task": "ranking"}, "task must be one of"),
    ],
)
def test_bad_target_or_option_raises(read, columns, options, message):
    with pytest.raises(ValueError, match=message):
        read(columns, **options)


SERIALS = np.sort(rng.integers(1_000_000, 1_400_000, N))
SERIALS[5::8] = SERIALS[4::8]
IDS = {
    "counter": ("No", np.arange(1, N + 1)),
    "shuffled counter": ("Probe", rng.permutation(N)),
    "counter from 1001": ("Probe", np.arange(1001, 1001 + N)),
    "filtered index": ("Unnamed: 0", np.sort(rng.choice(2 * N, N, replace=False))),
    "by name": ("PassengerId", rng.integers(0, 40, N)),
    "serials that repeat": ("Sample code number", SERIALS),
    "shuffled serials": ("Sample code number", rng.permutation(SERIALS)),
    "text": ("who", [f"P-{i}" for i in range(N)]),
}
FEATURES = {
    "distinct amounts": ("income", rng.choice(90_000, N, replace=False) + 20_000),
    "rounded amounts": ("income", rng.integers(200, 900, N) * 100),
    "sorted measurements": ("weight", np.sort(rng.normal(size=N))),
    "nitric oxide": ("NO", rng.integers(0, 300, N)),
    "price index": ("price index", rng.uniform(90, 110, N)),
    "name ending in id": ("lipid", rng.integers(0, 300, N)),
    "years in German": ("Jahr", np.arange(1901, 1901 + N)),
    "a count": ("number of visits", rng.integers(0, 3000, N)),
}


@pytest.mark.parametrize("case", IDS)
def test_ids_are_dropped_unless_kept(read, case):
    name, values = IDS[case]
    table = read({name: values})
    assert list(table.X.columns) == ["z"]
    if len(set(values)) == N:
        assert is_logged(table, f"Dropped column {name!r}")
        assert table.groups is None
    else:
        assert table.groups.tolist() == list(map(str, values))
    option = "categorical" if case == "text" else "numeric"
    assert name in read({name: values}, **{option: [1]}).X
    if case != "by name":
        assert read({name: values}, names=False).X.shape[1] == 1


@pytest.mark.parametrize("names", [True, False])
@pytest.mark.parametrize("case", FEATURES)
def test_real_features_are_kept(read, case, names):
    name, values = FEATURES[case]
    np.testing.assert_array_equal(read({name: values}, names=names).X.iloc[:, 0], values)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("dose", np.arange(N)),
        ("volts", np.arange(40, 40 + N)),
        ("Reynolds number", np.unique(SERIALS)),
    ],
)
def test_ascending_measurement_is_not_dropped_as_an_id(read, name, values):
    table = read({name: values})
    assert name in table.X
    assert is_logged(table, "may be an id or a time") == (name != "dose")


def test_an_id_with_few_values_is_a_category(read):
    assert read({"store_id": [1, 2, 3] * 8}).X["store_id"].dtype == "category"


def test_constant_empty_and_ticked_columns(read):
    table = read({"one": [5] * 6, "none": [""] * 6, "tick": ["x", "", ""] * 2})
    assert table.columns["role"].tolist() == [
        "dropped",
        "dropped",
        "categorical",
        "numeric",
        "target",
    ]
    assert (table.n_rows, table.n_columns) == (6, 5)


def test_duplicate_rows_are_dropped_only_on_request(read):
    columns = {"z": [1.5, 2.5, 3.5, 4.5] * 3}
    assert len(read(columns).y) == 12
    assert read(columns, drop_duplicates=True).X["z"].tolist() == [1.5, 2.5, 3.5, 4.5]


def test_groups_follow_their_rows_and_are_no_feature(read):
    table = read({"who": ["a", "a", "", "b", "b"], "y": [0.5, NAN, 1.5, 2.5, 3.5]}, groups="WHO")
    assert table.groups.to_dict() == {2: "a", 5: "b", 6: "b"}
    assert list(table.X.columns) == ["z"]


DAYS = pd.to_datetime(["2024-05-13", "2023-12-01", "2024-02-03", "2024-01-20"])


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d",
        "%Y/%m/%d %H:%M",
        "%d.%m.%Y",
        "%m/%d/%Y",
        "%d/%m/%y",
        "%d %b %Y",
        "%B %d, %Y",
        "%d-%b-%y",
    ],
)
def test_dates_order_the_rows_and_are_otherwise_dropped(read, form):
    columns = {"when": DAYS.strftime(form), "y": [0.4, 0.1, 0.3, 0.2]}
    assert read(columns, time="when").y.tolist() == [0.1, 0.2, 0.3, 0.4]
    assert is_logged(read(columns), "it holds dates")
    assert read(columns, numeric=["when"]).X["when"].iloc[0] == 19856


def test_ambiguous_dates_need_a_format(read):
    columns = {"when": ["01/02/2024", "02/01/2024", "03/01/2024"], "y": [0.3, 0.1, 0.2]}
    with pytest.raises(ValueError, match=r"'01/02/2024' in row 2 .* two ways.*--date-format"):
        read(columns, time="when")
    assert read(columns, time="when", date_format="%d/%m/%Y").y.tolist() == [0.1, 0.2, 0.3]


@pytest.mark.parametrize(
    ("periods", "first_day"),
    [
        (["2001 Q4", "2002 Q1", "2002 Q2", "2002 Q3"], "2001-10-01"),
        (["2001Q4", "2002Q1", "2002Q2", "2002Q3"], "2001-10-01"),
        (["Q4 2001", "Q1 2002", "q2-2002", "Q3/2002"], "2001-10-01"),
        (["2001M9", "2001M10", "2001M12", "2002M01"], "2001-09-01"),
        (["9/2001", "10/2001", "12/2001", "01/2002"], "2001-09-01"),
        (["2001-09", "2001-10", "2001-12", "2002-01"], "2001-09-01"),
        (["2001 Sep", "2001 Oct", "2001 December", "2002 Jan"], "2001-09-01"),
        (["2020-W09", "2020-W53", "2021-W01-3", "2021W02"], "2020-02-24"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_periods_order_the_rows(read, periods, first_day):
    columns = {"when": np.take(periods, [2, 0, 3, 1]), "y": [0.3, 0.1, 0.4, 0.2]}
    table = read(columns, time="when")
    assert table.y.tolist() == [0.1, 0.2, 0.3, 0.4]
    assert pd.Timestamp(table.times.iloc[0], unit="D") == pd.Timestamp(first_day)


def test_quarters_are_categories_by_default_and_a_bad_one_raises_as_time(read):
    quarters = ["2001 Q1", "2001 Q2", "2001 Q3"] * 4
    assert read({"when": quarters}).X["when"].tolist() == quarters
    with pytest.raises(ValueError, match="'2001 Q5' in row 13"):
        read({"when": [*quarters[:-1], "2001 Q5"]}, time="when")


def test_all_numeric_keeps_empty_and_constant_time_steps(read):
    columns = {"t0": [""] * 6, "t1": [1.5, 2, 4] * 2, "t2": [0] * 6, "remarks": [""] * 6}
    assert list(read(columns, all_numeric=True).X) == ["t0", "t1", "t2", "z"]
