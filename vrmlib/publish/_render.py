"""Renders the pages: copies them with their outputs, and runs Jupyter Book and TeX on the copy."""

import copy
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import nbformat
import yaml
from nbformat import NotebookNode

from vrmlib.publish import _api, _pages, _provenance
from vrmlib.publish._book import Book, BuildError
from vrmlib.publish._processes import run_command

_PROVENANCE_MARK = "% The build puts its provenance here."
_CITATION_MARK = "% The build puts the BibTeX here."

_TIMEOUT_SECONDS = 3600
# Sphinx keeps nearly all that it allocates, so frequent garbage collections only cost time.
_JUPYTER_BOOK = (
    "import gc; gc.set_threshold(200_000); from jupyter_book.cli.main import main; main()"
)
_TEX_FILES = ("fncychap.sty", "tabulary.sty", "unicode-math.sty")
_TEX_PACKAGES = (
    "latexmk texlive-xetex texlive-latex-extra texlive-fonts-recommended fonts-freefont-otf"
)
# TeX would wrap its messages at 79 characters.
_LONG_LINES = {"max_print_line": "1000"}
_TEX_ERROR = re.compile(r"^! .*(?:\n.*){0,6}", re.MULTILINE)
# TeX carries on after these, and leaves a hole or a question mark in the page.
_TEX_FAULT = re.compile(r"^(?:Missing character|LaTeX Warning: .* undefined).*", re.MULTILINE)


def toc_order(book: Book) -> list[str]:
    """Return the chapters in reading order, after checking that the contents list them all."""
    toc = _read_yaml(book.root / "_toc.yml")
    files = [toc["root"]] + [entry["file"] for entry in _toc_entries(toc)]
    listed = [Path(file).stem for file in files]
    present = {*book.chapters, *(path.stem for path in book.pages.glob("*.md"))}
    if missing := sorted(set(listed) - present):
        raise BuildError(f"_toc.yml lists pages that book/ lacks: {', '.join(missing)}.")
    if unlisted := sorted(present - set(listed)):
        raise BuildError(f"_toc.yml does not list these pages of book/: {', '.join(unlisted)}.")
    return [name for name in listed if name in book.chapters]


def read_config(book: Book) -> dict[str, Any]:
    """Return ``_config.yml``. On GitHub Actions the repository's URL need not be set in it."""
    config = _read_yaml(book.root / "_config.yml")
    repository = config["repository"]
    if not repository["url"] and os.environ.get("GITHUB_REPOSITORY"):
        repository["url"] = f"https://github.com/{os.environ['GITHUB_REPOSITORY']}"
    repository["url"] = (repository["url"] or "").rstrip("/").removesuffix(".git")
    if repository["url"]:
        config["html"] |= {"use_repository_button": True, "use_issues_button": True}
    else:
        del config["launch_buttons"]
    return config


def stage(
    book: Book,
    config: dict[str, Any],
    executed: Mapping[str, NotebookNode],
    not_run: Mapping[str, NotebookNode],
    provenance: Mapping[str, Any],
    folder: Path,
) -> None:
    """Create the folder that Sphinx reads, with the pages of ``book/`` at its top."""
    shutil.copytree(
        book.pages,
        folder,
        ignore=shutil.ignore_patterns(".*", "*.ipynb", "reference"),
        copy_function=shutil.copyfile,
    )
    for chapter, notebook in executed.items():
        nbformat.write(_pages.page(notebook, folder), folder / f"{chapter}.ipynb")
    for chapter, source in not_run.items():
        nbformat.write(_pages.page_not_run(source), folder / f"{chapter}.ipynb")
    _fill_in_provenance(folder, provenance, config["repository"]["url"])

    api_pages = _api.pages() if (folder / f"{_api.INDEX}.md").exists() else {}
    for name, text in api_pages.items():
        (folder / f"{name}.md").write_text(text, encoding="utf-8")
    _write_yaml(folder / "_config.yml", _staged_config(config, folder, not_run.values()))
    _write_yaml(folder / "_toc.yml", _staged_toc(book, api_pages))


def _fill_in_provenance(folder: Path, provenance: Mapping[str, Any], repository_url: str) -> None:
    tables = _provenance.markdown(provenance)
    bibtex = _provenance.bibtex(provenance, repository_url)
    for page in folder.glob("*.md"):
        text = page.read_text(encoding="utf-8")
        text = text.replace(_PROVENANCE_MARK, tables)
        text = text.replace(_CITATION_MARK, f"```bibtex\n{bibtex}```")
        page.write_text(text, encoding="utf-8")


