//! What `grade` prints when it has marked a class.

use std::io::Write;

use crate::commands::grade::Graded;
use crate::model::Mistake;
use crate::model::summary::count_verdicts;
use crate::model::units::count;
use crate::report::safe_line;

pub(super) fn summarise(class: &[Graded<'_>], interrupted: bool) {
    let (marked, blank): (Vec<_>, Vec<_>) =
        class.iter().partition(|graded| graded.grade.score.is_some());
    let (judged, by_hand): (Vec<&Graded<'_>>, Vec<_>) =
        marked.iter().partition(|graded| graded.grade.judged_score.is_some());
    let mut counts = count_verdicts(judged.iter().map(|graded| graded.verdict()));
    counts.extend((!by_hand.is_empty()).then(|| format!("{} set by hand", by_hand.len())));
    counts.extend((!blank.is_empty()).then(|| format!("{} blank", blank.len())));
    say(&format!("{}: {}", count(marked.len(), "mark"), counts.join(", ")));
    let line = |graded: &&Graded<'_>| format!("{}: {}", graded.student.label(), graded.note());
    // Those whom an interruption left unjudged would bury the rest.
    let blank =
        blank.iter().filter(|graded| !interrupted || graded.runs().all(|run| run.total == 0));
    let (waiting, blank): (Vec<_>, Vec<_>) =
        blank.partition(|graded| graded.waits_only_for_manual());
    list("No mark; these need your attention", &Vec::from_iter(blank.into_iter().map(line)));
    if !waiting.is_empty() {
        say(&format!("\n{} to mark by hand, in report.html.", count(waiting.len(), "student")));
    }
    let noted = marked.iter().filter(|graded| !graded.grade.notes.is_empty());
    list("Marked, with a note", &Vec::from_iter(noted.map(line)));
}

pub(super) fn largest(mistakes: &[Mistake], names_exercise: bool) {
    const MOST_NAMED: usize = 3;
    let shared = Vec::from_iter(mistakes.iter().filter(|mistake| mistake.students.len() > 1));
    if !shared.is_empty() {
        say(&format!("\nThe largest of {}:", count(shared.len(), "shared mistake")));
    }
    for Mistake { students, exercise, summary, .. } in shared.into_iter().take(MOST_NAMED) {
        let place = if names_exercise { format!(" in {exercise}") } else { String::new() };
        say(&format!("  {} students{place}: {summary}", students.len()));
    }
}

pub(super) fn steps(steps: &[String]) {
    if !steps.is_empty() {
        say("\nTo upload:");
        steps.iter().zip(1..).for_each(|(step, number)| say(&format!("  {number}. {step}")));
    }
}

pub(super) fn list(heading: &str, items: &[String]) {
    if !items.is_empty() {
        say(&format!("\n{heading} ({}):", items.len()));
        items.iter().for_each(|item| say(&format!("  {item}")));
    }
}

/// One line, after a blank one if it starts with a line break.
pub(super) fn say(text: &str) {
    let (gap, line) = text.strip_prefix('\n').map_or(("", text), |line| ("\n", line));
    // The files are the result, so a closed pipe is no reason to stop.
    let _ = writeln!(std::io::stdout(), "{gap}{}", safe_line(line));
}
