"""Read the formats that name their columns and give them types: Parquet, Stata and ARFF."""

import io
import re
import struct
from collections.abc import Collection
from typing import Any

import arff
import pandas as pd

from vrmlib.datasets._tables.cells import Row, as_cell
from vrmlib.datasets._tables.grid import FORMATS, Grid, check_size

_ARFF_ATTRIBUTE = re.compile(r"""(?im)^[ \t]*@attribute\s+('.*?'|".*?"|[^\s{]+)\s*(\S).*""")
_ARFF_RELATION = re.compile(r"(?im)^[ \t]*@relation\s.*")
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
    noted = (file.schema_arrow.pandas_metadata or {}).get("columns", [])
    return _as_grid(frame, {each["name"] for each in noted if each["pandas_type"] == "categorical"})


def _check_parquet_size(content: bytes, metadata: Any) -> None:
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    groups = [metadata.row_group(i) for i in range(metadata.num_row_groups)]
    n_columns = metadata.num_columns
    check_size(metadata.num_rows * n_columns, n_columns, sum(g.total_byte_size for g in groups))
    # A text that repeats is stored once, so measure the texts before they are spelt out.
    file = pq.ParquetFile(pa.BufferReader(content), read_dictionary=range(n_columns))
    texts = [field.name for field in file.schema_arrow if pa.types.is_dictionary(field.type)]
    chunks = [chunk for column in file.read(texts).columns for chunk in column.chunks]
    lengths = (pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in chunks)
    check_size(n_bytes=sum(pc.sum(each).as_py() or 0 for each in lengths))


def read_stata(content: bytes) -> Grid:
    try:
        frame = pd.read_stata(io.BytesIO(content))
    except (LookupError, OSError, ValueError, struct.error) as error:
        cause = " ".join(str(error).split())
        raise ValueError(f"The Stata file cannot be read ({cause}). {FORMATS}.") from error
    check_size(frame.size, frame.shape[1])
    return _as_grid(frame)


def _as_grid(frame: pd.DataFrame, categories: Collection[str] = ()) -> Grid:
    values = frame.astype(object).where(frame.notna(), None).to_numpy()
    rows = [Row(number, tuple(map(as_cell, cells))) for number, cells in enumerate(values, 1)]
    names = [str(name) for name in frame.columns]
    return Grid(rows, None, names, {i for i, name in enumerate(names) if name in categories})


def read_arff(text: str) -> Grid:
    kinds = [kind for _, kind in _ARFF_ATTRIBUTE.findall(text)]
    # Values are taken as text, since liac-arff knows no dates and rounds what is called an integer.
    text = _ARFF_ATTRIBUTE.sub(r"@attribute \1 string", _ARFF_RELATION.sub("@relation r", text))
    lines = [line.strip() for line in io.StringIO(text, newline=None)]
    numbers = [number for number, line in enumerate(lines, 1) if line[:1] not in ("", "%")]
    check_size(len(numbers) * len(kinds), len(kinds))
    if any(line.startswith("{") for line in lines):
        raise ValueError(f"The file is sparse ARFF. {FORMATS}.")
    try:
        found = arff.load(_TAB_BETWEEN_VALUES.sub(",", line) for line in lines)
    except arff.ArffException as error:
        raise ValueError(
            f"Row {error.line} is not valid ARFF. Check its number of values, quote any that hold "
            "a space, and give a comment a line of its own."
        ) from error
    numbers = numbers[len(numbers) - len(found["data"]) :]
    cells = (tuple(map(as_cell, values)) for values in found["data"])
    labelled = {i for i, kind in enumerate(kinds) if kind in "{sS"}
    names = [name for name, _ in found["attributes"]]
    return Grid([Row(*each) for each in zip(numbers, cells, strict=True)], ",", names, labelled)
