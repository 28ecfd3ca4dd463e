"""A new file is read with the decisions made for the training file."""

import functools
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vrmlib import datasets

N = 60
# Every size has three decimals, so only the option can settle what "6,508" means.
read_table = functools.partial(datasets.read_table, decimal=",")


def training_cells():
    rng = np.random.default_rng(0)
    cells = {
        "id": [str(i) for i in range(1, N + 1)],
        "zip": rng.choice(["00412", "01000", "02139"], N),
        "size": [f"{value:.3f}".replace(".", ",") for value in rng.uniform(1, 9, N)],
        "weight": [f"{value} kg" for value in rng.integers(50, 90, N)],
        "age": np.where(np.arange(N) % 9 == 4, -999, rng.integers(20, 70, N)).astype(str),
        "region": rng.choice(["EU", "NA", "AS"], N),
        "member": rng.choice(["True", "TRUE", "False"], N, p=[0.5, 0.1, 0.4]),
        "ticked": rng.choice(["x", ""], N),
        "lap": [f"1:{second:02d}" for second in rng.integers(60, size=N)],
        "day": [f"{day:02d}/03/2024" for day in rng.integers(1, 29, N)],
        "store_id": rng.choice(["1", "2", "3"], N),
        "y": rng.choice(["no", "yes"], N),
    }
    return pd.DataFrame(cells)


CELLS = training_cells()


def save(cells, path, **options):
    cells.to_csv(path, **{"sep": ";", "index": False} | options)
    return path


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return read_table(save(CELLS, tmp_path_factory.mktemp("old") / "a.csv"), "y", numeric=["day"])


def assert_same_rows(found, expected):
    pd.testing.assert_frame_equal(
        found.reset_index(drop=True).astype(object), expected.reset_index(drop=True).astype(object)
    )


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    rows=st.lists(st.integers(0, N - 1), min_size=1, max_size=14),
    order=st.permutations(list(CELLS)),
    left_out=st.sets(st.sampled_from(["y", "id"])),
)
def test_any_rows_in_any_order_of_columns_read_as_in_training(
    table, tmp_path_factory, rows, order, left_out
):
    cells = CELLS.iloc[rows][[name for name in order if name not in left_out]]
    found = table.schema.read(save(cells, tmp_path_factory.mktemp("new") / "b.csv"))
    assert_same_rows(found, table.X.iloc[rows])
    assert found.index.tolist() == list(range(2, len(rows) + 2))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    rows=st.lists(st.integers(0, N - 1), min_size=1, max_size=12),
    names=st.sets(st.sampled_from(["zip", "size", "age", "region", "member"]), min_size=1),
    header=st.booleans(),
)
def test_narrow_files_lose_no_row(tmp_path_factory, rows, names, header):
    folder, cells = tmp_path_factory.mktemp("narrow"), CELLS[["y", *sorted(names)]]
    table = read_table(save(cells, folder / "a.csv", header=header), 1, header=int(header))
    found = table.schema.read(save(cells.iloc[rows, 1:], folder / "b.csv", header=header))
    assert_same_rows(found, table.X.iloc[rows])


def test_the_values_of_one_row(table, tmp_path):
    (path := tmp_path / "b.csv").write_text(
        "Zip;SIZE;weight;age;region;member;ticked;lap;day;store id\n"
        "00412;1,250;70 kg;-999;NA;true;;2:05;01/02/1970;2.0\n"
    )
    [found] = pickle.loads(pickle.dumps(table.schema)).read(path).to_dict("records")
    assert np.isnan(found.pop("age"))
    assert list(found.values()) == ["00412", 1.25, 70, "NA", "True", "(none)", 125, 31, "2"]


@pytest.mark.parametrize(
    "write",
    [
        lambda cells, path: save(cells, path, sep=","),
        lambda cells, path: save(cells, path, sep=";"),
        lambda cells, path: save(cells, path, sep="\t", encoding="utf-16"),
        lambda cells, path: cells.to_parquet(path),
    ],
)
def test_a_file_saved_in_another_way(table, tmp_path, write):
    sizes = np.linspace(0.125, 2.5, 20)
    write(CELLS[:20].assign(size=sizes).drop(columns="y"), tmp_path / "b")
    assert_same_rows(table.schema.read(tmp_path / "b"), table.X[:20].assign(size=sizes))


def test_titles_and_totals_are_left_out_aloud(tmp_path):
    cells = CELLS[["region", "size", "age", "y"]].query("age != '-999'")
    table = read_table(save(cells, tmp_path / "a.csv"), "y")
    total = f"Total;{table.X['size'].sum():.3f};{table.X['age'].sum():.0f}".replace(".", ",")
    text = cells.drop(columns="y").to_csv(sep=";", index=False)
    (path := tmp_path / "b.csv").write_text(f"New cases\n\n{text}{total}\nSource: us\n")
    last = len(cells) + 3
    with pytest.warns(UserWarning, match=f"Left out rows {last + 1}, {last + 2}"):
        assert_same_rows(table.schema.read(path), table.X)


def test_an_odd_or_nearly_empty_last_row_still_gets_an_answer(tmp_path):
    cells = CELLS[["region", "size", "weight", "y"]]
    schema = read_table(save(cells, tmp_path / "a.csv"), "y").schema
    for last in (["EU", "900", "4000 kg", ""], ["EU", "", "", ""]):
        new = pd.concat([cells, pd.DataFrame([last], columns=cells.columns)])
        assert len(schema.read(save(new, tmp_path / "b.csv"))) == N + 1


