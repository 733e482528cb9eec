use serde_json::{Value, json};

use super::formats::read_junit;
use super::{fixture, report, saved};
use crate::support::Said;

const HOSTILE: &str = "::stop-commands::x ##[error]x ##vso[task.x] </script><img src=x> ]]> &lt; \
    \x1b[2J\0\x7f\u{9b}\u{202e}\u{ffff} ``` | \\| %0A\r::stop-commands::y\n  ::stop-commands::z\n````\n# big";

/// The fixture with hostile text before every text in it.
pub(super) fn hostile() -> Value {
    fn poison(value: &mut Value) {
        match value {
            Value::String(text) => text.insert_str(0, HOSTILE),
            Value::Array(items) => items.iter_mut().for_each(poison),
            Value::Object(fields) => fields
                .iter_mut()
                .filter(|(key, _)| !["verdict", "scoring"].contains(&key.as_str()))
                .for_each(|(_, value)| poison(value)),
            _ => {}
        }
    }
    let mut results = fixture();
    poison(&mut results);
    results
}

#[test]
fn no_format_can_command_a_terminal_or_a_ci_runner() {
    let all = hostile();
    let one = json!({"format": 1, "runs": [all["runs"][0]]});
    let formats = [
        ("--json", &all),
        ("--junit", &all),
        ("--markdown", &all),
        ("--html", &all),
        ("--gradescope", &one),
    ];
    for (width, (flag, results)) in (40..).step_by(23).zip(formats) {
        let folder = saved(results);
        let mut command =
            folder.command(&["report", "r.json", "-v", "--min-pass-rate=99", flag, "-"]);
        let said =
            Said::by(command.env("GITHUB_ACTIONS", "true").env("COLUMNS", width.to_string()));
        assert!(said.stdout.contains("stop-commands"), "{flag}");
        said.never_says("##[").never_says("##vso[").never_says("\u{202e}");
        for line in said.stdout.split('\n').chain(said.stderr.split('\n')) {
            assert!(!line.contains(char::is_control), "{flag}: {line:?}");
            let is_ours =
                line.starts_with("::error title=") || line.starts_with("::warning title=");
            assert!(is_ours || !line.trim_start().starts_with("::"), "{flag}: {line}");
        }
    }
}

#[test]
fn json_and_junit_carry_the_text() {
    assert_eq!(report(&hostile(), &["--json", "-"]).json(), hostile());
    let Some(cases) = read_junit(&hostile()) else { return };
    assert!(cases[0][0].as_str().unwrap().contains(r"</script><img src=x> ]]> &lt; \x1B[2J\x00"));
}

#[test]
fn markdown_keeps_the_text_inside_code() {
    let text = report(&hostile(), &["--markdown", "-"]).stdout;
    // What is left once each stretch of backticks has been closed by the next of its length.
    let (mut prose, mut open) = (Vec::new(), None);
    for stretch in text.as_bytes().chunk_by(|left, right| (*left == b'`') == (*right == b'`')) {
        match (open, stretch[0]) {
            (None, b'`') => open = Some(stretch.len()),
            (Some(length), b'`') if length == stretch.len() => open = None,
            (None, _) => prose.extend(stretch),
            _ => {}
        }
    }
    let prose = String::from_utf8(prose).unwrap();
    assert!(open.is_none() && !prose.contains("img") && !prose.contains("big"), "{prose}");
    let row = text.lines().find(|line| line.starts_with("| **WA**")).unwrap();
    assert_eq!(row.replace("\\|", "").matches('|').count(), 9, "{row}");
}
