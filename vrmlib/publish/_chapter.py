"""Reads a chapter, checks a run of it, and joins the two into the published notebook."""

import ast
import copy
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from vrmlib.publish._book import BuildError
from vrmlib.publish._processes import strip_colour

HIDDEN = "remove-input"

_REQUIRED_PARAMETERS = {"seed", "profile"}
_MEMORY_ADDRESS = re.compile(r"<[^<>\n]* at 0x[0-9a-fA-F]+>")


def read_chapter(path: Path) -> NotebookNode:
    """Return a chapter's source, without any outputs that an editor saved in it."""
    try:
        notebook = nbformat.read(path, as_version=4)
        nbformat.validate(notebook)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        reason = str(error).partition("\n")[0]
        raise BuildError(f"{path.name} is not a valid notebook: {reason}") from error
    for cell in code_cells(notebook.cells):
        cell.outputs = []
        cell.execution_count = None

    # papermill only warns of an unknown parameter, and leaves derived values at their defaults.
    names = set(default_parameters(notebook))
    if not names.issuperset(_REQUIRED_PARAMETERS):
        raise BuildError(
            f"{path.name} needs one cell tagged 'parameters' that sets seed and profile, "
            "and holds nothing but lines of the form NAME = LITERAL."
        )
    other_setting = notebook.metadata.get("vrmlib", {}).get("other_setting", {})
    if unknown := sorted(set(other_setting) - names):
        raise BuildError(f"{path.name} has no parameter {unknown[0]!r}, which other_setting names.")
    return notebook


def default_parameters(notebook: NotebookNode) -> dict[str, Any]:
    """Return a chapter's parameters, or an empty dict unless one cell sets them all to literals."""
    cells = [cell for cell in code_cells(notebook.cells) if has_tag(cell, "parameters")]
    if len(cells) != 1:
        return {}
    values = {}
    try:
        for statement in ast.parse(cells[0].source).body:
            match statement:
                case ast.Assign(targets=[ast.Name(id=name)], value=value):
                    values[name] = ast.literal_eval(value)
                case _:
                    return {}
    except (SyntaxError, ValueError, TypeError):
        return {}
    return values


def has_tag(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def code_cells(cells: Sequence[NotebookNode]) -> list[NotebookNode]:
    """Return the cells of code that the author wrote."""
    code = [cell for cell in cells if cell.cell_type == "code" and cell.source.strip()]
    return [cell for cell in code if not has_tag(cell, "injected-parameters")]


def describe_code_cell(chapter: str, source: NotebookNode, index: int) -> str:
    """Return the chapter, number and first line of one of `code_cells`, for an error message."""
    cell = code_cells(source.cells)[index]
    number = next(n for n, other in enumerate(source.cells, 1) if other is cell)
    first_line = cell.source.strip().partition("\n")[0]
    return f"{chapter}, cell {number} ({first_line})"


def checked_outputs(
    chapter: str, source: NotebookNode, executed: Sequence[NotebookNode]
) -> list[list[NotebookNode]]:
    """Return the outputs of each executed code cell, or raise for the first that went wrong.

    papermill alone would accept a warning, and a chapter that ends early with ``sys.exit(0)``.
    """
    outputs = []
    for index, cell in enumerate(executed):
        if fault := _find_fault(cell):
            raise BuildError(f"{describe_code_cell(chapter, source, index)} {fault}")
        outputs.append(_merge_streams(cell.outputs))
    return outputs


def _find_fault(cell: NotebookNode) -> str | None:
    if cell.execution_count is None:
        return "did not run"
    for output in cell.outputs:
        if output.output_type == "error":
            traceback = strip_colour("\n".join(output.traceback))
            return f"raised {output.ename}: {output.evalue}\n{traceback}"
    for output in cell.outputs:
        if output.get("name") == "stderr":
            return f"wrote to stderr:\n{strip_colour(output.text)}"
        if address := _MEMORY_ADDRESS.search(_shown_text(output)):
            return f"shows a memory address, which differs in every run: {address.group()}"
    return None


def _shown_text(output: NotebookNode) -> str:
    if output.output_type == "stream":
        return output.text
    # Where an output has a richer form, such as a picture, its plain text is not shown.
    return output.data["text/plain"] if set(output.data) == {"text/plain"} else ""


def _merge_streams(outputs: Sequence[NotebookNode]) -> list[NotebookNode]:
    # Where the kernel cuts printed text into messages depends on timing.
    merged: list[NotebookNode] = []
    for output in outputs:
        if merged and output.output_type == merged[-1].output_type == "stream":
            merged[-1].text += output.text
        else:
            merged.append(output)
    return merged


def with_outputs(
    source: NotebookNode, outputs: Sequence[list[dict[str, Any]]], parameters: Mapping[str, Any]
) -> NotebookNode:
    """Return the chapter as if it had been run by hand with these parameters."""
    notebook = copy.deepcopy(source)
    pairs = zip(code_cells(notebook.cells), outputs, strict=True)
    for count, (cell, cell_outputs) in enumerate(pairs, 1):
        cell.execution_count = count
        cell.outputs = nbformat.from_dict(cell_outputs)
        for output in cell.outputs:
            if output.output_type == "execute_result":
                output.execution_count = count
        if has_tag(cell, "parameters"):
            for name, value in parameters.items():
                line = f"{name} = {json.dumps(value)}"
                cell.source = re.sub(rf"(?m)^{name} *= *\S+", line, cell.source)
    return notebook
