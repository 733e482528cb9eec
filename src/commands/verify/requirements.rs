//! Whether an example program's run meets a requirement.

use self::Shortfall::{Broken, Unknown, Unmet};
use crate::model::Verdict::{self, Ac, Mle, Ole, Re, Tle, Wa};
use crate::model::summary::show_points;
use crate::model::{Group, Run};
use crate::suite::Requirement;

/// Every verdict of a program that ran.
const ANY: &[Verdict] = &[Ac, Wa, Tle, Re, Mle, Ole];

/// How a run falls short of a requirement.
pub(super) enum Shortfall {
    Broken(String),
    /// Other cases could make up for it.
    Unmet(String),
    Unknown(String),
}

impl Requirement {
    pub(super) fn admits_compile_error(&self) -> bool {
        self.required.as_deref() == Some(&[Verdict::Ce])
            || self.overall.as_ref().is_some_and(|verdicts| verdicts.contains(&Verdict::Ce))
    }

    pub(super) fn is_about(&self, case: &str) -> bool {
        self.part.as_ref().is_none_or(|part| (part.holds)(case))
    }

    pub(super) fn shortfall(&self, run: &Run) -> Option<Shortfall> {
        let part = self.part.as_ref();
        let cases = || run.cases.iter().filter(|case| self.is_about(&case.name));
        let codes =
            |all: &[Verdict]| Vec::from_iter(all.iter().map(|verdict| verdict.code())).join(" or ");
        if let Some(overall) =
            self.overall.as_ref().filter(|verdicts| !verdicts.contains(&run.verdict))
        {
            let (wanted, got) = (codes(overall), run.verdict);
            return Some(Unmet(format!("must get {wanted}, not {got}")));
        }
        let place = part.map(|part| format!(" in {}", part.name)).unwrap_or_default();
        let permitted = self.permitted.as_deref().unwrap_or(ANY);
        if let Some(case) = cases().find(|case| !permitted.contains(&case.verdict)) {
            let (verdict, name, why) = (case.verdict, &case.name, case.headline());
            return Some(Broken(format!("must not get {verdict}{place}; {name}: {why}")));
        }
        let required = self.required.as_deref().unwrap_or(ANY);
        // A checker's own points can fall short although every case passes.
        let may_all_pass = self.is_partial && cases().any(|case| case.checker_points.is_some());
        if !may_all_pass && !cases().any(|case| required.contains(&case.verdict)) {
            let codes = codes(required);
            return Some(Unmet(match cases().next() {
                Some(_) => format!("no case{place} gives it {codes}"),
                None => format!("there is no case{place}"),
            }));
        }
        if self.is_partial && !run.score.is_some_and(|own| 0.0 < own && own < run.max_score) {
            let points = show_points(run.score, run.max_score);
            return Some(Unmet(format!("must earn some points but not all, not {points}")));
        }
        if let Some([least, most]) = self.score {
            let group = |name| Group::all(&run.groups).find(|group| group.name == name)?.score;
            let scored = part.filter(|part| !part.has_whole_score).map(|part| part.name.as_str());
            let Some(score) = scored.map_or(run.score, group) else {
                return Some(Unknown(format!("`score`{place}: that is no scored group")));
            };
            if !(least - 1e-6..=most + 1e-6).contains(&score) {
                let text = format!("must score from {least} to {most}{place}, not {score}");
                return Some(Unmet(text));
            }
        }
        self.unchecked.clone().map(Unknown)
    }
}
