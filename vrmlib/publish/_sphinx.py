"""The book's Sphinx extension: equation tags, figures, offline maths and the API's index."""

import importlib.util
import json
import re
import shutil
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.errors import ConfigError
from sphinx.transforms import SphinxTransform
from sphinx.util import logging

from vrmlib._version import __version__
from vrmlib.publish import _api, _crosslinks
from vrmlib.publish._pages import FIGURES

COLAB_BRANCH = "notebooks"

_API_MARK = "% The build puts the reference here."
_MATHJAX = "tex-svg-full.js"
_VERDICTS = ("holds", "conditional", "false", "vacuous")
_TAG = re.compile(r"\\tag\{([^{}]+)\}")
_UNSUPPORTED = re.compile(r"\\begin\{(?:align|equation|eqnarray|gather|multline)\*?\}|\\label\{")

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


def _note_labels(app: Sphinx, doctree: nodes.document) -> None:
    # Sphinx notices a label used on two pages only if it marks a heading or a figure.
    homes = app.env.__dict__.setdefault("vrmlib_label_homes", {})
    for name, is_explicit in doctree.nametypes.items():
        node = doctree.ids.get(doctree.nameids[name] or "")
        if not is_explicit or node is None or isinstance(node, nodes.footnote) or "refuri" in node:
            continue
        if homes.setdefault(name, app.env.docname) != app.env.docname:
            _logger.warning("%s is already defined in %s", name, homes[name], location=node)


def _adapt(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    is_html = app.builder.format == "html"
    for image in list(doctree.findall(nodes.image)):
        path = Path(app.srcdir, image["uri"])
        if path.parent.name != FIGURES:
            continue
        caption, slider = image.parent.next_node(nodes.caption), path.with_suffix(".html")
        if is_html:
            # Sphinx would show the SVG, where a phone draws a PNG faster.
            image["uri"] = f"{FIGURES}/{path.stem}.png"
            image["candidates"] = {"*": image["uri"]}
            caption.extend([nodes.Text(" "), _offer(path.with_suffix(".svg"), Path(app.outdir))])
        if slider.exists() and is_html:
            image.replace_self(nodes.raw("", slider.read_text(encoding="utf-8"), format="html"))
        elif slider.exists():
            caption += nodes.Text(" On the website, a slider moves this figure.")
    if is_html:
        _mark_verdicts(doctree)
    else:
        _prepare_for_tex(doctree)


def _offer(svg: Path, site: Path) -> nodes.raw:
    (site / "_images").mkdir(parents=True, exist_ok=True)
    shutil.copyfile(svg, site / "_images" / svg.name)
    link = f'<a class="vrm-svg" href="_images/{svg.name}" download>Download SVG</a>'
    return nodes.raw("", link, format="html")


def _mark_verdicts(doctree: nodes.document) -> None:
    for cell in doctree.findall(nodes.entry):
        if cell.astext() in _VERDICTS and not isinstance(cell.parent.parent, nodes.thead):
            text = cell.next_node(nodes.paragraph)
            pill = nodes.inline("", "", *text.children, classes=[f"verdict-{cell.astext()}"])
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


def _fill_api_page(app: Sphinx, docname: str, source: list[str]) -> None:
    if _API_MARK in source[0]:
        source[0] = source[0].replace(_API_MARK, _api.index())


def _skip_foreign_members(
    app: Sphinx, what: str, name: str, member: Any, skip: bool, options: Any
) -> bool:
    # Estimators inherit many methods, which scikit-learn's own manual describes.
    module = getattr(getattr(member, "fget", member), "__module__", None) or ""
    return skip or not module.startswith("vrmlib")


def _open_downloads_in_colab(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    # The notebooks in book/ do not install vrmlib. The published ones do.
    for group in context.get("header_buttons", []):
        for button in group.get("buttons", []):
            if button.get("text") == "Colab":
                repository = button["url"].partition("/blob/")[0]
                button["url"] = f"{repository}/blob/{COLAB_BRANCH}/{page}.ipynb"


def _typeset_search_results(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    if page == "search":
        app.add_js_file(None, body=f"window.MathJax = {json.dumps(app.config.mathjax3_config)}")
        app.add_js_file(_MATHJAX, loading_method="defer")


def _configure(app: Sphinx, config: Config) -> None:
    if not config.vrmlib_staged:
        raise ConfigError("The notebooks here have no outputs. Run 'make book' or 'vrmlib build'.")
    config.mathjax_path = _MATHJAX
    config.version = config.release = __version__


def _number_figures_through(app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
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
    app.add_transform(LabelEquations)
    app.connect("config-inited", _configure)
    app.connect("env-before-read-docs", _number_figures_through)
    app.connect("source-read", _fill_api_page)
    app.connect("autodoc-skip-member", _skip_foreign_members)
    app.connect("doctree-read", _note_labels)
    app.connect("doctree-read", _crosslinks.resolve_shortcuts)
    app.connect("doctree-resolved", _adapt)
    app.connect("doctree-resolved", _crosslinks.link_statements)
    app.connect("doctree-resolved", _crosslinks.offer_permalinks)
    app.connect("html-page-context", _typeset_search_results)
    app.connect("html-page-context", _open_downloads_in_colab, priority=900)
    app.connect("build-finished", _copy_mathjax)
    return {"version": __version__, "parallel_read_safe": False}
