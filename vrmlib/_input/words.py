"""How messages quote, list, count and describe what a user gave."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

_SPACES_AND_CONTROLS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u200b\ufeff]+")


def as_text(cell: str | float) -> str:
    """Return a cell as one tidy line, so that labels which look the same are the same."""
    text = cell if isinstance(cell, str) else repr(float(cell)).removesuffix(".0")
    return _SPACES_AND_CONTROLS.sub(" ", unicodedata.normalize("NFC", text)).strip()


def quote(cell: str | float) -> str:
    """Return a cell in quotes, cut short if it is long."""
    text = as_text(cell)
    return repr(text if len(text) <= 40 else text[:37] + "...")


def listing(items: Iterable[object], limit: int = 6) -> str:
    """Join the first few items, and count the rest."""
    texts = [str(item) for item in items]
    rest = f" and {len(texts) - limit:,} more" if len(texts) > limit else ""
    return ", ".join(texts[:limit]) + rest


def count(number: int, noun: str) -> str:
    """Return "1 row" or "2,000 rows"."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def describe_table(table: Any) -> str:
    """Say what `read_table` read, and how much of it was used."""
    return (
        f"Read {count(table.n_rows, 'row')} and {count(table.n_columns, 'column')}; used "
        f"{count(len(table.X), 'row')} and {count(table.X.shape[1], 'feature')} "
        f"to predict {quote(table.y.name)}."
    )
