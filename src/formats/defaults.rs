//! What every loader starts from.

use std::path::PathBuf;

use super::{plain, submissions};
use crate::settings::Layer;
use crate::suite::{Case, CaseRules, Suite};

/// Returns a suite for a loader to add to. Discovery gives it its root, name and secret paths.
pub(super) fn suite_of(cases: Vec<Case>, settings: Layer) -> Suite {
    Suite {
        name: String::new(),
        root: PathBuf::new(),
        settings,
        groups: Vec::new(),
        grader: None,
        procedure: Default::default(),
        is_manual: false,
        script: None,
        tree: None,
        constants: None,
        cases,
        tests: None,
        stand_ins: Vec::new(),
        names_hide_below: None,
        rules: vec![CaseRules::default()],
        validators: Vec::new(),
        checks: Default::default(),
        generation: Vec::new(),
        read_examples: |root| submissions::read(root, submissions::Strictness::Lenient),
        new_answer_path: plain::answer_files::new_answer_path,
        advice_on_stray_file: plain::answer_files::advice_on_stray_file,
        folders_share_inputs: false,
        secret: Vec::new(),
        gaps: Vec::new(),
        unpacked: None,
    }
}

/// A script's setup after which C, C++ and Python hold back nothing that they print.
pub(super) const UNBUFFERED: &str =
    "export PYTHONUNBUFFERED=1 $(stdbuf -o0 env | grep -E '^(_STDBUF_O|LD_PRELOAD)=')";
