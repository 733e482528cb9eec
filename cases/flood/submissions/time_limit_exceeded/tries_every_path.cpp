// Too slow: it walks every shortest path, and an open board has astronomically many.
#include <iostream>
#include <vector>

const int NEVER = 9999;
int rows, columns;
char board[50][50];
using Minutes = std::vector<std::vector<int>>;
Minutes water(50, std::vector<int>(50, NEVER)), hedgehog = water;

// Lowers the minute at which a cell is reached, and goes on from there.
void reach(Minutes &minutes, int y, int x, int minute) {
    if (y < 0 || y >= rows || x < 0 || x >= columns || board[y][x] == 'X') return;
    if (minute >= water[y][x] || (board[y][x] == 'D' && &minutes == &water)) return;
    if (minute > minutes[y][x]) return;  // The mistake: a tie must stop the hedgehog too.
    minutes[y][x] = minute;
    reach(minutes, y + 1, x, minute + 1);
    reach(minutes, y, x + 1, minute + 1);
    reach(minutes, y - 1, x, minute + 1);
    reach(minutes, y, x - 1, minute + 1);
}

int main() {
    std::cin >> rows >> columns;
    for (int i = 0; i < rows * columns; i++) std::cin >> board[i / columns][i % columns];
    for (char wanted : {'*', 'S', 'D'}) {
        for (int i = 0; i < rows * columns; i++) {
            int y = i / columns, x = i % columns;
            if (board[y][x] != wanted) continue;
            if (wanted != 'D') reach(wanted == '*' ? water : hedgehog, y, x, 0);
            else if (hedgehog[y][x] == NEVER) std::cout << "KAKTUS\n";
            else std::cout << hedgehog[y][x] << '\n';
        }
    }
}
