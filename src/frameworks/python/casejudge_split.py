"""Cuts the teacher's files down to the visible tests, and the data and helpers that those use.

Every line that stays keeps its number.
"""

from __future__ import annotations

import ast
import importlib.util
import json
import os
import re
from dataclasses import dataclass, field
from typing import Any

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
# The frameworks call these by themselves.
IMPLICIT = re.compile(
    r"(async)?(setup|teardown)|pytest_|pytestmark|load_tests|collect_ignore|maxDiff|longMessage|__\w+__",
    re.IGNORECASE,
)


@dataclass(eq=False)
class Piece:
    """A statement that stays or goes as a whole, but for the pieces within it."""

    node: Any
    parent: Piece | None
    binds: set[str] = field(default_factory=set)
    uses: set[str] = field(default_factory=set)
    # "visible" or "hidden" for a test.
    test: str = ""
    is_implicit: bool = False
    # Each name that `from` imports is a piece of its own.
    alias: ast.alias | None = None


def uses_of(*nodes: ast.AST) -> set[str]:
    names = set()
    for node in (inner for outer in nodes for inner in ast.walk(outer)):
        if isinstance(node, (ast.Name, ast.Attribute)) and not isinstance(node.ctx, ast.Store):
            names.add(node.id if isinstance(node, ast.Name) else node.attr)
        elif isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, ast.alias):
            names.update(node.name.split("."))
        elif isinstance(node, ast.ImportFrom):
            names.update((node.module or "").split("."))
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            # Fixtures are named in strings, and a doctest is code.
            is_code = ">>>" in node.value or re.fullmatch(r"[\w.]+", node.value)
            names.update(re.findall(r"\w+", node.value) if is_code else ())
    return names


def binds_of(statement: ast.stmt) -> set[str]:
    """Returns the names that it defines, or whose values it may change."""
    names = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.alias):
            names.add(node.asname or node.name.split(".")[0])
        elif isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            names.add(node.name)
        elif isinstance(node, ast.Expr) or isinstance(getattr(node, "ctx", None), ast.Store):
            root: Any = node
            while not isinstance(root, ast.Name) and hasattr(
                root, "func" if isinstance(root, ast.Call) else "value"
            ):
                names.update(
                    [root.attr] if root is node and isinstance(root, ast.Attribute) else []
                )
                root = root.func if isinstance(root, ast.Call) else root.value
            names.update(
                [root.id] if isinstance(root, ast.Name) and root.id not in ("self", "cls") else []
            )
    return names


def is_plain_data(statement: ast.stmt) -> bool:
    """Whether it only stores a value in an attribute, so that nothing else can depend on it."""
    is_stored = isinstance(statement, ast.Assign) and all(
        isinstance(it, ast.Attribute) for it in statement.targets
    )
    return is_stored and not any(isinstance(node, ast.Call) for node in ast.walk(statement))


class File:
    def __init__(self, name: str, tests: dict[str, bool]) -> None:
        """`tests` says of each test's id whether it is visible."""
        self.name, self.module = name, os.path.splitext(os.path.basename(name))[0]
        with open(name, "rb") as file:
            self.text = importlib.util.decode_source(file.read())
        self.tree = ast.parse(self.text, name)
        self.tests: dict[str, bool] = {}
        for test, is_visible in tests.items():
            function = test.split("[")[0]
            self.tests[function] = self.tests.get(function, False) or is_visible
        self.pieces: list[Piece] = []
        self.defined: dict[str, Piece] = {}
        self.add(self.tree.body, None, "")

    def add(self, body: list[ast.stmt], parent: Piece | None, prefix: str) -> None:
        for node in body:
            if isinstance(node, ast.ImportFrom):
                modules = set((node.module or "").split("."))
                for alias in node.names:
                    binds, uses = {alias.asname or alias.name}, {alias.name, *modules}
                    self.pieces.append(Piece(node, parent, binds, uses, alias=alias))
                continue
            piece = Piece(node, parent)
            self.pieces.append(piece)
            if not isinstance(node, (*FUNCTIONS, ast.ClassDef)):
                piece.binds, piece.uses = binds_of(node), uses_of(node)
                piece.is_implicit = any(IMPLICIT.match(name) for name in piece.binds)
                if (
                    node is body[0]
                    and isinstance(node, ast.Expr)
                    and isinstance(node.value, ast.Constant)
                ):
                    self.defined.setdefault(prefix[:-1] or self.module, piece)
                    piece.is_implicit = ">>>" not in str(node.value.value)
                continue
            marks = [it for mark in node.decorator_list for it in getattr(mark, "keywords", [])]
            piece.binds = {
                node.name,
                *(name for it in marks if it.arg == "name" for name in uses_of(it)),
            }
            piece.is_implicit = bool(IMPLICIT.match(node.name)) or any(
                it.arg == "autouse" for it in marks
            )
            if isinstance(node, ast.ClassDef):
                piece.uses = uses_of(*node.decorator_list, *node.bases, *node.keywords)
                self.add(node.body, piece, f"{prefix}{node.name}.")
                continue
            self.defined[prefix + node.name] = piece
            data = [
                it
                for it in node.body
                if piece.is_implicit and node.name[0] != "_" and is_plain_data(it)
            ]
            piece.uses = uses_of(
                node.args, *node.decorator_list, *(it for it in node.body if it not in data)
            )
            self.pieces += [Piece(it, piece, binds_of(it), uses_of(it)) for it in data]


