"""The real book's sources, without running them."""

import doctest
import inspect

import pytest
import yaml

from vrmlib._paths import PROJECT
from vrmlib._version import __version__
from vrmlib.publish import _api, _chapter, _crosslinks, _stage
from vrmlib.publish._book import Book

BOOK = Book(PROJECT)


@pytest.mark.parametrize("module", _api.library_modules(), ids=lambda module: module.__name__)
def test_every_public_name_has_an_example(module):
    def has_example(name):
        return bool(doctest.DocTestParser().get_examples(getattr(module, name).__doc__ or ""))

    callables = [name for name in module.__all__ if callable(getattr(module, name))]
    assert [name for name in callables if not has_example(name)] == []


def test_every_public_name_is_in_the_index_and_on_its_packages_page():
    index, pages = _api.index(), _api.pages()
    for module in _api.library_modules():
        page = pages[_api.page_of(module.__name__)]
        for name in module.__all__:
            if not inspect.ismodule(getattr(module, name)):
                assert f":: {name}\n" in page
                assert f"{module.__name__}.{name}`" in index
    assert "Theorem 8 (eq. 23)" in pages["api-bounds-as_printed"]


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("Lemma 7 (eq. 20) of Zhang, Hsieh and Tao, or eq. C.1.", ["lemma-7", "eq-20", "eq-c-1"]),
        ("Theorem 8 of Zhang, Hsieh and Tao (R1, R5a, R10).", ["theorem-8", "r1", "r5a", "r10"]),
        ("Theorem 11 in Castro's lecture, Theorem 14 of Maurer, Maurer's Theorem 4", []),
        ("Maurer (2009), Theorem 4, or (Maurer, 2009, Theorem 4), or Theorem 4.1, or VR1", []),
    ],
)
def test_a_docstring_links_only_the_books_own_statements(text, labels):
    assert [label for _, label in _crosslinks.mentions(text)] == labels


def test_the_contents_list_every_chapter():
    assert sorted(_stage.toc_order(BOOK)) == BOOK.chapters


@pytest.mark.parametrize("chapter", BOOK.chapters)
def test_a_chapter_opens_with_its_title_on_jupyterlabs_own_kernel(chapter):
    notebook = _chapter.read(BOOK.notebook(chapter))
    assert notebook.cells[0].source.startswith("# ")
    # JupyterLab rewrites any other names, which would show as a change to the file.
    kernel = notebook.metadata.kernelspec
    assert (kernel.name, kernel.display_name) == ("python3", "Python 3 (ipykernel)")


def test_the_citation_names_this_version():
    citation = yaml.safe_load((PROJECT / "CITATION.cff").read_text(encoding="utf-8"))
    assert citation["version"] == __version__
