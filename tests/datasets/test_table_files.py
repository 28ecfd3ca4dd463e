"""However a table was saved, it reads as the clean file does, or the message names the cause."""

import csv
import decimal
import gzip
import io
import pickle
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vrmlib.datasets import read_table
from vrmlib.datasets._tables import grid  # to lower the limits, which no small file reaches

rng = np.random.default_rng(0)
CLEAN = pd.DataFrame(
    {
        "Größe": rng.normal(size=24).round(2),
        "unit price": rng.uniform(500, 30_000, 24).round(1),
        "town": rng.choice(["Orléans", "Bad Ems", "Ulm"], 24),
        "risk": ["low risk", "high risk"] * 12,
    }
)
CLEAN.iloc[3, 0] = np.nan
TEXT = CLEAN.to_csv(index=False, lineterminator="\n")
HEAD, *LINES = TEXT.splitlines()


def as_csv(**options):
    return CLEAN.to_csv(**{"index": False, "lineterminator": "\n", **options})


def joined(*lines):
    return "\n".join(lines) + "\n"


def assert_clean(table):
    np.testing.assert_array_equal(table.X.iloc[:, :2], CLEAN.iloc[:, :2])
    assert table.X.iloc[:, 2].tolist() == CLEAN["town"].tolist()
    assert table.X.dtypes.astype(str).tolist() == ["float64", "float64", "category"]
    assert table.y.tolist() == CLEAN["risk"].tolist()


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, target="last", name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, target, **options)

    return write_and_read


SAVED_FORMS = {
    "clean": TEXT,
    "tabs": as_csv(sep="\t"),
    "pipes": as_csv(sep="|"),
    "semicolons": as_csv(sep=";"),
    "decimal commas": as_csv(sep=";", decimal=","),
    "quoted decimal commas": as_csv(decimal=","),
    "spaces": as_csv(sep=" ", na_rep="NA"),
    "aligned": as_csv(sep="\t", na_rep="?", quoting=csv.QUOTE_NONNUMERIC).replace("\t", "   "),
    "R row labels": as_csv(sep=" ", na_rep="NA", index=True, index_label=False),
    "saved index": as_csv(index=True),
    "all quoted": as_csv(quoting=csv.QUOTE_ALL),
    "single-quoted names": joined(HEAD.replace("town", "'town'"), *LINES),
    "padded": TEXT.replace(",", " , "),
    "sep line": "sep=;\n" + as_csv(sep=";"),
    "CRLF": TEXT.replace("\n", "\r\n"),
    "CR": TEXT.replace("\n", "\r"),
    "BOM": TEXT.encode("utf-8-sig"),
    "Latin-1": TEXT.encode("latin-1"),
    "UTF-16": as_csv(sep="\t").encode("utf-16"),
    "decomposed accents": TEXT.replace("é", "e\u0301"),
    "no-break spaces": TEXT.replace(" ", "\xa0"),
    "quoted newlines": TEXT.replace("Bad Ems", '"Bad\nEms"').replace("unit price", '"unit\nprice"'),
    "title": "Survey, spring 2024\n\n" + TEXT,
    "padded details": "Exported:,2024-01-31,,\nRows:,24,,\n,,,\n" + TEXT,
    "long preamble": "# a remark\n" * 60 + TEXT,
    "group names": "size,size,who,who\n" + TEXT,
    "units": joined(HEAD, "cm,EUR,,", *LINES),
    "blank rows": joined(HEAD, "", *LINES[:5], ",,,", "  ", *LINES[5:], ",,,"),
    "comment": joined(HEAD, *LINES[:5], "# recalibrated", *LINES[5:]),
    "two files joined": joined(HEAD, *LINES[:5], HEAD, *LINES[5:]),
    "footer": TEXT + "Total,12345,,\nMean,514,,\n\nSource: a survey\n(24 rows),,,\n",
    "trailing delimiters": TEXT.replace("\n", ",\n"),
    "trailing delimiters below the header": joined(HEAD, *(line + "," for line in LINES)),
    "margins": joined(*("," + line + ",," for line in [HEAD, *LINES])),
    "Markdown": joined(
        *(f"| {x.replace(',', ' | ')} |" for x in [HEAD, "---,---,---,---", *LINES])
    ),
}


