//! The findings, for a terminal.

use unicode_width::UnicodeWidthStr;

use super::{Finding, Report, Status};
use crate::model::units::count;
use crate::report::{BAD, BOLD, GOOD, NOTICE, paint, safe_line, wrap_beside};

const MOST_LINES: usize = 12;
const INDENT: usize = "  not checked  ".len();

pub(crate) fn draw(reports: &[Report<'_>], refused: usize, width: usize) -> String {
    let mut drawing = String::new();
    for Report { suite, findings, .. } in reports {
        let cases = count(suite.cases.len(), "case");
        drawing += &format!("{}: {cases}\n", paint(BOLD, safe_line(&suite.name)));
        drawing.extend(findings.iter().map(|finding| draw_finding(finding, width)));
        drawing.push('\n');
    }
    let (is_sound, summary) = summary(reports, refused);
    format!("{drawing}{}\n", paint(if is_sound { GOOD } else { BAD }.bold(), summary))
}

/// Returns whether all is well, and a line that counts what is not.
pub(super) fn summary(reports: &[Report<'_>], refused: usize) -> (bool, String) {
    let all = || reports.iter().flat_map(|report| &report.findings);
    let [faults, errors, warnings, unchecked] =
        [Status::Fault, Status::Error, Status::Warning, Status::Unchecked]
            .map(|status| all().filter(|finding| finding.status == status).count());
    let found = if faults == 0 { "No fault".to_owned() } else { count(faults, "fault") };
    let mut parts = vec![format!("{found} found")];
    parts.extend((errors > 0).then(|| count(errors, "error")));
    parts.extend((warnings > 0).then(|| count(warnings, "warning")));
    parts.extend((refused > 0).then(|| format!("{} refused", count(refused, "suite"))));
    parts.extend((unchecked > 0).then(|| format!("{unchecked} not checked")));
    (faults + errors + refused == 0, parts.join(", "))
}

fn draw_finding(finding: &Finding, width: usize) -> String {
    let style = match finding.status {
        Status::Ok => GOOD,
        Status::Note | Status::Unchecked | Status::Warning => NOTICE,
        Status::Fault | Status::Error => BAD.bold(),
    };
    let word = finding.status.word();
    let blank = " ".repeat(INDENT);
    let mut label = format!("  {}{}", paint(style, word), &blank[2 + word.width()..]);
    let text = format!("{}: {}", finding.subject, finding.text.replace('\t', "    "));
    let mut drawing = String::new();
    for line in text.lines().take(MOST_LINES) {
        drawing += &wrap_beside(&label, line, width);
        label.clone_from(&blank);
    }
    drawing
}
