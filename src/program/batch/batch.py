"""Checks the syntax of several programs. `Driver` in `mod.rs` says what the arguments are."""

import sys


def compiles(name: str) -> bool:
    try:
        with open(name, "rb") as source:
            compile(source.read(), name, "exec")
    except Exception:  # noqa: BLE001
        return False
    return True


rest = sys.argv[1:]
while rest:
    end = rest.index(";")
    mark, names, rest = rest[0], rest[1:end], rest[end + 1 :]
    if all(map(compiles, names)):
        open(mark, "w").close()
