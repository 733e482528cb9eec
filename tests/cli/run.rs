//! `casejudge run`: verdicts, exit codes, streams and order.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{BINARY, Folder, Said, eventually, repository};

fn one_case(input: impl AsRef<[u8]>, answer: impl AsRef<[u8]>) -> Folder {
    let folder = Folder::new();
    folder.case("suite/1", input, answer);
    folder
}

fn judge_script(folder: &Folder, body: &str, flags: &[&str]) -> Said {
    folder.script("script", body).judge(&[&["suite", "script"], flags].concat())
}

#[test]
fn the_built_in_suites_pass_in_process_and_as_children() {
    let (folder, cases) = (Folder::new(), repository("cases"));
    let in_process = folder.judge(&[&cases]);
    assert!(in_process.exits(0).json()["runs"][1]["cases"][0]["memory_kib"].is_null());
    let children = folder.judge(&[&cases, "--subprocess"]);
    assert!(children.exits(0).json()["runs"][1]["cases"][0]["memory_kib"].is_u64());
    assert_eq!(in_process.of_cases("name"), children.of_cases("name"));
}

#[test]
fn an_invalid_board_costs_that_case_only() {
    let folder = one_case("1 2\nSD\n", "1\n");
    folder
        .case("suite/2", "1 2\nS?\n", "1\n")
        .case("suite/3", "1 3\nS.D\n", "2\n")
        .write("suite/problem.toml", "puzzle = 'flood'");
    for flags in [&[][..], &["--subprocess"], &["-c", &format!("{BINARY} solve flood")]] {
        let said = folder.judge(&[&["suite"], flags].concat());
        said.exits(2).gives("AC JE AC").says("line 2, column 2");
        assert!(said.json()["runs"][0]["score"].is_null());
    }
}

#[test]
fn nothing_to_check_is_never_a_pass() {
    let folder = Folder::new();
    folder.write("suite/notes.txt", "").casejudge(&["run", "suite", "-c", "cat"]).exits(2);
    folder.write("suite/3.in", "").judge(&["suite", "-c", "cat"]).exits(2).gives("NA");
    folder.judge(&["suite", "-c", "false"]).exits(2).gives("NA").says("also failed");
}

#[test]
fn the_right_output_does_not_excuse_a_bad_end() {
    let folder = one_case("", "1\n");
    judge_script(&folder, "echo 1; exit 1", &[]).exits(1).gives("RE").says("exited with code 1");
    judge_script(&folder, "echo 1; kill -SEGV $$", &[]).gives("RE").says("segmentation fault");
    judge_script(&folder, "echo 1; sleep 9", &["--wall-limit", "200ms"]).gives("TLE");
    judge_script(&folder, "echo nan", &["--tolerance", "0.1"]).gives("WA");
}

#[test]
fn cases_as_people_save_them_read_as_the_clean_file() {
    let utf16 = |text: &str| {
        Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes))
    };
    let folder = one_case("1 2\r\n", "3\r\n");
    folder.case("suite/2", "\u{feff}1 2\n", "\u{feff}3").case(
        "suite/10",
        utf16("1 2\r\n"),
        utf16("3\r\n"),
    );
    let said = judge_script(&folder, "read a b; echo $((a + b))", &[]);
    assert_eq!(said.gives("AC AC AC").of_cases("name"), ["1", "2", "10"]);
    let folder = one_case("\u{feff}a\r\n", "6\n");
    folder.judge(&["suite", "-c", "wc -c", "--raw-input"]).gives("AC");
    folder.judge(&["suite", "-c", "wc -c"]).gives("WA").says("got 2");
}

#[test]
fn outputs_that_look_alike_get_their_cause() {
    judge_script(&one_case("", b"\xb0\xa1\n"), "echo 가", &[])
        .gives("WA")
        .says("CP949")
        .says("UTF-8");
    let folder = one_case("", "1 2\n");
    judge_script(&folder, "echo '1 2 '", &[]).gives("AC");
    judge_script(&folder, "echo '1 2 '", &["--compare", "exact"]).gives("WA").says("·");
    judge_script(&folder, "echo 1; echo 2", &[]).gives("WA").says("--compare tokens");
}

