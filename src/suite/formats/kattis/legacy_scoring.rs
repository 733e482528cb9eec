//! The legacy default grader, where a sum of groups gives the very same score.
//!
//! It grades each folder from its cases and subfolders, and a folder that is rejected scores nothing.

use anyhow::Result;

use super::data::{Folder, Inherited};
use super::problem::Package;
use super::scoring::{Part, inexpressible};
use super::yaml::Yaml;
use crate::model::Scoring;
use crate::settings::values::parse_amount;

#[derive(Clone, Copy, PartialEq)]
enum Total {
    Sum,
    Average,
    Min,
    Max,
}

#[derive(Clone, Copy, PartialEq)]
enum Rejected {
    ByAnyCase,
    Sometimes,
    Never,
}

/// One folder's way of grading.
struct Grader {
    total: Total,
    /// When the folder is rejected, given items that can be.
    rejected: Rejected,
    /// Judging stops at the first item that is rejected.
    breaks: bool,
    ignores_sample: bool,
}

struct Graded {
    parts: Vec<Part>,
    rejected: Rejected,
}

pub(super) fn parts(problem: &Package, data: &Folder) -> Result<Vec<Part>> {
    // The oldest packages keep these keys in problem.yaml.
    let key = if problem.yaml.get("scoring").is_some() { "scoring" } else { "grading" };
    let grading = problem.yaml.inner(key)?;
    if grading.text("objective")?.is_some_and(|objective| objective != "max") {
        return Err(inexpressible(&grading.shown, "an `objective` other than max"));
    }
    Ok(grade(problem, data, &Inherited::default().and(&grading))?.parts)
}

fn grade(problem: &Package, folder: &Folder, above: &Inherited) -> Result<Graded> {
    let inherited = above.and(&folder.yaml);
    let mut grader = Grader::read(&inherited)?;
    let mut items = Vec::new();
    for below in &folder.folders {
        let is_ignored = grader.ignores_sample && below.name == "sample";
        if is_ignored && !grader.breaks {
            continue;
        }
        let mut item = grade(problem, below, &inherited)?;
        if is_ignored && item.rejected == Rejected::Never {
            continue;
        }
        // It gives no points, but its failure still ends the judging.
        if is_ignored {
            item.parts.iter_mut().for_each(|part| part.points = 0.0);
            (grader.total, grader.rejected) = (Total::Sum, Rejected::ByAnyCase);
        }
        items.push(item);
    }
    let count = (items.len() + folder.cases.len()) as f64;
    if !folder.cases.is_empty() {
        let part = own_cases(problem, folder, &inherited, &grader)?;
        items.push(Graded { parts: vec![part], rejected: Rejected::ByAnyCase });
    }
    if grader.total == Total::Average {
        items.iter_mut().flat_map(|item| &mut item.parts).for_each(|part| part.points /= count);
    }
    grader.combine(&folder.name, items).ok_or_else(|| interdependent(&folder.yaml))
}

/// The cases directly in `folder`, as one part; their points are not yet averaged.
fn own_cases(
    problem: &Package,
    folder: &Folder,
    inherited: &Inherited,
    grader: &Grader,
) -> Result<Part> {
    let count = folder.cases.len() as f64;
    let each = if problem.validator_scores {
        let most = inherited.words("range")?.last().and_then(|most| parse_amount(most).ok());
        let most = most.ok_or_else(|| {
            inexpressible(&folder.yaml.shown, "a validator's score with no upper `range`")
        })?;
        if grader.total == Total::Sum { most / count } else { most }
    } else {
        inherited.parse("accept_score", parse_amount)?.unwrap_or(1.0)
    };
    let full_score = Some(each).filter(|&each| problem.validator_scores && each > 0.0);
    let adds = matches!(grader.total, Total::Sum | Total::Average);
    let is_strict = grader.rejected == Rejected::ByAnyCase;
    let scoring = if grader.total == Total::Min || count == 1.0 || each == 0.0 {
        if full_score.is_some() { Scoring::Min } else { Scoring::All }
    } else if is_strict && full_score.is_none() {
        Scoring::All
    } else if adds && !is_strict && !grader.breaks {
        Scoring::Each
    } else {
        return Err(interdependent(&folder.yaml));
    };
    let points = if adds { each * count } else { each };
    Ok(Part { name: folder.name.clone(), points, scoring, cases: folder.cases.clone(), full_score })
}

