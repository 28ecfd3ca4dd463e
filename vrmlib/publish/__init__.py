"""Executes the notebooks and renders the book. It serves the command line, and is not public."""

import importlib
from typing import TYPE_CHECKING

from vrmlib.publish._api import library_modules
from vrmlib.publish._book import Book, BuildError
from vrmlib.publish._results import RESULTS, load_results, write_reference
from vrmlib.publish._verify import changes

if TYPE_CHECKING:
    from vrmlib.publish._build import build
    from vrmlib.publish._chapter import default_parameters, read_chapter
    from vrmlib.publish._execute import Executor, code_digest
    from vrmlib.publish._pages import for_download

__all__ = [
    "RESULTS",
    "Book",
    "BuildError",
    "Executor",
    "build",
    "changes",
    "code_digest",
    "default_parameters",
    "for_download",
    "library_modules",
    "load_results",
    "read_chapter",
    "write_reference",
]

# These need the book extra, so their modules are imported on first use.
_LAZY_MODULES = {
    "Executor": "_execute",
    "build": "_build",
    "code_digest": "_execute",
    "default_parameters": "_chapter",
    "for_download": "_pages",
    "read_chapter": "_chapter",
}


def __getattr__(name: str) -> object:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_LAZY_MODULES[name]}"), name)
