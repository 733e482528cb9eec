//! The crate as a library.

use crate::support::Folder;

#[test]
fn a_panic_costs_that_case_only() {
    let folder = Folder::new();
    folder.case("suite/1", "2", "4").case("suite/2", "two", "4").case("suite/3", "3", "7");
    let double = |input: &str| (2 * input.trim().parse::<i32>().expect("a number")).to_string();
    let summary = casejudge::judge(folder.path("suite"), double).unwrap();
    assert_eq!(Vec::from_iter(summary.verdicts()), [("1", "AC"), ("2", "JE"), ("3", "WA")]);
    assert!(!summary.all_passed());
    assert!(summary.to_string().contains("the solver panicked: a number"), "{summary}");
}

#[test]
fn a_checker_is_refused_rather_than_ignored() {
    let folder = Folder::new();
    folder.case("suite/1", "", "").script("suite/check", "exit 1");
    folder.write("suite/problem.toml", "checker = 'check'\nprotocol = 'simple'");
    let error = casejudge::judge(folder.path("suite"), str::to_owned).unwrap_err();
    assert!(error.to_string().contains("casejudge run"), "{error}");
}
