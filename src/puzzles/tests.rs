//! What holds for every puzzle: reading boards, and seeds that never change.

use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::*;

fn any_puzzle() -> impl Strategy<Value = &'static Puzzle> {
    select(Vec::from_iter(PUZZLES))
}

#[test]
fn a_fault_is_named_with_its_place() {
    let faults: &[(&str, &[u8], &str)] = &[
        ("flood", b" \n\n", "line 1, column 1: the input is empty"),
        ("flood", b"2\nSD", "line 1, column 2: the number of columns is missing"),
        ("flood", b"1,2\nSD", "line 1, column 1: `1,2` is not a number of rows"),
        ("flood", b"1 2 SD", "line 1, column 5: text follows the size"),
        (
            "flood",
            b"0 2",
            "line 1, column 1: the number of rows, `0`, is out of range; use 1 to 50",
        ),
        ("flood", b"-1 2", "line 1, column 1: the number of rows, `-1`, is out of range"),
        ("flood", b"1  51", "line 1, column 4: the number of columns, `51`, is out of range"),
        ("flood", b"99999999999999999999999 1", "line 1, column 1: the number of rows, `999"),
        ("flood", b"2 3\n\nS.D\n..", "line 4, column 3: the row is too short; give it 3 cells"),
        ("flood", b"1 2\n SD.", "line 2, column 4: the row is too long"),
        ("flood", b"2 2\nSD\n", "line 3, column 1: the grid ends after 1 row of 2"),
        ("flood", b"1 2\nSD\n ..", "line 3, column 2: text follows the grid's 1 row"),
        ("flood", b"1 3\nSSD", "line 2, column 2: a second hedgehog"),
        ("flood", b"1 2\nS.", "line 2, column 3: the grid has no den; add one `D`"),
        ("flood", "1 3\nS가D".as_bytes(), "line 2, column 2: unknown character `가`; use only `.`"),
        ("flood", b"1 3\nS\xffD", "line 2, column 2: unknown character `\\xFF`"),
        ("flood", b"1 3\nS\x1bD", "line 2, column 2: unknown character `\\x1B`"),
        ("marbles", b"3 11", "line 1, column 3: the number of columns, `11`, is out of range"),
        ("marbles", b"3 6\n######\n#ORBO#\n######", "line 3, column 5: a second hole"),
        ("marbles", b"3 5\n#####\n#ORB.\n#####", "line 3, column 5: the border is open"),
        ("marbles", b"3 5\n#####\n#OR.#\n##B##", "line 4, column 3: the border is open"),
    ];
    for &(name, input, start) in faults {
        let error = (puzzle(name).unwrap().validate)(input).unwrap_err();
        assert!(error.to_string().starts_with(start), "{error}");
        assert!(start.starts_with(&format!("line {}, column {}:", error.line(), error.column())));
    }
}

#[test]
fn seeds_keep_their_boards() {
    let digests = ["marbles", "flood"].map(|name| {
        let puzzle = puzzle(name).unwrap();
        let boards: String = (0..300).chain([u64::MAX]).map(puzzle.generate).collect();
        blake3::hash(boards.as_bytes()).to_hex()[..16].to_owned()
    });
    assert_eq!(digests, ["2ae0553f7c15a5e2", "96542cd723e806f2"]);
}

proptest! {
    #![proptest_config(crate::seeded(100))]

    #[test]
    fn a_board_reads_the_same_however_it_is_saved(
        puzzle in any_puzzle(), seed: u64, end in "[ \t]{0,2}(\n|\r\n){1,3} ?",
    ) {
        let (board, solve) = ((puzzle.generate)(seed), puzzle.solvers[0].solve);
        let saved = format!("\u{feff}{end}{}", board.replace('\n', &end).replace('.', ". "));
        let wide: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [saved.as_bytes(), saved.trim_end().as_bytes(), &wide] {
            prop_assert_eq!(solve(bytes), Ok(solve(board.as_bytes()).unwrap()));
        }
    }

    #[test]
    fn a_damaged_board_is_solved_or_refused_alike(
        puzzle in any_puzzle(), seed: u64, at: Index, removed in 0..3usize,
        added in prop::collection::vec(select(&b".#X*ORBSD 19-\n\0\xff"[..]), 0..3),
    ) {
        let mut board = (puzzle.generate)(seed).into_bytes();
        let at = at.index(board.len() - removed);
        board.splice(at..at + removed, added);
        let verdict = (puzzle.validate)(&board);
        prop_assert_eq!((puzzle.explain)(&board).map(drop), verdict.clone());
        for solver in puzzle.solvers {
            prop_assert_eq!((solver.solve)(&board).map(drop), verdict.clone());
        }
    }
}