#[test]
fn raw_bytes_are_compared_as_they_are_and_shown_escaped() {
    let folder = one_case("", b"\xff\0\n");
    judge_script(&folder, r"printf '\377\000\n'", &[]).gives("AC");
    let said = judge_script(&folder, r"printf '\376\000\033[2J\n'; printf '\033[2J' >&2", &[]);
    said.gives("WA").says(r"\xFE\x00\x1B[2J").never_says("\x1b");
}

#[test]
fn standard_error_is_shown_on_failure_and_never_judged() {
    let folder = one_case("", "1\n");
    judge_script(&folder, "echo thinking >&2; echo 1", &[]).gives("AC").never_says("thinking");
    judge_script(&folder, "seq 5000 >&2; echo 2", &[]).gives("WA").says("5000").never_says("4000");
}

#[test]
fn large_streams_neither_block_nor_break() {
    let text = "0123456789 abcdef\n".repeat(100_000);
    let folder = one_case(&text, &text);
    folder.judge(&["suite", "-c", "cat"]).gives("AC");
    let said = folder.judge(&["suite", "-c", "sed 90000s/abc/abd/"]);
    assert!(said.gives("WA").says("line 90000").stdout.len() < 10_000);
    let folder = one_case(&text, "1\n");
    judge_script(&folder, "echo 1", &[]).gives("AC");
    judge_script(&folder, "cat > /dev/null; echo 1", &[]).gives("AC");
}

#[test]
fn the_output_limit_leaves_room_for_a_large_answer() {
    let folder = one_case("", "");
    fs::File::create(folder.path("suite/1.out")).unwrap().set_len(65 << 20).unwrap();
    let zeros = ["suite", "--compare", "exact", "-t", "20", "-c", "head -c 68157440 /dev/zero"];
    folder.judge(&zeros).gives("AC");
    folder.judge(&[&zeros[..], &["--output-limit", "1"]].concat()).gives("OLE");
}

#[test]
fn order_and_fail_fast_do_not_depend_on_jobs() {
    let folder = Folder::new();
    for (name, pause, answer) in
        [("1", "0.2", "1"), ("2", "0.1", "2"), ("3", "0", "1"), ("4", "0", "2")]
    {
        folder.case(&format!("suite/{name}"), pause, answer);
    }
    for jobs in ["1", "8"] {
        judge_script(&folder, "sleep $(cat); echo 1", &["-j", jobs]).exits(1).gives("AC WA AC WA");
        folder
            .judge(&["suite", "script", "-j", jobs, "--fail-fast"])
            .exits(1)
            .gives("AC WA SKIP SKIP");
    }
}

#[test]
fn the_printed_command_reruns_just_that_case() {
    let folder = Folder::new();
    folder
        .case("my suite/it's [1]", "a", "A b")
        .case("my suite/2", "b", "B")
        .script("my sol", "cat");
    let first = folder.judge(&["my suite", "my sol", "--ignore-case", "-t", "3", "-j", "2"]);
    let command = first.gives("AC WA").json()["runs"][0]["cases"][1]["detail"]["rerun"]
        .as_str()
        .unwrap()
        .to_owned();
    assert!(command.contains("--ignore-case"), "{command}");
    let line = command.replacen("casejudge", BINARY, 1) + " --json -";
    let again = Said::by(Command::new("sh").args(["-c", &line]).current_dir(folder.path("")));
    assert_eq!(again.of_cases("name"), ["it's [1]"]);
    assert_eq!(again.json()["runs"][0]["time_limit_ms"], 3000.0);
}

#[test]
fn a_command_is_split_like_a_shell_line_but_run_without_a_shell() {
    let folder = one_case("", "a b $HOME;x\n");
    folder.judge(&["suite", "-c", "echo 'a b' $HOME;x"]).gives("AC");
    folder.write("text file", "a b $HOME;x").judge(&["suite", "-c", "cat 'text file'"]).gives("AC");
    folder.judge(&["suite", "-c", "cat suite/1.out"]).gives("RE");
}

