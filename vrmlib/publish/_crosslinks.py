"""Links that the site adds by itself: to statements, to API entries and to named boxes."""

import re
from collections.abc import Iterator

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util.nodes import make_refnode

from vrmlib.publish import _api

_MENTION = re.compile(
    # Neither "Maurer (2009), Theorem 4" nor "Theorem 4 of Maurer" is the paper's.
    # Sphinx has already curled the apostrophe of "Maurer's Theorem 4".
    r"(?<!\d\), )(?<!\d, )(?<!['\u2019]s )\b"
    r"(?:(?:Theorem|Lemma|Corollary|Proposition|Definition|Remark)\s\d+|eq\.\s(?:[A-Z]\.)?\d+)"
    r"\b(?!\.\d|\s(?:of|in)\s(?!Zhang)[A-Z])"
    r"|\bR\d+[ab]?\b"
)
# Where models are scored, R2 is the coefficient of determination.
_SCORING_PAGES = tuple(_api.page_of(f"vrmlib.{name}") for name in ("comparison", "estimators"))
_NO_LINKS_INSIDE = (nodes.FixedTextElement, nodes.literal, nodes.math, nodes.reference, nodes.title)


def mentions(text: str) -> Iterator[tuple[re.Match[str], str]]:
    """Yield each mention of a statement or equation of the book, with the label it would have."""
    for match in _MENTION.finditer(text):
        yield match, nodes.make_id(match.group())


def link_statements(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Turn "Theorem 8", "R3" and "eq. 14" in docstrings into links, where the book has them."""
    if app.builder.format != "html" or not docname.startswith(f"{_api.INDEX}-"):
        return
    labels = app.env.domaindata["std"]["anonlabels"]
    for text in list(doctree.findall(nodes.Text)):
        if any(isinstance(node, _NO_LINKS_INSIDE) for node in _ancestors(text)):
            continue
        pieces: list[nodes.Node] = []
        done = 0
        for match, label in mentions(str(text)):
            if label in labels and not (label == "r2" and docname in _SCORING_PAGES):
                page, target = labels[label]
                link = make_refnode(app.builder, docname, page, target, nodes.Text(match.group()))
                pieces += [nodes.Text(text[done : match.start()]), link]
                done = match.end()
        if pieces:
            text.parent.replace(text, [*pieces, nodes.Text(text[done:])])


def _ancestors(node: nodes.Node) -> Iterator[nodes.Node]:
    while node.parent is not None and not isinstance(node, addnodes.desc_content):
        node = node.parent
        yield node


def resolve_shortcuts(app: Sphinx, doctree: nodes.document) -> None:
    """Let a page link to ``vrmlib.certify``, whose entry is ``vrmlib.certification.certify``."""
    for link in doctree.findall(addnodes.pending_xref):
        package, _, path = link["reftarget"].partition(".")
        if package == "vrmlib" and (home := _api.shortcuts().get(path.partition(".")[0])):
            link["reftarget"] = f"{home}.{path}"


def offer_permalinks(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Give each named box the link to itself that a heading has."""
    if app.builder.format != "html":
        return
    for box in doctree.findall(nodes.admonition):
        if box["ids"] and box["names"] and "dropdown" not in box["classes"]:
            link = f'<a class="headerlink" href="#{box["ids"][0]}" title="Permanent link">#</a>'
            box.next_node(nodes.title).append(nodes.raw("", link, format="html"))
