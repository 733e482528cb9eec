//! A suite's unit tests as neutral data.

use std::path::PathBuf;
use std::sync::Arc;

use super::Framework;
use crate::files::text::names::stem;
use crate::files::{Digest, clean};
use crate::model::Script;

#[derive(Clone, Debug, Default)]
pub(crate) struct UnitTests {
    pub sources: Vec<TestFile>,
    /// With those that are switched off.
    pub tests: Vec<Test>,
    /// What the suite adds to a submission, the sources among it.
    pub files: Vec<SuiteFile>,
    /// The names of the files that the tests expect of a submission, as far as that is known.
    pub wanted: Vec<String>,
    /// The suite's sources that submissions do not get, since they may be the solution.
    pub withheld: Vec<String>,
    /// The folder within a submission that the suite's files lie in, with its closing slash.
    pub folder: String,
    /// The glob of the JUnit XML that the suite's own command writes.
    pub report: Option<String>,
    /// The suite has no other cases, so a submission need not be a program.
    pub stand_alone: bool,
    /// There are none until it is known which tests are hidden.
    pub parts: Vec<Part>,
    /// The sources whose visible tests cannot run apart from hidden ones.
    pub mixed: Vec<String>,
}

/// A source that holds tests.
#[derive(Clone, Debug)]
pub(crate) struct TestFile {
    /// The name of one of the suite's files.
    pub name: String,
    pub framework: &'static Framework,
    /// The shell lines around its run, in which [`UnitTests::RUN`] starts the tests.
    pub script: Option<Script>,
}

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub(crate) struct Test {
    /// An index into the sources.
    pub source: usize,
    /// What its harness calls it.
    pub id: String,
    /// Its name within its file.
    pub name: String,
    /// What stands in the place of that name if it is hidden, where the name quotes parameters.
    pub plain_name: Option<String>,
    /// Its docstring or display name.
    pub description: Option<String>,
    pub is_off: bool,
    pub is_hidden: bool,
    /// A report has it only if the suite's hidden files are there.
    pub is_in_hidden_file: bool,
    pub points: Option<f64>,
    /// What students read in the place of its failure.
    pub student_message: Option<String>,
    /// An index into the parts.
    pub part: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct SuiteFile {
    /// Its path within a submission.
    pub name: String,
    pub path: PathBuf,
    pub bytes: Arc<[u8]>,
    /// It is given only to a submission that has no file of its name.
    pub is_lent: bool,
    pub is_named_hidden: bool,
}

/// The visible tests of one source, or its hidden ones. They share a build and a process.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub source: usize,
    pub is_hidden: bool,
    pub files: Arc<[SuiteFile]>,
}

impl UnitTests {
    pub(crate) const RUN: &str = "eval \"$CASEJUDGE_TESTS\"";
    pub(crate) const RUN_VARIABLE: &str = "CASEJUDGE_TESTS";

    pub(crate) fn file(&self, source: usize) -> &SuiteFile {
        let name = &self.sources[source].name;
        self.files.iter().find(|file| file.name == *name).expect("a source is among the files")
    }

    /// Returns what the cases of a source are named after: its stem, or its path if stems clash.
    pub(crate) fn title(&self, source: usize) -> &str {
        let name = &self.sources[source].name;
        let alike = self.sources.iter().filter(|other| stem(&other.name) == stem(name));
        match name.rsplit_once('.') {
            Some((path, _)) if alike.count() > 1 => path.strip_prefix(&self.folder).unwrap_or(path),
            _ => stem(name),
        }
    }

    /// Covers all of them that can change a verdict. It is the same on every machine.
    pub(crate) fn digest(&self) -> anyhow::Result<String> {
        let mut digest = Digest::default();
        let sources =
            self.sources.iter().map(|file| (&file.name, file.framework.name, &file.script));
        let listed = (Vec::from_iter(sources), &self.tests, &self.wanted, &self.withheld);
        digest.add(serde_json::to_vec(&(listed, &self.report))?);
        for file in &self.files {
            digest.add_named(file.name.as_ref(), &file.bytes);
            digest.add([file.is_lent.into(), file.is_named_hidden.into()]);
        }
        Ok(digest.finish())
    }
}

impl SuiteFile {
    /// Returns a file of the judge's own.
    pub(crate) fn own(name: &str, bytes: impl AsRef<[u8]>) -> Self {
        let (name, bytes) = (format!("{}/{name}", super::OWN_FOLDER), bytes.as_ref().into());
        Self { name, path: PathBuf::new(), bytes, is_lent: false, is_named_hidden: false }
    }

    pub(crate) fn text(&self) -> String {
        String::from_utf8_lossy(&clean(&self.bytes)).into_owned()
    }

    pub(crate) fn with_text(&self, text: &str) -> Self {
        Self { bytes: text.as_bytes().into(), ..self.clone() }
    }
}
