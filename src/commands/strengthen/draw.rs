//! The findings in the terminal.

use std::collections::{BTreeMap, HashSet};

use super::suspects::{Origin, Suspect};
use super::{Findings, MOST_CASES};
use crate::files::text::excerpt;
use crate::model::CaseResult;
use crate::model::units::{abridged_list, count};
use crate::report::{BOLD, NOTICE, draw_failure, draw_message, paint, safe_line, wrap_beside};

const MOST_MUTANTS_A_HOLE: usize = 3;
const MOST_UNCONFIRMED: usize = 50;
const MOST_NAMES: usize = 30;
const MOST_DOUBTS: usize = 2;
const MOST_LINES: usize = 8;

pub(crate) fn draw(findings: &Findings, width: usize) -> String {
    let Findings { holes, undefined, survivors, .. } = findings;
    let sentence = |text: &str| wrap_beside("", text, width);
    let mut drawing = String::new();
    for (at, hole) in holes.iter().enumerate() {
        let (first, result) = &hole.suspects[0];
        let needs = if first.recipe.has_checks { ", under sanitizers" } else { "" };
        let name = format!("hole {}{needs}", at + 1).into();
        drawing += &format!("\n{}", draw_failure(&CaseResult { name, ..result.clone() }, width));
        if result.detail.as_ref().is_none_or(|detail| detail.diff.is_none()) {
            let answer = excerpt::head(hole.solved.answer.reader(), MOST_LINES + 1).text;
            drawing += &format!(
                "\n  the reference's answer:\n{}",
                draw_message(&answer, MOST_LINES, width)
            );
        }
        drawing += "\n  passes the suite, and fails here:\n";
        drawing += &draw_suspects(
            hole.suspects.iter().map(|(suspect, _)| suspect),
            MOST_MUTANTS_A_HOLE,
            width,
        );
    }
    if !undefined.is_empty() {
        drawing += &format!("\n{}\n", paint(BOLD, "Undefined behaviour on the suite's own cases:"));
    }
    for (suspect, result) in undefined.iter().take(MOST_CASES) {
        drawing += &draw_suspects([suspect].into_iter(), 1, width);
        drawing += &wrap_beside(
            "      ",
            &format!("on {}: {}", result.name, result.hints().next().unwrap_or(result.headline())),
            width,
        );
    }
    drawing += &draw_doubts(findings, width);
    if let Some(obstacle) = findings.obstacle.filter(|_| !survivors.is_empty()) {
        let title = format!(
            "Unconfirmed: these pass the suite, and may be right. No input is searched for, since {obstacle}."
        );
        drawing += &format!(
            "\n{}{}",
            sentence(&title),
            draw_suspects(survivors.iter(), MOST_UNCONFIRMED, width)
        );
    }
    drawing + "\n" + &String::from_iter(summary(findings).iter().map(|line| sentence(line)))
}

fn draw_suspects<'a>(all: impl Iterator<Item = &'a Suspect>, most: usize, width: usize) -> String {
    let (mut names, mut mutants) = (Vec::new(), Vec::new());
    for suspect in all {
        match &suspect.origin {
            Origin::People(own) => names.extend(own.iter().map(String::as_str)),
            Origin::Trusted(name) => names.push(name.trim_end_matches(',')),
            Origin::Mutant { place, old_line, change } => {
                let place = format!("    {}  ", safe_line(place));
                let arrow = format!("{:>1$}", "→ ", place.chars().count());
                mutants.push(
                    wrap_beside(&place, old_line, width) + &wrap_beside(&arrow, change, width),
                );
            }
        }
    }
    let mut drawing = String::from_iter(
        (!names.is_empty())
            .then(|| wrap_beside("    ", &abridged_list(names.iter(), MOST_NAMES), width)),
    );
    let more = mutants.len().saturating_sub(most);
    drawing.extend(mutants.into_iter().take(most));
    drawing.extend((more > 0).then(|| format!("    and {}\n", count(more, "more mutant"))));
    drawing
}

