//! Holds the groups made of a legacy package to a plain model of the default grader.

use std::fs;
use std::path::Path;

use proptest::prelude::*;
use proptest::sample::select;

use crate::model::{CaseResult, Verdict};
use crate::suite::discover;

#[derive(Clone, Debug)]
struct Folder {
    total: &'static str,
    verdict: &'static str,
    on_reject: &'static str,
    accept_score: u8,
    /// Whether each case passes.
    cases: Vec<bool>,
    folders: Vec<Folder>,
}

fn folder(folders: impl Strategy<Value = Vec<Folder>>) -> impl Strategy<Value = Folder> {
    let flags = (
        select(&["sum", "sum", "avg", "min", "max"][..]),
        select(&["worst_error", "always_accept", "accept_if_any_accepted"][..]),
        select(&["break", "continue", "continue"][..]),
    );
    let cases = prop::collection::vec(prop::bool::weighted(0.7), 1..3);
    (flags, 0..4u8, cases, any::<bool>(), folders).prop_map(
        |((total, verdict, on_reject), accept_score, mut cases, is_mixed, folders)| {
            cases.retain(|_| is_mixed || folders.is_empty());
            Folder { total, verdict, on_reject, accept_score, cases, folders }
        },
    )
}

impl Folder {
    fn write(&self, path: &Path) {
        let Self { total, verdict, on_reject, accept_score, .. } = self;
        let yaml = format!(
            "grader_flags: {total} {verdict}\non_reject: {on_reject}\naccept_score: {accept_score}"
        );
        fs::create_dir_all(path).unwrap();
        fs::write(path.join("testdata.yaml"), yaml).unwrap();
        for (index, passes) in self.cases.iter().enumerate() {
            fs::write(path.join(format!("{index}-{passes}.in")), "").unwrap();
        }
        for (index, folder) in self.folders.iter().enumerate() {
            folder.write(&path.join(format!("group{index}")));
        }
    }

    /// The score, unless the folder is rejected.
    fn grade(&self) -> Option<f64> {
        let cases = self.cases.iter().map(|passes| passes.then_some(self.accept_score.into()));
        let mut results: Vec<_> = cases.chain(self.folders.iter().map(Self::grade)).collect();
        if let (Some(first), "break") = (results.iter().position(Option::is_none), self.on_reject) {
            results.truncate(first + 1);
        }
        let scores = results.iter().map(|result| result.unwrap_or(0.0));
        let score = match self.total {
            "sum" => scores.sum(),
            "avg" => scores.sum::<f64>() / results.len() as f64,
            "min" => scores.reduce(f64::min)?,
            _ => scores.reduce(f64::max)?,
        };
        let is_accepted = match self.verdict {
            "always_accept" => true,
            "accept_if_any_accepted" => results.iter().any(Option::is_some),
            _ => results.iter().all(Option::is_some),
        };
        is_accepted.then_some(score)
    }
}

proptest! {
    #![proptest_config(crate::seeded(60))]

    #[test]
    fn a_package_is_refused_or_scored_as_the_grader_would(
        secret in folder(prop::collection::vec(folder(Just(Vec::new())), 0..3)),
    ) {
        let package = tempfile::tempdir().unwrap();
        fs::write(package.path().join("problem.yaml"), "type: scoring").unwrap();
        secret.write(&package.path().join("data/secret"));
        let suite = match discover(package.path(), Default::default()) {
            Ok(mut found) => found.suites.remove(0),
            Err(error) => {
                prop_assert!(error.to_string().contains("`on_reject`"), "{error}");
                return Err(TestCaseError::reject("refused"));
            }
        };
        let mut score = 0.0;
        for (index, group) in suite.groups.iter().enumerate() {
            let cases = suite.cases.iter().filter(|case| case.group == Some(index));
            let verdicts = cases.map(|case| if case.name.ends_with("true") { Verdict::Ac } else { Verdict::Wa });
            let results: Vec<_> = verdicts.map(|verdict| CaseResult::new(String::new(), verdict, None)).collect();
            score += group.scoring.earned(group.points, results.iter());
        }
        prop_assert!((score - secret.grade().unwrap_or(0.0)).abs() < 1e-9, "{:?}", suite.groups);
    }
}
