//! The findings, for a terminal.

use unicode_width::UnicodeWidthStr;

use super::{Finding, Status};
use crate::model::units::count;
use crate::report::{BAD, BOLD, GOOD, NOTICE, hang, inert, paint};
use crate::suite::Suite;

const MOST_LINES: usize = 12;
const INDENT: usize = "  not checked  ".len();

pub(crate) fn draw(suites: &[(&Suite, Vec<Finding>)], refused: usize, width: usize) -> String {
    let mut drawing = String::new();
    for (suite, findings) in suites {
        let cases = count(suite.cases.len(), "case");
        drawing += &format!("{}: {cases}\n", paint(BOLD, inert(&suite.name)));
        drawing.extend(findings.iter().map(|finding| draw_finding(finding, width)));
        drawing.push('\n');
    }
    let all = || suites.iter().flat_map(|(_, findings)| findings);
    let [faults, errors, unchecked] = [Status::Fault, Status::Error, Status::Unchecked]
        .map(|status| all().filter(|finding| finding.status == status).count());
    let style = if faults + errors + refused == 0 { GOOD } else { BAD };
    let found = if faults == 0 { "No fault".to_owned() } else { count(faults, "fault") };
    let mut parts = vec![format!("{found} found")];
    parts.extend((errors > 0).then(|| count(errors, "error")));
    parts.extend((refused > 0).then(|| format!("{} refused", count(refused, "suite"))));
    parts.extend((unchecked > 0).then(|| format!("{unchecked} not checked")));
    format!("{drawing}{}\n", paint(style.bold(), parts.join(", ")))
}

fn draw_finding(finding: &Finding, width: usize) -> String {
    let (style, word) = match finding.status {
        Status::Ok => (GOOD, "ok"),
        Status::Note => (NOTICE, "note"),
        Status::Unchecked => (NOTICE, "not checked"),
        Status::Fault => (BAD.bold(), "FAULT"),
        Status::Error => (BAD.bold(), "ERROR"),
    };
    let blank = " ".repeat(INDENT);
    let mut label = format!("  {}{}", paint(style, word), &blank[2 + word.width()..]);
    let text = format!("{}: {}", finding.subject, finding.text.replace('\t', "    "));
    let mut drawing = String::new();
    for line in text.lines().take(MOST_LINES) {
        drawing += &hang(&label, INDENT, line, width);
        label.clone_from(&blank);
    }
    drawing
}
