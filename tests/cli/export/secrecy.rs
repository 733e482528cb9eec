//! Nothing that students receive holds anything of a hidden case or of the reference.

use std::fs::File;

use super::{MARKER, everything_in, export, with_secrets};
use crate::support::{Folder, Said};

/// Each copies its input to another place where the judge may pick it up.
const ECHOES: [&str; 5] = [
    "read -r line; echo \"x$line\"; echo \"x$line\" >&2",
    "read -r line; echo \"$line\" >&2; exit 3",
    "read -r line; echo \"$line\" >\"$line\"; echo \"$line\" >made; \"./$line\"",
    "read -r line; echo \"$line\" >&2; kill -SEGV $$",
    "read -r line; yes \"$line\" | head -c 100000",
];

type Files = &'static [(&'static str, &'static str)];

/// A suite of each format, in which `M` stands for the marker. The first case holds 2, and is the
/// sample if the number says that one is seen.
#[rustfmt::skip]
const FORMATS: [(&str, usize, Files); 12] = [
    ("plain", 1, &[("1.in", "2"), ("1.out", "2"), ("hidden_tests/M.in", "M"), ("hidden_tests/M.out", "M")]),
    ("folders", 1, &[
        ("1/input", "2"), ("1/output", "2"), ("2/input", "M"), ("2/output", "M"),
        ("2/run.sh", "./a M"), ("2/settings.yml", "visibility: hidden\nmsg: M"),
    ]),
    ("kattis", 1, &[
        ("problem.yaml", "name: a"), ("data/sample/1.in", "2"), ("data/sample/1.ans", "2"),
        ("data/secret/M.in", "M"), ("data/secret/M.ans", "M"), ("submissions/accepted/a.sh", "#M"),
    ]),
    ("download", 0, &[
        ("problem.yaml", "name: a"), ("data/sample/1.in", "M"), ("data/sample/1.ans", "M"),
        ("data/sample/1.in.download", "2"), ("data/sample/1.ans.download", "2"),
        ("data/secret/1.in", "1M"), ("data/secret/1.ans", "1M"),
    ]),
    ("polygon", 1, &[
        ("problem.xml", "<problem><judging><testset name='tests'><time-limit>5000</time-limit>\
            <memory-limit>268435456</memory-limit><input-path-pattern>tests/%02d</input-path-pattern>\
            <answer-path-pattern>tests/%02d.a</answer-path-pattern>\
            <tests><test sample='true' points='1' group='g'/><test description='M' points='1' group='g'/></tests>\
            </testset></judging></problem>"),
        ("tests/01", "2"), ("tests/01.a", "2"), ("tests/02", "M"), ("tests/02.a", "M"),
    ]),
    ("cms", 1, &[
        ("task.yaml", "time_limit: 5\ninfile: ''\noutfile: ''\npublic_testcases: all"),
        ("gen/GEN", "#ST: 0\n1\n#ST: 100\nM"), ("input/input0.txt", "2"), ("output/output0.txt", "2"),
        ("input/input1.txt", "M"), ("output/output1.txt", "M"), ("problem.toml", "compare = 'lines'"),
    ]),
    ("taskmaker", 0, &[
        ("task.yaml.orig", "time_limit: 5"), ("input/input0.txt", "M"), ("output/output0.txt", "M"),
    ]),
    ("tps", 1, &[
        ("problem.json", r#"{"name": "a", "type": "Batch", "has_grader": false, "has_checker": false}"#),
        ("subtasks.json", r#"{"subtasks": {"samples": {"score": 0}, "all": {"score": 100}}}"#),
        ("gen/data", "@subtask samples\ngen 1\n@subtask all\n@include samples\ngen M"),
        ("tests/0-01.in", "2"), ("tests/0-01.out", "2"), ("tests/1-01.in", "M"), ("tests/1-01.out", "M"),
        ("problem.toml", "compare = 'lines'"),
    ]),
    ("dmoj", 0, &[("init.yml", "test_cases: [{in: 1.in, out: 1.out}]"), ("1.in", "M"), ("1.out", "M")]),
    ("hydro", 0, &[
        ("problem.yaml", "pid: P1\ntitle: a"), ("testdata/1.in", "M"), ("testdata/1.out", "M"),
    ]),
    ("vpl", 1, &[(
        "vpl_evaluate.cases",
        "case=a\ninput=2\noutput=2\ncase=Hidden one\ninput=M\noutput=M\ncase=c\nfail message=M\ninput=M\noutput=M",
    ), ("problem.toml", "compare = 'lines'")]),
    ("classroom", 1, &[(
        ".github/classroom/autograding.json",
        r#"{"tests": [{"name": "a", "run": "sh a.sh", "input": "2", "output": "2", "comparison": "exact"},
            {"name": "secret b", "run": "sh a.sh", "input": "M", "output": "M", "comparison": "exact"}]}"#,
    )]),
];

/// Leaves in `received` every kind of file that the students of `class` get from `suite`.
fn hand_back(folder: &Folder, suite: &str, flags: &[&str]) -> Said {
    let mut sheet = "Identifier,Full name,Grade,Maximum Grade,Feedback comments\n".to_owned();
    for (id, body) in (1..).zip([ECHOES[0], ECHOES[3]]) {
        let own = format!("class/S{id}_{id}_assignsubmission_file");
        sheet += &format!("Participant {id},S{id},,10,\n");
        let results = format!("received/gradescope-{id}.json");
        folder.script(&format!("{own}/a.sh"), body).write(&results, "");
        folder
            .casejudge(&[&["run", suite, &own, "--gradescope", &results], flags].concat())
            .exits(1);
    }
    folder.write("sheet.csv", sheet);
    let grade = ["grade", suite, "class", "--out=out", "--gradebook=sheet.csv"];
    folder.casejudge(&[&grade, flags].concat()).exits(0);
    collect_feedback(folder);
    folder
        .casejudge(&[&["export", suite, "--to=handout", "--out=received/handout"], flags].concat())
}

