"""What the commands on a table put out: text, JSON and the file of a report."""

import json
import os
import shutil
import sys
import tempfile
import textwrap
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any, TextIO

from vrmlib._input.words import describe_table
from vrmlib._results import as_json_values
from vrmlib._version import __version__
from vrmlib.commands._call import TableCall
from vrmlib.datasets import Table


class _ProgressStream:
    """A stream that starts with the reader's warnings, once the progress bar first writes to it.

    An error in the arguments comes earlier, and so stays a single line. If nobody reads the stream
    any more, the work still goes on.
    """

    def __init__(self, stream: TextIO, warnings: Iterable[str]) -> None:
        self._stream = stream
        self._unwritten = "".join(f"warning: {text}\n" for text in warnings)

    def write(self, text: str) -> int:
        with suppress(BrokenPipeError):
            self._stream.write(self._unwritten + text)
        self._unwritten = ""
        return len(text)

    def flush(self) -> None:
        with suppress(BrokenPipeError):
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def progress_on_stderr(warnings: Iterable[str] = ()) -> Iterator[None]:
    """Send all that the block prints to standard error, after these warnings."""
    stream = _ProgressStream(sys.stderr, warnings)
    with redirect_stdout(stream), redirect_stderr(stream):
        yield


def describe_reading(table: Table, notes: Iterable[str]) -> str:
    """Return what was read, and the notes as a list."""
    wrapper = textwrap.TextWrapper(
        width=100, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False
    )
    return "\n".join([describe_table(table), *map(wrapper.fill, notes)])


def print_text(*parts: object) -> None:
    """Print the parts, with a blank line between them."""
    text = "\n\n".join(map(str, parts))
    # A user's text may have characters that the terminal's encoding lacks.
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))


def print_json(record: dict[str, Any], table: Table) -> None:
    """Print the record, followed by the reader's warnings and the version."""
    record = {**record, "warnings": table.warnings, "version": __version__}
    print(json.dumps(as_json_values(record), indent=2))


def describe_call(call: TableCall, table: Table) -> dict[str, Any]:
    """Return the keys that the JSON of both commands has about the file and the request."""
    return {
        "file": call.path,
        "n_rows": table.n_rows,
        "n_columns": table.n_columns,
        "n_rows_used": len(table.X),
        "n_features": table.X.shape[1],
        "target": table.y.name,
        "task": table.task,
        "model": call.model,
        "seed": call.options["random_state"],
    }


def check_report_path(path: Path, *, source: Path) -> None:
    """Refuse a path that cannot, or should not, be written, before any long work starts."""
    path, source = path.expanduser(), source.expanduser()
    if path.exists() and source.exists() and path.samefile(source):
        raise ValueError(f"--report {path} is the input file. Choose another name.")
    if path.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"--report {path} must end in .html, so that no data file is overwritten.")
    if path.exists() and not path.is_file():
        raise ValueError(f"--report {path} is a folder or a device. Name a file.")
    if path.exists() and not os.access(path, os.W_OK):
        raise ValueError(f"--report {path} is read-only. Choose another name.")
    try:
        tempfile.TemporaryFile(dir=path.resolve().parent).close()
    except OSError as error:
        raise ValueError(
            f"--report cannot write to the folder {path.parent}: {error.strerror}."
        ) from error


def write_report(
    path: Path, make_page: Callable[..., str], result: object, call: TableCall, table: Table
) -> None:
    """Write the result's page, with the code that reproduces it. A failure leaves the old file."""
    page = make_page(result, table=table, title=Path(call.path).name, code=call.code())
    destination = path.expanduser().resolve()
    with tempfile.TemporaryDirectory(dir=destination.parent, prefix=".vrmlib-") as folder:
        # A file in a private folder, unlike a temporary file, gets the usual permissions.
        draft = Path(folder, destination.name)
        draft.write_text(page, encoding="utf-8", errors="backslashreplace")
        if destination.exists():
            _copy_permissions(destination, draft)
        os.replace(draft, destination)
    print(f"Wrote {path}", file=sys.stderr)


def _copy_permissions(source: Path, destination: Path) -> None:
    if hasattr(os, "chown"):
        old = source.stat()
        with suppress(OSError):  # Any member may keep the group, but only root the owner.
            os.chown(destination, -1, old.st_gid)
            os.chown(destination, old.st_uid, -1)
    shutil.copymode(source, destination)
