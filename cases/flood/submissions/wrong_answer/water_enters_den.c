/* Wrong: it lets water flow into the den. */
#include <stdio.h>

enum { WIDTH = 52, CELLS = WIDTH * WIDTH };
static char board[CELLS]; /* Zeros all around the grid stop every step off it. */
static int water[CELLS], hedgehog[CELLS]; /* The minute of arrival plus one, or 0 for never. */

static void spread(char mover, int *arrival) {
    int queue[CELLS], length = 0, steps[] = {-WIDTH, WIDTH, -1, 1};
    for (int cell = 0; cell < CELLS; cell++)
        if (board[cell] == mover) arrival[queue[length++] = cell] = 1;
    for (int head = 0; head < length; head++) {
        for (int i = 0; i < 4; i++) {
            int next = queue[head] + steps[i], minute = arrival[queue[head]] + 1;
            /* The mistake: for water, 'D' must block too. */
            if (!board[next] || board[next] == 'X' || arrival[next]) continue;
            if (water[next] && water[next] <= minute) continue;
            arrival[queue[length++] = next] = minute;
        }
    }
}

int main(void) {
    int rows, columns, den = 0;
    if (scanf("%d %d", &rows, &columns) != 2) return 1;
    for (int row = 1; row <= rows; row++)
        if (scanf("%50s", board + row * WIDTH + 1) != 1) return 1;
    spread('*', water);
    spread('S', hedgehog);
    while (board[den] != 'D') den++;
    if (hedgehog[den]) printf("%d\n", hedgehog[den] - 1);
    else puts("KAKTUS");
}
