//! Holds the groups made of a legacy package to a plain model of problemtools' default grader.

use std::fs;
use std::path::Path;

use proptest::prelude::*;
use proptest::sample::select;

use crate::formats::discovery::discover::discover;
use crate::model::{CaseResult, Run, Verdict};

#[derive(Clone, Debug)]
struct TestPackage {
    total: &'static str,
    verdict: &'static str,
    on_reject: &'static str,
    accept_score: u8,
    reject_score: u8,
    ignores_sample: bool,
    /// Whether each case passes.
    cases: Vec<bool>,
    folders: Vec<TestPackage>,
}

fn folder(folders: impl Strategy<Value = Vec<TestPackage>>) -> impl Strategy<Value = TestPackage> {
    let flags = (
        select(&["sum", "sum", "avg", "min", "max"][..]),
        select(&["worst_error", "always_accept", "accept_if_any_accepted"][..]),
        select(&["break", "continue", "continue"][..]),
    );
    let cases = prop::collection::vec(prop::bool::weighted(0.7), 1..3);
    (flags, (0..4u8, select(&[0, 0, 0, 0, 0, 0, 0, 1][..])), cases, any::<bool>(), folders)
        .prop_map(
            |(
                (total, verdict, on_reject),
                (accept_score, reject_score),
                mut cases,
                is_mixed,
                folders,
            )| {
                cases.retain(|_| is_mixed || folders.is_empty());
                TestPackage {
                    total,
                    verdict,
                    on_reject,
                    accept_score,
                    reject_score,
                    ignores_sample: false,
                    cases,
                    folders,
                }
            },
        )
}

impl TestPackage {
    fn write(&self, path: &Path) {
        let Self { total, verdict, on_reject, accept_score, reject_score, .. } = self;
        let ignore = if self.ignores_sample { "ignore_sample" } else { "" };
        let yaml = format!(
            "grader_flags: {total} {verdict} {ignore}\non_reject: {on_reject}\naccept_score: {accept_score}\nreject_score: {reject_score}"
        );
        fs::create_dir_all(path).unwrap();
        fs::write(path.join("testdata.yaml"), yaml).unwrap();
        for (index, passes) in self.cases.iter().enumerate() {
            fs::write(path.join(format!("{index}-{passes}.in")), "").unwrap();
        }
        for (index, folder) in self.folders.iter().enumerate() {
            let name = if path.ends_with("data") {
                ["sample", "secret"][index]
            } else {
                &format!("group{index}")
            };
            folder.write(&path.join(name));
        }
    }

    /// Whether the folder is accepted, and its score.
    fn grade(&self) -> (bool, f64) {
        let points = |passes| if passes { self.accept_score } else { self.reject_score };
        let cases = self.cases.iter().map(|&passes| (passes, f64::from(points(passes))));
        let mut results: Vec<_> = cases.chain(self.folders.iter().map(Self::grade)).collect();
        if let (Some(first), "break") =
            (results.iter().position(|result| !result.0), self.on_reject)
        {
            results.truncate(first + 1);
        }
        if self.ignores_sample {
            results = results.split_off(results.len() - 1);
        }
        let scores = results.iter().map(|result| result.1);
        let score = match self.total {
            "sum" => scores.sum(),
            "avg" => scores.sum::<f64>() / results.len() as f64,
            "min" => scores.reduce(f64::min).unwrap(),
            _ => scores.reduce(f64::max).unwrap(),
        };
        let is_accepted = match self.verdict {
            "always_accept" => true,
            "accept_if_any_accepted" => results.iter().any(|result| result.0),
            _ => results.iter().all(|result| result.0),
        };
        (is_accepted, score)
    }
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn a_package_is_scored_as_the_grader_would(
        top in folder(Just(Vec::new())),
        ignores_sample in any::<bool>(),
        sample in folder(Just(Vec::new())),
        secret in folder(prop::collection::vec(folder(Just(Vec::new())), 0..3)),
    ) {
        let data = TestPackage { ignores_sample, cases: Vec::new(), folders: vec![sample, secret], ..top };
        let package = tempfile::tempdir().unwrap();
        fs::write(package.path().join("problem.yaml"), "type: scoring").unwrap();
        data.write(&package.path().join("data"));
        let suite = discover(package.path(), Default::default()).unwrap().suites.remove(0);
        let mut run = Run { groups: suite.groups.clone(), ..Run::new(String::new(), String::new()) };
        for case in &suite.cases {
            let verdict = if case.name.ends_with("true") { Verdict::Ac } else { Verdict::Wa };
            run.cases.push(CaseResult::new("", verdict, None));
            suite.label(case, run.cases.last_mut().unwrap());
        }
        run.summarize();
        let (is_accepted, score) = data.grade();
        let expected = if is_accepted { score } else { 0.0 };
        prop_assert!((run.score.unwrap() - expected).abs() < 1e-6, "{expected} {:?}", run.groups);
    }
}
