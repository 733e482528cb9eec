"""Wrong: it steps onto a cell that floods in that same minute."""

rows, columns = map(int, input().split())
board = {(y, x): cell for y in range(rows) for x, cell in enumerate(input())}


def cells(symbols: str) -> set[tuple[int, int]]:
    return {place for place, cell in board.items() if cell in symbols}


def around(front: set[tuple[int, int]]) -> set[tuple[int, int]]:
    steps = ((-1, 0), (1, 0), (0, -1), (0, 1))
    return {(y + dy, x + dx) for y, x in front for dy, dx in steps}


free, water, hedgehog, den = cells("."), cells("*"), cells("S"), cells("D")
minutes = 1
while hedgehog and not around(hedgehog) & den:
    # The mistake: the water must take its cells first.
    hedgehog = around(hedgehog) & free
    water = around(water) & free
    free -= water | hedgehog
    minutes += 1
print(minutes if hedgehog else "KAKTUS")
