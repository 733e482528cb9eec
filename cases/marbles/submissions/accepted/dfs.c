/* Depth-first search. Each tilt turns a corner, as one along the same line gains nothing. */
#include <stdio.h>
#include <string.h>

static char board[101];
static int rows, columns, hole, best = 11;

static int roll(int cell, int other, int step) {
    while (cell != hole && board[cell + step] != '#' && (cell + step != other || other == hole))
        cell += step;
    return cell;
}

static void tilt(int red, int blue, int step, int tilts) {
    if (tilts >= best) return;
    red = roll(red, blue, step);
    blue = roll(blue, red, step);
    red = roll(red, blue, step);
    if (blue == hole) return;
    if (red == hole) {
        best = tilts;
        return;
    }
    int across = step == 1 || step == -1 ? columns : 1;
    tilt(red, blue, across, tilts + 1);
    tilt(red, blue, -across, tilts + 1);
}

int main(void) {
    if (scanf("%d %d", &rows, &columns) != 2) return 1;
    for (int row = 0; row < rows; row++)
        if (scanf("%10s", board + row * columns) != 1) return 1;
    hole = strcspn(board, "O");
    int steps[] = {-columns, columns, -1, 1};
    for (int i = 0; i < 4; i++) tilt(strcspn(board, "R"), strcspn(board, "B"), steps[i], 1);
    printf("%d\n", best <= 10 ? best : -1);
}
