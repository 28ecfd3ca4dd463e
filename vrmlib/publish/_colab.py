"""The cell with which a published notebook installs what it needs on Colab, and no more."""

import re

from nbformat import NotebookNode

from vrmlib._paths import PACKAGE
from vrmlib.datasets import list_datasets
from vrmlib.publish._chapter import code_cells

_INSTALL = """\
from importlib.metadata import version
from importlib.util import find_spec

# Colab starts without vrmlib, and has already loaded packages that pip must not replace.
if find_spec("vrmlib") is None:
    loaded = filter(find_spec, ["matplotlib", "numpy", "pandas"])
    keep = " ".join(f"{{name}}=={{version(name)}}" for name in loaded)
    %pip install --quiet "vrmlib @ git+{url}@{revision}" {{keep}}"""

_DATA = """
    # Only the data files of these are read.
    %pip install --quiet --no-deps {packages}"""


def install_cell(notebook: NotebookNode, url: str, revision: str) -> str:
    """Return the cell's code. The ``book`` extra would replace Colab's own kernel."""
    code = _INSTALL.format(url=url, revision=revision)
    if not _loads_data("\n".join(cell.source for cell in code_cells(notebook.cells))):
        return code
    # All of them, since the reader may choose another data set in the parameters.
    packages = sorted(set(list_datasets(texts=True)["package"]) - {"scikit-learn"})
    return code + _DATA.format(packages=" ".join(packages))


def _loads_data(code: str) -> bool:
    """Whether the code, or an experiment that it imports at any depth, names ``load_dataset``."""
    unread = {path.stem: path for path in (PACKAGE / "experiments").glob("*.py")}
    waiting = [code]
    while waiting:
        source = waiting.pop()
        if "load_dataset" in source:
            return True
        imports = re.findall(r"vrmlib\.experiments(?:\.\w+| import (?:\([^)]*|.*))", source)
        names = unread.keys() & re.findall(r"\w+", " ".join(imports))
        waiting += [unread.pop(name).read_text(encoding="utf-8") for name in names]
    return False
