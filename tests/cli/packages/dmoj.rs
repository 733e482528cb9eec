//! DMOJ.

use super::{
    OWN_TOOLS, WRONG_ON_2, judge, keeps_plain_names, names, scores, stresses_and_grades,
    write_numbered,
};
use crate::discovery::write_zip;
use crate::support::{Folder, Said, has};

const THREE: &str = "test_cases:\n- {in: 1.in, out: 1.out}\n- {in: 2.in, out: 2.out, points: 4}\n\
                     - {in: 3.in, out: 3.out}\n";

fn problem(settings: &str) -> Folder {
    let folder = Folder::new();
    write_numbered(folder.write("p/init.yml", settings), "1.in 1.out 2.in 2.out 3.in 3.out");
    folder
}

#[test]
fn cases_have_points_and_no_time_limit() {
    let folder = problem(THREE);
    scores(judge(&folder, WRONG_ON_2).says("states no time limit"), 2.0, 6.0);
    judge(&folder, r"sh -c 'echo; cat'").exits(0);
    keeps_plain_names(&folder);
}

#[test]
fn batches_depend_on_others_and_on_whatever_is_worth_nothing() {
    let batches = |second: &str, third: &str| {
        let batch =
            |n: u8, keys: &str| format!("- {{batched: [{{in: {n}.in, out: {n}.out}}], {keys}}}\n");
        format!("test_cases:\n{}{}{}", batch(1, "points: 1"), batch(2, second), batch(3, third))
    };
    for (second, third, score, out_of) in [
        ("points: 2", "points: 4, dependencies: [1]", 5.0, 7.0),
        ("points: 2", "points: 4, dependencies: [2]", 1.0, 7.0),
        ("points: 0", "points: 4", 1.0, 5.0),
    ] {
        scores(&judge(&problem(&batches(second, third)), WRONG_ON_2), score, out_of);
    }
}

#[test]
fn cases_are_found_in_the_archive() {
    let folder = Folder::new();
    let files = ["a.1.1.in", "a.1.1.out", "a.1.2.in", "a.1.2.out", "a.3.in", "a.3.out"];
    write_zip(
        folder.write("p/init.yml", "archive: a.zip\ntest_cases: {case_points: [10, 5]}\n"),
        "p/a.zip",
        &files.map(|name| (name, &name[2..name.rfind('.').unwrap()])),
    );
    let said = judge(&folder, WRONG_ON_2);
    scores(&said, 5.0, 15.0);
    assert_eq!(names(&said), "a.1.1, a.1.2, a.3");
}

#[test]
fn a_generator_prints_the_input_and_the_answer() {
    let folder = Folder::new();
    let cases = "[{generator_args: [1]}, {generator_in: two}]";
    folder
        .write("p/init.yml", format!("generator: gen.sh\ntest_cases: {cases}\n"))
        .write("p/two", "2");
    folder.script("p/gen.sh", "x=$1$(cat); echo $x; echo $x >&2");
    judge(&folder, WRONG_ON_2).gives("AC WA");
}

#[test]
fn named_checkers_decide_as_there() {
    for (checker, right, wrong) in [
        ("standard", r"\n1  2\n\nb\n", r"1\n2 b"),
        ("{name: floats, args: {precision: 2}}", r"1.005 2\nb", r"1.05 2\nb"),
        ("identical", r"1 2\nb\n", r"1 2\nb"),
        ("rstripped", r"1 2 \nb\n", r" 1 2\nb\n"),
        ("sorted", r"b\n1  2", r"b\n2 1"),
        ("unordered", r"2 b 1", r"2 b b"),
        ("easy", r"B21", r"B22"),
        ("linecount", r" 1 2\nb", r"1 2\nc"),
    ] {
        if has("python3") {
            let folder = Folder::new();
            folder.write("p/init.yml", format!("checker: {checker}\ntest_cases: [{{out: a}}]\n"));
            folder.write("p/a", "1 2\r\nb");
            judge(&folder, &format!("printf '{right}'")).gives("AC");
            judge(&folder, &format!("printf '{wrong}'")).gives("WA");
        }
    }
}

