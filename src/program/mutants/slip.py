"""Comes before a mutant, to imitate mistakes that Python cannot spell."""


def _make_slip() -> object:
    import types
    from typing import Any

    def narrow(value: Any) -> Any:
        return (value + 2**31) % 2**32 - 2**31 if type(value) is int else value

    def towards_zero(left: Any, right: Any) -> Any:
        return left // right if (left < 0) == (right < 0) else -(-left // right)

    class Infix:
        """Stands between two operators, as in `a * infix * b`, and so keeps their precedence."""

        def __init__(self, quotient: Any, left: Any = None) -> None:
            self.quotient, self.left = quotient, left

        def take(self, left: Any) -> "Infix":
            return Infix(self.quotient, left)

        __radd__ = __rmul__ = __rfloordiv__ = __rmod__ = take

        def __add__(self, right: Any) -> Any:
            return narrow(self.left + right)

        def __mul__(self, right: Any) -> Any:
            return narrow(self.left * right)

        def __floordiv__(self, right: Any) -> Any:
            return self.quotient(self.left, right)

        def __mod__(self, right: Any) -> Any:
            return self.left - right * self.quotient(self.left, right)

    def longer(*bounds: int) -> range:
        own = range(*bounds)
        return range(own.start, own.stop + own.step, own.step)

    return types.SimpleNamespace(
        narrow=Infix(None),
        truncated=Infix(towards_zero),
        rounded=Infix(lambda left, right: (2 * left + right) // (2 * right)),
        sum=lambda *items: narrow(sum(*items)),
        print=lambda *items, **named: print(*map(narrow, items), **named),
        int=lambda *items: narrow(int(*items)),
        max=lambda *items, **named: max(0, max(*items, **named)),
        min=lambda *items, **named: min(1000000, min(*items, **named)),
        late=lambda *bounds: range(*bounds)[1:],
        early=lambda *bounds: range(*bounds)[:-1],
        long=longer,
        distinct=lambda items, **named: sorted(dict.fromkeys(items), **named),
    )


_slip = _make_slip()
