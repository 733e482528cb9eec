//! What the judge is told but no report shows.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use proptest::prelude::*;
use tempfile::TempDir;

use super::discover::discover;
use crate::files::platform::symlink;
use crate::formats::problem_toml::read_languages;
use crate::settings::ProgramSpec;

/// A folder of these files, and its real path.
fn folder(files: &[(&str, &str)]) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let real = folder.path().canonicalize().unwrap();
    for (name, content) in files {
        fs::create_dir_all(real.join(name).parent().unwrap()).unwrap();
        fs::write(real.join(name), content).unwrap();
    }
    (folder, real)
}

#[test]
fn every_real_place_of_a_case_is_secret() {
    let (_folder, top) = folder(&[("s/a/1.in", ""), ("file/1.out", ""), ("folder/b/2.in", "")]);
    symlink("../../file/1.out", top.join("s/a/1.out")).unwrap();
    symlink("../folder", top.join("s/more")).unwrap();
    symlink("s", top.join("alias")).unwrap();
    let found = discover(&top.join("alias"), Default::default()).unwrap();
    assert_eq!(found.suites[0].secret, ["file", "folder/b", "s", "s/a"].map(|name| top.join(name)));
}

#[test]
fn a_package_names_its_validators_and_their_arguments() {
    let group =
        "score_aggregation: min\noutput_validator_args: [a b]\ninput_validator_args: {size: [5]}";
    let (_folder, top) = folder(&[
        ("problem.yaml", "problem_format_version: 2025-09\ntype: [scoring, interactive]"),
        ("output_validator/talk.cpp", ""),
        ("output_validator/talk.h", ""),
        ("input_validators/size.py", ""),
        ("input_validators/form.ctd", ""),
        ("data/secret/test_group.yaml", group),
        ("data/secret/1.in", ""),
    ]);
    let suite = &discover(&top, Default::default()).unwrap().suites[0];
    assert_eq!(suite.settings.interactor, Some(ProgramSpec::Path(top.join("output_validator"))));
    let ([grammar, program], rules) = (&suite.validators[..], &suite.rules[suite.cases[0].rules])
    else {
        panic!()
    };
    assert_eq!(program.path, top.join("input_validators/size.py"));
    assert_eq!(rules.validator_arguments[&program.path], [["5"]]);
    assert!(
        matches!(grammar.kind, crate::suite::ValidatorKind::Grammar { .. })
            && rules.validator_arguments[&grammar.path][0].is_empty()
    );
    assert_eq!(rules.checker_arguments, ["a b"]);
    assert_eq!(rules.full_score, Some(100.0));
}

#[test]
fn a_file_of_languages_holds_nothing_else() {
    let good = "[language.go]\nextensions = ['.go']\nextra_time = '2s'\nextra_memory = 0";
    let (_folder, top) = folder(&[("good", good), ("bad", "time_limit = 1")]);
    let go = &read_languages(&top.join("good")).unwrap()["go"];
    assert_eq!(go.extensions, Some(vec!["go".to_owned()]));
    assert_eq!((go.extra_time, go.extra_memory), (Some(Duration::from_secs(2)), Some(0)));
    assert!(read_languages(&top.join("bad")).unwrap_err().to_string().contains("`time_limit`"));
}

proptest! {
    #![proptest_config(crate::seeded(100))]

    #[test]
    fn no_numbered_file_is_dropped_in_silence(
        names in prop::collection::btree_set(r"(in/|out/)?(input|output|가)?[12]\.(in|IN|out|ans)", 1..6),
    ) {
        let files: Vec<_> = names.iter().map(|name| (&**name, &**name)).collect();
        let (_folder, top) = folder(&files);
        let told = match discover(&top, Default::default()) {
            Ok(found) => format!("{found:?}"),
            Err(error) => error.to_string(),
        };
        if !told.contains("would both be") {
            for name in &names {
                prop_assert!(told.contains(top.join(name).to_str().unwrap()), "{name}: {told}");
            }
        }
    }
}
