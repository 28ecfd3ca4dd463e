"""A book of two small chapters, built once with the real configuration."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from vrmlib import cli

PROJECT = Path(__file__).parents[2]

TOC = """\
format: jb-book
root: book/index
parts:
  - caption: Chapters
    chapters: [file: book/plain]
  - caption: Reference
    chapters: [file: book/api-mentions, file: book/provenance, file: book/references]
"""

INDEX_TEXT = r"""# A small book

$$
\begin{aligned} a &= \boldsymbol\beta \\ &= c \end{aligned} \tag{C.1}
$$

:::{admonition} Theorem 4
:name: theorem-4
:class: statement

All is well.
:::

(machine-checked)=
## What is checked
"""

SOLUTION_CODE = 'print("The answer is", 6 * 7)'
INDEX_CODE = [
    """\
import pandas as pd
from vrmlib.notebook import say, show, slider, table
from vrmlib.plotting.style import panels

def line(slope):
    figure, axes = panels(height=1)
    axes.plot([0, slope])
    return figure""",
    'show(line(1), "line", caption="<<n>> points, $x$.", alt="A line: it \\"rises\\".", n=2)',
    'slider({"1": line(1), "2": line(-2)}, "slope", label="Slope", caption="Two.", alt="Lines.")',
    r'say(r"Mean $\bar x = <<m:.2f>>$, {cite:t}`zhang2018vrm`, [see](#fig-line).", m=0.5)',
    'table(pd.DataFrame({"risk": [0.25]}), "risks")\nprint("after the table")',
    SOLUTION_CODE,
    "import matplotlib.pyplot as plt\nplt.plot([0, 1])\nplt.show()",
]

PARAMETERS = 'seed = 0\nprofile = "full"  # a remark\ndata_file = None'
PLAIN_TEXT = "# Plain\n\n[Theorem 4](#theorem-4), [eq. C.1](#eq-c-1) and [a figure](#fig-slope)."
PLAIN_CODE = """\
import os
print("given", seed, profile, flush=True)
print("threads", os.environ["OMP_NUM_THREADS"], "files", os.listdir())"""

# A page whose name starts with "api-" is linked as docstrings are.
MENTIONS = """\
# Mentions

(lemma-7)=
(eq-20)=
(theorem-8)=
(theorem-11)=
(theorem-14)=
(r1)=
(r3)=
(r3-vc)=
(r5a)=
(r10)=
(r16)=
## Statements

- Lemma 7 (eq. 20) of Zhang, Hsieh and Tao, or the paper's eq. C.1.
- Theorem 8 of Zhang, Hsieh and Tao (R1, R3-VC, R5a, R10, R16).
- Theorem 11 in Castro's lecture, Theorem 14 of Maurer, Maurer's Theorem 4
- Maurer (2009), Theorem 4, or (Maurer, 2009, Theorem 4), or Theorem 4.1, or VR1
"""

FAKE_JUPYTER_BOOK = """\
import shutil, sys
from pathlib import Path

def main():
    source = Path(sys.argv[2])
    site = Path(sys.argv[sys.argv.index("--path-output") + 1], "_build", "html")
    (site / "_sources").mkdir(parents=True)
    for page in [*source.glob("*.ipynb"), source / "_config.yml"]:
        shutil.copy(page, site / f"{page.stem}.html")
"""


@dataclass(frozen=True)
class SmallBook:
    root: Path

    @property
    def out(self):
        return self.root / "_build"

    def write(self, chapter, text, *code, parameters=PARAMETERS):
        cells = [
            new_markdown_cell(text),
            new_code_cell(parameters, metadata={"tags": ["parameters"]}),
        ]
        notebook = new_notebook(cells=cells + [new_code_cell(source) for source in code])
        for cell in notebook.cells:
            if cell.source == SOLUTION_CODE:
                cell.metadata.tags = ["hide-cell"]
        self.save(chapter, notebook)

    def write_plain(self, *code, text=PLAIN_TEXT):
        self.write("plain", text, *(code or [PLAIN_CODE]))

    def read(self, chapter):
        return nbformat.read(self.root / "book" / f"{chapter}.ipynb", as_version=4)

    def save(self, chapter, notebook):
        nbformat.write(notebook, self.root / "book" / f"{chapter}.ipynb")

    def arguments(self, *extra):
        return ["build", "--profile", "quick", "--seed", "7", *extra]

    def build(self, *extra):
        return cli.main(self.arguments(*extra))

    def page(self, name):
        return (self.out / "html" / f"{name}.html").read_text(encoding="utf-8")

    def published(self):
        files = [p for p in self.out.rglob("*") if p.is_file() and ".vrmlib" not in p.parts]
        return {path: path.read_bytes() for path in files}


def _lay_out(root):
    (root / "book").mkdir()
    for name in ("_config.yml", "CITATION.cff"):
        shutil.copy(PROJECT / name, root)
    (root / "_toc.yml").write_text(TOC)
    for name in ("_static", "_latex"):
        shutil.copytree(PROJECT / "book" / name, root / "book" / name)
    for name in ("bibliography", "proofs"):
        (root / "book" / name).mkdir()
    for name in ("references.md", "bibliography/paper.bib", "proofs/Statements.v"):
        shutil.copy(PROJECT / "book" / name, root / "book" / name)
    provenance = (PROJECT / "book" / "provenance.md").read_text()
    (root / "book" / "provenance.md").write_text(provenance.replace("[](reproducing.md)", "It"))
    (root / "book" / "api-mentions.md").write_text(MENTIONS)
    small = SmallBook(root)
    small.write("index", INDEX_TEXT, *INDEX_CODE)
    small.write_plain()
    return small


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The small book after one real build. Tests must not change it."""
    small = _lay_out(tmp_path_factory.mktemp("built"))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(small.root)
        patch.setenv("GITHUB_REPOSITORY", "owner/name")
        patch.setenv("MPLBACKEND", "Agg")
        patch.setenv("OMP_NUM_THREADS", "4")
        assert small.build() == 0
    return small


@pytest.fixture
def unbuilt(tmp_path, monkeypatch):
    """The small book's sources, in the working folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GITHUB_REPOSITORY", raising=False)
    return _lay_out(tmp_path)


@pytest.fixture
def book(built, unbuilt):
    """A copy of the built book that a test may change."""
    shutil.copytree(built.out, unbuilt.out)
    return unbuilt


@pytest.fixture
def no_sphinx(tmp_path_factory, monkeypatch):
    """Replace Jupyter Book, which takes seconds, by a script that copies the staged files."""
    folder = tmp_path_factory.mktemp("fake")
    script = folder / "jupyter_book" / "cli" / "main.py"
    script.parent.mkdir(parents=True)
    script.write_text(FAKE_JUPYTER_BOOK)
    (folder / "jupyter_book" / "__init__.py").touch()
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    return script