#[test]
fn programs_may_use_files_instead_of_streams() {
    let folder = one_case("7\n", "7\n");
    let files = ["--input-file", "a.in", "--output-file", "a.out"];
    judge_script(&folder, "cp a.in a.out; echo ignored", &files).gives("AC");
    judge_script(&folder, "cat a.in", &files).gives("WA").says("did not write a.out");
    judge_script(&folder, "mkfifo a.out", &files).gives("WA");
    judge_script(&folder, "seq 9999 > a.out", &[&files[..], &["--output-limit", "1K"]].concat())
        .gives("OLE");
}

#[test]
fn a_mistake_on_the_command_line_names_its_mend() {
    let folder = one_case("", "");
    folder
        .write("notes.txt", "x")
        .write("game.exe", "MZ")
        .write("copied", "\x7fELF")
        .executable("orphan", "#!/no/such/tool\n");
    for (arguments, mend) in [
        (&[][..], "name a program"),
        (&["missing"], "name an executable"),
        (&["notes.txt"], ".cpp"),
        (&["game.exe"], "Windows"),
        (&["copied"], "chmod +x"),
        (&["orphan"], "/no/such/tool"),
        (&["builtin:chess"], "marbles-dfs"),
        (&["-c", "no-such-tool"], "PATH"),
        (&["-c", "notes.txt"], "leave out -c"),
        (&["-c", "cat", "--baseline", "known.json"], "--json known.json"),
        (&["-c", "echo 'a"], "unclosed quote"),
        (&["-c", "cat", "-t", "0"], "above zero"),
        (&["-c", "cat", "--input-file", "../x"], "without a folder"),
        (&["-c", "cat", "--allow-read", "suite/1.out"], "case file"),
    ] {
        folder.casejudge(&[&["run", "suite"], arguments].concat()).exits(2).says(mend);
    }
}

#[test]
fn watch_reruns_after_a_save_with_the_last_failure_first() {
    let folder = one_case("1", "1");
    folder.case("suite/2", "2", "3").script("script", "cat");
    let arguments = [
        "run",
        "suite",
        "script",
        "--watch",
        "--fail-fast",
        "-j",
        "1",
        "--json",
        "suite/results.json",
    ];
    let mut judge =
        folder.command(&arguments).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let (stderr, (sender, rounds)) = (judge.stderr.take().unwrap(), std::sync::mpsc::channel());
    std::thread::spawn(move || {
        BufReader::new(stderr)
            .lines()
            .map_while(Result::ok)
            .filter(|line| line.contains("watching"))
            .try_for_each(|_| sender.send(()))
    });
    let next_round = || {
        rounds.recv_timeout(std::time::Duration::from_secs(10)).ok()?;
        Some(
            Said { code: None, stdout: folder.read("suite/results.json"), stderr: String::new() }
                .of_cases("verdict")
                .join(" "),
        )
    };
    let first = next_round();
    fs::rename(folder.script(".script.new", "echo 0").path(".script.new"), folder.path("script"))
        .unwrap();
    let after_rename = next_round();
    folder.write("suite/2.out", "0");
    let after_case = next_round();
    kill_process(Pid::from_child(&judge), Signal::INT).unwrap();
    eventually(|| judge.try_wait().unwrap().is_some());
    assert_eq!(judge.wait().unwrap().code(), Some(130));
    assert_eq!(
        [first, after_rename, after_case].map(Option::unwrap),
        ["AC WA", "SKIP WA", "WA AC"]
    );
}

