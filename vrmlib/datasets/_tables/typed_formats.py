"""Read the formats that name their columns and give them types: Parquet, Stata and ARFF."""

import io
import re
import struct
from collections.abc import Collection
from typing import TYPE_CHECKING

import arff
import pandas as pd

from vrmlib.datasets._tables.grid import SAVE_IN_KNOWN_FORMAT, FileRow, Grid, as_cell, check_size

if TYPE_CHECKING:
    from pyarrow.parquet import FileMetaData

# Captures an attribute's name, which may be quoted, and the first character of its type.
_ARFF_ATTRIBUTE = re.compile(r"""(?im)^[ \t]*@attribute\s+('.*?'|".*?"|[^\s{]+)\s*(\S).*""")
_ARFF_RELATION = re.compile(r"(?im)^[ \t]*@relation\s.*")
# The types of labels begin with these: a list such as {low, high}, or "string".
_ARFF_LABEL_TYPES = "{sS"
_TAB_BETWEEN_VALUES = re.compile(r"(?<=[^,\s])\t+(?=[^,\s])")


def read_parquet(content: bytes) -> Grid:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(content))
        _check_parquet_size(content, file.metadata)
        frame = file.read().to_pandas(integer_object_nulls=True)
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"The Parquet file is damaged ({error}). Save it again.") from error
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    # Arrow gives back categories of numbers as plain numbers, but pandas has noted their type.
    pandas_metadata = file.schema_arrow.pandas_metadata or {}
    columns = pandas_metadata.get("columns", [])
    categorical = {column["name"] for column in columns if column["pandas_type"] == "categorical"}
    return _frame_to_grid(frame, categorical)


def _check_parquet_size(content: bytes, metadata: "FileMetaData") -> None:
    n_columns = metadata.num_columns
    n_bytes = sum(metadata.row_group(i).total_byte_size for i in range(metadata.num_row_groups))
    check_size(n_cells=metadata.num_rows * n_columns, n_columns=n_columns, n_bytes=n_bytes)
    check_size(n_bytes=_count_text_bytes(content, n_columns))


def _count_text_bytes(content: bytes, n_columns: int) -> int:
    """Measure a Parquet file's texts without unpacking them, since repeats are stored once."""
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    file = pq.ParquetFile(pa.BufferReader(content), read_dictionary=range(n_columns))
    names = [field.name for field in file.schema_arrow if pa.types.is_dictionary(field.type)]
    n_bytes = 0
    for column in file.read(names).columns:
        for chunk in column.chunks:
            lengths = pc.binary_length(chunk.dictionary).take(chunk.indices)
            n_bytes += pc.sum(lengths).as_py() or 0
    return n_bytes


def read_stata(content: bytes) -> Grid:
    try:
        frame = pd.read_stata(io.BytesIO(content))
    except (LookupError, OSError, ValueError, struct.error) as error:
        cause = " ".join(str(error).split())
        raise ValueError(
            f"The Stata file cannot be read ({cause}). {SAVE_IN_KNOWN_FORMAT}."
        ) from error
    check_size(n_cells=frame.size, n_columns=frame.shape[1])
    return _frame_to_grid(frame)


def _frame_to_grid(frame: pd.DataFrame, categorical_names: Collection[str] = ()) -> Grid:
    values = frame.astype(object).where(frame.notna(), None).to_numpy()
    rows = [FileRow(number, tuple(map(as_cell, cells))) for number, cells in enumerate(values, 1)]
    names = [str(name) for name in frame.columns]
    categorical = {i for i, name in enumerate(names) if name in categorical_names}
    return Grid(rows, names=names, categorical=categorical)


def read_arff(text: str) -> Grid:
    types = [initial for _, initial in _ARFF_ATTRIBUTE.findall(text)]
    lines = _arff_lines_with_string_types(text)
    line_numbers = [n for n, line in enumerate(lines, 1) if line and not line.startswith("%")]
    check_size(n_cells=len(line_numbers) * len(types), n_columns=len(types))
    names, records = _parse_arff(lines)
    n_header_lines = len(line_numbers) - len(records)
    rows = [
        FileRow(number, tuple(map(as_cell, record)))
        for number, record in zip(line_numbers[n_header_lines:], records, strict=True)
    ]
    categorical = {i for i, initial in enumerate(types) if initial in _ARFF_LABEL_TYPES}
    return Grid(rows, delimiter=",", names=names, categorical=categorical)


def _arff_lines_with_string_types(text: str) -> list[str]:
    """Declare all values as text, since liac-arff knows no dates and rounds "integer" columns."""
    text = _ARFF_RELATION.sub("@relation r", text)  # Its name may hold spaces without quotes.
    text = _ARFF_ATTRIBUTE.sub(r"@attribute \1 string", text)
    return [line.strip() for line in io.StringIO(text, newline=None)]


def _parse_arff(lines: list[str]) -> tuple[list[str], list[list[str | None]]]:
    """Return the columns' names, and the values of each row."""
    if any(line.startswith("{") for line in lines):
        raise ValueError(f"The file is sparse ARFF. {SAVE_IN_KNOWN_FORMAT}.")
    try:
        parsed = arff.load(_TAB_BETWEEN_VALUES.sub(",", line) for line in lines)
    except arff.ArffException as error:
        raise ValueError(
            f"Row {error.line} is not valid ARFF. Check its number of values, quote any that hold "
            "a space, and give a comment a line of its own."
        ) from error
    return [name for name, _ in parsed["attributes"]], parsed["data"]
