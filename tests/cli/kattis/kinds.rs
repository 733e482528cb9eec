//! Packages that do more or less than run a program once on an input.

use std::io::Write;

use super::{NEW, case, cat, package};
use crate::support::has;

#[test]
fn a_second_pass_gets_what_the_checker_made_of_the_first() {
    let rule = "if [ -f $3/state ]; then [ \"$reply\" = 'back 1' ] && exit 42; exit 43; fi\n\
                touch $3/state; echo \"back $reply\" > $3/nextpass.in; exit 42";
    for (kind, start) in
        [("multi-pass", "read reply"), ("multi-pass interactive", "cat $1; read reply")]
    {
        let folder = package(&format!("{NEW}type: {kind}"), "secret/1");
        let checker =
            |rule: &str| folder.script("p/output_validator/check", &format!("{start}\n{rule}"));
        let judge = |program: &str| folder.script("program", program).judge(&["p", "program"]);
        checker(rule);
        judge("head -n 1").exits(0).gives("AC").never_says("nonsense");
        judge("read line; echo 1").gives("WA").says("pass 2: ");
        judge("read line; [ \"$line\" = 1 ] || exit 3; echo 1").gives("RE").says("pass 2: ");
        // Nothing that it leaves behind reaches the next pass.
        judge("read line; cat note || echo 1; echo back 1 > note").gives("WA");
        checker("echo 1 > $3/nextpass.in; exit 42");
        judge("head -n 1").gives("JE").says("more than 2 passes");
        checker("echo 1 > $3/nextpass.in; exit 43");
        judge("head -n 1").gives("JE").says("and yet rejected");
    }
    let folder = package(NEW, "secret/1");
    folder.script("p/output_validator/check", "echo 1 > $3/nextpass.in; exit 42");
    cat(&folder).gives("JE").says("not multi-pass");
}

#[test]
fn arguments_and_files_reach_the_program_and_the_input_validator() {
    let folder = package(NEW, "");
    case(&folder, "secret/1", "", "shared");
    case(&folder, "secret/2", "", "own");
    folder.write("p/data/secret/test_group.yaml", "args: [a.txt]");
    folder.write("p/data/secret/2.yaml", "args: [b c.txt]");
    folder.write("p/data/secret/1.files/a.txt", "shared");
    folder.write("p/data/secret/2.files/b c.txt", "own");
    cat(&folder).exits(0).gives("AC AC");
    folder.script("p/input_validators/check", "grep -q shared \"$1\" && exit 42; exit 43");
    folder
        .casejudge(&["verify", "p"])
        .says("secret/2 is invalid")
        .never_says("secret/1 is invalid");
}

#[test]
fn constants_are_filled_into_programs_and_settings() {
    let yaml = format!("{NEW}constants: {{one: {{value: 1, word: uno}}, two: 2}}");
    let folder = package(&yaml, "secret/1");
    folder.write("p/data/secret/test_group.yaml", "output_validator_args: [{{two}}]");
    let checker = "[ \"$(cat) $4\" = '{{one.word}} {{two.value}}' ] && exit 42; exit 43";
    folder.script("p/output_validator/check", checker);
    folder.script("p/input_validators/check", "[ $(cat) = {{one}} ] && exit 42; exit 43");
    folder.script("p/submissions/accepted/right", "echo {{one.word}}");
    folder.judge(&["p", "-c", "echo uno"]).gives("AC");
    folder.casejudge(&["verify", "p"]).exits(0).says("AC on 1 case").says("valid by");
    assert!(folder.read("p/output_validator/check").contains(checker));
}

#[test]
fn included_code_joins_a_program_of_its_language() {
    if !has("g++") || !has("python3") {
        return;
    }
    let folder = package(&format!("{NEW}constants: {{n: 1}}"), "secret/1");
    let driver = "#include <cstdio>\nint f(int);\nint main() { printf(\"%d\", f({{n}})); }";
    folder.write("p/include/cpp/grader.cpp", driver).write("f.cpp", "int f(int n) { return n; }");
    folder.write("p/include/python3/lib.py", "ONE = 1").write("a.py", "import lib\nprint(lib.ONE)");
    folder.judge(&["p", "f.cpp", "a.py"]).exits(0).gives("AC AC");
}

#[test]
fn answers_are_handed_in_as_a_folder_or_a_zip() {
    let cases = "sample/1! secret/1 secret/2 secret/3 secret/4";
    let folder = package(&format!("{NEW}type: submit-answer"), cases);
    let files =
        [("sample/1!.out", "2"), ("secret/1.ans", "1"), ("output_002.txt", "1"), ("3.out", "9")];
    let mut zip = zip::ZipWriter::new(std::fs::File::create(folder.path("mine.zip")).unwrap());
    for (name, text) in files {
        folder.write(format!("class/student/{name}"), text);
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
    for outputs in ["class/student", "mine.zip"] {
        folder.judge(&["p", outputs]).gives("AC AC AC WA WA").says("no output was handed in");
    }
    folder.casejudge(&["grade", "p", "class", "--out", "out"]).exits(0);
    assert!(folder.read("out/grades.csv").contains(",60,100,"));
    folder
        .write("class/student/3.ans", "1")
        .judge(&["p", "class/student"])
        .says("keep one")
        .exits(2);
    cat(&folder).exits(2).says("a folder or a zip of outputs");
}
