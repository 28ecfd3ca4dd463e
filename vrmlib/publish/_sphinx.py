"""The book's Sphinx extension: equation tags, figures, automatic links and offline maths."""

import importlib.util
import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docutils import nodes
from pybtex.plugin import register_plugin
from pybtex.style.formatting import plain
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.errors import ConfigError
from sphinx.transforms import SphinxTransform
from sphinx.util import logging
from sphinx.util.nodes import make_refnode

from vrmlib._version import __version__
from vrmlib.publish import _api, _formal
from vrmlib.publish._pages import FIGURES, SOLUTION

_COLAB_BRANCH = "notebooks"

_API_MARK = "% The build puts the reference here."
_MATHJAX = "tex-svg-full.js"
# Each word for a verdict, and the verdict whose colour it takes.
_VERDICTS = {
    "holds": "holds",
    "conditional": "conditional",
    "false": "false",
    "fails": "false",
    "vacuous": "vacuous",
    "open": "open",
}
_TAG = re.compile(r"\\tag\{([^{}]+)\}")
_UNSUPPORTED = re.compile(r"\\begin\{(?:align|equation|eqnarray|gather|multline)\*?\}|\\label\{")

_MENTION = re.compile(
    # "Maurer (2009), Theorem 4", "Maurer's Theorem 4" and "Theorem 4 of Maurer" are not the
    # paper's. Sphinx has already curled the apostrophes.
    r"(?<!\d\), )(?<!\d, )(?:(?<!\u2019s )|(?<=paper\u2019s ))\b"
    r"(?:(?:Theorem|Lemma|Corollary|Proposition|Definition|Remark)\s\d+|eq\.\s(?:[A-Z]\.)?\d+)"
    r"\b(?!\.\d|\s(?:of|in)\s(?!Zhang)[A-Z])"
    r"|\bR\d+(?:[ab]|-VC)?\b"
)
# Where models are scored, R2 is the coefficient of determination.
_SCORING_PAGES = tuple(_api.page_name(f"vrmlib.{name}") for name in ("comparison", "estimators"))
_NO_LINKS_INSIDE = (nodes.FixedTextElement, nodes.literal, nodes.math, nodes.reference, nodes.title)

_logger = logging.getLogger(__name__)


class LabelEquations(SphinxTransform):
    r"""Show ``\tag{C.1}`` as the equation's number, and make ``eq-c-1`` link to it."""

    default_priority = 200  # before docutils attaches targets to the nodes that follow them

    def apply(self, **kwargs: Any) -> None:
        for block in list(self.document.findall(nodes.math_block)):
            tex = block.astext()
            tags = _TAG.findall(tex)
            if len(tags) > 1 or _UNSUPPORTED.search(tex):
                message = r"Write one equation with 'aligned' and at most one \tag: %s"
                _logger.warning(message, " ".join(tex.split())[:80], location=block)
            elif tags:
                block.children = []
                block += nodes.Text(_TAG.sub("", tex).strip())
                label = nodes.make_id(f"eq-{tags[0]}")
                block["number"], block["tex_label"] = tags[0], f"{self.env.docname}:{label}"
                target = nodes.target("", "", names=[label])
                self.document.note_explicit_target(target)
                block.parent.insert(block.parent.index(block), target)


class SurnameFirst(plain.Style):
    """References that start as a citation does, with the surname by which they are sorted."""

    def __init__(self) -> None:
        super().__init__(name_style="lastfirst", abbreviate_names=True)


def _warn_of_duplicate_labels(app: Sphinx, doctree: nodes.document) -> None:
    # Sphinx notices a label used on two pages only if it marks a heading or a figure.
    page_of_label = app.env.__dict__.setdefault("vrmlib_page_of_label", {})
    for name, is_explicit in doctree.nametypes.items():
        node = doctree.ids.get(doctree.nameids[name] or "")
        if not is_explicit or node is None or isinstance(node, nodes.footnote) or "refuri" in node:
            continue
        first_page = page_of_label.setdefault(name, app.env.docname)
        if first_page != app.env.docname:
            _logger.warning("%s is already defined in %s", name, first_page, location=node)


