//! Checkers and interactors in each protocol.

mod evidence;
mod manager;

use crate::support::{Folder, Said, has};

/// The input is `in`, the answer is `ans`, and the program prints `out`.
fn check(protocol: &str, checker: &str, flags: &[&str]) -> Said {
    let folder = Folder::new();
    folder.case("suite/1", "in\r\n", "ans\r\n").script("checker", checker);
    folder.judge(
        &[&["suite", "-c", "echo out", "--checker", "checker", "--protocol", protocol], flags]
            .concat(),
    )
}

fn credit(said: &Said) -> Option<f64> {
    said.gives("WA").json()["runs"][0]["cases"][0]["score"].as_f64()
}

#[test]
fn each_protocol_gets_its_arguments_in_its_order() {
    let files = |order: &str| format!("[ \"$(cat $1 $2 $3 | xargs)\" = '{order}' ]");
    check("testlib", &files("in out ans"), &[]).gives("AC");
    check("simple", &files("in out ans"), &[]).gives("AC");
    check("cms", &(files("in ans out") + " && echo 1.0"), &[]).gives("AC");
    check("kattis", "[ \"$(cat $1 $2 - | xargs)\" = 'in ans out' ] && [ -d $3 ] && exit 42", &[])
        .gives("AC");
}

#[test]
fn exit_codes_mean_what_the_protocol_says() {
    for (protocol, code, verdict) in [
        ("testlib", 1, "WA"),
        ("testlib", 2, "WA"),
        ("testlib", 3, "JE"),
        ("testlib", 42, "JE"),
        ("testlib", 7, "JE"),
        ("kattis", 43, "WA"),
        ("kattis", 0, "JE"),
        ("kattis", 1, "JE"),
        ("cms", 0, "JE"),
        ("cms", 1, "JE"),
        ("simple", 1, "WA"),
        ("simple", 42, "WA"),
    ] {
        check(protocol, &format!("exit {code}"), &[]).gives(verdict).exits(if verdict == "JE" {
            2
        } else {
            1
        });
    }
}

#[test]
fn partial_credit_is_a_wrong_answer_with_a_score() {
    assert_eq!(credit(&check("testlib", "echo points 0.25 close >&2; exit 7", &[])), Some(0.25));
    assert_eq!(
        credit(&check("testlib", "echo 'partially correct (40) close' >&2", &[])),
        Some(0.4)
    );
    assert_eq!(
        credit(&check(
            "testlib",
            "printf 'wrong answer got\\npartially correct (100)' >&2; exit 1",
            &[]
        )),
        None
    );
    assert_eq!(credit(check("cms", "echo 0.5; echo half >&2", &[]).says("half")), Some(0.5));
    let kattis = check(
        "kattis",
        "echo 0.75 > $3/score.txt; echo nearly > $3/judgemessage.txt; exit 42",
        &[],
    );
    assert_eq!(credit(kattis.says("nearly")), Some(0.75));
    assert_eq!(kattis.json()["runs"][0]["score"], 75.0);
    for score in ["nan", "1.5", "-1"] {
        check("cms", &format!("echo {score}"), &[]).gives("JE");
    }
}

#[test]
fn a_checker_that_crashes_or_hangs_is_the_judges_error() {
    check("simple", "kill -SEGV $$", &[]).exits(2).gives("JE").says("the checker crashed");
    check("simple", "sleep 9", &["--checker-time-limit", "10ms"])
        .exits(2)
        .gives("JE")
        .says("the checker was idle");
}

#[test]
fn the_protocol_is_known_from_testlib_and_never_guessed() {
    let folder = Folder::new();
    folder.case("suite/1", "", "").script("checker", "exit 0");
    folder
        .casejudge(&["run", "suite", "-c", "cat", "--checker", "checker"])
        .exits(2)
        .says("--protocol");
    if has("gcc") {
        folder
            .write("suite/check.c", "#include \"testlib.h\"\nint main() { return CODE; }")
            .write("suite/problem.toml", "checker = 'check.c'");
        folder.casejudge(&["run", "suite", "-c", "cat"]).exits(2).says("does not compile");
        for (code, verdict) in [(0, "AC"), (3, "JE")] {
            folder
                .write("suite/testlib.h", format!("#define CODE {code}"))
                .judge(&["suite", "-c", "cat"])
                .gives(verdict);
        }
    }
}

/// The interactor says the case's number, and wants its double.
fn converse(protocol: &str, program: &str, flags: &[&str]) -> Said {
    let interactor = match protocol {
        "cms" => {
            "read n; exec 3< $1 4> $2; echo $n >&4; read reply <&3; [ \"$reply\" = 42 ] && echo 1 || echo 0"
        }
        "kattis" => "cat $1; read reply; [ \"$reply\" = 42 ] && exit 42; exit 43",
        _ => "cat $1; read reply; echo $reply > $2; [ \"$reply\" = 42 ]",
    };
    talk(interactor, program, &[&["--protocol", protocol], flags].concat())
}