fn collect_feedback(folder: &Folder) {
    let zip = zip::ZipArchive::new(File::open(folder.path("out/upload/feedback.zip")).unwrap());
    zip.unwrap().extract(folder.path("received/zip")).unwrap();
    for name in ["feedback", "upload/marks.csv"] {
        let new = folder.path("received").join(name.replace('/', "-"));
        std::fs::rename(folder.path("out").join(name), new).unwrap();
    }
}

fn with_marker(files: Files) -> Folder {
    let folder = Folder::new();
    for (name, text) in files {
        folder.write(format!("s/{}", name.replace('M', MARKER)), text.replace('M', MARKER) + "\n");
    }
    folder
}

#[test]
fn a_marker_in_the_secrets_of_any_format_reaches_no_student() {
    for (format, seen, files) in FORMATS {
        let folder = with_marker(files);
        let handout = hand_back(&folder, "s", &[]);
        assert!(folder.read("out/results.json").contains(&format!("x{MARKER}")), "{format}");
        for name in ["feedback", "zip", "gradescope-1.json"] {
            let text = everything_in(&folder.path("received").join(name));
            assert_eq!(usize::from(text.contains("x2")), seen, "{format}: {text}");
        }
        if format == "download" || (seen > 0 && format != "classroom") {
            handout.exits(0).says("Students will see 1 of");
            folder.judge(&["received/handout", "-c", "cat"]).gives("AC");
        } else {
            handout.exits(2);
        }
        let received = everything_in(&folder.path("received"));
        assert!(!received.contains(MARKER), "{format}: {received}");
    }
}

#[test]
fn a_package_that_is_read_as_plain_cases_keeps_its_secrets() {
    for (format, _, files) in &FORMATS[4..10] {
        let folder = with_marker(files);
        hand_back(&folder, "s", &["--format=plain"]).exits(2).says("no case to hand out");
        assert!(!everything_in(&folder.path("received")).contains(MARKER), "{format}");
    }
}

#[test]
fn no_cut_of_a_packages_settings_shows_its_secrets() {
    for (format, _, files) in &FORMATS[4..9] {
        let (folder, (name, text)) = (with_marker(files), files[0]);
        for end in (0..text.len()).step_by(1 + text.len() / 20) {
            let out = format!("handout-{end}");
            export(folder.write(format!("s/{name}"), &text[..end]), "s", "handout", &out);
            let is_written = folder.path(&out).exists();
            let leaks = is_written && everything_in(&folder.path(&out)).contains(MARKER);
            assert!(!leaks, "{format}: {:?}", &text[..end]);
        }
    }
}

#[test]
fn a_marker_in_every_secret_reaches_no_student() {
    let folder = Folder::new();
    let limits = "output_limit = '10KiB'\npoints = 5";
    with_secrets(&folder, "lab/plain", &format!("program = 'a.sh'\n{limits}"));
    let checked = format!("program = 'b.sh'\n{limits}\nchecker = 'check'\nprotocol = 'simple'");
    with_secrets(&folder, "lab/checked", &checked);
    folder.script("lab/checked/check", "head -n1 \"$@\" | tee /dev/stderr; cmp -s \"$2\" \"$3\"");
    folder.write("lab/plain/secret/1.after/made", format!("{MARKER} too\n"));
    folder.case(&format!("lab/plain/secret/{MARKER}"), format!("{MARKER}2\n"), MARKER);
    folder
        .script("lab/plain/sol.sh", &format!("sed s/{MARKER}2/{MARKER}/; echo {MARKER} too >made"));
    let mut sheet = "Identifier,Full name,Grade,Maximum Grade,Feedback comments\n".to_owned();
    for (id, body) in (1..).zip(ECHOES) {
        let own = format!("class/S{id}_{id}_assignsubmission_file");
        folder.script(&format!("{own}/a.sh"), body).script(&format!("{own}/b.sh"), body);
        sheet += &format!("Participant {id},S{id},,10,\n");
        let results = format!("received/gradescope-{id}.json");
        folder
            .write(&results, "")
            .casejudge(&["run", "lab", &own, "--gradescope", &results])
            .exits(1);
    }
    folder.write("sheet.csv", sheet);
    folder.casejudge(&["grade", "lab", "class", "--out=out", "--gradebook=sheet.csv"]).exits(0);
    export(&folder, "lab", "handout", "received/handout").exits(0);
    collect_feedback(&folder);

    // The teacher sees the echoes of hidden cases, and students see those of visible ones.
    assert!(folder.read("out/results.json").contains(&format!("x{MARKER}")));
    for (name, sign) in [
        ("feedback", "x2"),
        ("zip", "x2"),
        ("gradescope-1.json", "x2"),
        ("upload-marks.csv", "Score: "),
        ("handout", "open/2.in"),
    ] {
        assert!(everything_in(&folder.path("received").join(name)).contains(sign), "{name}");
    }
    let received = everything_in(&folder.path("received"));
    assert!(!received.contains(MARKER), "{received}");
}