fn interdependent(yaml: &Yaml) -> anyhow::Error {
    inexpressible(
        &yaml.shown,
        "this mix of `grader_flags` and `on_reject`, where one result changes what another scores,",
    )
}

impl Grader {
    fn read(inherited: &Inherited) -> Result<Self> {
        if let Some((yaml, key)) = inherited.find(&["grading"])
            && yaml.text(key)?.as_deref() != Some("default")
        {
            return Err(inexpressible(&yaml.shown, "a custom grader"));
        }
        if let Some((yaml, key)) = inherited.find(&["reject_score"])
            && yaml.parse(key, parse_amount)? != Some(0.0)
        {
            return Err(inexpressible(&yaml.shown, "a `reject_score` other than 0"));
        }
        let breaks = inherited.parse("on_reject", |policy| match policy {
            "break" | "first_error" => Ok(true),
            "continue" | "grade" | "worst_error" => Ok(false),
            _ => Err("give break or continue".to_owned()),
        })?;
        let (mut total, mut always_accepts, mut accepts_any, mut ignores_sample) =
            (Total::Sum, false, false, false);
        if let Some((yaml, key)) = inherited.find(&["grader_flags"]) {
            for flag in yaml.words(key)? {
                match &*flag {
                    "sum" => total = Total::Sum,
                    "avg" => total = Total::Average,
                    "min" => total = Total::Min,
                    "max" => total = Total::Max,
                    "worst_error" | "first_error" | "no_errors" => always_accepts = false,
                    "always_accept" => always_accepts = true,
                    "accept_if_any_accepted" => accepts_any = true,
                    "ignore_sample" => ignores_sample = true,
                    _ => {
                        return Err(
                            yaml.invalid(key, &format!("the default grader has no flag {flag:?}"))
                        );
                    }
                }
            }
        }
        let rejected = match (always_accepts, accepts_any) {
            (true, _) => Rejected::Never,
            (_, true) => Rejected::Sometimes,
            _ => Rejected::ByAnyCase,
        };
        Ok(Self { total, rejected, breaks: breaks.unwrap_or(true), ignores_sample })
    }

    /// `None` if no sum of parts gives the folder's score.
    fn combine(&self, name: &str, items: Vec<Graded>) -> Option<Graded> {
        let all_are = |rejected| items.iter().all(|item| item.rejected == rejected);
        let rejected = match self.rejected {
            _ if all_are(Rejected::Never) => Rejected::Never,
            Rejected::ByAnyCase if !all_are(Rejected::ByAnyCase) => Rejected::Sometimes,
            rejected => rejected,
        };
        let adds = matches!(self.total, Total::Sum | Total::Average);
        let are_independent =
            all_are(Rejected::Never) || (self.rejected != Rejected::ByAnyCase && !self.breaks);
        let count = items.len();
        let parts: Vec<Part> = items.into_iter().flat_map(|item| item.parts).collect();
        if count <= 1 || (adds && are_independent) {
            return Some(Graded { parts, rejected });
        }
        // What is left must stand or fall as one.
        let first = parts.first().filter(|_| parts.len() == count)?;
        let is_all = parts.iter().all(|part| part.scoring == Scoring::All);
        let is_min = parts.iter().all(|part| {
            (part.scoring, part.points, part.full_score)
                == (Scoring::Min, first.points, first.full_score)
        });
        let points = parts.iter().map(|part| part.points);
        let points = match self.total {
            Total::Min if is_all || is_min => points.reduce(f64::min)?,
            _ if !is_all || rejected != Rejected::ByAnyCase => return None,
            Total::Max => points.reduce(f64::max)?,
            _ => points.sum(),
        };
        let cases = parts.iter().flat_map(|part| &part.cases).copied().collect();
        Some(Graded {
            parts: vec![Part { name: name.to_owned(), points, cases, ..*first }],
            rejected,
        })
    }
}
