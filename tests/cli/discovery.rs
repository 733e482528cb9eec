//! Finding suites and cases: layouts, zips, `problem.toml`, groups and `--filter`.

mod companions;
mod groups;
mod hiding;
mod other_judges;
mod settings_files;

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;

use rustix::fs::{CWD, Mode, mkfifoat};
use zip::write::SimpleFileOptions;

use crate::support::{Folder, Said};

/// Writes files under `suite/`. A file holds its first digit, so `cat` passes if they pair rightly.
fn suite_of(files: &str) -> Folder {
    let folder = Folder::new();
    for file in files.split(", ") {
        let digit = file.chars().find(|digit| ('1'..='9').contains(digit)).unwrap_or('0');
        folder.write(format!("suite/{file}"), format!("{digit}\n"));
    }
    folder
}

fn cat(folder: &Folder, suite: &str) -> Said {
    folder.judge(&[suite, "-c", "cat"])
}

fn filtered(folder: &Folder, glob: &str) -> Said {
    folder.judge(&["suite", "-c", "cat", "--filter", glob])
}

fn names(said: &Said) -> String {
    said.of_cases("name").join(", ")
}

fn suites(said: &Said) -> String {
    let json = said.json();
    let runs = json["runs"].as_array().unwrap().iter();
    runs.map(|run| run["suite"].as_str().unwrap()).collect::<Vec<_>>().join(", ")
}

pub(crate) fn write_zip(folder: &Folder, name: &str, entries: &[(&str, &str)]) {
    let mut writer = zip::ZipWriter::new(File::create(folder.path(name)).unwrap());
    for (name, content) in entries {
        writer.start_file(name, SimpleFileOptions::default()).unwrap();
        writer.write_all(content.as_bytes()).unwrap();
    }
    writer.finish().unwrap();
}

#[test]
fn every_layout_needs_no_configuration() {
    for (files, expected) in [
        ("10.in, 10.out, 2.in, 2.ans, 1.in, 1.sol, a/3.in, a/3.ok", "1, 2, 10, a/3"),
        (
            "Test01/SUM.INP, Test01/sum.out, Test02/SUM.INP, Test02/SUM.OUT",
            "Test01/SUM, Test02/SUM",
        ),
        ("tests/01, tests/01.a, tests/02, tests/02.a, doall", "tests/01, tests/02"),
        ("task.in.1a, task.out.1a, task.dummy.in.2, task.dummy.out.2", "task.1a, task.dummy.2"),
        ("in/01.txt, out/01.txt, in/b/02.in, out/b/02.in", "in/01, in/b/02"),
        ("input/input1.txt, output/output1.txt, input/README.txt", "input/input1"),
        ("input001.txt, output001.txt, 2/input.txt, 2/output.txt", "2/input, input001"),
        ("1.in.txt, 1.out.txt", "1"),
        ("input/1.in, input/1.out, output/2.in, output/2.out", "input/1, output/2"),
        ("a1.in, a1.out, A1.in, A1.out", "A1, a1"),
        ("예제 \u{1100}\u{1161}.in, 예제 가.out", "예제 가"),
    ] {
        let said = cat(&suite_of(files), "suite");
        assert_eq!(names(said.exits(0).never_says("warning")), expected);
    }
}

#[test]
fn a_name_that_is_not_utf8_is_a_case() {
    let folder = Folder::new();
    folder.write(OsStr::from_bytes(b"suite/\xB0\xA1.in"), "1");
    folder.write(OsStr::from_bytes(b"suite/\xB0\xA1.out"), "1");
    assert_eq!(names(filtered(&folder, r"\xB0\xA1").exits(0)), r"\xB0\xA1");
}

#[test]
fn litter_is_ignored() {
    let folder = suite_of(
        "1.in, 1.out, 1.in~, #1.in#, ._1.in, 1.in.bak, .DS_Store, __MACOSX/2.in, .git/2.in, \
         Makefile.in, config.h.in, libm.a, target/CACHEDIR.TAG, target/2.in, \
         submissions/accepted/x.out, casejudge-found/2.in, casejudge-found/2.out",
    );
    folder.write("suite/a.out", b"\x7fELF").write("suite/13460", b"\x7fELF");
    assert_eq!(names(cat(&folder, "suite").exits(0).never_says("warning")), "1");
    cat(&folder, "suite/casejudge-found").exits(0).gives("AC");
}

