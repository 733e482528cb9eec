//! The manual, held to the binary: its examples, its flags and its links.

mod links;
mod session;

use std::collections::BTreeSet;
use std::fs;

use pulldown_cmark::{Event, Options, Parser};

use self::session::follow;
use crate::support::{Folder, has, repository};

/// Every page of the manual, by its path in the repository.
fn pages() -> Vec<String> {
    let files = walkdir::WalkDir::new(repository("docs")).sort_by_file_name().into_iter();
    let paths = files.map(|it| it.unwrap().path().to_str().unwrap().replace(&repository(""), ""));
    paths.filter(|it| it.ends_with(".md")).chain(["README.md".to_owned()]).collect()
}

fn read(page: &str) -> String {
    fs::read_to_string(repository(page)).unwrap()
}

fn events(markdown: &str) -> Vec<Event<'_>> {
    Parser::new_ext(markdown, Options::ENABLE_TABLES).collect()
}

/// Makes a test of each page. One that starts `in_checkout` finds `cases/` in its folder.
macro_rules! followed {
    ($($test:ident: $page:literal $($in_checkout:ident)?,)*) => {$(
        #[test]
        fn $test() {
            if has("gcc") && has("g++") && has("python3") {
                let folder = Folder::new();
                $($in_checkout(&folder);)?
                follow(&read($page), &folder).unwrap_or_else(|error| panic!("{}: {error}", $page));
            }
        }
    )*};
}

fn in_checkout(folder: &Folder) {
    std::os::unix::fs::symlink(repository("cases"), folder.path("cases")).unwrap();
}

followed! {
    checking_a_solution: "docs/guides/solution.md",
    testing_in_ci: "docs/guides/ci.md",
    unit_tests: "docs/unit-tests.md",
    running_an_assignment: "docs/guides/assignment.md",
    making_a_problem: "docs/guides/problem.md",
    readme: "README.md" in_checkout,
    checkers: "docs/checkers.md",
    command_line_programs: "docs/command-line-programs.md",
    comparison: "docs/comparison.md",
    diagnosis: "docs/diagnosis.md",
    puzzles: "docs/puzzles.md" in_checkout,
    running: "docs/running.md" in_checkout,
    sandbox: "docs/sandbox.md",
    strengthen: "docs/strengthen.md",
    stress: "docs/stress.md" in_checkout,
    verify: "docs/verify.md" in_checkout,
}

#[test]
fn a_wrong_example_is_caught() {
    let page = "Save `a/b`:\n\n```\n1\n2\n3\nin 1.5 ms\n```\n\n```console\n$ cat a/b\n1\n…\nin 20 µs\n\
                $ false\n$ echo $?\n1\n```\n";
    follow(page, &Folder::new()).unwrap();
    for (right, wrong) in [
        ("b\n1\n…", "b\n7\n…"),
        ("…\n", ""),
        ("…\n", "…\n4\n"),
        ("in 20 µs", "in 20"),
        ("in 20 µs", "in 20 µs\nmore"),
        ("?\n1", "?\n0"),
        ("$ false", "$ exit"),
        ("$ false", "$ casejudge walk"),
        ("Save `a/b`:", "Save this:"),
        ("console", "sh"),
    ] {
        assert!(page.contains(right));
        assert!(follow(&page.replace(right, wrong), &Folder::new()).is_err(), "{wrong}");
    }
}

fn flags_in(text: &str) -> BTreeSet<String> {
    let words = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '-');
    let is_flag =
        |word: &&str| word.strip_prefix("--").is_some_and(|it| it.starts_with(char::is_lowercase));
    words.filter(is_flag).map(str::to_owned).collect()
}

/// The flags that a command's help lists, and not those that it only mentions.
fn listed_flags(command: &str, help: &str) -> BTreeSet<String> {
    let help = Folder::new().casejudge(&[command, help]).exits(0).stdout.clone();
    let is_entry = |line: &&str| line.starts_with("  -") || line.starts_with("      --");
    let first_flag =
        |line: &str| line.split(' ').find(|it| it.starts_with("--")).map(str::to_owned);
    help.lines().filter(is_entry).filter_map(first_flag).collect()
}

#[test]
fn the_short_help_has_ten_flags_and_the_long_one_all() {
    for command in ["run", "grade"] {
        let (short, long) = (listed_flags(command, "-h"), listed_flags(command, "--help"));
        assert_eq!(short.iter().filter(|it| *it != "--help").count(), 10, "{short:?}");
        assert!(short.contains("--time-limit") && !short.contains("--file-limit"));
        assert!(long.is_superset(&short) && long.contains("--file-limit"));
    }
}

/// This reaches the examples that cannot be run, for want of a course's download or a cluster.
#[test]
fn every_command_line_names_real_flags() {
    let mut checked = 0;
    for page in pages() {
        let markdown = read(&page).replace("\\\n", " ");
        for event in events(&markdown) {
            let (Event::Code(code) | Event::Text(code)) = event else { continue };
            for line in code.lines() {
                let Some(words) = line.trim_start_matches("$ ").strip_prefix("casejudge ") else {
                    continue;
                };
                let used = flags_in(words.split(['#', '|']).next().unwrap());
                if !used.is_empty() {
                    let known = listed_flags(words.split(' ').next().unwrap(), "--help");
                    assert!(known.is_superset(&used), "{page}: {line}");
                    checked += 1;
                }
            }
        }
    }
    assert!(checked > 20, "only {checked} were found");
}