@pytest.mark.parametrize("target", ["last", " RISK"])
@pytest.mark.parametrize("form", SAVED_FORMS)
def test_saved_forms_equal_the_clean_file(read, form, target):
    table = read(SAVED_FORMS[form], target)
    assert_clean(table)
    assert [*table.X.columns, table.y.name] == list(CLEAN.columns)
    assert table.n_rows == 24
    assert table.warnings == ()


@pytest.mark.parametrize("title", ["", "Survey\n\n", "Survey,,,\n"])
@pytest.mark.parametrize("options", [{}, {"sep": ";", "decimal": ","}, {"sep": "\t"}])
def test_no_header(read, title, options):
    table = read(title.replace(",", options.get("sep", ",")) + as_csv(header=False, **options), 4)
    assert_clean(table)
    assert "No row" in table.notes[1]


@pytest.mark.parametrize("names", [["größe", "城"], ["Åß", "é"], ["вес", "72 ℃"]])
def test_utf_8_is_not_mistaken_for_latin_1(read, names):
    text = joined(",".join(["n", *names, "y"]), *LINES).replace("Orléans", "Zoë town")
    assert list(read(text).X.columns) == ["n", *names]


def test_skipped_rows_are_reported_and_row_numbers_are_the_files(read):
    table = read("Survey\n\n" + TEXT + "Total,1,,\n")
    assert table.X.index.tolist() == list(range(4, 28))
    header, title, total = table.notes[1:4]
    assert "Row 3" in header
    assert "--header" in header
    assert "Skipped row 1 ('Survey')" in title
    assert "Skipped row 28 ('Total')" in total


def test_sparse_rows_at_either_end_are_data(read):
    table = read("town,a,b,c,d,y\nUlm,,,,,1.5\nUlm,1,2,3,4,2.5\nRom,4,2,1,3,0.5\nRom,,,,,3.5\n")
    assert table.y.tolist() == [1.5, 2.5, 0.5, 3.5]


def test_average_as_a_category_is_no_footer(read):
    assert read("grade,x,y\ngood,1.5,2\naverage,2.5,3\ngood,3.1,5\naverage,0.2,7\n").n_rows == 4


@pytest.mark.parametrize("header", ["0,1,2\n", "# a b y\n"])
def test_headers_of_pandas_and_numpy(read, header):
    body = "0.5,7.5,1.5\n0.1,3.2,2.5\n0.7,1.1,4.5\n"
    table = read(header + (body.replace(",", " ") if "#" in header else body))
    assert (table.n_rows, table.n_columns) == (3, 3)


def test_wavelengths_as_names(read):
    text = "400,402,404,406,fruit\n" + "0.5,0.1,0.9,0.3,fig\n0.2,0.8,0.4,0.7,pear\n" * 3
    assert list(read(text, "Fruit").X.columns) == ["400", "402", "404", "406"]
    assert read(text, header=1).n_rows == 6
    with pytest.raises(ValueError, match=r"Row 1 .*--header 1.*--header 0"):
        read(text)


def test_duplicate_and_empty_names(read):
    text = joined("a,,a,y", *LINES)
    assert list(read(text).X.columns) == ["a", "column 2", "a (column 3)"]
    with pytest.raises(ValueError, match=r"Columns 1, 3 .*'a'"):
        read(text, "a")


