"""What lets the pickles of earlier releases open, though they name modules that are gone."""

import importlib
import sys

# Each module that is gone, and the one that holds what a pickle may ask of it, under the same name.
MOVED: dict[str, str] = {}


def register() -> None:
    """Make each old path lead to its successor."""
    for old, new in MOVED.items():
        sys.modules[old] = importlib.import_module(new)
