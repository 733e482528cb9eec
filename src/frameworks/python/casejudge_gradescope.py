"""Stands in for gradescope_utils, whose decorators give points and hiding and whose paths are
those of Gradescope's machines."""

from __future__ import annotations

import functools
import os
import sys
import types
from collections.abc import Callable
from typing import Any

Test = Callable[..., Any]

# The share of its points that the running test gave itself.
credit: list[float] = []


def marking(attribute: str, default: object = None) -> Callable[..., Callable[[Test], Test]]:
    def decorator(*values: object, **named: object) -> Callable[[Test], Test]:
        def mark(test: Test) -> Test:
            setattr(test, attribute, next(iter([*values, *named.values()]), default))
            return test

        return mark

    return decorator


def with_setter(keyword: str, setter: Callable[[Any], None]) -> Callable[[Test], Test]:
    def decorate(test: Test) -> Test:
        @functools.wraps(test)
        def call(*arguments: object, **named: object) -> object:
            return test(*arguments, **named, **{keyword: setter})

        return call

    return decorate


def partial_credit(weight: float) -> Callable[[Test], Test]:
    give = with_setter("set_score", lambda score: credit.append(score / weight if weight else 1))
    return lambda test: marking("__weight__")(weight)(give(test))


def leaderboard(*_: object, **__: object) -> Callable[[Test], Test]:
    return with_setter("set_leaderboard_value", lambda _: None)


def check_submitted_files(paths: list[str], base: str = os.getcwd()) -> list[str]:
    return [path for path in paths if not os.path.isfile(os.path.join(base, path))]


def install() -> None:
    utilities = "gradescope_utils.autograder_utils"
    contents: dict[str, dict[str, object]] = {
        "gradescope_utils": {},
        utilities: {},
        f"{utilities}.files": {
            "check_submitted_files": check_submitted_files,
            "SUBMISSION_BASE": os.getcwd(),
        },
        f"{utilities}.json_test_runner": {"JSONTestRunner": None},
        f"{utilities}.decorators": {
            "weight": marking("__weight__"),
            "number": marking("__number__"),
            "tags": marking("__tags__"),
            "visibility": marking("__visibility__"),
            "hide_errors": marking("__hide_errors__", "Test failed"),
            "partial_credit": partial_credit,
            "leaderboard": leaderboard,
        },
    }
    for name, members in contents.items():
        module = sys.modules[name] = types.ModuleType(name)
        vars(module).update(members)
        parent, _, own = name.rpartition(".")
        if parent:
            setattr(sys.modules[parent], own, module)