def mark_tests(files: list[File]) -> None:
    for file in files:
        for test, is_visible in file.tests.items():
            owner, _, method = test.rpartition(".")
            pieces = [file.defined[test]] if test in file.defined else []
            # It is inherited, or a decorator made it from a function whose name it starts with.
            for other in [] if pieces else files:
                pieces += [
                    it
                    for name, it in other.defined.items()
                    if f"{method}_".startswith(name.split(".")[-1] + "_") and "test" in name
                ]
            owners = [
                it
                for it in file.pieces
                if isinstance(it.node, ast.ClassDef) and it.node.name == owner
            ]
            for piece in pieces + (owners if is_visible else []):
                piece.test = "visible" if is_visible else piece.test or "hidden"


def reach(
    files: list[File], test: str, unwanted: dict[File, set[str]]
) -> dict[File, tuple[set[Piece], set[str]]]:
    """Returns, for each file that the tests of one kind need, the pieces that stay and the names in use."""
    kept: dict[File, tuple[set[Piece], set[str]]] = {}
    for file in files:
        if any(is_visible == (test == "visible") for is_visible in file.tests.values()):
            kept[file] = set(), set()
    size = -1
    while size < (size := sum(1 + len(pieces) + len(names) for pieces, names in kept.values())):
        for file in files:
            folder = os.path.dirname(file.name)
            for user, (_, names) in list(kept.items()):
                is_around = file.module in ("conftest", "__init__") and user.name.startswith(folder)
                is_package = file.module == "__init__" and os.path.basename(folder) in names
                if user is not file and (is_around or is_package or file.module in names):
                    kept.setdefault(file, (set(), set()))[1].update(names)
        for file, (pieces, names) in kept.items():
            for piece in file.pieces:
                if piece not in pieces and stays(
                    piece, test, pieces, names, unwanted.get(file, set())
                ):
                    within: Piece | None = piece
                    while within:
                        pieces.add(within)
                        names.update(within.uses)
                        within = within.parent
    return kept


def stays(piece: Piece, test: str, pieces: set[Piece], names: set[str], unwanted: set[str]) -> bool:
    if piece.test:
        return piece.test == test
    if piece.parent and piece.parent not in pieces:
        return False
    if piece.is_implicit:
        return True
    if isinstance(
        piece.node, (*FUNCTIONS, ast.ClassDef, ast.Assign, ast.AnnAssign)
    ) and not is_plain_data(piece.node):
        return bool(piece.binds & names)
    # It may be there for what it does, as an import or a change of sys.path is.
    is_harmless = test == "visible" and not (piece.binds | piece.uses) & unwanted
    is_text = isinstance(piece.node, ast.Expr) and isinstance(piece.node.value, ast.Constant)
    is_main = isinstance(piece.node, ast.If) and "__name__" in uses_of(piece.node.test)
    return not is_text and (is_harmless or bool(piece.binds & names) and not is_main)


