"""Real data that loads with no network, and users' own tables."""

from vrmlib.datasets._real import Dataset, list_datasets, load_dataset
from vrmlib.datasets._tables.missing import may_mark_a_gap  # noqa: F401 (for other packages only)
from vrmlib.datasets._tables.reader import Table, read_table
from vrmlib.datasets._tables.schema import Schema

__all__ = ["Dataset", "Schema", "Table", "list_datasets", "load_dataset", "read_table"]