def _staged_config(
    config: dict[str, Any], folder: Path, not_run: Iterable[NotebookNode]
) -> dict[str, Any]:
    missing_labels: set[str] = set()
    for source in not_run:
        missing_labels.update(_pages.labels_not_run(source))
    staged = copy.deepcopy(config)
    staged["sphinx"]["config"].update(
        bibtex_bibfiles=sorted(f"bibliography/{path.name}" for path in folder.glob("*/*.bib")),
        nitpick_ignore_regex=[["myst", label] for label in sorted(missing_labels)],
        vrmlib_staged=True,
    )
    return staged


def _staged_toc(book: Book, api_pages: Iterable[str]) -> dict[str, Any]:
    toc = _read_yaml(book.root / "_toc.yml")
    toc["root"] = Path(toc["root"]).stem
    for entry in _toc_entries(toc):
        entry["file"] = Path(entry["file"]).stem
        if entry["file"] == _api.INDEX:
            entry["sections"] = [{"file": name} for name in api_pages]
    return toc


def _toc_entries(toc: Mapping[str, Any]) -> list[dict[str, Any]]:
    entries = []
    for part in toc.get("parts", [toc]):
        entries += part["chapters"]
    return entries


def _read_yaml(path: Path) -> dict[str, Any]:
    try:
        return dict(yaml.safe_load(path.read_text(encoding="utf-8")))
    except (yaml.YAMLError, TypeError) as error:
        raise BuildError(f"{path.name} is not valid YAML: {error}") from error


def _write_yaml(path: Path, content: Mapping[str, Any]) -> None:
    path.write_text(yaml.safe_dump(content), encoding="utf-8")


def require_tex() -> None:
    """Raise, saying what to install, unless a PDF can be made."""
    missing = [name for name in ("xelatex", "latexmk", "kpsewhich") if not shutil.which(name)]
    if not missing:
        found = subprocess.run(["kpsewhich", *_TEX_FILES], capture_output=True, text=True).stdout
        missing = [name for name in _TEX_FILES if name not in found]
    if missing:
        raise ValueError(
            f"The PDF needs TeX, and {', '.join(missing)} cannot be found. Install TeX Live; on "
            f"Debian or Ubuntu: apt-get install --no-install-recommends {_TEX_PACKAGES}"
        )


def render_html(source: Path, environment: Mapping[str, str]) -> Path:
    """Return the folder of the website. A warning from Sphinx is an error."""
    return _run_jupyter_book("html", source, environment)


def render_pdf(source: Path, environment: Mapping[str, str], *, is_whole: bool = True) -> Path:
    """Return the PDF file. Unless ``is_whole``, links may point to figures that are missing."""
    folder = _run_jupyter_book("latex", source, environment)
    command = ["latexmk", "-xelatex", "-interaction=nonstopmode", "-halt-on-error", "book.tex"]
    status, output = _run("TeX", command, folder, {**environment, **_LONG_LINES})
    if status != 0:
        error = _TEX_ERROR.search(output)
        raise BuildError(f"TeX failed:\n{error.group() if error else output[-2000:]}")
    log = (folder / "book.log").read_text(encoding="utf-8", errors="replace")
    faults = dict.fromkeys(_TEX_FAULT.findall(log))
    if is_whole and faults:
        raise BuildError("The PDF would have gaps:\n" + "\n".join(faults))
    return folder / "book.pdf"


def _run_jupyter_book(builder: str, source: Path, environment: Mapping[str, str]) -> Path:
    parent = source.parent
    command = [sys.executable, "-c", _JUPYTER_BOOK, "build", str(source), "--builder", builder]
    command += ["--path-output", str(parent), "-q", "-W", "-n", "--keep-going"]
    status, output = _run("Jupyter Book", command, parent, environment)
    if status != 0:
        # Drop the settings that Jupyter Book prints first, and the box of advice that it ends on.
        messages = re.sub(r"(?s)\A.*?Output Path: [^\n]*\n|\n={20,}\n.*", "", output)
        # Its line numbers in a notebook are those of the staged copy.
        messages = re.sub(r"\.ipynb:\d*:", ".ipynb:", messages)
        messages = messages.replace(str(source), "book").strip()
        raise BuildError(f"The pages have faults (a warning counts as one):\n{messages}")
    return parent / "_build" / builder


def _run(
    name: str, command: Sequence[str], folder: Path, environment: Mapping[str, str]
) -> tuple[int, str]:
    try:
        return run_command(command, folder, environment, _TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired as error:
        raise BuildError(f"{name} was stopped after {_TIMEOUT_SECONDS} seconds.") from error
