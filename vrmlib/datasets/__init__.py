"""Real data that loads with no network, and users' own tables."""

# The names that __all__ leaves out serve the other packages, and are no part of the API reference.
# ruff: noqa: F401

from vrmlib.datasets._real import Dataset, list_datasets, load_dataset
from vrmlib.datasets._tables.features import kind_of_label
from vrmlib.datasets._tables.missing import may_mark_a_gap
from vrmlib.datasets._tables.reader import Table, read_table
from vrmlib.datasets._tables.schema import Schema

__all__ = ["Dataset", "Schema", "Table", "list_datasets", "load_dataset", "read_table"]