#[test]
fn no_case_is_an_error_that_says_what_was_looked_for() {
    let folder = suite_of("notes.md, 3.out");
    cat(&folder, "suite").exits(2).says("no case found").says("NAME.in").says("suite/3.out");
    cat(&folder, "missing").exits(2).says("missing");
    cat(&folder, "suite/notes.md").exits(2).says("a folder or a zip");
}

#[test]
fn unpaired_files_are_named() {
    cat(&suite_of("1.in, 1.out, 3.in"), "suite").exits(2).gives("AC NA");
    cat(&suite_of("in/1.txt, out/1.txt, in/2.txt"), "suite").exits(2).gives("AC NA");
    cat(&suite_of("1.in, 1.out, 3.out"), "suite").exits(0).says("suite/3.out");
    cat(&suite_of("1.in, 1.out, input.txt"), "suite").exits(0).says("suite/input.txt");
    cat(&suite_of("1.in, 1.out, submissions/2.in"), "suite").exits(0).says("suite/submissions");
}

#[test]
fn ambiguous_files_never_pass() {
    for extra in ["suite/1.ans", "suite/1.IN"] {
        let folder = suite_of("1.in, 1.out");
        cat(folder.write(extra, "1\n"), "suite").exits(0).gives("AC");
        cat(folder.write(extra, "2\n"), "suite").exits(2).gives("NA").says(extra);
    }
    let folder = suite_of("data/secret/1.in, data/secret/1.ans");
    cat(folder.write("suite/data/secret/1.out", "2"), "suite").exits(0).gives("AC");
}

#[test]
fn links_work_and_loops_are_refused() {
    let folder = suite_of("1.in");
    folder.case("elsewhere/2", "1\n", "1\n");
    symlink("../elsewhere/2.out", folder.path("suite/1.out")).unwrap();
    symlink("../elsewhere", folder.path("suite/more")).unwrap();
    assert_eq!(names(cat(&folder, "suite").exits(0)), "1, more/2");
    for target in [".", "..", "loop", "../suite"] {
        symlink(target, folder.path("elsewhere/loop")).unwrap();
        cat(&folder, "suite").exits(2).says("round in a loop");
        fs::remove_file(folder.path("elsewhere/loop")).unwrap();
    }
}

#[test]
fn what_cannot_be_read_never_passes() {
    let folder = suite_of("1.in, 1.out, 2.in, 3.out");
    symlink("gone", folder.path("suite/2.out")).unwrap();
    cat(&folder, "suite").exits(2).gives("AC NA").says("suite/2.out is a link that leads nowhere");
    mkfifoat(CWD, folder.path("suite/3.in"), Mode::RUSR).unwrap();
    cat(&folder, "suite").exits(2).says("suite/3.in is not a regular file");
}

#[test]
fn a_zip_behaves_as_its_folder() {
    let folder = Folder::new();
    write_zip(&folder, "flat.zip", &[("1.in", "1"), ("1.out", "1"), ("2.out", "2")]);
    assert_eq!(suites(cat(&folder, "flat.zip").exits(0).says("flat.zip/2.out")), "flat");

    let settings = ("sum/problem.toml", "ignore_case = true");
    let litter = ("__MACOSX/sum/._1.in", "");
    write_zip(&folder, "top.zip", &[("sum\\1.in", "a"), ("sum\\1.out", "A"), settings, litter]);
    let said = cat(&folder, "top.zip");
    assert_eq!((suites(said.exits(0)), names(&said)), ("sum".into(), "1".into()));

    write_zip(&folder, "bad.zip", &[("1.in", "1"), ("../1.out", "1")]);
    cat(&folder, "bad.zip").exits(2).says("bad.zip").says("points outside");
}

