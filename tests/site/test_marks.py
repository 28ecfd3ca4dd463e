"""The marks of the machine-checked results, and their drop-downs."""

from pathlib import Path

import pytest

from vrmlib.claims import COQ_MARKS

STATEMENTS = Path(__file__).parents[2] / "book/proofs/Statements.v"


def test_the_marked_boxes_are_the_checked_results_and_show_the_source(site, parsed):
    source = STATEMENTS.read_text(encoding="utf-8")
    marked = {}
    for path in site.glob("*.html"):
        page = parsed(path.stem)
        for mark in page.select(".admonition-title a[href^='#formal-']"):
            box = mark.find_parent(class_="admonition")
            marked[box["id"]] = mark.text
            drop_down = box.find_next_sibling()
            assert mark["href"] == f"#{drop_down['id']}"
            code = drop_down.pre.text.strip()
            assert "Definition" in code
            assert code in source
    assert marked == COQ_MARKS


@pytest.mark.parametrize("page", ["index.html", "theorem-8-settled.html"])
def test_a_mark_opens_the_formal_statement(open_page, page):
    with open_page(page, width=390).page as tab:
        tab.locator("article a[href$='#formal-r2b']").click()
        tab.wait_for_selector("#formal-r2b:not(.toggle-hidden) .toggle-button")
        tab.locator("#formal-r2b pre").click()
