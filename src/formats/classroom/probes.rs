//! Making a step's own command show that the teacher's tests ran.

use std::path::PathBuf;

use super::commands::commands;
use crate::frameworks::{Harness, probe};
use crate::model::Probing;
use crate::suite::{Case, Part, Source};

/// The teacher's files with a probe in each that holds tests, and the files that the probes need.
pub(super) struct Probes {
    files: Vec<(PathBuf, Source)>,
    /// The files that were changed.
    originals: Vec<PathBuf>,
}

impl Probes {
    pub(super) fn new(given: &[(PathBuf, Source)]) -> Self {
        let (mut files, mut originals) = (given.to_vec(), Vec::new());
        for (name, source) in &mut files {
            let (name, Some(path)) = (name.to_string_lossy(), source.path().cloned()) else {
                continue;
            };
            // A source in a legacy encoding stays as it is.
            let bytes = Harness::of(&name).and_then(|_| crate::files::read_text_file(&path).ok());
            let text = bytes
                .and_then(|bytes| String::from_utf8(crate::files::clean(&bytes).into_owned()).ok());
            if let Some(probed) = text.and_then(|text| probe::add_to(&name, &text)) {
                *source = Source::Text(probed.into());
                originals.push(path);
            }
        }
        let own = [probe::FOR_PYTHON, probe::DESCRIBER];
        files.extend(own.map(|(name, text)| (name.into(), Source::Text(text.into()))));
        Self { files, originals }
    }

    pub(super) fn have(&self, harness: Harness) -> bool {
        self.originals.iter().any(|path| Harness::of(&path.to_string_lossy()) == Some(harness))
    }

    /// Gives a case the files, unless none has a probe.
    pub(super) fn add_to(&self, case: &mut Case, command: &str) -> bool {
        let Some(script) = case.invocation.script.as_mut().filter(|_| !self.originals.is_empty())
        else {
            return false;
        };
        let words = commands(command).concat();
        let calls = |runners: &[&str]| {
            words.iter().any(|word| runners.iter().any(|runner| word.ends_with(runner)))
        };
        // The program may exit before any test is loaded, as through a conftest.py that imports it.
        let is_sure = (self.have(Harness::Python)
            && calls(&["pytest", "unittest"])
            && !calls(&["--version", "--doctest-modules", "--collect-only"]))
            || (self.have(Harness::Java)
                && calls(&[
                    "JUnitCore",
                    "ConsoleLauncher",
                    "--scan-class-path",
                    "--scan-classpath",
                ]));
        script.probing = if is_sure { Probing::Always } else { Probing::IfAnyRun };
        case.invocation.files.extend_from_slice(&self.files);
        case.read_from.extend(self.originals.iter().map(|path| (Part::Invocation, path.clone())));
        true
    }
}
