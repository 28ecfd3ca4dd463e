"""The real book's sources, without running them."""

import doctest
from pathlib import Path

import pytest
import yaml

from vrmlib import __version__
from vrmlib.publish import Book, library_modules, read_chapter

PROJECT = Path(__file__).parents[2]
BOOK = Book(PROJECT)


@pytest.mark.parametrize("module", library_modules(), ids=lambda module: module.__name__)
def test_every_public_name_has_an_example(module):
    def has_example(name):
        return bool(doctest.DocTestParser().get_examples(getattr(module, name).__doc__ or ""))

    callables = [name for name in module.__all__ if callable(getattr(module, name))]
    assert [name for name in callables if not has_example(name)] == []


def test_the_contents_list_every_chapter():
    listed = (PROJECT / "_toc.yml").read_text(encoding="utf-8").split()
    assert [chapter for chapter in BOOK.chapters if f"book/{chapter}" not in listed] == []


@pytest.mark.parametrize("chapter", BOOK.chapters)
def test_a_chapter_opens_with_its_title_on_jupyterlabs_own_kernel(chapter):
    notebook = read_chapter(BOOK.notebook(chapter))
    assert notebook.cells[0].source.startswith("# ")
    # JupyterLab rewrites any other names, which would show as a change to the file.
    kernel = notebook.metadata.kernelspec
    assert (kernel.name, kernel.display_name) == ("python3", "Python 3 (ipykernel)")


def test_the_citation_names_this_version():
    citation = yaml.safe_load((PROJECT / "CITATION.cff").read_text(encoding="utf-8"))
    assert citation["version"] == __version__
