//! `--to gradescope`, run as that service runs it.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use serde_json::Value;

use super::{MARKER, everything_in, export, with_secrets};
use crate::machines::{copy, each};
use crate::support::{BINARY, Folder, Said, has};

const ECHOES: &str = "import sys\ntext = sys.stdin.read()\nprint(text, file=sys.stderr)\n\
    print(text.replace('2', 'x').replace('T', 'TT', 1), end='')\n";

/// Exports an autograder, lays it out in `autograder/` and runs its `setup.sh`.
fn install(folder: &Folder, suite: &str, out: &str) {
    let arguments = ["export", suite, "--to=gradescope", "--out", out, "--language=python"];
    folder.casejudge(&arguments).exits(0);
    fs::create_dir(folder.path("autograder")).unwrap();
    if out.ends_with(".zip") {
        let mut unzip = Command::new("unzip");
        Said::by(unzip.args(["-q", out, "-d", "autograder/source"]).current_dir(folder.path("")))
            .exits(0);
    } else {
        fs::rename(folder.path(out), folder.path("autograder/source")).unwrap();
    }
    copy(folder.path("autograder/source/run_autograder"), folder.path("autograder"));
    Said::by(&mut script(folder, "source/setup.sh")).exits(0).says("ready");
}

fn script(folder: &Folder, name: &str) -> Command {
    let mut command = Command::new(folder.path("autograder").join(name));
    command.env("CASEJUDGE_CACHE", folder.path("cache")).env_remove("CASEJUDGE_SANDBOX");
    command
}

/// Hands in a student's folder of `class/`, and returns the results.
fn submit(folder: &Folder, student: &str) -> Value {
    let _ = fs::remove_dir_all(folder.path("autograder/submission"));
    let mut copy = Command::new("cp");
    copy.arg("-RP")
        .arg(folder.path("class").join(student))
        .arg(folder.path("autograder/submission"));
    Said::by(&mut copy).exits(0);
    println!("{:?}", Said::by(&mut script(folder, "run_autograder")).exits(0));
    serde_json::from_str(&folder.read("autograder/results/results.json")).unwrap()
}

/// Checks that each student gets the mark that `grade` gives, and sees no secret either way.
#[track_caller]
fn marks_are(folder: &Folder, suite: &str, expected: &[(&str, Option<f64>)]) {
    folder.casejudge(&["grade", suite, "class", "--out", "graded"]);
    assert!(!everything_in(&folder.path("graded/feedback")).contains(MARKER));
    let mut table = csv::Reader::from_path(folder.path("graded/grades.csv")).unwrap();
    let column = table.headers().unwrap().iter().position(|it| it == "score").unwrap();
    let rows = Vec::from_iter(table.records().map(Result::unwrap));
    for &(student, mark) in expected {
        let row = rows.iter().find(|row| row.iter().any(|cell| cell == student)).unwrap();
        let results = submit(folder, student);
        assert_eq!(
            (results["score"].as_f64(), row[column].parse().ok()),
            (mark, mark),
            "{results}"
        );
        assert!(!results.to_string().contains(&MARKER[1..]), "{results}");
        assert!(mark.is_some() || results["tests"][0]["score"].is_number(), "{results}");
    }
}

#[test]
fn the_zip_gives_the_marks_that_grade_gives() {
    if !has("python3") || !has("unzip") {
        return;
    }
    let folder = Folder::new();
    with_secrets(&folder, "course/s", "checker = '../shared/check.py'\nprotocol = 'simple'");
    let check = "import sys\na, b = (open(it).read() for it in sys.argv[2:])\nprint(a, b)\nsys.exit(a != b)";
    folder.write("course/shared/check.py", check).write("course/s/answer.py", "print(input())");
    folder.write("class/right/a.py", "print(input())").write("class/echoes/a.py", ECHOES);
    folder.write("class/broken/a.py", "print(").write("class/essay/a.pdf", "text");
    fs::create_dir(folder.path("class/empty")).unwrap();
    fs::create_dir(folder.path("class/links")).unwrap();
    symlink(folder.path("autograder/source/suite/s/answer.py"), folder.path("class/links/a.py"))
        .unwrap();
    install(&folder, "course/s", "a.zip");
    let marks = [("right", Some(100.0)), ("echoes", Some(15.0)), ("broken", Some(0.0))];
    let blanks = [("essay", None), ("empty", None), ("links", None)];
    marks_are(&folder, "course/s", &[marks, blanks].concat());
    assert!(submit(&folder, "essay")["output"].as_str().unwrap().contains("a.pdf"));
    for name in ["source", "submission", "results"] {
        let mode = folder.path("autograder").join(name).metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o077, 0, "{name}");
    }

    folder
        .write("autograder/submission_metadata.json", r#"{"assignment":{"total_points":"20.0"}}"#);
    assert_eq!(submit(&folder, "echoes")["score"], 3.0);
    for broken in ["suite/s/problem.toml", "casejudge"] {
        folder.write(format!("autograder/source/{broken}"), "exit 1");
        let results = submit(&folder, "right");
        assert!(results["output"].as_str().unwrap().contains("course staff"), "{results}");
        Said::by(&mut script(&folder, "source/setup.sh")).exits(1).says("setup failed");
    }
}

