"""Breadth-first search over the pair of positions, one tilt at a time."""

rows, columns = map(int, input().split())
board = "".join(input() for _ in range(rows))
hole = board.index("O")


def roll(cell: int, step: int) -> int:
    while cell != hole and board[cell + step] != "#":
        cell += step
    return cell


def fewest_tilts() -> int:
    positions = {(board.index("R"), board.index("B"))}
    for tilts in range(1, 11):
        reached = set()
        for red, blue in positions:
            for step in (-columns, columns, -1, 1):
                new_red, new_blue = roll(red, step), roll(blue, step)
                if new_blue == hole:
                    continue
                if new_red == hole:
                    return tilts
                if new_red == new_blue:
                    # The marble that started behind stops one cell short.
                    if red * step < blue * step:
                        new_red -= step
                    else:
                        new_blue -= step
                reached.add((new_red, new_blue))
        positions = reached
    return -1


print(fewest_tilts())
