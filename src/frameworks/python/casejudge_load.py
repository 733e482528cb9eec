"""Finds a file's tests, in the same way for listing them and for running them."""

from __future__ import annotations

import ast
import collections
import importlib
import importlib.machinery
import os
import sys
import unittest
from collections.abc import Iterable, Iterator
from typing import Any

import casejudge_gradescope

ROOT = os.getcwd()
PYTEST_FLAGS = (
    "-q -s --tb=no --rootdir=. --confcutdir=. -p no:cacheprovider -p no:randomly -p no:faulthandler"
)


class AnyFolder:
    """Finds a module that a student has put into another folder than the tests expect."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> Any:
        if path is not None:
            return None
        folders = [ROOT]
        for folder in folders:
            spec = importlib.machinery.PathFinder.find_spec(name, [folder])
            if spec and spec.origin:
                return spec
            names = sorted(
                name for name in os.listdir(folder) if name[0] not in "._" and name != "doctests"
            )
            paths = [os.path.join(folder, name) for name in names]
            folders += [path for path in paths if os.path.isdir(path) and not os.path.islink(path)]
        return None


def prepare(source: str) -> None:
    """Call it once the framework is imported, so that no file of a student's can stand in for that."""
    casejudge_gradescope.install()
    folder = os.path.dirname(source)
    own = [] if folder == "doctests" else [folder]
    sys.path[:1] = dict.fromkeys(
        os.path.normpath(os.path.join(ROOT, it)) for it in ["", *own, "src"]
    )
    sys.meta_path.append(AnyFolder)
    sys.argv[:] = [source]
    # A file that runs its own tests when it is imported would run them twice, and then exit.
    setattr(unittest, "main", lambda *_, **__: None)  # noqa: B010


def import_file(source: str) -> Any:
    """A file in a package is imported as a part of it."""
    folder, name = os.path.split(os.path.splitext(source)[0])
    while folder and os.path.exists(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        name = f"{package}.{name}"
    sys.path.append(os.path.join(ROOT, folder))
    return importlib.import_module(name)


def numbered(names: Iterable[tuple[str, bool]]) -> Iterator[str]:
    """Gives each name that has parameters, or that comes again, a number."""
    uses: collections.Counter[str] = collections.Counter()
    for name, has_parameters in names:
        uses[name] += 1
        yield f"{name}[{uses[name]}]" if has_parameters or uses[name] > 1 else name


def of_pytest(items: list[Any]) -> dict[str, Any]:
    """An id holds no parameter's value, since that may come from the program."""
    names = [item.nodeid.split("::", 1)[-1].split("[")[0].replace("::", ".") for item in items]
    return dict(zip(numbered(zip(names, (hasattr(item, "callspec") for item in items))), items))


def of_unittest(source: str) -> dict[str, Any]:
    def flatten(suite: Any) -> list[Any]:
        is_suite = isinstance(suite, unittest.TestSuite)
        return [test for part in suite for test in flatten(part)] if is_suite else [suite]

    tests = flatten(unittest.defaultTestLoader.loadTestsFromModule(import_file(source)))
    return dict(
        zip(numbered((".".join(test.id().split(".")[-2:]), False) for test in tests), tests)
    )


def of_doctest(source: str) -> dict[str, tuple[str, int]]:
    """Returns each text that has examples, and the line before its first."""
    stem, extension = os.path.splitext(os.path.basename(source))
    with open(source, "rb") as file:
        text = file.read()
    if extension != ".py":
        return {stem: (text.decode("utf-8-sig").replace("\r\n", "\n"), 0)}
    found: list[tuple[str, tuple[str, int]]] = []

    def visit(node: Any, name: str) -> None:
        docstring = ast.get_docstring(node, clean=False)
        if docstring and ">>>" in docstring:
            found.append((name or stem, (docstring, node.body[0].lineno - 1)))
        for child in node.body if isinstance(node, (ast.Module, ast.ClassDef)) else []:
            if isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
                visit(child, f"{name}.{child.name}".lstrip("."))

    visit(ast.parse(text, source), "")
    return dict(zip(numbered((name, False) for name, _ in found), (text for _, text in found)))
