//! Grouping a class by what its programs do wrong.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::Graded;
use crate::check::symptom;
use crate::files::digest_of;
use crate::files::text::excerpt;
use crate::model::units::count;
use crate::model::{CaseResult, Mistake, Run, Verdict};

/// What the students of one mistake have in common.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
enum Sign<'a> {
    CompileError(String),
    /// Their values are right, and this is wrong with the way that they print them.
    Form(String),
    /// They fail these cases, each in this way.
    Faults(Faults<'a>),
    /// They fail just these cases, but no two in the same way, as with an uninitialised variable.
    Cases(Vec<(&'a str, Verdict)>),
}

type Faults<'a> = BTreeMap<&'a str, (Verdict, Option<&'a str>)>;

/// Returns the mistakes of every exercise, the commonest first. A student may have several.
pub(crate) fn find(class: &[Graded<'_>]) -> Vec<Mistake> {
    let mut mistakes = Vec::new();
    for exercise in 0..class.first().map_or(0, |graded| graded.exercises.len()) {
        let runs = Vec::from_iter(class.iter().map(|graded| &graded.exercises[exercise].run));
        for (sign, mut members) in groups(&runs) {
            let size = |&at: &usize| {
                class[at].exercises[exercise]
                    .submission
                    .files()
                    .map(|(_, bytes)| bytes.len())
                    .sum::<usize>()
            };
            members.sort_by_cached_key(size);
            let run = runs[members[0]];
            let shown = Vec::from_iter(run.cases.iter().filter(|case| sign.is_shown_by(case)));
            let is_hidden = run.hidden_test();
            let Some(example) = shown.iter().min_by_key(|case| (is_hidden(case), input_size(case)))
            else {
                continue;
            };
            mistakes.push(Mistake {
                id: digest_of(&(&run.suite, &sign)).unwrap_or_default().chars().take(12).collect(),
                exercise: run.suite.clone(),
                summary: sign.summary(example, &shown),
                case: example.name.to_string(),
                students: members.iter().map(|&at| class[at].student.id.clone()).collect(),
                members,
            });
        }
    }
    mistakes.sort_by_key(|mistake| Reverse(mistake.members.len()));
    mistakes
}

fn groups<'a>(runs: &[&'a Run]) -> BTreeMap<Sign<'a>, Vec<usize>> {
    let mut groups = BTreeMap::<_, Vec<usize>>::new();
    for (at, run) in runs.iter().enumerate().filter(|(_, run)| run.score.is_some()) {
        signs(run).into_iter().for_each(|sign| groups.entry(sign).or_default().push(at));
    }
    // From the narrowest up, since a program may have several of the class's mistakes.
    let all = groups.extract_if(.., |sign, _| matches!(sign, Sign::Faults(_)));
    let mut all =
        Vec::from_iter(all.filter_map(|(sign, members)| Some((sign.faults()?.clone(), members))));
    all.sort_by_key(|(faults, _)| faults.len());
    let mut simple = Vec::<(Faults<'a>, Vec<usize>)>::new();
    for (own, members) in all {
        let is_part =
            |part: &Faults<'_>| part.iter().all(|(case, fault)| own.get(case) == Some(fault));
        let parts = Vec::from_iter(simple.iter_mut().filter(|(part, _)| is_part(part)));
        if BTreeSet::from_iter(parts.iter().flat_map(|(part, _)| part.keys())).len() == own.len() {
            parts.into_iter().for_each(|(_, others)| others.extend(&members));
        } else {
            simple.push((own, members));
        }
    }
    let mut unexplained = BTreeMap::<_, Vec<_>>::new();
    for (own, members) in simple {
        if members.len() > 1 {
            groups.insert(Sign::Faults(own), members);
        } else {
            let cases = Vec::from_iter(own.iter().map(|(&case, &(verdict, _))| (case, verdict)));
            unexplained.entry(cases).or_default().push((Sign::Faults(own), members));
        }
    }
    for (cases, alike) in unexplained {
        // That programs fail most of the cases says nothing of why.
        if alike.len() > 1 && cases.len() * 2 <= runs[alike[0].1[0]].total {
            groups.insert(
                Sign::Cases(cases),
                alike.into_iter().flat_map(|(_, members)| members).collect(),
            );
        } else {
            groups.extend(alike);
        }
    }
    groups
}

fn signs(run: &Run) -> Vec<Sign<'_>> {
    if run.verdict == Verdict::Ce {
        return vec![Sign::CompileError(symptom::of_compile_error(
            run.message.as_deref().unwrap_or_default(),
        ))];
    }
    let (mut faults, mut forms) = (Faults::new(), BTreeMap::<_, BTreeSet<_>>::new());
    for case in run.cases.iter().filter(|case| case.verdict.is_failure()) {
        let symptom = case.symptom.as_deref();
        match symptom.and_then(|symptom| Some((symptom.form.as_ref()?, &symptom.extra))) {
            Some((form, extra)) => _ = forms.entry(form).or_default().insert(extra),
            None => {
                _ = faults.insert(
                    &case.name,
                    (case.verdict, symptom.and_then(|own| own.fault.as_deref())),
                )
            }
        }
    }
    let forms = forms.into_iter().map(|(form, extras)| match extras.len() {
        1 => Sign::Form(form.clone()),
        _ => Sign::Form(format!("{form}, which varies as debugging output does")),
    });
    forms.chain((!faults.is_empty()).then_some(Sign::Faults(faults))).collect()
}

impl<'a> Sign<'a> {
    fn faults(&self) -> Option<&Faults<'a>> {
        if let Self::Faults(faults) = self { Some(faults) } else { None }
    }

    fn is_shown_by(&self, case: &CaseResult) -> bool {
        match self {
            Self::CompileError(_) => true,
            Self::Form(form) => {
                let own = case.symptom.as_ref().and_then(|symptom| symptom.form.as_ref());
                own.is_some_and(|own| form.starts_with(own))
            }
            Self::Faults(faults) => faults.contains_key(&*case.name),
            Self::Cases(cases) => cases.contains(&(&case.name, case.verdict)),
        }
    }

    fn summary(&self, example: &CaseResult, cases: &[&CaseResult]) -> String {
        let others = match Vec::from_iter(cases.iter().filter(|case| case.name != example.name))[..]
        {
            [] => String::new(),
            [other] => format!(" and {}", other.name),
            ref others => format!(" and {}", count(others.len(), "other case")),
        };
        let about = example
            .description
            .iter()
            .map(|text| format!(" ({})", excerpt::shorten(text.as_bytes())));
        let (verdict, name) =
            (example.verdict, example.name.to_string() + &String::from_iter(about));
        // A crash's last words say more than its exit code.
        let stderr = example.detail.as_ref().and_then(|detail| detail.stderr.as_ref());
        let said = [example.headline()].into_iter().chain(stderr.map(|said| &*said.text));
        let error = said.filter(|_| verdict == Verdict::Re).find_map(symptom::error_name);
        match self {
            Self::CompileError(error) => format!("it does not compile: {error}"),
            Self::Form(form) => form.clone(),
            Self::Faults(_) => {
                format!("{verdict} on {name}{others}: {}", error.unwrap_or(example.headline()))
            }
            Self::Cases(_) => format!(
                "{verdict} on {name}{others}, each in another way, so the causes may differ"
            ),
        }
    }
}

fn input_size(case: &CaseResult) -> (bool, bool, usize) {
    let input = case.detail.as_ref().and_then(|detail| detail.input.as_ref());
    (
        case.detail.is_none(),
        input.is_some_and(|input| input.cut),
        input.map_or(0, |input| input.text.len()),
    )
}
