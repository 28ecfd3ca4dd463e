"""The rules of book/architecture.md that the import linter cannot see."""

import ast
import re
from collections import defaultdict
from pathlib import Path

import pytest

import vrmlib
from vrmlib import vicinities

PACKAGE = Path(vrmlib.__file__).parent
VICINITY_CLASSES = set(vicinities.__all__) - {"NAMES", "Draws", "by_name"}


@pytest.fixture(scope="module")
def nodes_by_part():
    found = defaultdict(list)
    for path in PACKAGE.rglob("*.py"):
        found[path.relative_to(PACKAGE).parts[0]] += ast.walk(ast.parse(path.read_text("utf-8")))
    found.pop("_project", None)  # A wheel's copy of the book.
    return found


def private_names_defined(nodes):
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.Attribute) and ast.unparse(node.value) == "self":
            yield node.attr


def private_attributes_used(nodes):
    for node in nodes:
        if isinstance(node, ast.Attribute) and re.match("_[^_]", node.attr):
            yield node.attr


def classes_asked_for(nodes):
    """Yield the names in each call of isinstance or issubclass, and in each test of a type."""
    for node in nodes:
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("isinstance", "issubclass"):
            yield from re.findall(r"\w+", ast.unparse(node.args[1]))
        elif isinstance(node, ast.Compare) and ast.unparse(node.left).startswith("type("):
            yield from re.findall(r"\w+", ast.unparse(node))


def test_no_part_uses_the_private_attributes_of_another(nodes_by_part):
    defined = {part: set(private_names_defined(nodes)) for part, nodes in nodes_by_part.items()}
    ours = set().union(*defined.values())
    for part, nodes in nodes_by_part.items():
        assert set(private_attributes_used(nodes)) & ours <= defined[part], part


def test_no_other_part_asks_for_the_class_of_a_vicinity(nodes_by_part):
    for part, nodes in nodes_by_part.items():
        if part != "vicinities":
            assert not set(classes_asked_for(nodes)) & VICINITY_CLASSES, part


def test_the_checks_see_both_faults():
    nodes = list(ast.walk(ast.parse("isinstance(v, A | B) or type(v).f is C.f or v._moments(X)")))
    assert {"A", "B", "C"} <= set(classes_asked_for(nodes))
    assert list(private_attributes_used(nodes)) == ["_moments"]