@pytest.mark.parametrize(
    ("text", "message", "remedy"),
    [
        (
            joined(HEAD, *LINES[:5], "1,2,Ulm,x,y", *LINES[5:]),
            "Row 7 has 5 cells",
            {"skip_rows": [7]},
        ),
        (joined(HEAD, *LINES[:5], "1,Ulm,x", *LINES[5:]), "Row 7 has 3 cells", {"skip_rows": [7]}),
        (joined("a,b,y", *LINES), "Row 1 has 3 names", {"header": 0, "skip_rows": [1]}),
        (joined("a,b,c,d,y", *LINES), "Row 1 has 5 names", {"header": 0, "skip_rows": [1]}),
        (TEXT.replace(",", ":"), "--delimiter", {"delimiter": ":"}),
        (TEXT.encode("utf-16-le"), "--encoding", {"encoding": "utf-16-le"}),
    ],
    ids=["long row", "short row", "few names", "many names", "colons", "no BOM"],
)
def test_the_option_named_in_an_error_resolves_it(read, text, message, remedy):
    with pytest.raises(ValueError, match=message):
        read(text)
    assert_clean(read(text, **remedy))


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        (" \n\n", {}, "no rows of data"),
        (HEAD, {}, "no rows of data"),
        ("y\n1\n2\n3\n", {}, "only one column"),
        ('[{"a": 1, "y": 2}]', {}, "JSON"),
        (bytes(range(256)) * 4, {}, "not text"),
        (b"PK\x03\x04 broken", {}, "damaged or locked workbook"),
        (b"\xd0\xcf\x11\xe0 broken", {}, "damaged or locked workbook"),
        (b"PAR1 broken", {}, "Parquet file is damaged"),
        (TEXT, {"name": "a.csv.gz"}, "cannot be unpacked"),
        (TEXT.replace("low", '"low', 1), {}, "quotation mark before 'low risk' in row 2"),
        (TEXT + "7.5,,,\n", {"header": 99}, "--header 99"),
        (TEXT, {"encoding": "ascii"}, "does not fit"),
        (TEXT, {"encoding": "klingon"}, "unknown encoding"),
        (TEXT, {"sheet": 1}, "no workbook"),
        (TEXT, {"delimiter": "ab"}, "one character"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_unreadable_file_raises_with_the_cause(read, content, options, message):
    with pytest.raises(ValueError, match=message):
        read(content, **options)


def test_absent_file_and_folder(tmp_path):
    with pytest.raises(FileNotFoundError, match="no file"):
        read_table(tmp_path / "absent.csv", "y")
    with pytest.raises(IsADirectoryError, match="folder"):
        read_table(tmp_path, "y")


def workbook_bytes(**sheets):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer, engine="openpyxl") as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False, startrow=2, startcol=1)
    return buffer.getvalue()


def test_table_is_found_on_any_sheet_and_at_any_offset(read):
    table = read(
        workbook_bytes(About=pd.DataFrame({"note": ["see Data"]}), Data=CLEAN), name="a.xlsx"
    )
    assert_clean(table)
    assert table.X.index[0] == 4


def test_several_sheets(read):
    content = workbook_bytes(Old=CLEAN.rename(columns={"risk": "y"}).head(8), New=CLEAN)
    assert_clean(read(content, "risk"))
    assert_clean(read(content, sheet="new"))
    assert read(content, sheet=1).n_rows == 8
    with pytest.raises(ValueError, match=r"'Old', 'New'.*--sheet"):
        read(content)
    with pytest.raises(ValueError, match="not among the sheets"):
        read(content, sheet="Newer")


def test_excel_numbers_are_not_reread_with_the_decimal_mark(read):
    frame = pd.DataFrame({"x": [1.234, "2,5", 3.0], "y": [0.5, 1.5, 2.0]})
    assert read(workbook_bytes(Data=frame)).X["x"].tolist() == [1.234, 2.5, 3.0]


def test_parquet_with_nullable_types_and_a_saved_index(read):
    frame = CLEAN.convert_dtypes().astype({"town": "category"}).set_axis(range(100, 148, 2))
    assert_clean(read(frame.to_parquet(), name="a.parquet"))


def parquet_bytes(columns, **options):
    buffer = io.BytesIO()
    pq.write_table(pa.table(columns), buffer, **options)
    return buffer.getvalue()


