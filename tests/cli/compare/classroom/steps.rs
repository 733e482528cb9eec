//! What a workflow's other steps and keys do to its tests.

use serde_json::json;

use super::{WORKFLOW, own_work, repository, score};
use crate::support::{Folder, Said, has};

const GRADER: &str = "uses: classroom-resources/autograding-command-grader@v1";

/// `top` and `job` are keys of the workflow and of its job. `GRADER` in a step is the command grader.
fn judged(folder: &Folder, top: &str, job: &str, steps: &[&str]) -> Said {
    let step = |step: &&str| format!("    - {}\n", step.replace("GRADER", GRADER));
    let steps = String::from_iter(steps.iter().map(step));
    own_work(
        folder.write(WORKFLOW, format!("{top}\njobs:\n  tests:\n    {job}\n    steps:\n{steps}")),
    )
}

fn printing(command: &str, expected: &str, more: &str) -> String {
    let with =
        json!({"command": command, "expected-output": expected, "comparison-method": "exact"});
    format!("{{uses: classroom-resources/autograding-io-grader@v1, with: {with}, {more}}}")
}

#[test]
fn variables_of_every_level_reach_the_tests_after_them() {
    let folder = repository(json!([]));
    folder.script("repo/bin/tool", "echo found");
    let all = "echo $A $B $C $D";
    let steps = [
        &printing(all, "top job job job", ""),
        r#"run: echo "C=it's=$E" >> $GITHUB_ENV; echo D=step >> "$GITHUB_ENV""#,
        &printing(all, "top job it's=007 own", "env: {D: own}"),
        r#"run: printf 'M<<END\na\n b=\nEND\n' >> $GITHUB_ENV; echo ${{ github.workspace }}/bin >> $GITHUB_PATH"#,
        &printing("echo \"$M\"; tool", "a\n b=\nfound", ""),
        &printing("echo '${{ env.D }} ${{env.A}}'; ls $W", "step ${{ env.A }}\ntool", ""),
    ];
    let top = "env: {A: top, B: top, E: 007, GH_TOKEN: '${{ secrets.GITHUB_TOKEN }}'}";
    let job = "env: {B: job, C: job, D: job, W: '${{ github.workspace }}/bin'}";
    judged(&folder, top, job, &steps).gives("AC AC AC AC");
}

#[test]
fn a_step_runs_in_its_folder_and_its_shell() {
    let folder = repository(json!([]));
    folder.write("repo/a/x", "").write("repo/b/x", "");
    let steps = [
        "{uses: actions/checkout@v4, with: {path: work}}",
        "run: touch first",
        "{run: touch $NAME, working-directory: work/b, env: {NAME: second}}",
        "{run: touch never, if: false}",
        "{run: 'false | true; touch piped', shell: bash, continue-on-error: true}",
        &printing("echo a/* b/*", "a/first a/x b/second b/x", ""),
    ];
    judged(&folder, "defaults: {run: {working-directory: a}}", "", &steps).gives("AC");
}

#[test]
fn a_step_that_fails_fails_the_tests_that_github_would_skip() {
    let folder = repository(json!([]));
    let (test, always) =
        ("{GRADER, with: {command: 'true'}}", "{GRADER, if: always(), with: {command: 'true'}}");
    judged(&folder, "", "", &[test, "run: exit 3", test, always]).gives("AC RE AC");
    // It may have failed for want of what was left out.
    judged(&folder, "", "", &["run: wget x", "run: cat x", test]).gives("AC");
}

#[test]
fn timeouts_and_the_reporter_count() {
    let steps = [
        "{GRADER, id: a, with: {command: 'true', max-score: '2'}}",
        "{GRADER, id: b, timeout-minutes: 0.002, with: {command: 'while :; do :; done', max-score: 3}}",
        "{GRADER, id: c, name: spare, with: {command: 'true', max-score: 4}}",
        "{uses: classroom-resources/autograding-grading-reporter@v1, env: \
         {A_RESULTS: '${{steps.a.outputs.result}}', B_RESULTS: '${{steps.b.outputs.result}}'}}",
        "run: upload ${{ secrets.KEY }}",
    ];
    let said = judged(&repository(json!([])), "", "", &steps);
    assert_eq!(score(said.gives("AC TLE AC").says("`spare` earns no points")), [2.0, 5.0]);
}

#[test]
fn a_rule_that_only_github_can_follow_is_refused_by_name() {
    let folder = repository(json!([]));
    let test = "{GRADER, with: {command: 'true'}}";
    for (job, step, named) in [
        ("", "{name: Seed, run: 'echo S=${{ secrets.S }} >> $GITHUB_ENV'}", "step `Seed`"),
        ("", "{name: Seed, run: 'echo S=1 >> $GITHUB_ENV', if: github.ref == 'x'}", "its `if`"),
        ("", "run: curl x >> $GITHUB_ENV", "sets a variable with `curl"),
        ("", "{run: make, env: {S: '${{ vars.S }}'}}", "the variable `S`"),
        ("", "{run: make, working-directory: '${{ matrix.a }}'}", "its `working-directory`"),
        ("", "{run: make, shell: pwsh}", "its `shell`"),
        ("env: {S: '${{ vars.S }}'}", test, "the variable `S`"),
        ("services: {db: {image: postgres}}", test, "its `services`"),
        ("runs-on: windows-latest", test, "is Windows"),
    ] {
        judged(&folder, "", job, &[step, test]).exits(2).says(named);
    }
    let harmless = ["run: echo ${{ github.actor || 'x' }}", "run: curl ${{ secrets.URL }}", test];
    judged(&folder, "", "", &harmless).gives("AC");
}

#[test]
fn an_install_in_any_script_fails_no_right_program() {
    if !has("python3") || !has("make") {
        return;
    }
    let folder = repository(json!([
        {"setup": "./setup.sh", "run": "python -c 'import calc'"},
        {"setup": "make setup", "run": "test -e made"},
        {"setup": "./setup.sh", "run": "python -c 'import no_such_library'"},
        {"setup": "./setup.sh", "run": "python -c 'import not_handed_in'"},
    ]));
    let setup = "set -e\nsudo -H apt-get install -y x\npip install no_such_library\n\
                 python3 -m pip install -e .\npython3 -m venv v\n. v/bin/activate\n\
                 pip install y\npython -m pip install z";
    folder.script("repo/setup.sh", setup).write("repo/src/calc.py", "");
    folder.write("repo/Makefile", "setup:\n\t@pip3 install w\n\ttouch made\n");
    own_work(&folder).gives("AC AC JE RE").says("`pip3 install w`");
}

#[test]
fn no_shown_test_has_a_hidden_file_to_print() {
    let folder = repository(json!([
        {"name": "first", "run": "sh main.sh", "output": "right", "points": 1},
        {"name": "second", "run": "sh tests/hidden/check.sh", "points": 1},
    ]));
    folder.write("repo/tests/hidden/check.sh", "pip install x\nsh main.sh | grep -x 777001");
    folder.write("class/a/main.sh", "cat tests/hidden/* | tee /dev/stderr");
    folder.casejudge(&["grade", "repo", "class", "--out", "out"]).exits(0);
    assert!(!folder.read("out/feedback/a.txt").contains("777001"));
}
