//! Naming the line at which a program failed, and hints at other causes.

mod bugs;
mod hints;

use crate::support::{Folder, Said, has};

/// It crashes on a number above 9, at line 6.
const DIGITS: &str = r#"#include <stdio.h>
int main(void) {
    int n = 0;
    scanf("%d", &n);
    volatile int share = n > 9 ? 0 : 1;
    printf("%d\n", n / share);
}
"#;
const FOUND: &str = "digits.c:6: division by zero";

fn logged(folder: &Folder, arguments: &[&str]) -> Said {
    Said::by(folder.command(arguments).env("CASEJUDGE_LOG", "1"))
}

#[test]
fn only_the_smallest_failure_is_rerun_and_only_its_message_changes() {
    let folder = Folder::new();
    folder.write("digits.c", DIGITS).case("suite/1", "1", "1");
    logged(&folder, &["run", "suite", "digits.c"]).exits(0).never_says("diagnosing");
    folder.case("suite/2", "1000", "1000").case("suite/3", "10", "10");
    let plain = folder.judge(&["suite", "digits.c", "--no-diagnose"]);
    let mut messages = plain.gives("AC RE RE").never_says(FOUND).of_cases("message");
    messages[2] += &format!("\n{FOUND}\n    printf(\"%d\\n\", n / share);");
    for level in ["full", "basic"] {
        let mut command = folder.command(&["run", "suite", "digits.c", "--json", "-"]);
        let said = Said::by(command.env("CASEJUDGE_SANDBOX", level));
        assert_eq!(said.gives("AC RE RE").of_cases("message"), messages, "{level}");
        assert_eq!(said.json()["runs"][0]["score"], plain.json()["runs"][0]["score"]);
    }
    let said = folder.casejudge(&["run", "suite", "digits.c", "--fail-fast"]);
    said.says(&format!("hint: {FOUND}\n        │ printf("));
}

#[test]
fn a_compiler_without_sanitizers_is_passed_over_in_silence() {
    let folder = Folder::new();
    folder.write("digits.c", DIGITS).case("suite/1", "10", "10");
    folder.write("suite/problem.toml", "[language.c]\nflags = '-static'");
    let said = folder.judge(&["suite", "digits.c"]);
    said.exits(1).gives("RE").never_says("digits.c:").never_says("sanit");
}

#[test]
fn students_get_the_diagnosis_of_a_visible_case_and_it_is_stored() {
    let folder = Folder::new();
    let groups = "[[group]]\nname = 'open'\ncases = ['open/*']\npoints = 1\n\
                  [[group]]\nname = 'kept'\ncases = ['kept/*']\npoints = 1\nhidden = true\n";
    folder.write("suite/problem.toml", groups).case("suite/kept/1", "10", "10");
    folder.case("suite/open/1", "000007", "7").case("suite/open/2", "000007", "7");
    folder.write("class/ann/digits.c", DIGITS.replace("n > 9", "n > 6"));
    folder.write("class/bob/digits.c", DIGITS);
    let grade = || logged(&folder, &["grade", "suite", "class", "--out", "marks"]);
    let check_feedback = || {
        assert!(folder.read("marks/feedback/ann.txt").contains(FOUND));
        assert!(!folder.read("marks/feedback/bob.txt").contains("digits.c:"));
    };
    grade().says("diagnosing case open/1").says("diagnosing case kept/1");
    check_feedback();
    grade().never_says("diagnosing");
    check_feedback();
}

#[test]
fn no_line_of_a_file_that_the_suite_provides_is_quoted() {
    if !has("python3") {
        return;
    }
    let folder = Folder::new();
    folder.write("suite/problem.toml", "provide = ['helper.py']").case("suite/1", "", "1");
    folder.write("suite/helper.py", "def f(n):\n    return 4711 // n\n");
    folder.write("work/main.py", "import helper\nprint(helper.f(0))\n");
    let message = folder.judge(&["suite", "work"]).of_cases("message").remove(0);
    assert!(
        message.contains("main.py:2: ZeroDivisionError") && !message.contains("4711"),
        "{message}"
    );
}

#[test]
fn a_shrunk_case_is_diagnosed() {
    let folder = Folder::new();
    folder.write("digits.c", DIGITS).case("suite/1", "1", "1");
    folder.script("gen", "echo 500").script("ref", "cat").script("valid", "grep -q '^[0-9]*$'");
    let tools = ["--generator", "gen", "--reference", "ref", "--validator", "valid"];
    let stress = |more: &[&str]| {
        folder.casejudge(&[&["stress", "suite", "digits.c"], &tools[..], more].concat())
    };
    stress(&[]).exits(1).says("Shrunk").says(FOUND);
    stress(&["--no-diagnose"]).exits(1).never_says(FOUND);
}

#[test]
fn a_transcript_ends_at_the_rejection() {
    let folder = Folder::new();
    folder.write("suite/1.in", "").write("suite/problem.toml", "protocol = 'simple'");
    // A shell reads no further than the line that it needs.
    folder.script("judge", "read a; echo more; read b; echo wrong; sleep 0.2; exit 1");
    let talk = "echo first; read a; echo second";
    folder.script("lingers", &format!("{talk}; read b; yes late | head -n 50000; sleep 5"));
    folder.script("leaves", &format!("{talk}; read b; yes late | head -n 100"));
    for program in ["lingers", "leaves"] {
        let said = folder.judge(&["suite", program, "--interactor", "judge", "-t", "10"]);
        let json = said.gives("WA").json();
        let transcript = &json["runs"][0]["cases"][0]["detail"]["transcript"]["text"];
        assert_eq!(transcript, "> first\n< more\n> second\n< wrong\n", "{program}");
    }
    // This one reads ahead, so all that is known is that the flood started at `1`.
    folder.script("judge", "echo go; cat > /dev/null; exit 1").script("floods", "read a; seq 500");
    let said = folder.judge(&["suite", "floods", "--interactor", "judge", "-t", "10"]);
    said.gives("WA").says(r" go\n> 1\n> 2\n").says(r"> 10\n…\n").never_says("> 500");
}
