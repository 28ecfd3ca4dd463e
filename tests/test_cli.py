import subprocess
import sys
from pathlib import Path

import pytest

from vrmlib import __version__, cli
from vrmlib.commands import notebooks

PROJECT = Path(__file__).parents[1]


def test_version():
    printed = subprocess.check_output([sys.executable, "-m", "vrmlib", "--version"], text=True)
    assert printed == f"vrmlib {__version__}\n"


@pytest.mark.parametrize("arguments", [[], ["bild"], ["build", "--profile", "slow"], ["notebooks"]])
def test_bad_arguments_exit_with_one_line(arguments, capsys):
    with pytest.raises(SystemExit) as stop:
        cli.main(arguments)
    assert stop.value.code == 2
    assert len(capsys.readouterr().err.splitlines()) == 1


@pytest.mark.parametrize(
    ("error", "status", "line"),
    [
        (ValueError("two\nlines"), 2, "error: two lines"),
        (PermissionError(13, "Permission denied", "a.csv"), 2, "error: a.csv: Permission denied"),
        (KeyboardInterrupt(), 130, "interrupted"),
    ],
)
def test_errors_become_one_line(error, status, line, capsys, monkeypatch):
    def fail(args):
        raise error

    monkeypatch.setattr(notebooks, "run", fail)
    assert cli.main(["notebooks", "x"]) == status
    assert capsys.readouterr().err == f"vrmlib notebooks: {line}\n"


def test_notebooks_are_copied_and_edits_are_kept(tmp_path, capsys):
    folder = tmp_path / "my notebooks" / "é"
    assert cli.main(["notebooks", str(folder)]) == 0
    originals = {path.name: path.read_bytes() for path in PROJECT.glob("book/*.ipynb")}
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == originals

    edited, removed, *_ = folder.iterdir()
    edited.write_text("my edit")
    removed.unlink()
    assert cli.main(["notebooks", str(folder)]) == 0
    assert edited.read_text() == "my edit"
    assert removed.exists()
    assert f"Kept {edited}" in capsys.readouterr().out
    assert cli.main(["notebooks", str(edited)]) == 2
