//! Crashes: its table has room for 8 by 8 cells, but it counts the border in a cell's number.

const CELLS: usize = 64; // The mistake: a board has up to 100.

fn fewest_tilts(board: &[u8], columns: isize) -> i32 {
    let find = |piece| board.iter().position(|&cell| cell == piece).unwrap() as isize;
    let hole = find(b'O');
    let roll = |mut cell: isize, step: isize| {
        while cell != hole && board[(cell + step) as usize] != b'#' {
            cell += step;
        }
        cell
    };
    let mut seen = [[false; CELLS]; CELLS];
    let mut queue = std::collections::VecDeque::from([(find(b'R'), find(b'B'), 1)]);
    while let Some((red, blue, tilts)) = queue.pop_front() {
        if tilts > 10 || std::mem::replace(&mut seen[red as usize][blue as usize], true) {
            continue;
        }
        for step in [-columns, columns, -1, 1] {
            match (roll(red, step), roll(blue, step)) {
                (_, b) if b == hole => {}
                (r, _) if r == hole => return tilts,
                (r, b) if r != b => queue.push_back((r, b, tilts + 1)),
                (r, b) if red * step < blue * step => queue.push_back((r - step, b, tilts + 1)),
                (r, b) => queue.push_back((r, b - step, tilts + 1)),
            }
        }
    }
    -1
}

fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let rows: Vec<&str> = input.split_whitespace().skip(2).collect();
    println!("{}", fewest_tilts(rows.concat().as_bytes(), rows[0].len() as isize));
}
