// Never ends where rock shuts the hedgehog in with room to walk and no water.
#include <algorithm>
#include <iostream>
#include <string>

int main() {
    int rows, columns;
    std::cin >> rows >> columns;
    // Rock all around the grid spares checks at its edges.
    const int width = columns + 1;
    std::string board(width, 'X');
    for (std::string row; std::cin >> row;) board += row + 'X';
    board += std::string(width, 'X');

    for (int minute = 1; board.find('S') != std::string::npos; minute++) {
        std::string next = board;
        for (int cell = width; cell < width * (rows + 1); cell++) {
            const char beside[] = {board[cell - width], board[cell + width], board[cell - 1], board[cell + 1]};
            auto touches = [&](char symbol) { return std::count(beside, beside + 4, symbol) > 0; };
            if (board[cell] == 'D' && touches('S')) {
                std::cout << minute << '\n';
                return 0;
            }
            // The mistake: a cell that the hedgehog has left counts as new again.
            if (board[cell] == '.' || board[cell] == 'S') next[cell] = touches('*') ? '*' : touches('S') ? 'S' : '.';
        }
        board = next;
    }
    std::cout << "KAKTUS\n";
}