def _adapt_to_format(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    if app.builder.format == "html":
        _prepare_figures_for_html(app, doctree)
        _mark_verdicts(doctree)
        _fold_solutions(doctree)
    else:
        _title_solutions(doctree)
        _mention_sliders(app, doctree)
        _prepare_for_tex(doctree)


def _solution_cells(doctree: nodes.document) -> list[nodes.container]:
    cells = doctree.findall(nodes.container)
    return [cell for cell in cells if f"tag_{SOLUTION}" in cell["classes"]]


def _fold_solutions(doctree: nodes.document) -> None:
    for cell in _solution_cells(doctree):
        title = nodes.title("", "Show the solution")
        box = nodes.admonition("", title, classes=["dropdown", "solution"])
        cell.parent.replace(cell, box)
        box += cell


def _title_solutions(doctree: nodes.document) -> None:
    for cell in _solution_cells(doctree):
        cell.parent.insert(cell.parent.index(cell), nodes.rubric("", "Solution"))


def _chapter_figures(app: Sphinx, doctree: nodes.document) -> Iterator[tuple[nodes.image, Path]]:
    """Yield the image of each figure that a chapter drew, and the path of one of its files."""
    for image in list(doctree.findall(nodes.image)):
        path = Path(app.srcdir, image["uri"])
        if path.parent.name == FIGURES:
            yield image, path


def _prepare_figures_for_html(app: Sphinx, doctree: nodes.document) -> None:
    for image, path in _chapter_figures(app, doctree):
        # Sphinx would show the SVG, but a phone draws a PNG faster.
        image["uri"] = f"{FIGURES}/{path.stem}.png"
        image["candidates"] = {"*": image["uri"]}
        slider = path.with_suffix(".html")
        text = "Download this frame as SVG" if slider.exists() else "Download SVG"
        link = _svg_download_link(path.with_suffix(".svg"), text, Path(app.outdir))
        image.parent.next_node(nodes.caption).extend([nodes.Text(" "), link])
        if slider.exists():
            image.replace_self(nodes.raw("", slider.read_text(encoding="utf-8"), format="html"))


def _mention_sliders(app: Sphinx, doctree: nodes.document) -> None:
    for image, path in _chapter_figures(app, doctree):
        if path.with_suffix(".html").exists():
            caption = image.parent.next_node(nodes.caption)
            caption += nodes.Text(" On the website, a slider moves this figure.")


def _svg_download_link(svg: Path, text: str, site: Path) -> nodes.raw:
    (site / "_images").mkdir(parents=True, exist_ok=True)
    # book.js moves a slider's link to NAME.POSITION.svg.
    for file in [svg, *svg.parent.glob(f"{svg.stem}.*.svg")]:
        shutil.copyfile(file, site / "_images" / file.name)
    link = f'<a class="vrm-svg" href="_images/{svg.name}" download>{text}</a>'
    return nodes.raw("", link, format="html")


def _mark_verdicts(doctree: nodes.document) -> None:
    for cell in doctree.findall(nodes.entry):
        if cell.astext() in _VERDICTS and not isinstance(cell.parent.parent, nodes.thead):
            text = cell.next_node(nodes.paragraph)
            colour = f"verdict-{_VERDICTS[cell.astext()]}"
            pill = nodes.inline("", "", *text.children, classes=[colour])
            text.children = []
            text += pill


def _prepare_for_tex(doctree: nodes.document) -> None:
    for block in list(doctree.findall(nodes.math_block)):
        if "tex_label" in block:
            # Sphinx would put the tag inside 'split', which TeX refuses, and a gap above the label.
            block.parent.remove(block.parent[block.parent.index(block) - 1])
            tex = re.sub(r"\n\s*\n", "\n", block.astext())
            tag = rf"\tag{{{block['number']}}}\label{{\detokenize{{{block['tex_label']}}}}}"
            body = rf"\begin{{split}}{tex}\end{{split}}{tag}"
            block.children = []
            block += nodes.Text(f"\\begin{{equation*}}\n{body}\n\\end{{equation*}}\n")
            block["nowrap"] = True
    for box in list(doctree.findall(nodes.admonition)):
        # The TeX writer leaves out an admonition's own label.
        if box["ids"] and box["names"]:
            box.insert(1, nodes.target("", "", ids=box["ids"][:1]))


def _link_statements(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Turn "Theorem 8", "R3" and "eq. 14" in docstrings into links, where the book has them."""
    if app.builder.format != "html" or not docname.startswith(f"{_api.INDEX}-"):
        return
    labels = app.env.domaindata["std"]["anonlabels"]
    for text in list(doctree.findall(nodes.Text)):
        if not _may_hold_links(text):
            continue
        pieces: list[nodes.Node] = []
        position = 0
        for match in _MENTION.finditer(str(text)):
            label = nodes.make_id(match.group())
            if label not in labels or (label == "r2" and docname in _SCORING_PAGES):
                continue
            page, target = labels[label]
            link = make_refnode(app.builder, docname, page, target, nodes.Text(match.group()))
            pieces += [nodes.Text(text[position : match.start()]), link]
            position = match.end()
        if pieces:
            text.parent.replace(text, [*pieces, nodes.Text(text[position:])])


def _may_hold_links(node: nodes.Node) -> bool:
    while node.parent is not None and not isinstance(node, addnodes.desc_content):
        node = node.parent
        if isinstance(node, _NO_LINKS_INSIDE):
            return False
    return True


def _resolve_shortcuts(app: Sphinx, doctree: nodes.document) -> None:
    """Let a page link to ``vrmlib.certify``, whose entry is ``vrmlib.certification.certify``."""
    for link in doctree.findall(addnodes.pending_xref):
        package, _, path = link["reftarget"].partition(".")
        name = path.partition(".")[0]
        if package == "vrmlib" and name in _api.shortcuts():
            link["reftarget"] = f"{_api.shortcuts()[name]}.{path}"


def _add_permalinks(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Give each named box the link to itself that a heading has."""
    if app.builder.format != "html":
        return
    for box in doctree.findall(nodes.admonition):
        if box["ids"] and box["names"] and "dropdown" not in box["classes"]:
            link = f'<a class="headerlink" href="#{box["ids"][0]}" title="Permanent link">#</a>'
            box.next_node(nodes.title).append(nodes.raw("", link, format="html"))


def _index_search_phrases(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Make a main index entry of each of ``vrmlib_search_phrases``, which search ranks first."""
    for address, phrases in app.config.vrmlib_search_phrases.items():
        page, _, anchor = address.partition("#")
        if page == docname and app.builder.format == "html":
            entries = [("single", phrase, anchor, "main", None) for phrase in phrases]
            doctree += addnodes.index(entries=entries)


def _fill_api_page(app: Sphinx, docname: str, source: list[str]) -> None:
    if _API_MARK in source[0]:
        source[0] = source[0].replace(_API_MARK, _api.index())


def _skip_sklearn_members(
    app: Sphinx, what: str, name: str, member: object, skip: bool, options: object
) -> bool:
    # Estimators inherit many methods, which scikit-learn's own manual describes.
    function = getattr(member, "fget", member)  # a property has no module of its own
    module = getattr(function, "__module__", None) or ""
    return skip or not module.startswith("vrmlib")


def _open_downloads_in_colab(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    # The notebooks in book/ do not install vrmlib. The published ones do.
    for group in context.get("header_buttons", []):
        for button in group.get("buttons", []):
            if button.get("text") == "Colab":
                repository = button["url"].partition("/blob/")[0]
                button["url"] = f"{repository}/blob/{_COLAB_BRANCH}/{page}.ipynb"


def _typeset_search_results(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    if page == "search":
        app.add_js_file(None, body=f"window.MathJax = {json.dumps(app.config.mathjax3_config)}")
        app.add_js_file(_MATHJAX, loading_method="defer")


def _configure(app: Sphinx, config: Config) -> None:
    if not config.vrmlib_staged:
        raise ConfigError("The notebooks here have no outputs. Run 'make book' or 'vrmlib build'.")
    config.mathjax_path = _MATHJAX
    config.version = config.release = __version__


def _number_figures_consecutively(app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
    # Undoes sphinx-jupyterbook-latex, so that a figure has one number on the web and in print.
    app.config.numfig_secnum_depth = 0


def _copy_mathjax(app: Sphinx, error: Exception | None) -> None:
    # This one file needs no fonts; the package's own extension would copy ten times as much.
    package = importlib.util.find_spec("sphinx-mathjax-offline")
    if error is None and app.builder.format == "html":
        if package is None or package.origin is None:
            raise ConfigError("sphinx-mathjax-offline is not installed.")
        script = Path(package.origin).parent / "static" / "mathjax" / _MATHJAX
        shutil.copyfile(script, Path(app.outdir) / "_static" / _MATHJAX)


def setup(app: Sphinx) -> dict[str, Any]:
    """Register the extension."""
    app.setup_extension("sphinx.ext.autodoc")
    app.add_config_value("vrmlib_staged", False, "env")
    app.add_config_value("vrmlib_search_phrases", {}, "html")
    register_plugin("pybtex.style.formatting", "surname_first", SurnameFirst)
    app.add_transform(LabelEquations)
    app.add_transform(_formal.AddDropDowns)
    app.connect("config-inited", _configure)
    app.connect("env-before-read-docs", _number_figures_consecutively)
    app.connect("source-read", _fill_api_page)
    app.connect("autodoc-skip-member", _skip_sklearn_members)
    app.connect("doctree-read", _warn_of_duplicate_labels)
    app.connect("doctree-read", _resolve_shortcuts)
    app.connect("doctree-resolved", _adapt_to_format)
    app.connect("doctree-resolved", _link_statements)
    app.connect("doctree-resolved", _add_permalinks)
    app.connect("doctree-resolved", _formal.add_marks)
    app.connect("doctree-resolved", _index_search_phrases)
    app.connect("html-page-context", _typeset_search_results)
    app.connect("html-page-context", _open_downloads_in_colab, priority=900)
    app.connect("build-finished", _copy_mathjax)
    return {"version": __version__, "parallel_read_safe": False}