fn draw_doubts(findings: &Findings, width: usize) -> String {
    let mut doubts = Vec::from_iter(&findings.doubts);
    doubts.sort_by_key(|doubt| doubt.input.len());
    let mut by_kind = BTreeMap::new();
    doubts.into_iter().for_each(|doubt| _ = by_kind.entry(doubt.result.is_some()).or_insert(doubt));
    let mut drawing = String::new();
    for doubt in by_kind.values().take(MOST_DOUBTS) {
        drawing += &format!(
            "\n{}\n",
            paint(NOTICE, "The reference or the validator may be wrong. On this valid input,")
        );
        drawing += &draw_message(&doubt.reason, MOST_LINES, width);
        drawing += &match &doubt.result {
            Some(result) => {
                draw_failure(&CaseResult { name: "in doubt".into(), ..result.clone() }, width)
            }
            None => format!(
                "  input:\n{}",
                draw_message(
                    &excerpt::head(&doubt.input[..], MOST_LINES + 1).text,
                    MOST_LINES,
                    width
                )
            ),
        };
    }
    drawing
}

fn summary(findings: &Findings) -> Vec<String> {
    let Findings { mutants, people, caught, holes, .. } = findings;
    let weight =
        |suspects: &mut dyn Iterator<Item = &Suspect>| suspects.map(Suspect::weight).sum::<usize>();
    let passing = weight(&mut findings.survivors.iter());
    let kinds =
        [(*mutants, "mutant"), (*people, "program")].into_iter().filter(|&(number, _)| number > 0);
    let kinds = Vec::from_iter(kinds.map(|(number, noun)| count(number, noun))).join(" and ");
    let mut lines = vec![format!(
        "The suite is passed by {passing} of {}.",
        if kinds.is_empty() { "no program that builds" } else { &kinds }
    )];
    lines.extend((findings.untried > 0).then(|| {
        format!("The time did not reach {} more; --search-time gives more.", findings.untried)
    }));
    lines.extend(findings.notes.iter().cloned());
    if findings.obstacle.is_some() {
        return lines;
    }
    let in_holes =
        |most| holes.iter().take(most).flat_map(|hole| &hole.suspects).map(|(suspect, _)| suspect);
    let exposed = weight(&mut in_holes(usize::MAX));
    if passing > 0 {
        lines.push(format!(
            "A search of {} exposed {exposed} of those.",
            count(findings.inputs, "valid input")
        ));
    }
    let doubted = HashSet::<_>::from_iter(findings.doubts.iter().map(|doubt| &doubt.input)).len();
    lines.extend(
        (doubted > 0).then(|| format!("In doubt, and left out: {}.", count(doubted, "input"))),
    );
    if holes.is_empty() {
        lines.push("No hole was found.".to_owned());
        let cases = count(findings.cases.len(), "new case");
        lines.extend(findings.has_cases().then(|| {
            format!("The suite is small, though; {cases} would add kinds of input that it lacks.")
        }));
        return lines;
    }
    let (wrong, now) = (
        caught + exposed,
        caught + weight(&mut in_holes(MOST_CASES).filter(|suspect| !suspect.recipe.has_checks)),
    );
    lines.push(format!(
        "{}. Of {wrong} wrong programs the suite catches {}%, and with {} {}%.",
        count(holes.len(), "hole"),
        100 * caught / wrong,
        count(findings.cases.len(), "new case"),
        100 * now / wrong
    ));
    let further = findings.cases.len().saturating_sub(holes.len());
    lines.extend((further > 0).then(|| {
        "Beside one for each hole, those are inputs of kinds that the suite lacks.".to_owned()
    }));
    lines.extend((holes.len() > MOST_CASES).then(|| {
        format!("Only the first {MOST_CASES} holes get a case; run it again for the rest.")
    }));
    if in_holes(usize::MAX).any(|suspect| suspect.recipe.has_checks) {
        lines.push("Some fail only if built with -fsanitize=address,undefined -fno-sanitize-recover=all among their language's flags.".to_owned());
    }
    lines
}
