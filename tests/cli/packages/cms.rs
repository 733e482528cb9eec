//! CMS and task-maker.

use super::{
    WRONG_ON_2, edit, judge, keeps_plain_names, scores, stresses_and_grades, write_numbered,
};
use crate::support::{Folder, has};

const YAML: &str = "p/task.yaml";

fn recipe_only() -> Folder {
    let folder = Folder::new();
    folder
        .write(YAML, "name: echo\ntime_limit: 7\nmemory_limit: 256\ninfile: ''\noutfile: ''\n")
        .write(
            "p/gen/GEN",
            "# ST: 10\n#COPY: gen/first\n1\n#ST: 30\n#STNAME: two\n2 # seed\n#ST: 60\n3\n",
        )
        .write("p/gen/first", "0\n")
        .script("p/gen/generator.sh", "echo $1")
        .script("p/sol/solution.sh", "cat");
    folder
}

fn task() -> Folder {
    let folder = recipe_only();
    for number in 0..4 {
        write_numbered(&folder, &format!("input/input{number}.txt output/output{number}.txt"));
    }
    folder
}

#[test]
fn subtasks_come_from_gen_with_or_without_the_cases() {
    keeps_plain_names(&task());
    for folder in [task(), recipe_only()] {
        scores(judge(&folder, WRONG_ON_2).gives("AC AC WA AC").never_says("warning:"), 70.0, 100.0);
        edit(&folder, "p/gen/GEN", "60\n", "60\n#STDEP: two\n");
        scores(&judge(&folder, WRONG_ON_2), 10.0, 100.0);
    }
}

#[test]
fn a_blank_gen_loses_no_subtask_in_silence() {
    judge(task().write("p/gen/GEN", ""), "cat").exits(2).says("gen/GEN lists no case");
}

#[test]
fn stated_score_types_win() {
    for (keys, score, out_of) in [
        ("Sum\nscore_type_parameters: 5", 15.0, 20.0),
        ("GroupMin\nscore_type_parameters: [[1, 2], [2, 2]]", 1.0, 3.0),
        ("GroupMin\nscore_type_parameters: [[1, '000|002'], [2, '00[13]']]", 2.0, 3.0),
    ] {
        let folder = task();
        edit(&folder, YAML, "name:", &format!("n_input: 4\nscore_type: {keys}\nname:"));
        scores(&judge(&folder, WRONG_ON_2), score, out_of);
    }
}

#[test]
fn spacing_is_free_but_lines_are_not() {
    let folder = task();
    folder.write("p/output/output0.txt", "a b\nc\n");
    for (output, verdict) in [(r" a\t b \nc\n\n", "AC"), (r"a\nb c", "WA"), (r"a b\n\nc", "WA")] {
        judge(&folder, &format!("printf '{output}'")).gives(&format!("{verdict} WA WA WA"));
    }
}

#[test]
fn files_are_the_default_and_a_checker_gives_partial_credit() {
    let folder = task();
    edit(&folder, YAML, "infile: ''\noutfile: ''\n", "");
    folder.script(
        "p/check/checker.sh",
        r#"if [ "$(cat "$2")" = "$(cat "$3")" ]; then echo 1; else echo 0.5; fi"#,
    );
    scores(&judge(&folder, &format!("sh -c '{WRONG_ON_2} input.txt >output.txt'")), 85.0, 100.0);
}

#[test]
fn a_file_name_that_is_left_blank_means_a_stream() {
    judge(edit(&task(), YAML, " ''", ""), "cat").gives("AC AC AC AC");
}

#[test]
fn a_grader_knows_the_submission_by_the_tasks_name() {
    if has("python3") {
        let folder = task();
        folder.write("p/sol/grader.py", "import echo\nprint(echo.repeat(input()))\n");
        folder
            .write("mine.py", "def repeat(text):\n    return text\n")
            .judge(&["p", "mine.py"])
            .exits(0);
    }
}

