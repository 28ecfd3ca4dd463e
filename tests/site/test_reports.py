"""Both reports on a phone, with long names, huge numbers and many widths."""

import numpy as np
import pandas as pd
import pytest

from vrmlib.cli import main

# Text that lies past the screen, or past its own cell or box.
CUT_OFF = """() => {
    const found = [], texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
        const range = new Range();
        const box = texts.currentNode.parentElement.closest('td, th, pre, body');
        range.selectNodeContents(texts.currentNode);
        const limit = Math.min(innerWidth, box.getBoundingClientRect().right);
        if (range.getBoundingClientRect().right > limit + 1) found.push(texts.currentNode.data);
    }
    return document.documentElement.scrollWidth > innerWidth ? ['the page', ...found] : found;
}"""

WIDTHS = ["--widths", *map(str, np.arange(1, 9) / 7)]
SQUARED = ["--scoring", "neg_mean_squared_error", "--quick", "--jobs", "1"]


@pytest.mark.parametrize(
    "command",
    [
        ["bounds", "--target", "kind", "--per-class"],
        ["bounds", "--target", "price", *WIDTHS],
        ["compare", "--target", "price", "--model", "tree", *SQUARED],
    ],
    ids=["classes", "bounds", "compare"],
)
def test_nothing_is_cut_off_on_a_phone(browser, tmp_path, command):
    x, noise = np.random.default_rng(0).normal(size=(2, 120))
    frame = pd.DataFrame({"x" * 80: x, "price": 1e8 * (x + noise)})
    frame["kind"] = np.where(x > noise, "k" * 80, "<b>other</b>")
    frame.to_csv(path := tmp_path / f"{'long' * 20}.csv", index=False)
    assert main([*command, "--report", str(tmp_path / "report.html"), str(path)]) == 0

    page = browser.new_page(viewport={"width": 390, "height": 844})
    page.goto((tmp_path / "report.html").as_uri())
    assert page.evaluate(CUT_OFF) == []
    assert page.locator("b").count() == 0
    assert page.locator(".answer").bounding_box()["y"] < 400

    page.evaluate("document.querySelector('pre').style.whiteSpace = 'pre'")
    assert page.evaluate(CUT_OFF), "The check should see code that does not wrap."
    page.close()
