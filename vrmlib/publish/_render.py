"""Runs Jupyter Book on the staged pages, and TeX on what it writes. A warning is an error."""

import re
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from vrmlib.publish._errors import BuildError
from vrmlib.publish._processes import run_command

_TIMEOUT_SECONDS = 3600
# Sphinx keeps nearly all that it allocates, so frequent garbage collections only cost time.
_JUPYTER_BOOK = (
    "import gc; gc.set_threshold(200_000); from jupyter_book.cli.main import main; main()"
)
_TEX_FILES = ("fncychap.sty", "tabulary.sty", "unicode-math.sty")
_TEX_PACKAGES = (
    "latexmk texlive-xetex texlive-latex-extra texlive-fonts-recommended fonts-freefont-otf"
)
_LONG_LINES = {"max_print_line": "1000"}
_TEX_ERROR = re.compile(r"^! .*(?:\n.*){0,6}", re.MULTILINE)
# TeX carries on after these, and leaves a hole or a question mark in the page.
_TEX_FAULT = re.compile(r"^(?:Missing character|LaTeX Warning: .* undefined).*", re.MULTILINE)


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


def html(source: Path, environment: Mapping[str, str]) -> Path:
    """Return the folder of the website."""
    return _sphinx("html", source, environment)


def pdf(source: Path, environment: Mapping[str, str], *, is_whole: bool = True) -> Path:
    """Return the PDF file. Unless ``is_whole``, links may point to figures that are missing."""
    folder = _sphinx("latex", source, environment)
    command = ["latexmk", "-xelatex", "-interaction=nonstopmode", "-halt-on-error", "book.tex"]
    status, output = _run("TeX", command, folder, {**environment, **_LONG_LINES})
    if status != 0:
        error = _TEX_ERROR.search(output)
        raise BuildError(f"TeX failed:\n{error.group() if error else output[-2000:]}")
    log = (folder / "book.log").read_text(encoding="utf-8", errors="replace")
    if is_whole and (faults := dict.fromkeys(_TEX_FAULT.findall(log))):
        raise BuildError("The PDF would have gaps:\n" + "\n".join(faults))
    return folder / "book.pdf"


def _sphinx(builder: str, source: Path, environment: Mapping[str, str]) -> Path:
    parent = source.parent
    command = [sys.executable, "-c", _JUPYTER_BOOK, "build", str(source), "--builder", builder]
    command += ["--path-output", str(parent), "-q", "-W", "-n", "--keep-going"]
    status, output = _run("Jupyter Book", command, parent, environment)
    if status != 0:
        # What Jupyter Book prints up to the output path, and in its closing box, is not news.
        messages = re.sub(r"(?s)\A.*?Output Path: [^\n]*\n|\n={20,}\n.*", "", output)
        # Its line numbers in a notebook are those of the staged copy.
        readable = re.sub(r"\.ipynb:\d*:", ".ipynb:", messages.replace(str(source), "book")).strip()
        raise BuildError(f"The pages have faults (a warning counts as one):\n{readable}")
    return parent / "_build" / builder


def _run(
    name: str, command: Sequence[str], folder: Path, environment: Mapping[str, str]
) -> tuple[int, str]:
    try:
        return run_command(command, folder, environment, _TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired as error:
        raise BuildError(f"{name} was stopped after {_TIMEOUT_SECONDS} seconds.") from error
