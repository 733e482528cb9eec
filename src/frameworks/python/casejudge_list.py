"""Lists the tests of the teacher's files, with no solution at hand.

Each file is first rewritten so that it loads whatever is missing: a statement that fails is passed
over, and a name that nothing defined is a placeholder.
"""

from __future__ import annotations

import ast
import builtins
import importlib.util
import inspect
import json
import os
import sys
from collections.abc import Iterator
from typing import Any

import casejudge_load as load

# A condition that has no other names says the same whatever a student hands in.
OF_THE_MACHINE = {"sys", "os", "platform", "shutil", "struct", "bool", "int", "str"}
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
Listed = dict[str, Any]


class Placeholder:
    def __getattr__(self, name: str) -> Placeholder:
        if name.startswith("_") or name in ("pytestmark", "id", "marks", "values"):
            raise AttributeError(name)
        return self

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        is_decorating = len(arguments) == 1 and (
            inspect.isfunction(arguments[0]) or inspect.isclass(arguments[0])
        )
        return arguments[0] if is_decorating else self

    def __iter__(self) -> Iterator[Any]:
        return iter(())

    def __mro_entries__(self, bases: object) -> tuple[()]:
        return ()

    def __len__(self) -> int:
        return 0

    def __index__(self) -> int:
        return 1

    def same(self, *_: object) -> Placeholder:
        return self


OPERATORS = "getitem neg add sub mul truediv floordiv mod pow or and lt le gt ge"
for operator in OPERATORS.split():
    for side in "", "r":
        setattr(Placeholder, f"__{side}{operator}__", Placeholder.same)


def names_in(node: ast.AST) -> set[str]:
    return {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}


def called(node: ast.AST) -> str:
    function = node.func if isinstance(node, ast.Call) else None
    return str(getattr(function, "attr", getattr(function, "id", "")))


def fixed_names(tree: ast.Module) -> set[str]:
    """Returns the names whose values no submission can change."""
    fixed = set(OF_THE_MACHINE)
    stores = [
        name.id
        for name in ast.walk(tree)
        if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store)
    ]
    for statement in tree.body:
        if isinstance(statement, ast.Assign) and is_fixed(statement.value, fixed):
            fixed |= {name for name in names_in(statement) if stores.count(name) == 1}
    return fixed


def is_fixed(condition: ast.AST, fixed: set[str]) -> bool:
    # The files in the working folder are the student's.
    looks = any(
        getattr(node, "attr", "") in ("path", "listdir", "access", "modules")
        for node in ast.walk(condition)
    )
    return names_in(condition) <= fixed and not looks


def guarded(statement: ast.stmt, instead: list[ast.stmt]) -> ast.stmt:
    handler = ast.ExceptHandler(
        ast.Name("BaseException", ast.Load()), None, instead or [ast.Pass()]
    )
    return ast.Try([statement], [handler], [], [])


def make_loadable(body: list[ast.stmt], fixed: set[str]) -> None:
    # In `import solution, unittest`, the first must not keep the second from loading.
    body[:] = [
        part
        for whole in body
        for part in (
            [ast.Import([name]) for name in whole.names]
            if isinstance(whole, ast.Import)
            else [whole]
        )
    ]
    for at, statement in enumerate(body):
        skips = any(called(node) in ("skip", "SkipTest") for node in ast.walk(statement))
        is_skip = skips and (
            isinstance(statement, ast.Expr)
            or isinstance(statement, ast.If)
            and is_fixed(statement.test, fixed)
        )
        if isinstance(statement, ast.ClassDef):
            make_loadable(statement.body, fixed)
        elif isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef)):
            first = statement.body[1 if ast.get_docstring(statement) and statement.body[1:] else 0]
            if isinstance(first, ast.Expr) and called(first.value) in ("skip", "skipTest"):
                statement.decorator_list.insert(
                    0, ast.parse("__import__('unittest').skip('')", mode="eval").body
                )
            # If its parameters cannot be worked out, it is listed as one test.
            bare: Any = ast.parse(f"def {statement.name}(*_): pass").body[0]
            bare.decorator_list = [
                it for it in statement.decorator_list if called(it) != "parametrize"
            ]
            body[at] = guarded(statement, [bare])
        elif (
            not is_skip
            and getattr(statement, "module", "") != "__future__"
            and not isinstance(getattr(statement, "value", None), ast.Constant)
        ):
            body[at] = guarded(statement, [])


def rewrite(path: str) -> dict[str, bool]:
    """Returns the modules that the file imports, and whether it cannot do without each."""
    with open(path, "rb") as file:
        tree = ast.parse(file.read(), path)
    fixed = fixed_names(tree)
    tried = {
        id(node)
        for block in ast.walk(tree)
        if isinstance(block, ast.Try)
        for node in ast.walk(block)
    }
    modules: dict[str, bool] = {}
    for node in ast.walk(tree):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        if isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names = [node.module]
        if isinstance(node, ast.Call) and node.args:
            if called(node) in ("import_module", "importorskip") and isinstance(
                node.args[0], ast.Constant
            ):
                names = [str(node.args[0].value)]
            if called(node) in ("skipif", "skipIf", "skipUnless", "xfail") and not is_fixed(
                node.args[0], fixed
            ):
                node.args[0] = ast.Constant(called(node) == "skipUnless")
        for name in names:
            top = name.split(".")[0]
            modules[top] = modules.get(top, False) or id(node) not in tried
    for name in names_in(tree) - set(dir(builtins)):
        if not name.startswith("__"):
            setattr(builtins, name, Placeholder())
    make_loadable(tree.body, fixed)
    with open(path, "w", encoding="utf-8") as out:
        out.write(ast.unparse(ast.fix_missing_locations(tree)))
    return modules


