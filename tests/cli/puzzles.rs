//! `solve`, `gen` and the built-in suites.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Folder, Said, repository};

const MARBLES: &str = "4 5\n#####\n#ORB#\n#...#\n#####\n";
const FLOOD: &str = "2 3\nS.D\n.*.\n";

/// Each file below `folder` by its relative path, but for the example programs.
fn files(folder: impl AsRef<Path>) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(&folder).into_iter();
    let paths = entries.filter_entry(|entry| entry.file_name() != "submissions");
    let paths = paths.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file());
    paths
        .map(|path| (path.strip_prefix(&folder).unwrap().into(), fs::read(path).unwrap()))
        .collect()
}

#[test]
fn solve_prints_just_the_answer() {
    let folder = Folder::new();
    for (solver, board, answer) in [
        ("marbles", MARBLES, "3\n"),
        ("marbles-dfs", MARBLES, "3\n"),
        ("flood", FLOOD, "KAKTUS\n"),
        ("flood-layers", FLOOD, "KAKTUS\n"),
    ] {
        folder.write("board.in", format!("\u{feff}{}", board.replace('\n', " \r\n")));
        for said in [
            folder.casejudge_with_input(&["solve", solver], board),
            folder.casejudge_with_input(&["solve", solver, "-"], board),
            folder.casejudge(&["solve", solver, "board.in"]),
        ] {
            assert_eq!((&*said.exits(0).stdout, &*said.stderr), (answer, ""));
        }
    }
}

#[test]
fn solve_explains_after_the_answer() {
    let said = Folder::new().casejudge_with_input(&["solve", "marbles-dfs", "--explain"], MARBLES);
    said.exits(0).says("3 tilts: down, left, up").says("#RB.#").never_says("\x1b");
    assert!(said.stdout.starts_with("3\n\n"));
}

#[test]
fn solve_names_what_is_wrong() {
    let folder = Folder::new();
    folder.write("short.in", "2 3\nS.D\n..\n").write("huge.in", vec![b' '; 17 << 20]);
    for (arguments, complaint) in [
        (&["solve", "flood", "short.in"][..], "short.in: line 3, column 3: the row is too short"),
        (&["solve", "flood"], "standard input: line 1, column 1: the input is empty"),
        (&["solve", "flood", "absent.in"], "cannot read absent.in"),
        (&["solve", "flood", "huge.in"], "over 16 MiB"),
        (&["solve", "marble"], "marbles, marbles-dfs, flood, flood-layers"),
    ] {
        assert_eq!(folder.casejudge(arguments).exits(2).says(complaint).stdout, "");
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let said = Said::by(Folder::new().command(&["gen", "flood"]).stdout(writer));
    assert_eq!(said.exits(0).stderr, "");
}

#[test]
fn gen_writes_a_suite_of_the_boards_that_it_prints() {
    let folder = Folder::new();
    let arguments = ["gen", "flood", "--seed", "9", "--count", "3", "--out", "new/demo"];
    folder.casejudge(&arguments).exits(0).says("3 cases");
    assert_eq!(files(folder.path("new/demo")).len(), 7);
    let settings = "puzzle = \"flood\"\ntime_limit = \"1s\"\nmemory_limit = \"128MiB\"\n";
    assert_eq!(folder.read("new/demo/problem.toml"), settings);
    let board = folder.casejudge(&["gen", "flood", "--seed", "11"]).stdout;
    assert_eq!(folder.read("new/demo/seed-11.in"), board);
    let answer = folder.casejudge_with_input(&["solve", "flood-layers"], board).stdout;
    assert_eq!(folder.read("new/demo/seed-11.out"), answer);
}

#[test]
fn gen_adds_to_a_suite_and_overwrites_nothing() {
    let folder = Folder::new();
    let generate =
        |puzzle, count| folder.casejudge(&["gen", puzzle, "--count", count, "--out", "s"]);
    generate("flood", "1").exits(0);
    folder.write("s/problem.toml", "puzzle = 'flood'\ntime_limit = 5\n");
    generate("flood", "2").exits(0);
    assert!(folder.read("s/problem.toml").ends_with("= 5\n"));

    folder.write("s/seed-4.out", "mine\n");
    let before = files(folder.path("s"));
    generate("flood", "5").exits(2).says("s/seed-4.out exists and differs");
    generate("marbles", "1").exits(2).says("s/problem.toml exists and differs");
    assert_eq!(files(folder.path("s")), before);
}

#[test]
fn gen_refuses_what_it_cannot_do() {
    let folder = Folder::new();
    folder.write("file", "");
    let last = u64::MAX.to_string();
    for (arguments, complaint) in [
        (&["gen", "maze"][..], "marbles, flood"),
        (&["gen", "flood", "--count", "2"], "--out"),
        (&["gen", "flood", "--count", "0", "--out", "s"], "--count"),
        (&["gen", "flood", "--out", "file"], "file is not a folder"),
        (&["gen", "flood", "--seed", &last, "--count", "2", "--out", "s"], "seeds end at"),
    ] {
        folder.casejudge(arguments).exits(2).says(complaint);
    }
    assert!(!folder.path("s").exists());
}

#[test]
fn the_recipes_make_the_suites_byte_for_byte() {
    let (folder, kept) = (Folder::new(), files(repository("cases")));
    // Boards that were typed by hand stay, and all else is made anew.
    for puzzle in ["marbles", "flood"] {
        let recipe = fs::read_to_string(repository(&format!("cases/{puzzle}/problem.toml")));
        let recipe = recipe.unwrap();
        let own = Vec::from_iter(kept.iter().filter(|(name, _)| name.starts_with(puzzle)));
        assert!((60..=120).contains(&(own.len() / 2)), "{puzzle} has {} files", own.len());
        for (name, bytes) in own {
            let typed = name.to_str().unwrap().strip_suffix(".in").filter(|name| {
                name.contains("/edge/")
                    && !recipe.contains(&format!("{}\"", &name[puzzle.len() + 1..]))
            });
            if typed.is_some() || name.ends_with("problem.toml") {
                folder.write(name, bytes);
            }
        }
    }
    folder.casejudge(&["make", "."]).exits(0);
    let made = files(folder.path(""));
    let names = made.keys().chain(kept.keys()).filter(|it| !it.ends_with(".casejudge-made.json"));
    let differing: Vec<_> = names.filter(|&name| made.get(name) != kept.get(name)).collect();
    assert!(differing.is_empty(), "run `casejudge make cases`; these differ: {differing:?}");
}