def test_a_new_label_stays_with_a_warning(table, tmp_path):
    with pytest.warns(UserWarning, match="lacked 1 label of column 'zip'.*'09999'"):
        found = table.schema.read(save(CELLS[:1].assign(zip="09999"), tmp_path / "b.csv"))
    assert found["zip"].tolist() == ["09999"]


@pytest.mark.parametrize("n_rows", [1, 30])
@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        ("zip", "412", "may be the training file's label '00412'"),
        ("zip", "north", "is unlike the training file"),
        ("region", "3", "is unlike the training file"),
        ("member", "1", "is unlike the training file"),
        ("size", "large", "is not a number"),
        ("size", "12%", "numbers with no unit"),
        ("size", "2024-01-31", "numbers with no unit"),
        ("size", "-999", "--missing=-999"),
        ("weight", "150 lb", "numbers in 'kg'"),
        ("weight", "150", "numbers in 'kg'"),
        ("lap", "95", "had durations"),
        ("day", "45000", "had dates"),
    ],
)
def test_a_column_of_another_kind_stops(table, tmp_path, n_rows, column, cell, cause):
    path = save(CELLS[:n_rows].assign(**{column: cell}), tmp_path / "b.csv")
    with pytest.raises(ValueError, match=f"column '{column}'") as caught:
        table.schema.read(path)
    assert cause in str(caught.value)
    assert "--drop" not in str(caught.value)


def test_the_option_that_a_message_names_mends_it(table, tmp_path):
    path = save(CELLS[:3].assign(size=["-999", "large", "2"]), tmp_path / "b.csv")
    found = table.schema.read(path, missing=["large"], not_missing=["-999"])
    np.testing.assert_array_equal(found["size"], [-999, np.nan, 2])
    assert table.schema.read(path, skip_rows=[2, 3]).index.tolist() == [4]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (CELLS.drop(columns=["zip", "age"]), "lacks the model's columns 'zip', 'age'"),
        (CELLS.add_prefix("other "), "No row of the file names"),
        (pd.concat([CELLS, CELLS["age"]], axis=1), "2 columns named 'age'"),
        (CELLS[:0], "no rows of data"),
    ],
)
def test_a_file_that_does_not_fit(table, tmp_path, cells, cause):
    with pytest.raises(ValueError, match=cause):
        table.schema.read(save(cells, tmp_path / "b.csv"))


def test_names_that_repeat_or_differ_only_in_case(tmp_path):
    values = np.random.default_rng(0).normal(size=(30, 5)).round(2)
    cells = pd.DataFrame(values, columns=["y", "a", "a", "x", "X"])
    table = read_table(save(cells, tmp_path / "a.csv"), "y", decimal=None)
    assert_same_rows(
        table.schema.read(save(cells.iloc[:, [4, 1, 3, 2]], tmp_path / "b.csv")), table.X
    )


def test_the_encoding_and_marks_of_a_gap_carry_over(tmp_path):
    cells = CELLS[["size", "y"]].assign(town=["Тверь", "Омск", "нет"] * 20)
    path = save(cells, tmp_path / "a.csv", encoding="cp1251")
    table = read_table(path, "y", encoding="cp1251", missing=["нет"])
    assert_same_rows(table.schema.read(path), table.X)


def amounts(tmp_path, *, header=True, target=None):
    values = np.random.default_rng(0).integers(1, 90, size=(N, 3))
    cells = pd.DataFrame(values, columns=["a", "b", "c"])
    cells["y"] = CELLS["y"] if target is None else target
    path = save(cells, tmp_path / "a.csv", sep=",", header=header)
    return read_table(path, "last", header=int(header), decimal=None).schema


def read_text(schema, tmp_path, text, **options):
    (path := tmp_path / "b.csv").write_text(text)
    return schema.read(path, **options).to_numpy().tolist()


@pytest.mark.parametrize(
    ("header", "text", "cause"),
    [
        (True, "a,b,c\n30,40,2,1\n31,41,1,0\n", "Row 1 has 3 names"),
        (True, "a,b,c\n30,40\n", "Row 2 has 2 cells|Row 1 has 3 names"),
        (False, "0,15,25,35\n1,16,26,36\n", "'35' in row 1 of column 4 is no class"),
        (False, "0,1,2\n15,25,35\n", "could be names or data"),
    ],
)
def test_cells_that_may_have_shifted_stop_the_reader(tmp_path, header, text, cause):
    with pytest.raises(ValueError, match=cause):
        read_text(amounts(tmp_path, header=header), tmp_path, text)


def test_a_target_that_has_no_name(tmp_path):
    assert read_text(amounts(tmp_path, header=False), tmp_path, "5,6,7,no\n") == [[5, 6, 7]]
    schema = amounts(tmp_path, header=False, target=np.random.default_rng(1).normal(size=N))
    with pytest.warns(UserWarning, match="Took column 4 for the target"):
        assert read_text(schema, tmp_path, "5,6,7,0.5\n") == [[5, 6, 7]]


@pytest.mark.parametrize(
    ("text", "left_out"), [("a,bb,c\n1,2,3\na,b,c\n5,6,7\n", 2), ("a,b,c\nyears,eur,n\n5,6,7\n", 2)]
)
def test_no_row_that_may_be_data_goes_in_silence(tmp_path, text, left_out):
    with pytest.warns(UserWarning, match=f"Left out row {left_out} "):
        assert read_text(amounts(tmp_path), tmp_path, text) == [[5, 6, 7]]
