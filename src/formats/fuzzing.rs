//! What must hold of the formats' readers for any text, for `src/fuzzing.rs`.

use std::fs;
use std::path::Path;

use super::discovery::discover::{DiscoveryOptions, discover};
use super::{cms, contest, polygon, tps};
use crate::settings::Layer;
use crate::suite::Case;

/// Each file of settings, with what must lie beside it to be read.
const SETTINGS: [(&str, &[(&str, &str)]); 14] = [
    ("problem.toml", &[]),
    ("1.args", &[]),
    ("1.run", &[]),
    ("task.yaml", &[("input/input0.txt", "1"), ("output/output0.txt", "1")]),
    ("problem.json", TPS),
    ("subtasks.json", TPS),
    ("solutions.json", TPS),
    ("init.yml", &[]),
    ("config.yaml", &[]),
    ("problem.yaml", KATTIS),
    ("data/secret/testdata.yaml", KATTIS),
    ("vpl_evaluate.cases", &[]),
    (".github/classroom/autograding.json", &[]),
    (".github/workflows/classroom.yml", &[]),
];
const TPS: &[(&str, &str)] = &[
    (
        "problem.json",
        r#"{"name": "a", "type": "Batch", "has_grader": false, "has_checker": false}"#,
    ),
    ("subtasks.json", r#"{"subtasks": {"a": {"score": 1}}}"#),
    ("gen/data", "@subtask a\ncopy ../1.in"),
];
const KATTIS: &[(&str, &str)] =
    &[("problem.yaml", "type: scoring"), ("data/secret/1.in", "1"), ("data/secret/1.ans", "1")];

/// The first byte chooses a file of settings, and the rest is its text. Nothing is run.
pub(crate) fn check_settings(bytes: &[u8]) {
    let Some((&choice, text)) = bytes.split_first() else { return };
    let (name, others) = SETTINGS[usize::from(choice) % SETTINGS.len()];
    let root = tempfile::tempdir().expect("a scratch folder");
    let write = |name: &str, text: &[u8]| {
        let path = root.path().join(name);
        fs::create_dir_all(crate::files::folder_of(&path)).expect("room");
        fs::write(path, text).expect("room");
    };
    // Plain cases would win over a course system's file.
    if !name.starts_with(['.', 'v']) {
        ["1.in", "1.out"].iter().for_each(|name| write(name, b"1"));
    }
    others.iter().for_each(|(name, text)| write(name, text.as_bytes()));
    write(name, text);
    for suite in discover(root.path(), DiscoveryOptions::default()).unwrap_or_default().suites {
        assert!(suite.cases.iter().all(|case| case.rules < suite.rules.len()));
        assert!(
            suite.cases.iter().flat_map(|case| case.group).all(|group| group < suite.groups.len())
        );
        let _ = suite.examples();
    }
}

/// Asserts what must hold of any text that the contest formats take for their list of cases.
pub(crate) fn check_lists_of_cases(text: &str) {
    if let Ok(recipe) = cms::gen_file::parse(text) {
        let own = recipe.subtasks.iter().flat_map(|subtask| &subtask.cases[..subtask.own]);
        assert!(recipe.subtasks.is_empty() || own.copied().eq(0..recipe.inputs.len()));
    }
    if let Ok(data) = tps::data::parse(text, false) {
        let held = std::collections::BTreeSet::from_iter(
            data.testsets.iter().flat_map(|testset| &testset.tests),
        );
        assert!(held.into_iter().copied().eq(0..data.tests.len()));
    }
    let root = Path::new("/nonexistent");
    if let Ok(draft) = polygon::read(&contest::Package::at(root), text, &Layer::default()) {
        assert!(draft.suite.cases.iter().flat_map(Case::files).all(|file| file.starts_with(root)));
    }
}