@pytest.mark.parametrize("kind", [pa.int64(), pa.decimal128(38, 0)])
def test_long_ids_in_parquet_stay_apart(read, kind):
    ids = [2**60 + i // 2 for i in range(24)]
    cells = ids if kind == pa.int64() else list(map(decimal.Decimal, ids))
    columns = {
        "who": pa.array([None, *cells[1:]], kind),
        "x": CLEAN["unit price"],
        "y": CLEAN["risk"],
    }
    assert read(parquet_bytes(columns), groups="who").groups.tolist() == list(map(str, ids[1:]))


def test_size_limit_applies_to_unpacked_parquet(read, monkeypatch):
    monkeypatch.setattr(grid, "MAX_BYTES", 100_000)
    content = parquet_bytes({"note": ["word " * 1000] * 24, **CLEAN}, store_schema=False)
    assert len(content) < 20_000
    with pytest.raises(ValueError, match="limit of"):
        read(content)


def stata_bytes(version):
    frame = CLEAN.set_axis(["size", "price", "town", "risk"], axis=1).astype({"risk": "category"})
    buffer = io.BytesIO()
    frame.to_stata(buffer, write_index=False, version=version)
    return buffer.getvalue()


@pytest.mark.parametrize("version", [114, 117, 118])
def test_stata(read, version):
    assert_clean(read(stata_bytes(version)))
    with pytest.raises(ValueError, match="Stata file cannot be read"):
        read(stata_bytes(version)[:300])


ARFF_HEAD = """% A survey
@RELATION my survey
@attribute\tsize\tinteger
@attribute 'unit price' real % in euros
@attribute town string
@attribute risk {'low risk', 'high risk'}
@data
"""
ARFF = ARFF_HEAD + as_csv(header=False, na_rep="?", quotechar="'", quoting=csv.QUOTE_NONNUMERIC)
ARFF = ARFF.replace("'?'", "?")


@pytest.mark.parametrize(
    "text",
    [
        ARFF,
        ARFF.replace("\n", "\r\n"),
        ARFF.replace("'Ulm'", '"Ulm"', 2),
        ARFF_HEAD + ARFF.removeprefix(ARFF_HEAD).replace(",", "\t"),
    ],
    ids=["plain", "CRLF", "both quotes", "tabs"],
)
def test_arff(read, text):
    table = read(text)
    assert_clean(table)
    assert table.X.index.tolist() == list(range(8, 32))


def test_arff_escapes_dates_and_comments(read):
    escaped = ARFF.replace("'Ulm'", r"'St John\'s, Kent'")
    assert "St John's, Kent" in set(read(escaped).X["town"])
    dated = "@relation r\n@attribute day date 'yyyy-MM-dd'\n@attribute x real\n@attribute y real\n"
    dated += "@data\n2024-01-03,1,0.3\n% late\n2024-01-01,5,0.1\n2024-01-02,2,0.2\n"
    assert read(dated, time="day").y.to_dict() == {8: 0.1, 9: 0.2, 6: 0.3}
    with pytest.raises(ValueError, match=r"Row 8 is not valid ARFF.*comment"):
        read(ARFF.replace("risk'\n", "risk' % checked\n", 1))


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("# Taps\n@problemName Taps\n@univariate true\n@data\n1,2,3:a\n2,3,4:b\n", r"\.ts"),
        ("+1 1:0.5 3:-1.25\n-1 2:1 3:0.5\n", "LIBSVM"),
        (ARFF_HEAD + "{0 1, 3 'low risk'}\n", "sparse ARFF"),
        (b"$FL2@(#) SPSS DATA FILE" + b" " * 200, "SPSS"),
        (b"HEADER RECORD*******LIBRARY HEADER RECORD!!!!!!!", "SAS"),
        (b"ARROW1\0\0" + TEXT.encode(), "Feather"),
        (pickle.dumps(TEXT), "pickle"),
        (gzip.compress(TEXT.encode()), "gzip"),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_other_formats_are_refused_by_name(read, content, name):
    with pytest.raises(ValueError, match=name):
        read(content)


def test_times_of_day_are_not_libsvm(read):
    assert len(read("1 10:15 11:30 0.5\n2 10:45 11:20 0.7\n4 10:20 11:50 0.1\n", header=0).y) == 3


def test_long_cell_is_read_and_the_csv_limit_is_restored(read):
    limit = csv.field_size_limit()
    text = CLEAN.assign(note=["word, " * 25_000, *["short"] * 23]).to_csv(index=False)
    assert_clean(read(text, "risk", drop=["note"]))
    assert csv.field_size_limit() == limit


def edit_workbook(content, edit):
    book = openpyxl.load_workbook(io.BytesIO(content))
    edit(book)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_visible_sheet_is_preferred_to_a_hidden_one(read, state):
    content = workbook_bytes(New=CLEAN, Old=CLEAN.head(8))
    assert_clean(
        read(edit_workbook(content, lambda book: setattr(book["Old"], "sheet_state", state)))
    )


@pytest.mark.parametrize("corner", [(1_048_576, 20), (1_048_576, 16_384)])
def test_distant_stray_cell_raises_the_size_error(read, corner):
    with pytest.raises(ValueError, match=r"limit of.*stray cell"):
        read(
            edit_workbook(workbook_bytes(Data=CLEAN), lambda book: book.active.cell(*corner, "end"))
        )


def test_compressed_and_misnamed_text(read):
    assert_clean(read(gzip.compress(TEXT.encode()), name="a.csv.gz"))
    assert_clean(read(as_csv(sep="\t"), name="a.xls"))


def test_a_zip_archive_is_no_workbook(read):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("a.csv", TEXT)
    with pytest.raises(ValueError, match="archive"):
        read(buffer.getvalue())


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_CELLS", "MAX_COLUMNS"])
def test_size_limits(read, monkeypatch, limit):
    monkeypatch.setattr(grid, limit, 3)
    for content in (
        TEXT,
        SAVED_FORMS["spaces"],
        workbook_bytes(Data=CLEAN),
        CLEAN.to_parquet(),
        stata_bytes(118),
        ARFF,
    ):
        with pytest.raises(ValueError, match="limit of"):
            read(content)


@settings(max_examples=20)
@given(
    st.lists(st.floats(-1e9, 1e9).filter(lambda x: x % 1), min_size=9, max_size=9, unique=True),
    st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("\t", ","), (" ", ".")]),
)
def test_floats_survive_exactly(tmp_path_factory, values, marks):
    # 0.5 proves the decimal mark.
    frame = pd.DataFrame(np.reshape([*values, 0.5, 0.5, 0.5], (4, 3)), columns=["a", "b", "y"])
    path = tmp_path_factory.getbasetemp() / "floats.txt"
    frame.to_csv(path, index=False, sep=marks[0], decimal=marks[1])
    table = read_table(path, "y", task="regression")
    np.testing.assert_array_equal(table.X.assign(y=table.y), frame)


CELLS = [
    "",
    "1",
    "2.5",
    "3,5",
    "-7",
    "a",
    "b",
    "NA",
    "?",
    "Total",
    "#",
    '"',
    "inf",
    "5%",
    "1/2/2024",
    "y",
    "---",
]


@settings(max_examples=120)
@given(
    st.integers(1, 4).flatmap(
        lambda n: st.lists(st.lists(st.sampled_from(CELLS), min_size=n, max_size=n), max_size=8)
    ),
    st.sampled_from(",;\t "),
    st.sampled_from(
        [{}, {"header": 0}, {"header": 1}, {"time": 1}, {"groups": 1}, {"numeric": [1]}]
    ),
)
def test_random_cells_are_read_or_raise_a_one_line_error(
    tmp_path_factory, rows, delimiter, options
):
    path = tmp_path_factory.getbasetemp() / "jumble.txt"
    path.write_text(joined(*map(delimiter.join, rows)))
    try:
        table = read_table(path, "last", **options)
    except ValueError as error:
        message = str(error)
    else:
        assert len(table.X) == len(table.y) >= 2
        assert table.y.notna().all()
        return
    assert "\n" not in message
    assert "--" in message or message.startswith(("The file", "The quotation"))