def listed(name: str, function: Any, owner: Any) -> Listed:
    def mark(attribute: str) -> Any:
        return getattr(function, f"__{attribute}__", getattr(owner, f"__{attribute}__", None))

    return {
        "id": name,
        "name": name,
        "description": function.__doc__.strip().split("\n\n")[0]
        if inspect.isroutine(function) and isinstance(function.__doc__, str)
        else None,
        "is_off": bool(mark("unittest_skip") or mark("unittest_expecting_failure")),
        "is_hidden": mark("visibility") not in (None, "visible"),
        "points": mark("weight") and float(mark("weight")),
        "student_message": mark("hide_errors"),
    }


def list_pytest(source: str) -> list[Listed]:
    import pytest
    from _pytest import skipping

    tests: dict[str, Listed] = {}
    errors: list[str] = []

    def of_item(name: str, item: Any) -> Listed:
        test = listed(name, getattr(item, "obj", None), getattr(item, "cls", None))
        skip = skipping.evaluate_skip_marks(item)
        if skip and skip.reason.startswith("got empty parameter set"):
            return {**test, "id": name.split("[")[0], "name": name.split("[")[0]}
        if "[" in name:
            test.update(name=name.split("[")[0] + item.name[item.name.find("[") :], plain_name=name)
        test["is_off"] |= bool(skip or skipping.evaluate_xfail_marks(item))
        test["is_hidden"] |= item.get_closest_marker("hidden") is not None
        if not test["is_off"] and hasattr(item, "_fixtureinfo"):
            given = {
                "request",
                *item._fixtureinfo.name2fixturedefs,
                *getattr(getattr(item, "callspec", None), "params", ()),
            }
            for fixture in set(item.fixturenames) - given:
                errors.append(
                    f"{name} needs the fixture {fixture}; install the plugin that has it, or add its conftest.py"
                )
            has_loop = any(
                item.config.pluginmanager.hasplugin(it) for it in ("asyncio", "anyio", "trio")
            )
            if (
                inspect.iscoroutinefunction(item.obj)
                and not has_loop
                and not hasattr(item.cls, "assertTrue")
            ):
                errors.append(f"{name} is asynchronous; install pytest-asyncio")
        return test

    class Lister:
        def pytest_collectreport(self, report: Any) -> None:
            if report.failed:
                errors.append(report.longreprtext)

        @pytest.hookimpl(trylast=True)
        def pytest_collection_modifyitems(self, items: list[Any]) -> None:
            for name, item in load.of_pytest(items).items():
                test = of_item(name, item)
                tests[test["id"]] = test

    status = pytest.main(
        [*load.PYTEST_FLAGS.split(), "--collect-only", "--tb=short", "./" + source], [Lister()]
    )
    if errors or status not in (
        pytest.ExitCode.OK,
        pytest.ExitCode.NO_TESTS_COLLECTED,
        pytest.ExitCode.USAGE_ERROR,
    ):
        sys.exit(f"{source}: {errors[0] if errors else 'pytest cannot load it'}")
    if status == pytest.ExitCode.USAGE_ERROR:
        sys.exit(
            f"{source}: pytest does not start with the suite's settings; install what they name"
        )
    return list(tests.values())


def list_file(source: str, framework: str) -> list[Listed]:
    if framework == "pytest":
        return list_pytest(source)
    if framework == "doctest":
        return [listed(name, None, None) for name in load.of_doctest(source)]
    tests = load.of_unittest(source).items()
    return [
        listed(name, getattr(test, test._testMethodName, None), type(test)) for name, test in tests
    ]


def main() -> None:
    with open(".casejudge/request.json", encoding="utf-8") as file:
        request = json.load(file)
    sources = request["sources"]
    if any(framework == "pytest" for _, framework in sources):
        import pytest  # noqa: F401
    load.prepare(sources[0][0])
    sys.path += [
        os.path.abspath(os.path.dirname(source)) for source, kind in sources if kind != "doctest"
    ]
    examples = {source for source, framework in sources if framework == "doctest"}
    modules: dict[str, bool] = {}
    for path in set(request["teachers"]) - examples:
        try:
            for name, is_needed in rewrite(path).items():
                modules[name] = modules.get(name, False) or is_needed
        except SyntaxError as error:
            sys.exit(f"{path}:{error.lineno}: {error.msg}")
    for name in request["modules"]:
        modules.setdefault(name, True)
    missing = {
        name: it
        for name, it in modules.items()
        if name not in sys.modules and not importlib.util.find_spec(name)
    }
    answer = {"missing": missing, "tests": []}
    for source, framework in sources:
        # Each file is loaded in a process of its own, as it will be when it runs.
        if os.fork() == 0:
            sys.path.insert(1, os.path.abspath(os.path.dirname(source)))
            with open(".casejudge/tests.json", "w", encoding="utf-8") as file:
                json.dump(list_file(source, framework), file)
            os._exit(0)
        if os.wait()[1] != 0:
            lacked = ", ".join(name for name, is_needed in missing.items() if is_needed)
            sys.exit(f"these modules were not found: {lacked}" if lacked else 1)
        with open(".casejudge/tests.json", encoding="utf-8") as file:
            answer["tests"] = [*answer["tests"], json.load(file)]
    with open(".casejudge/answer", "w", encoding="utf-8") as file:
        json.dump(answer, file)


if __name__ == "__main__":
    main()