#[test]
fn every_command_has_an_example_and_completes() {
    let folder = Folder::new();
    let completed = |line: &str| {
        let words = Vec::from_iter(line.split(' '));
        let (at, last, before) = (words.len() - 1, words[words.len() - 1], words[words.len() - 2]);
        let script = format!(
            "source <({BINARY} completions bash); COMP_WORDS=({line}); COMP_CWORD={at}; \
             _casejudge casejudge {last} {before}; printf '%s\\n' \"${{COMPREPLY[@]}}\""
        );
        Said::by(Command::new("bash").args(["-c", &script])).stdout
    };
    for command in [
        "run",
        "grade",
        "stress",
        "verify",
        "report",
        "compare",
        "solve",
        "gen",
        "doctor",
        "completions",
    ] {
        folder
            .casejudge(&[command, "--help"])
            .exits(0)
            .says("Example")
            .says(&format!("casejudge {command}"));
        let offered = completed(&format!("casejudge {}", &command[..command.len() - 1]));
        assert_eq!(offered, format!("{command}\n"));
    }
    assert_eq!(completed("casejudge run --time-l"), "--time-limit\n");
    assert_eq!(completed("casejudge stress --gen"), "--generator\n");
}

#[test]
fn the_debug_log_tells_what_was_found_chosen_and_run() {
    let folder = one_case("1", "1");
    folder.write("work/sol\x1b.sh", "#!/bin/sh\ncat");
    let mut command = folder.command(&["run", "suite", "work", "--json", "-"]);
    Said::by(&mut command).gives("AC").never_says("debug");
    let said = Said::by(command.env("CASEJUDGE_LOG", "1"));
    said.gives("AC").says("reading suite as plain").says("chose sol").says("reusing the build");
    said.says("starting [").says("Exited(0)").says("case 1: AC").never_says("\x1b");
}

#[test]
fn a_stricter_flag_is_not_loosened_by_the_suite() {
    let folder = one_case("100.5 a", "100.0 A");
    folder.write("suite/problem.toml", "tolerance = 0.01\nignore_case = true");
    folder.judge(&["suite", "-c", "cat"]).gives("AC");
    folder.judge(&["suite", "-c", "cat", "--abs-tolerance", "1e-9"]).gives("WA");
    folder
        .write("suite/1.in", "100.0 a")
        .judge(&["suite", "-c", "cat", "--compare", "exact"])
        .gives("WA");
}

#[test]
fn one_job_gives_each_case_its_own_files_when_it_reads_ahead() {
    let folder = Folder::new();
    for number in 1..=80 {
        let text = format!("{number}\n").repeat(if number % 37 == 0 { 5000 } else { 1 });
        folder.case(&format!("suite/{number}"), &text, if number == 40 { "other" } else { &text });
    }
    let verdicts = Vec::from_iter((1..=80).map(|number| if number == 40 { "WA" } else { "AC" }));
    let said = folder.judge(&["suite", "-c", "cat", "-j1"]);
    assert_eq!(said.of_cases("verdict"), verdicts);
}

/// A worker expects a quick run after a quick one, whatever that run turns out to do.
#[test]
fn one_job_judges_slow_loud_and_failing_cases_among_quick_ones() {
    let folder = Folder::new();
    folder.write(
        "moods.c",
        r#"#include <stdio.h>
        #include <unistd.h>
        int main(void) {
            int mood = getchar();
            if (mood == 's') usleep(50000);
            if (mood == 't') sleep(20);
            for (int i = 0; mood == 'l' && i < 200000; i++) putchar('x');
            puts("x");
            return mood == 'f';
        }"#,
    );
    let moods = "qqqqsqqqqlqqqqfqqqqtqqqq";
    for (number, mood) in moods.chars().enumerate() {
        let answer = "x".repeat(if mood == 'l' { 200_001 } else { 1 }) + "\n";
        folder.case(&format!("suite/{number}"), mood.to_string(), &answer);
    }
    let verdict = |mood| match mood {
        'f' => "RE",
        't' => "TLE",
        _ => "AC",
    };
    let said = folder.judge(&["suite", "moods.c", "-j1", "-t", "0.5"]);
    assert_eq!(said.of_cases("verdict"), Vec::from_iter(moods.chars().map(verdict)));
}
