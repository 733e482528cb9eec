// One queue for both. The water goes in first, so in every minute it moves before the hedgehog.
#include <deque>
#include <iostream>
#include <string>
#include <vector>

struct Visit {
    int y, x, minute;
};

int main() {
    int rows, columns;
    std::cin >> rows >> columns;
    std::vector<std::string> board(rows);
    std::deque<Visit> queue;
    for (int y = 0; y < rows; y++) {
        std::cin >> board[y];
        for (int x = 0; x < columns; x++) {
            if (board[y][x] == '*') queue.push_front({y, x, 0});
            if (board[y][x] == 'S') queue.push_back({y, x, 0});
        }
    }
    const int dy[] = {-1, 1, 0, 0}, dx[] = {0, 0, -1, 1};
    for (; !queue.empty(); queue.pop_front()) {
        Visit from = queue.front();
        char mover = board[from.y][from.x];
        for (int i = 0; i < 4; i++) {
            int y = from.y + dy[i], x = from.x + dx[i];
            if (y < 0 || y >= rows || x < 0 || x >= columns) continue;
            if (board[y][x] == 'D' && mover == 'S') {
                std::cout << from.minute + 1 << '\n';
                return 0;
            }
            if (board[y][x] != '.') continue;
            board[y][x] = mover;
            queue.push_back({y, x, from.minute + 1});
        }
    }
    std::cout << "KAKTUS\n";
}