#[test]
fn exercises_keep_their_weights_and_one_that_is_missing_scores_nothing() {
    if !has("python3") {
        return;
    }
    let folder = Folder::new();
    with_secrets(&folder, "lab/one", "program = 'one.py'\npoints = 2");
    let settings = "program = 'two.py'\npoints = 8\nprovide = ['../../shared/helper.py']";
    folder.write("lab/two/problem.toml", settings).case("lab/two/1", "1\n", "1\n");
    folder.write("shared/helper.py", "def echo(): print(input())");
    let two = "import helper\nhelper.echo()";
    folder.write("class/both/one.py", ECHOES).write("class/both/two.py", two);
    folder.write("class/first/one.py", "print(input())");
    folder.write("class/misnamed/one.py", "print(input())").write("class/misnamed/2.py", two);
    install(&folder, "lab", "a");
    folder.write("autograder/submission_metadata.json", r#"{"assignment":{"total_points":"99"}}"#);
    marks_are(&folder, "lab", &[("both", Some(8.3)), ("first", Some(2.0)), ("misnamed", None)]);
    let results = submit(&folder, "first");
    let sum = |key| {
        results["tests"].as_array().unwrap().iter().filter_map(|it| it[key].as_f64()).sum::<f64>()
    };
    assert_eq!([sum("score"), sum("max_score")], [2.0, 10.0], "{results}");
    assert!(results["output"].as_str().unwrap().contains("two.py was not handed in"));
}

#[test]
fn in_a_bare_container_programs_reach_neither_answers_nor_results() {
    each(&["user"], |machine| {
        let folder = &machine.folder;
        let open = |name, mode| {
            fs::set_permissions(folder.path(name), fs::Permissions::from_mode(mode)).unwrap()
        };
        open("", 0o755);
        folder.case("s/1", "1\n", "closed\n");
        install(folder, "s", "a");
        let (answer, results) =
            ("autograder/source/suite/s/1.out", "autograder/results/results.json");
        let (at_answer, at_results) = (machine.path(answer), machine.path(results));
        let tries =
            format!("[ $(id -u) = 0 ] || [ -r {at_answer} ] || [ -w {at_results} ] || echo closed");
        folder.script("autograder/submission/a.sh", &tries).write(results, "");
        open(results, 0o666);
        let mut bare = machine.as_user(&machine.path("without"));
        Said::by(bare.args(["namespaces,landlock", &machine.path("autograder/run_autograder")]))
            .exits(0);
        let written = || serde_json::from_str::<Value>(&folder.read(results)).unwrap();
        assert_eq!(written()["score"], 100.0, "{}", written());

        // An autograder of one's own is refused if its results lie open, and still gets a file.
        open("autograder/results", 0o777);
        let arguments =
            ["autograder/source/suite/s", "autograder/submission", "--gradescope", results];
        Said::by(&mut machine.command(&arguments)).exits(2).says("any user can write");
        assert!(written()["output"].as_str().unwrap().contains("course staff"));
        Said::by(machine.command(&arguments).arg("--no-sandbox")).exits(1);
        assert_eq!(written()["score"], 0.0);
    });
}

#[test]
fn what_would_not_work_there_is_refused_or_warned_of() {
    let folder = Folder::new();
    folder.case("s/1", "1\n", "1\n").write("words", "w").write("mac", "not for Linux");
    let with_binary = |binary, out| {
        folder.casejudge(&["export", "s", "--to=gradescope", "--out", out, "--binary", binary])
    };
    with_binary("mac", "a").exits(2).says("x86-64");
    folder.write(
        "new",
        [&fs::read(BINARY).unwrap()[..18], b"\x3e\0\0GLIBC_2.39\0GLIBC_2.4\0"].concat(),
    );
    with_binary("new", "b").exits(0).says("needs glibc 2.39");

    folder.write("s/problem.toml", format!("files = [{:?}]", folder.path("words")));
    with_binary("new", "a").exits(2).says("will not be there");
    folder.write("s/problem.toml", "").write("s/2.in", "2\n");
    export(&folder, "s", "gradescope", "a").exits(2).says("want of an answer to 2");
}

#[test]
fn what_is_judged_before_the_deadline_counts() {
    if !has("python3") {
        return;
    }
    let folder = Folder::new();
    folder
        .case("s/1", "1\n", "1\n")
        .case("s/2", "2\n", "2\n")
        .write("s/problem.toml", "time_limit = 200");
    let program = "import time\nn = input()\ntime.sleep(60 * (n == '2'))\nprint(n)";
    install(folder.write("class/slow/a.py", program), "s", "a");
    let settings = folder.read("autograder/source/settings.sh");
    folder.write("autograder/source/settings.sh", settings.replace("deadline=540", "deadline=10"));
    let results = submit(&folder, "slow");
    assert_eq!(results["score"], 50.0, "{results}");
    assert!(results["output"].as_str().unwrap().contains("the 1 case that it did not reach"));
}