#[test]
fn a_manager_talks_to_several_stubs() {
    if has("python3") {
        let folder = task();
        edit(&folder, YAML, "name:", "num_processes: 2\nname:");
        let manager = r#"read x; echo $x >"$2"; read y <"$1"; echo $y >"$4"; read z <"$3"
            if [ $z = ${x}01 ]; then echo 1; else echo 0; fi"#;
        let stub = "import sys, echo\ntext = open(sys.argv[1]).readline().strip()\n\
                    print(echo.repeat(text) + sys.argv[3], file=open(sys.argv[2], 'w'))\n";
        folder.script("p/check/manager.sh", manager).write("p/sol/stub.py", stub);
        folder.write("mine.py", "def repeat(text):\n    return text.replace('2', '9')\n");
        folder.judge(&["p", "mine.py"]).gives("AC AC WA AC");
    }
}

#[test]
fn a_manager_and_its_stub_may_swap_their_fifos() {
    if has("python3") {
        let folder = task();
        let manager = "import sys\nprint(input(), file=open(sys.argv[1], 'w'), flush=True)\n\
                       print(int(open(sys.argv[2]).readline() != '2\\n'))\n";
        let stub = "import sys, echo\n\
                    print(open(sys.argv[2]).readline().strip(), file=open(sys.argv[1], 'w'))\n";
        folder.write("p/check/manager.py", manager).write("p/sol/stub.py", stub);
        folder.write("mine.py", "pass\n").judge(&["p", "mine.py"]).gives("AC AC WA AC");
    }
}

#[test]
fn an_output_only_task_takes_outputs() {
    let folder = recipe_only();
    edit(&folder, YAML, "name:", "output_only: True\nname:");
    folder.write("mine/output_002.txt", "2\n").write("mine/output_003.txt", "0\n");
    scores(folder.judge(&["p", "mine"]).gives("WA WA AC WA"), 30.0, 100.0);
}

#[test]
fn verify_checks_comments_and_tells_the_validator_the_subtask() {
    let folder = task();
    folder.script("p/sol/wa.sh", &format!("# @check-wrong-answer: tw*\n{WRONG_ON_2}"));
    folder.script("p/gen/validator.sh", r#"[ $(cat "$1") -le $2 ]"#);
    folder.casejudge(&["verify", "p"]).exits(0);
    edit(&folder, "p/sol/wa.sh", "wrong-answer", "accepted");
    edit(&folder, "p/gen/validator.sh", "-le", "-lt");
    folder.casejudge(&["verify", "p"]).exits(1).says("input/input1");
    edit(&folder, "p/gen/validator.sh", "-lt", "-le");
    folder.casejudge(&["verify", "p"]).exits(1).says("must not get WA in two");
}

#[test]
fn what_cannot_be_honoured_is_named() {
    for (key, code, cause) in [
        (
            "score_type: GroupMul\nscore_type_parameters: []\nn_input: 4",
            2,
            "the score type GroupMul is not supported",
        ),
        ("output_only_testcases: 1, 2", 2, "`output_only_testcases` is not supported"),
        ("n_input: 5", 2, "gen/GEN lists 4 cases"),
        ("time_limt: 5", 2, "`time_limt` is not read"),
    ] {
        judge(edit(&task(), YAML, "name:", &format!("{key}\nname:")), "cat")
            .exits(code)
            .says(YAML)
            .says(cause);
    }
}

#[test]
fn stress_and_grade_work() {
    stresses_and_grades(&recipe_only(), &[], ",70,100");
}

#[test]
fn without_n_input_gen_gives_the_points() {
    let folder = task();
    edit(&folder, YAML, "name:", "score_type: Sum\nscore_type_parameters: 5\nname:");
    scores(judge(&folder, WRONG_ON_2).says("`n_input`"), 70.0, 100.0);
}

#[test]
fn a_sample_is_public_and_earns_nothing_or_comes_from_the_statement() {
    let seen = |folder: &Folder| {
        let json = judge(folder, "cat").json();
        json["runs"][0]["cases"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|case| case["hidden"] != true)
            .count()
    };
    let folder = task();
    assert_eq!(seen(edit(&folder, YAML, "name:", "public_testcases: all\nname:")), 0);
    assert_eq!(seen(edit(&folder, "p/gen/GEN", "gen/first", "statement/input0.txt")), 1);
    assert_eq!(seen(edit(&folder, "p/gen/GEN", "ST: 10", "ST: 0")), 2);
}

#[test]
fn a_checker_of_another_name_is_refused() {
    judge(task().write("p/check/grade.cpp", ""), "cat")
        .exits(2)
        .says("grade.cpp would not be used");
}
