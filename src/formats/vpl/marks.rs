//! From VPL's grade reductions to points. VPL starts at the full grade, takes off each failed
//! case's reduction, and stops at zero.

use anyhow::{Context, Result, ensure};

use super::parse::VplEntry;
use crate::files::visible;
use crate::formats::course::{case_name, give_points, group};
use crate::model::{ExitRule, Group, Script};
use crate::suite::{Case, Suite};

/// Thirds that are written as 33.33% still make a whole.
const ROUNDING: f64 = 0.001;

#[derive(Clone, Copy)]
enum Reduction {
    Share(f64),
    Points(f64),
}

/// `stated` is the activity's maximum grade, which Moodle keeps outside the file.
pub(super) fn add(
    suite: &mut Suite,
    entries: &[VplEntry],
    stated: Option<f64>,
    shown: &str,
) -> Result<()> {
    if entries.iter().all(|entry| entry.reduction.is_none()) {
        return Ok(());
    }
    let read = |entry: &VplEntry| {
        let Some(text) = &entry.reduction else {
            return Ok(Reduction::Share(1.0 / entries.len() as f64));
        };
        let number = text.trim_end_matches('%').trim().parse::<f64>().ok();
        let number =
            number.filter(|number| number.is_finite() && *number >= 0.0).with_context(|| {
                let (line, text) = (entry.line, visible(text));
                format!("{shown}:{line}: the grade reduction `{text}` must be like 1.5 or 20%")
            })?;
        let is_share = text.ends_with('%');
        Ok(if is_share { Reduction::Share(number / 100.0) } else { Reduction::Points(number) })
    };
    let reductions = entries.iter().map(read).collect::<Result<Vec<_>>>()?;
    let points_of = |full: f64| {
        reductions.iter().map(move |&reduction| match reduction {
            Reduction::Share(share) => share * full,
            Reduction::Points(points) => points,
        })
    };
    let adds_up = |full: &f64| (points_of(*full).sum::<f64>() - full).abs() <= full * ROUNDING;
    let has_only_shares = points_of(0.0).all(|points| points == 0.0);
    let full = stated.or(has_only_shares.then_some(100.0));
    let full = full.or([100.0, 10.0].into_iter().find(adds_up)).with_context(|| {
        format!(
            "{shown}: a grade reduction is in points, and the file does not say of how many; \
             write the activity's maximum grade as `points = N` in a problem.toml beside it"
        )
    })?;
    let total: f64 = points_of(full).sum();
    if adds_up(&full) {
        give_points(suite, points_of(full).map(|points| points * full / total));
    } else if total < full {
        // What no case can take away is earned by any program that builds.
        let mut case = Case::new(case_name(entries.len() + 1, "builds"), None, None);
        case.invocation.script =
            Some(Box::new(Script { line: "true".into(), ..Script::default() }));
        case.expectation.exit = Some(ExitRule::SUCCESS);
        suite.cases.push(case);
        give_points(suite, points_of(full).chain([full - total]));
    } else {
        // A case that takes the whole grade must pass for any other to count.
        let is_fatal = |points: &f64| *points >= full * (1.0 - ROUNDING);
        let rest: f64 = points_of(full).filter(|points| !is_fatal(points)).sum();
        ensure!(
            rest <= full * (1.0 + ROUNDING),
            "{shown}: the grade reductions below 100% add up to {:.0}% of the grade, and casejudge \
             can only share out 100%; lower them, or give the points in [[group]] tables of a \
             problem.toml",
            100.0 * rest / full
        );
        let name = if points_of(full).all(|points| is_fatal(&points)) { "all" } else { "required" };
        let left = if rest >= full * (1.0 - ROUNDING) { 0.0 } else { full - rest };
        suite.groups = vec![group(name, left)];
        for (case, points) in suite.cases.iter_mut().zip(points_of(full)) {
            case.group = Some(if is_fatal(&points) { 0 } else { suite.groups.len() });
            if !is_fatal(&points) {
                let share = if left == 0.0 { points * full / rest } else { points };
                let requires = vec![name.to_owned()];
                suite.groups.push(Group { requires, ..group(&case.name, share) });
            }
        }
    }
    Ok(())
}
