//! Files of settings that are damaged, too large, or written loosely.

use super::{cat, suite_of};
use crate::support::Folder;

#[test]
fn a_cut_or_empty_file_of_another_judge_is_an_error() {
    for (name, cut) in [
        ("problem.xml", "<?xml version=\"1.0\"?><problem><names></na"),
        ("problem.json", "{\"name\": \"a\", \"ty"),
        ("task.yaml", "name: a\ntit"),
        ("task.yaml.orig", "na"),
        ("init.yml", "arch"),
        ("config.yaml", "# The limits\n"),
        ("problem.conf", "\0\0\0"),
    ] {
        for text in [cut, "", "\u{feff}\r\n"] {
            let folder = suite_of("a/tests/1.in, a/tests/1.out");
            folder.write(format!("suite/a/{name}"), text);
            for suite in ["suite", "suite/a", "suite/a/tests"] {
                // A walk passes over backups.
                if !(name.ends_with(".orig") && suite.ends_with("tests")) {
                    folder.judge(&[suite, "-c", "cat", "-t", "1"]).exits(2).says(name);
                }
            }
            folder.judge(&["suite/a", "-c", "cat", "--format", "plain"]).gives("AC");
        }
    }
}

#[test]
fn an_empty_file_that_lies_above_no_case_or_is_overlooked_does_no_harm() {
    let folder = suite_of("1.in, 1.out");
    cat(folder.write("suite/app/config.yaml", ""), "suite").gives("AC");
    folder
        .write("suite/config.yaml", "")
        .write("suite/problem.toml", "ignore_files = 'config.yaml'");
    cat(&folder, "suite").gives("AC");
}

/// Writes a file of each reader's kind, in which `more` comes after what makes it recognised.
fn with_settings(name: &str, more: &str) -> Folder {
    let folder = Folder::new();
    let start = match name {
        "init.yml" => "test_cases: [{in: 1.in, out: 1.out}]\nhints: ",
        "problem.xml" => "<problem><judging>",
        "problem.json" => "{\"time_limit\": 1, \"title\": ",
        "vpl_evaluate.cases" => "case=a\noutput=1\n",
        _ => "",
    };
    match name {
        "problem.json" => folder.write("suite/subtasks.json", ""),
        "gen/GEN" => folder.write("suite/task.yaml", "time_limit: 1\n"),
        "init.yml" | "problem.toml" => folder.case("suite/1", "1", "1"),
        _ => &folder,
    };
    folder.write(format!("suite/{name}"), [start, more].concat());
    folder
}

#[test]
fn each_reader_has_a_limit_of_size() {
    for (name, mebibytes) in [
        ("problem.toml", 4),
        ("init.yml", 8),
        ("problem.xml", 8),
        ("problem.json", 8),
        ("gen/GEN", 8),
        ("vpl_evaluate.cases", 32),
        (".cph/a.prob", 32),
    ] {
        let folder = with_settings(name, &" ".repeat((mebibytes << 20) + 1));
        cat(&folder, "suite").exits(2).says(name).says(&format!("the limit of {mebibytes} MiB"));
    }
}

#[test]
fn each_reader_has_a_limit_of_nesting_and_of_cases() {
    let nested = |open: &str, close: &str| open.repeat(200) + &close.repeat(200);
    let level = |depth: usize| {
        format!("\n  a{depth}: &a{depth} [{}]", format!("*a{},", depth - 1).repeat(9))
    };
    for (name, more, cause) in [
        ("problem.toml", format!("inputs = {}", nested("[", "]")), "recursion"),
        ("problem.toml", format!("inputs = [{}]", "'*',".repeat(10_001)), "10000 globs"),
        ("problem.toml", format!("inputs = '{}'", "?*".repeat(300_000)), "500000 characters"),
        ("problem.toml", format!("inputs = [{}]", "{},".repeat(500_000)), "500000 brackets"),
        (".cph/a.prob", format!("{{\"timeLimit\": {}}}", nested("[", "]")), "a single value"),
        ("init.yml", nested("[", "]"), "64 levels"),
        (
            "init.yml",
            format!("\n  a0: &a0 x{}", String::from_iter((1..12).map(level))),
            "the limit",
        ),
        ("problem.xml", nested("<a>", "</a>") + "</judging></problem>", "64 levels"),
        ("problem.json", nested("[", "]"), "recursion limit"),
        ("gen/GEN", "1\n".repeat(100_001), "100000 cases"),
        ("vpl_evaluate.cases", "case=\n".repeat(100_001), "100000 cases"),
    ] {
        cat(&with_settings(name, &more), "suite").exits(2).says(name).says(cause);
    }
    for (depth, code) in [(64, 0), (65, 2)] {
        let folder = Folder::new();
        cat(folder.case(&format!("suite/{}1", "a/".repeat(depth)), "1", "1"), "suite").exits(code);
    }
}

#[test]
fn numbers_may_be_quoted() {
    let subtask =
        "subtasks:\n- {id: '1', score: '7', if: [], cases: [{input: 1.in, output: 1.out}]}";
    for (name, text) in [
        ("init.yml", "test_cases: [{in: 1.in, out: 1.out, points: '7'}]".to_owned()),
        ("config.yaml", format!("time: '2000'\ncases:\n{subtask}")),
        ("config.yml", format!("\"time\": 2s\n{subtask}")),
        (
            "task.yaml",
            "time_limit: '2'\nmemory_limit: \"64\"\nn_input: '1'\ntotal_value: '7.0'\n\
             output_only: 'False'\ninfile: ''\noutfile: ''"
                .to_owned(),
        ),
    ] {
        let folder = suite_of("1.in, 1.out, input/input0.txt, output/output0.txt");
        let said = cat(folder.write(format!("suite/{name}"), text), "suite");
        let run = &said.gives("AC").json()["runs"][0];
        assert_eq!([&run["score"], &run["time_limit_ms"]], [7.0, 2000.0], "{name}");
    }
}
