//! Parting the visible tests from the hidden ones. A program can read whatever lies beside it, so
//! the visible ones get no file that only hidden ones need.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::sorting::{claim, reached};
use crate::frameworks::cpp::is_framework_file;
use crate::frameworks::{Harness, Part, SuiteFile, UnitTests, steers_a_framework};

/// The files in Python as the visible tests get them.
pub(super) struct Split {
    /// By their names. One that is absent has nothing that they need.
    pub texts: BTreeMap<String, String>,
    /// The sources that could not be cut down to their visible tests.
    pub mixed: Vec<String>,
}

pub(super) fn arrange(tests: &mut UnitTests, split: Option<Split>) {
    let active = tests.tests.iter().filter(|test| !test.is_off);
    // The visible parts come first, so that a failed build is told of by one of them.
    let kinds = BTreeSet::from_iter(active.map(|test| (test.is_hidden, test.source)));
    let kinds = Vec::from_iter(kinds);
    for test in &mut tests.tests {
        test.part = kinds.binary_search(&(test.is_hidden, test.source)).unwrap_or(usize::MAX);
    }
    let all = Arc::<[SuiteFile]>::from(&tests.files[..]);
    let visible = Arc::<[SuiteFile]>::from(match &tests.report {
        Some(_) => of_report(tests),
        None => of_sources(tests, &kinds, split),
    });
    let part = |&(is_hidden, source): &(bool, usize)| {
        let has_source = visible.iter().any(|file| file.name == tests.sources[source].name);
        let files =
            if is_hidden || !(has_source || tests.report.is_some()) { &all } else { &visible };
        Part { source, is_hidden, files: files.clone() }
    };
    tests.parts = kinds.iter().map(part).collect();
}

fn of_report(tests: &mut UnitTests) -> Vec<SuiteFile> {
    let mut active = tests.tests.iter().filter(|test| !test.is_off);
    let has_visible = active.clone().any(|test| !test.is_hidden);
    let needs_all = active.clone().any(|test| !test.is_hidden && test.is_in_hidden_file);
    let stray = active.find(|test| test.is_hidden && (needs_all || !test.is_in_hidden_file));
    tests
        .mixed
        .extend(stray.filter(|_| has_visible).map(|test| format!("the file of {}", test.name)));
    tests.files.iter().filter(|file| needs_all || !file.is_named_hidden).cloned().collect()
}

fn of_sources(
    tests: &mut UnitTests,
    kinds: &[(bool, usize)],
    split: Option<Split>,
) -> Vec<SuiteFile> {
    let files = &tests.files;
    let sources = |is_hidden: bool| {
        let names = kinds
            .iter()
            .filter(move |kind| kind.0 == is_hidden)
            .map(|kind| &tests.sources[kind.1].name);
        BTreeSet::from_iter(
            names.filter_map(|name| files.iter().position(|file| file.name == *name)),
        )
    };
    let (open, hidden) = (sources(false), sources(true));
    let (of_visible, of_hidden) =
        (reached(files, open.iter().copied()), reached(files, hidden.iter().copied()));
    let is_source = |file: &SuiteFile| tests.sources.iter().any(|source| source.name == file.name);
    let (mut kept, mut mixed) =
        (Vec::new(), split.as_ref().map_or(Vec::new(), |split| split.mixed.clone()));
    for (at, file) in files.iter().enumerate() {
        let is_python = Harness::of(&file.name) == Some(Harness::Python);
        match split.as_ref().filter(|split| is_python && split.mixed.is_empty()) {
            Some(split) => {
                kept.extend(split.texts.get(&file.name).map(|text| file.with_text(text)))
            }
            None if Harness::of(&file.name).is_none() && !is_source(file) => {}
            // A source that nothing names may still be needed, as one with a `main` is.
            None if of_visible.contains(&at)
                || is_framework_file(&file.name)
                || !(of_hidden.contains(&at) || file.is_named_hidden || is_source(file)) =>
            {
                mixed.extend((hidden.contains(&at) && !is_python).then(|| file.name.clone()));
                kept.push(file.clone());
            }
            None => {}
        }
    }
    let code = |files: &mut dyn Iterator<Item = &SuiteFile>| {
        String::from_iter(files.filter(|file| !is_framework_file(&file.name)).map(SuiteFile::text))
    };
    let visible_code = code(&mut kept.iter());
    let shown = BTreeSet::from_iter(visible_code.lines());
    let hidden_code =
        code(&mut files.iter().filter(|file| Harness::of(&file.name).is_some() || is_source(file)));
    let hidden_code =
        Vec::from_iter(hidden_code.lines().filter(|line| !shown.contains(line))).join("\n");
    let data = files.iter().filter(|file| Harness::of(&file.name).is_none() && !is_source(file));
    kept.extend(
        data.filter(|file| {
            let (visible, hidden) =
                (claim(&visible_code, &file.name), claim(&hidden_code, &file.name));
            let is_tool =
                file.name.ends_with(".jar") || steers_a_framework(&file.name, || file.text());
            visible == 3 || (!file.is_named_hidden && (is_tool || visible >= hidden))
        })
        .cloned(),
    );
    tests.mixed = mixed;
    kept
}

impl UnitTests {
    /// Returns the files that students need to run the visible tests.
    pub(crate) fn handout(&self) -> Vec<SuiteFile> {
        let files =
            self.parts.iter().find(|part| !part.is_hidden).map_or(&[][..], |part| &part.files);
        let is_code = |file: &&SuiteFile| {
            Harness::of(&file.name).is_some()
                || self.sources.iter().any(|source| source.name == file.name)
        };
        let code = String::from_iter(files.iter().filter(is_code).map(SuiteFile::text));
        let is_needed = |file: &&SuiteFile| {
            self.report.is_some() || is_code(file) || !file.is_lent || claim(&code, &file.name) > 0
        };
        files.iter().filter(is_needed).cloned().collect()
    }
}