def without(file: File, kept: set[Piece]) -> str:
    lines = [line.encode() for line in file.text.split("\n")]
    gone = [it for it in file.pieces if it not in kept and (not it.parent or it.parent in kept)]
    covered: set[int] = set()
    starts: set[int] = set()
    for piece in file.pieces:
        first = (
            min(it.lineno for it in [piece.node, *getattr(piece.node, "decorator_list", [])]) - 1
        )
        if piece in kept:
            starts.add(first)
            has_pieces = any(other.parent is piece for other in file.pieces) and isinstance(
                piece.node, ast.ClassDef
            )
            covered.update(range(first, piece.node.lineno if has_pieces else piece.node.end_lineno))
    nodes = {piece.node for piece in gone}
    for piece in reversed({piece.node: piece for piece in gone}.values()):
        node = piece.node
        left = [it.alias for it in file.pieces if it.node is node and it in kept and it.alias]
        first = min(it.lineno for it in [node, *getattr(node, "decorator_list", [])]) - 1
        before, after = (
            lines[first][: node.col_offset],
            lines[node.end_lineno - 1][node.end_col_offset :],
        )
        is_last = (
            piece.parent
            and node is piece.parent.node.body[0]
            and nodes.issuperset(piece.parent.node.body)
        )
        shares_line = before.strip() or after.strip().startswith(b";")
        lines[first : node.end_lineno] = [b""] * (node.end_lineno - first)
        if left or is_last or shares_line:
            text = ast.unparse(ast.ImportFrom(node.module, left, node.level)) if left else "pass"
            lines[first] = (
                before + text.encode() + (after if after.strip().startswith(b";") else b"")
            )
        # A comment above it may tell what it tests.
        while first > 0 and lines[first - 1].strip().startswith(b"#"):
            first -= 1
            lines[first] = b""
    for at in reversed(range(len(lines))):
        if lines[at].strip().startswith(b"#") and at not in covered:
            if at + 1 in starts:
                starts.add(at)
            else:
                lines[at] = b""
    return (
        re.sub(
            r"^#.*coding[:=].*",
            "",
            b"\n".join(lines).decode().rstrip(),
            count=1,
            flags=re.MULTILINE,
        )
        + "\n"
    )


def only_docstrings(name: str) -> str:
    """Returns a module without its code, which may be the solution."""

    def strip(node: Any) -> bool:
        first = node.body[:1] if ">>>" in (ast.get_docstring(node) or "") else []
        inner = [] if isinstance(node, FUNCTIONS) else node.body
        node.body = first + [
            it for it in inner if isinstance(it, (*FUNCTIONS, ast.ClassDef)) and strip(it)
        ]
        node.decorator_list, node.bases, node.keywords = [], [], []
        return bool(node.body)

    with open(name, "rb") as file:
        tree = ast.parse(file.read(), name)
    strip(tree)
    return ast.unparse(tree) + "\n"


def visible_files(tests: dict[str, dict[str, bool]]) -> dict[str, str]:
    files = [File(name, own) for name, own in tests.items()]
    mark_tests(files)
    everything = {file: {name for piece in file.pieces for name in piece.binds} for file in files}
    needed, hidden = reach(files, "visible", everything), reach(files, "hidden", {})
    unwanted = {}
    for file, (_, names) in needed.items():
        definitions = [
            it for it in file.pieces if isinstance(it.node, (*FUNCTIONS, ast.ClassDef, ast.Assign))
        ]
        unused = {
            name
            for it in definitions
            if it not in needed[file][0] and not is_plain_data(it.node)
            for name in it.binds
        }
        of_hidden = hidden.get(file, (set(), set()))[1] & everything[file]
        unwanted[file] = (unused | of_hidden) - names - {"sys", "os", "unittest", "pytest"}
    return {
        file.name: without(file, kept)
        for file, (kept, _) in reach(files, "visible", unwanted).items()
    }


def main() -> None:
    with open(".casejudge/request.json", encoding="utf-8") as file:
        request = json.load(file)
    answer = visible_files(request.get("tests", {}))
    answer.update((name, only_docstrings(name)) for name in request.get("docstrings", []))
    with open(".casejudge/answer", "w", encoding="utf-8") as file:
        json.dump(answer, file)


if __name__ == "__main__":
    main()
