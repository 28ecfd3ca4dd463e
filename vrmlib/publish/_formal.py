"""Gives each machine-checked result its mark, and a drop-down with its statement in Coq."""

import re
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.errors import ExtensionError
from sphinx.transforms import SphinxTransform

from vrmlib.claims import COQ_MARKS

STATEMENTS = "proofs/Statements.v"

_HEADING = re.compile(r"^\(\*\* \*+ (.*)$", re.MULTILINE)
_APPENDIX = "machine-checked"


def sections(source: str) -> dict[str, str]:
    """Return the text under each heading. "R1: the finite-class bound" has the key "r1"."""
    _, *parts = _HEADING.split(source)
    keys = [nodes.make_id(heading.partition(":")[0]) for heading in parts[::2]]
    return {key: text.strip() for key, text in zip(keys, parts[1::2], strict=True)}


def proved(source: str, section: str) -> list[str]:
    """Return the entries of ``checked`` that a section defines, such as "~ theorem_4"."""
    entries = source.partition("Definition checked :=")[2]
    defined = re.findall(r"Definition (\w+)", section)
    return [entry for entry in re.findall(r"(?:~ )?\w+", entries) if entry.strip("~ ") in defined]


class AddDropDowns(SphinxTransform):
    """Put the statement in Coq after each marked box, with the label ``formal-ANCHOR``."""

    default_priority = 800  # before Sphinx collects the page's labels

    def apply(self, **kwargs: Any) -> None:
        for box, anchor in _checked_boxes(self.document):
            source = Path(self.env.srcdir, STATEMENTS).read_text(encoding="utf-8")
            section = sections(source).get(anchor, "")
            entries = proved(source, section)
            if not entries:
                raise ExtensionError(f"{anchor} is marked, but {STATEMENTS} proves nothing of it.")
            drop_down = nodes.admonition(classes=["dropdown", "formal"], names=[f"formal-{anchor}"])
            drop_down += nodes.title("", "The statement in Coq")
            drop_down += _introduction(entries, self.env.docname)
            drop_down += nodes.literal_block(section, section, language="coq")
            box.parent.insert(box.parent.index(box) + 1, drop_down)
            self.document.note_explicit_target(drop_down)


def add_marks(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    if app.builder.format == "html":
        for box, anchor in _checked_boxes(doctree):
            mark = nodes.reference("", COQ_MARKS[anchor], refid=f"formal-{anchor}")
            box.next_node(nodes.title).extend([nodes.Text(" "), mark])


def _checked_boxes(doctree: nodes.document) -> list[tuple[nodes.admonition, str]]:
    boxes = doctree.findall(nodes.admonition)
    return [(box, name) for box in boxes for name in box["names"] if name in COQ_MARKS]


def _introduction(entries: list[str], docname: str) -> nodes.paragraph:
    paragraph = nodes.paragraph("", "Coq ")
    for position, entry in enumerate(entries):
        if position > 0:
            paragraph += nodes.Text(" and ")
        paragraph += nodes.Text("refutes " if entry.startswith("~") else "proves ")
        paragraph += nodes.literal("", entry.strip("~ "))
    link = addnodes.pending_xref(
        "",
        nodes.inline("", "Appendix D"),
        refdoc=docname,
        refdomain="std",
        reftype="ref",
        reftarget=_APPENDIX,
        refexplicit=True,
    )
    ending = " has the shared definitions, and says where this differs from the statement above."
    paragraph.extend([nodes.Text(". "), link, nodes.Text(ending)])
    return paragraph