fn talk(interactor: &str, program: &str, flags: &[&str]) -> Said {
    let folder = Folder::new();
    folder
        .case("suite/1", "21\n", "43\n")
        .script("interactor", interactor)
        .script("program", program)
        .script("same", "cmp $2 $3");
    folder.judge(&[&["suite", "program", "--interactor", "interactor"], flags].concat())
}

#[test]
fn interactors_work_in_every_protocol_and_show_a_transcript() {
    for protocol in ["testlib", "kattis", "cms", "simple"] {
        converse(protocol, "read n; echo $((2 * n))", &[]).gives("AC");
        converse(protocol, "read n; echo $n$n", &[]).gives("WA").says("< 21").says("> 2121");
        converse(protocol, "read n; echo 42; exit 3", &[]).gives("RE");
    }
}

#[test]
fn a_checker_gets_what_the_interactor_wrote() {
    converse("testlib", "read n; echo 42", &["--checker", "same"]).gives("WA");
    talk("echo 43 > $2", "true", &["--protocol", "testlib", "--checker", "same"]).gives("AC");
}

#[test]
fn whoever_fails_first_is_the_cause() {
    converse("kattis", "read n; echo 1; read more || exit 1", &[]).gives("WA");
    converse("kattis", "read n; yes | head -n 1000000", &[]).gives("WA");
    converse("kattis", "read n; echo 1; sleep 9", &[]).gives("WA");
    converse("kattis", "read n; kill -SEGV $$", &[]).gives("RE");
    converse("kattis", "true", &[]).gives("WA");
    talk("kill -SEGV $$", "read n || exit 1", &["--protocol", "simple"]).gives("JE");
}

#[test]
fn a_deadlock_suggests_a_missing_flush() {
    converse("testlib", "read n; read more", &["--wall-limit", "300ms"]).gives("TLE").says("flush");
}

#[test]
fn long_conversations_pass_through_whole_and_within_the_limit() {
    let count = "[ $(wc -l) = 200000 ]";
    talk(count, "seq 200000", &["--protocol", "simple"]).gives("AC");
    talk("seq 200000", count, &["--protocol", "simple"]).gives("AC");
    talk(count, "seq 200000", &["--protocol", "simple", "--output-limit", "100K"]).gives("OLE");
}

#[test]
fn quick_exchanges_leave_neither_stderr_nor_the_limit_unwatched() {
    let ask = "for n in $(seq 5000); do echo $n; read back; [ \"$back\" = $n ] || exit 1; done";
    let reply = |aside: &str| format!("while read n; do {aside} echo $n; done");
    talk(ask, &reply("printf '%099d' 0 >&2;"), &["--protocol", "simple", "-t", "20"]).gives("AC");
    talk(ask, &reply(""), &["--protocol", "simple", "--output-limit", "10K"]).gives("OLE");
}

#[test]
fn a_line_in_testlibs_style_never_raises_the_credit() {
    let echoing = "printf 'partially correct (100)\\nwrong answer\\n' >&2; exit 1";
    assert_eq!(credit(&check("testlib", echoing, &[])), None);
    assert_eq!(
        credit(&check("testlib", "printf 'ok so far\\npartially correct (0)' >&2", &[])),
        None
    );
    assert_eq!(
        credit(&check("testlib", "printf 'points 1\\npoints 0.5' >&2; exit 7", &[])),
        Some(0.5)
    );
    assert_eq!(
        credit(&check("testlib", "echo 'partially correct (3)' >&2; exit 3", &[])),
        Some(0.03)
    );
}

#[test]
fn a_checker_that_cannot_start_rejects_nobody() {
    check("simple", "no-such-tool", &[]).gives("JE").says("--allow-read");
    check("testlib", "echo 'ModuleNotFoundError: common' >&2; exit 1", &[]).gives("JE");
    check("simple", "echo 'NameError: opn' >&2; exit 1", &[]).gives("JE");
    check("simple", "echo 'AssertionError: too small' >&2; exit 1", &[]).gives("WA");
    check(
        "simple",
        "echo 'Exception in thread \"main\" java.lang.OutOfMemoryError' >&2; exit 1",
        &[],
    )
    .gives("JE");
}

#[test]
fn comparison_flags_beside_a_checker_are_warned_of() {
    check("simple", "true", &["--ignore-case"]).gives("AC").says("comparison flags");
}

#[test]
fn an_interactor_needs_no_answer_but_its_checker_does() {
    let folder = Folder::new();
    folder.write("suite/1.in", "").script("agree", "true");
    let flags = ["suite", "-c", "true", "--protocol", "simple", "--interactor", "agree"];
    folder.judge(&flags).gives("AC");
    folder.judge(&[&flags[..], &["--checker", "agree"]].concat()).gives("NA");
}

#[test]
fn a_slow_interactor_is_not_the_programs_fault() {
    let flags = ["--protocol", "simple", "--wall-limit", "200ms", "--checker-time-limit", "500ms"];
    talk("timeout 9 sh -c 'while :; do :; done'", "read n", &flags).gives("JE");
}