#[test]
fn each_cph_problem_is_a_suite() {
    let folder = Folder::new();
    let file = |source| format!("suite/.cph/.{source}_{}.prob", "0".repeat(32));
    let tests = r#"[{"input": "1\n", "output": "1\n"}, {"input": "2", "output": "3"}]"#;
    folder.write(file("A.cpp"), format!(r#"{{"tests": {tests}, "timeLimit": 3000}}"#));
    folder.write(file("B.py"), r#"{"tests": [{"input": "1", "output": ""}]}"#);
    assert_eq!(suites(cat(&folder, "suite").gives("AC WA NA")), "A.cpp, B.py");
    let said = cat(&folder, &file("A.cpp"));
    assert_eq!(said.exits(1).gives("AC WA").json()["runs"][0]["time_limit_ms"], 3000.0);
}

#[test]
fn each_problem_toml_makes_a_suite() {
    let folder = suite_of("1.in, 1.out, a/tests/2.in, a/tests/2.out, b/tests/3.in, b/tests/3.out");
    folder.write("suite/a/tests/problem.toml", "").write("suite/b/tests/problem.toml", "");
    folder.write("suite/loud/problem.toml", "ignore_case = true").case(
        "suite/loud/edge/1",
        "a",
        "A",
    );
    let said = cat(&folder, "suite");
    assert_eq!(suites(said.exits(0)), "a/tests, b/tests, loud, suite");
    for part in ["suite/loud", "suite/loud/edge/", "suite/a/../loud/edge"] {
        let said = cat(&folder, part);
        assert_eq!((suites(said.exits(0)), names(&said)), ("loud".into(), "edge/1".into()));
    }
}

#[test]
fn problem_toml_reads_however_it_was_saved() {
    let folder = Folder::new();
    let text = "\u{feff}time_limit = 1.5\r\nmemory_limit = '128MiB'\r\ntolerance = 1e-2\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        folder.case("suite/1", "1.001", "1").write("suite/problem.toml", bytes);
        let json = cat(&folder, "suite").exits(0).json();
        assert_eq!(json["runs"][0]["time_limit_ms"], 1500.0);
        assert_eq!(json["runs"][0]["memory_limit_kib"], 128 * 1024);
    }
}

#[test]
fn a_mistake_in_problem_toml_is_located() {
    let folder = suite_of("a/1.in, a/1.out");
    for (text, line, cause) in [
        ("\ntimelimit = 1", 2, "the nearest known key is `time_limit`"),
        ("[[group]]\nname = 'a'\npoint = 1", 3, "`points`"),
        ("[language.c]\nflag = ''", 2, "`flags`"),
        ("time_limit = 1s", 1, "time_limit = 1s"),
        ("time_limit = 0", 1, "above zero"),
        ("tolerance = nan", 1, "give a number"),
        ("compare = 'words'", 1, "\"tokens\""),
        ("tolerance = 0.1\ncompare = 'exact'", 2, "tokens only"),
        ("compare = 'lines'\nabs_tolerance = 1", 1, "tokens only"),
        ("checker = 'check.cpp'", 1, "does not exist"),
        ("output_file = '../x'", 1, "plain file name"),
        ("[group]\nname = 'a'", 1, "[[group]]"),
        ("\n[[group]]\nname = 'a'", 2, "needs `points`"),
        ("[[group]]\nname = 'b'\npoints = 1", 1, "is empty"),
        ("[[group]]\nname = 'a'\npoints = 1\nrequires = 'aa'", 1, "no group; the nearest is \"a\""),
    ] {
        let place = format!("suite/problem.toml, line {line}:");
        cat(folder.write("suite/problem.toml", text), "suite").exits(2).says(&place).says(cause);
    }
}

#[test]
fn groups_give_the_points() {
    let folder = suite_of("all/1.in, all/1.out, big1.in, big1.out, sample.in, sample.out");
    folder.case("suite/all/2", "1", "2").case("suite/big2", "1", "2").write(
        "suite/problem.toml",
        "[[group]]\nname = 'all'\npoints = 40\n[[group]]\ncases = 'big*'\npoints = 30\nscoring = 'each'",
    );
    let score = |said: Said| {
        let run = &said.json()["runs"][0];
        format!("{} of {}", run["score"], run["max_score"])
    };
    assert_eq!(score(cat(&folder, "suite")), "15.0 of 70.0");
    assert_eq!(score(cat(&folder, "suite/all")), "0.0 of 40.0");
    assert_eq!(score(filtered(&folder, "big*")), "15.0 of 30.0");
}

#[test]
fn a_filter_selects_names_folders_and_suites() {
    let folder = Folder::new();
    for name in ["edge/1", "edge/10", "x[1]", "x1", "week1/2", "week1/x1"] {
        folder.case(&format!("suite/{name}"), "", "");
    }
    folder.write("suite/week1/problem.toml", "");
    for (glob, expected) in [
        ("edge", "edge/1, edge/10"),
        ("e*e/", "edge/1, edge/10"),
        ("edge/1", "edge/1"),
        ("x[1]", "x[1]"),
        ("*1", "edge/1, x1, x1"),
        ("week1", "2, x1"),
        ("week1/x1", "x1"),
        ("week?/2", "2"),
    ] {
        assert_eq!(names(filtered(&folder, glob).exits(0)), expected, "{glob}");
    }
    filtered(&folder, "nothing").exits(2).says("no case matches");
    filtered(&folder, "[").exits(2).says("not a glob");
}

#[test]
fn a_suite_that_lost_its_inputs_does_not_pass_with_its_sibling() {
    let folder = suite_of("a/1.in, a/1.out, b/1.out");
    folder.write("suite/a/problem.toml", "").write("suite/b/problem.toml", "");
    for said in [cat(&folder, "suite"), folder.casejudge(&["verify", "suite"])] {
        said.exits(2).says("suite/b has no case").says("suite/b/1.out");
    }
    cat(&folder, "suite/a").exits(0);
}

#[test]
fn a_misnamed_problem_toml_is_not_overlooked() {
    let folder = Folder::new();
    folder.case("suite/1", "", "").write("suite/Problem.toml.txt", "time_limit = 1");
    folder.casejudge(&["run", "suite", "-c", "cat"]).exits(2).says("rename it to problem.toml");
}

#[test]
fn format_names_the_loader() {
    let folder = suite_of("data/secret/1.in, data/secret/1.ans, 2.in, 2.out");
    let as_format = |suite, format| folder.judge(&[suite, "-c", "cat", "--format", format]);
    assert_eq!(names(as_format("suite", "kattis").exits(0)), "data/secret/1");
    folder.write("suite/problem.yaml", "type: unheard-of");
    cat(&folder, "suite").exits(2).says("unheard-of");
    assert_eq!(names(as_format("suite", "plain").exits(0)), "2, data/secret/1");
    folder.write("saved.json", r#"{"tests": [{"input": "1", "output": "1"}]}"#);
    as_format("saved.json", "cph").exits(0).gives("AC");
    as_format("suite", "cph").exits(2).says("no case found");
    as_format("suite", "katis").exits(2).says("plain, kattis, polygon");
}

#[test]
fn a_refused_suite_does_not_stop_its_siblings() {
    for (file, text, cause) in [
        ("problem.yaml", "type: unheard-of", "unheard-of"),
        ("problem.toml", "timelimit = 1", "unknown key"),
        ("problem.toml", "checker = 'data/secret/1.in'", "the checker"),
    ] {
        let folder = suite_of("a/data/secret/1.in, a/data/secret/1.ans, b/1.in, b/1.out");
        folder.write("suite/b/problem.toml", "").write(format!("suite/a/{file}"), text);
        assert_eq!(suites(cat(&folder, "suite").exits(2).gives("AC").says(cause)), "b, a");
        folder.casejudge(&["verify", "suite"]).exits(2).says("b: 1 case").says("1 suite refused");
        folder.casejudge(&["stress", "suite", "-c", "cat"]).exits(2).says("takes one suite");

        for shard in ["1", "2"] {
            let part = format!("{shard}/2");
            folder
                .casejudge(&["run", "suite", "-c", "cat", "--shard", &part, "--json", shard])
                .exits(2);
        }
        folder
            .casejudge(&["report", "1", "2", "--junit", "-"])
            .exits(2)
            .says("errors=\"1\"")
            .says(cause);
    }
}
