// Wrong: it counts a tilt that drops both marbles as a win.
#include <iostream>
#include <set>
#include <string>

int rows, columns;
std::string board;

int roll(int cell, int step) {
    while (board[cell] != 'O' && board[cell + step] != '#') cell += step;
    return cell;
}

int fewest_tilts() {
    std::set<std::pair<int, int>> positions{{board.find('R'), board.find('B')}};
    for (int tilts = 1; tilts <= 10; tilts++) {
        std::set<std::pair<int, int>> reached;
        for (auto from : positions) {
            for (int step : {-columns, columns, -1, 1}) {
                int red = roll(from.first, step), blue = roll(from.second, step);
                if (board[red] == 'O') return tilts;  // The mistake: blue must be checked first.
                if (board[blue] == 'O') continue;
                if (red == blue) (from.first * step < from.second * step ? red : blue) -= step;
                reached.insert({red, blue});
            }
        }
        positions = reached;
    }
    return -1;
}

int main() {
    std::cin >> rows >> columns;
    for (std::string row; std::cin >> row;) board += row;
    std::cout << fewest_tilts() << '\n';
}