#[test]
fn a_checker_in_python_gives_points() {
    if has("python3") {
        let folder = problem(&format!("checker: own.py\n{THREE}"));
        let checker = "from dmoj.result import CheckerResult\n\
            def check(process_output, judge_output, point_value, **kwargs):\n    \
            return process_output == judge_output or CheckerResult(True, point_value / 4, 'é near')\n";
        scores(judge(folder.write("p/own.py", checker), WRONG_ON_2).says("é near"), 3.0, 6.0);
    }
}

#[test]
fn bridged_programs_get_their_arguments() {
    let folder =
        problem(&format!("checker: {{name: bridged, args: {{files: c.sh, type: coci}}}}\n{THREE}"));
    folder.script(
        "p/c.sh",
        r#"[ "$(cat "$2")" = "$(cat "$3")" ] && exit; echo partial 1/2 >&2; exit 7"#,
    );
    scores(&judge(&folder, WRONG_ON_2), 4.0, 6.0);
    folder.write("p/init.yml", format!("interactive: {{files: i.sh}}\n{THREE}"));
    folder.script("p/i.sh", r#"cat "$1"; read x; [ "$x" = "$(cat "$2")" ]"#);
    judge(&folder, &format!("sh -c 'head -n1 | {WRONG_ON_2}'")).gives("AC WA AC");
}

#[test]
fn a_signature_grader_adds_its_header_and_main() {
    if has("gcc") {
        let folder = problem(&format!("signature_grader: {{entry: g.c, header: g.h}}\n{THREE}"));
        folder.write("p/g.h", "typedef int digit;\ndigit repeat(digit);\n");
        folder.write(
            "p/g.c",
            "#include <stdio.h>\n#include \"g.h\"\nint main() { putchar(repeat(getchar())); }\n",
        );
        folder.write("mine.c", "digit repeat(digit it) { return it; }\nint main() { return 1; }\n");
        folder.judge(&["p", "mine.c"]).gives("AC AC AC");
    }
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name() {
    for (key, cause) in [
        ("custom_judge: 1.in", "`custom_judge`"),
        ("checker: mystery", "the checker mystery"),
        ("symlinks: {o: /dev/stdout}", "`symlinks`"),
        ("archive: ../a.zip", "no path within the package"),
    ] {
        judge(&problem(&format!("{key}\n{THREE}")), "cat").exits(2).says("p/init.yml").says(cause);
    }
}

#[test]
fn stress_and_grade_work() {
    stresses_and_grades(&problem(THREE), OWN_TOOLS, ",2,6");
}

#[test]
fn an_interactive_grader_rules() {
    if has("python3") {
        let folder = problem(&format!("custom_judge: g.py\n{THREE}"));
        let grader = "from dmoj.graders.interactive import InteractiveGrader\n\
            from dmoj.result import CheckerResult\n\
            class Grader(InteractiveGrader):\n def interact(self, case, interactor):\n  \
            n = int(case.input_data()); interactor.writeln(n)\n  \
            return interactor.readint(0, 9) == n or CheckerResult(True, case.points / 4)\n";
        folder.write("p/g.py", grader);
        scores(judge(&folder, "sed s/2/0/;q").gives("AC WA AC"), 3.0, 6.0);
        scores(judge(&folder, "sed s/2/x/;q").says("expected int from 0 to 9"), 2.0, 6.0);
        judge(&folder, "true").gives("WA WA WA");
        folder.write("p/g.py", grader.replace("n = int", "raise SystemExit; n = int"));
        judge(&folder, "head -n1").gives("JE JE JE");
        folder.write("p/g.py", format!("{grader} def check_result(self): pass\n"));
        judge(&folder, "cat").exits(2).says("`custom_judge` that uses check_result");
    }
}

#[test]
fn neither_side_need_flush_under_unbuffered() {
    if has("python3") && has("gcc") {
        let head = "#include <stdio.h>\nint main() { int n = 0;";
        for interactor in ["i.py", "i.c"] {
            let keys = format!("unbuffered: true\ninteractive: {{files: {interactor}}}");
            let folder = problem(&format!("{keys}\ntest_cases: [{{in: 1.in}}]"));
            folder
                .write("p/i.py", "import sys\nprint(7)\nsys.exit(sys.stdin.readline() != '7\\n')")
                .write("p/i.c", format!(r#"{head} puts("7"); scanf("%d", &n); return n != 7; }}"#))
                .write("a.py", "import sys\nprint(int(sys.stdin.readline()))\nsys.stdin.read()")
                .write(
                    "a.c",
                    format!(r#"{head} while (scanf("%d", &n) > 0) printf("%d\n", n); }}"#),
                );
            folder.judge(&["p", "a.py", "a.c"]).gives("AC AC");
        }
    }
}

#[test]
fn what_is_in_python_2_is_not_given_to_python_3() {
    let folder = Folder::new();
    folder.write("p/init.yml", "generator: {source: g.py, language: PY2}\ntest_cases: [{}]");
    folder.write("p/g.py", "print 1 / 2");
    let mut command = folder.command(&["run", "p", "-c", "/bin/cat"]);
    Said::by(command.env("PATH", folder.path("p"))).exits(2).says("python2 was not found");
}

#[test]
fn an_export_to_kattis_judges_alike() {
    let script = r#"[ "$(cat "$1")" = "$(cat "$2")" ] && exit"#;
    for (checker, rest, command, score) in [
        ("standard", "", r"sh -c 'echo; sed s/2/2.0/'", 2.0),
        ("{name: floats, args: {precision: 1}}", "", "sed s/2/2.1/;s/3/3.4/", 5.0),
        (
            "{name: bridged, args: {files: c.sh, type: peg}}",
            "echo 1; echo 4; exit 1",
            WRONG_ON_2,
            3.0,
        ),
        (
            "{name: bridged, args: {files: c.sh, args_format_string: '{output_file} {answer_file}'}}",
            "echo points 2 >&2; exit 7",
            WRONG_ON_2,
            4.0,
        ),
    ] {
        if has("python3") {
            let folder = problem(&format!("checker: {checker}\n{THREE}"));
            folder.script("p/c.sh", &format!("{script}\n{rest}"));
            folder.casejudge(&["export", "p", "--to=kattis", "--out=k"]).exits(0);
            for suite in ["p", "k"] {
                scores(&folder.judge(&[suite, "-c", command]), score, 6.0);
            }
        }
    }
}

#[test]
fn the_settings_of_a_bridged_checker_are_honoured_or_refused() {
    let folder = Folder::new();
    folder.case("p/1", "1\n", "1\n").script("p/c.sh", "echo 'points 50' >&2; exit 7");
    let with = |key: &str| {
        let checker =
            format!("{{name: bridged, args: {{files: c.sh, type: testlib, {key}: true}}}}");
        let cases = "test_cases: [{in: 1.in, out: 1.out, points: 8}]";
        judge(folder.write("p/init.yml", format!("checker: {checker}\n{cases}")), "cat")
    };
    scores(&with("treat_checker_points_as_percentage"), 4.0, 8.0);
    with("lenient").exits(2).says("`lenient` is not read");
}

#[test]
fn the_wall_limit_is_a_multiple_of_the_time_limit() {
    let folder = Folder::new();
    let settings = "wall_time_factor: 2\ntest_cases: [{in: 1.in, out: 1.out}]";
    folder.case("p/1", "1\n", "1\n").write("p/init.yml", settings);
    folder.judge(&["p", "-c", "sleep 30", "-t", "0.25"]).gives("TLE").says("500 ms");
}
