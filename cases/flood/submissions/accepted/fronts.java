// Each minute the water's front advances, then the hedgehog's.
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;

class Main {
    static int width;
    static char[] board;

    static List<Integer> advance(List<Integer> front, String mayEnter) {
        List<Integer> next = new ArrayList<>();
        for (int cell : front) {
            for (int to : new int[] {cell - width, cell + width, cell - 1, cell + 1}) {
                if (to >= 0 && to < board.length && mayEnter.indexOf(board[to]) >= 0) {
                    board[to] = board[cell];
                    next.add(to);
                }
            }
        }
        return next;
    }

    public static void main(String[] arguments) {
        Scanner input = new Scanner(System.in);
        input.next();
        // A rock after each row keeps a step from wrapping into the next row.
        width = Integer.parseInt(input.next()) + 1;
        StringBuilder cells = new StringBuilder();
        while (input.hasNext()) cells.append(input.next()).append('X');
        board = cells.toString().toCharArray();

        List<Integer> water = new ArrayList<>(), hedgehog = List.of(cells.indexOf("S"));
        for (int cell = 0; cell < board.length; cell++) if (board[cell] == '*') water.add(cell);
        int den = cells.indexOf("D"), minutes = 0;
        for (; board[den] == 'D' && !hedgehog.isEmpty(); minutes++) {
            water = advance(water, ".");
            hedgehog = advance(hedgehog, ".D");
        }
        System.out.println(board[den] == 'D' ? "KAKTUS" : String.valueOf(minutes));
    }
}
