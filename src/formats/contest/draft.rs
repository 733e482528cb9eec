//! A suite while a package's loader fills it in.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::Package;
use crate::files::is_ignored_name;
use crate::formats::defaults::suite_of;
use crate::formats::loader::Loading;
use crate::formats::plain::pair;
use crate::formats::settings_file::MOST_CASES;
use crate::formats::{is_case_file, problem_toml};
use crate::model::units::show_duration;
use crate::model::{Group, Limits};
use crate::settings::Layer;
use crate::suite::names::name_in;
use crate::suite::{Case, CaseRules, Generation, Procedure, Source, Suite};

pub(in crate::formats) struct Draft {
    pub suite: Suite,
    /// What the package states and casejudge passes over, each a sentence about its settings.
    pub warnings: Vec<String>,
    names: HashSet<String>,
    group_names: HashSet<String>,
    /// The files that the recipe makes.
    made: HashSet<PathBuf>,
}

impl Draft {
    pub(crate) fn new(settings: Layer) -> Self {
        let suite = Suite {
            // The format says which files belong to a case.
            advice_on_stray_file: |_, _| None,
            folders_share_inputs: true,
            ..suite_of(Vec::new(), settings)
        };
        let (names, group_names, made) = Default::default();
        Self { suite, warnings: Vec::new(), names, group_names, made }
    }

    /// Returns its index. A name that is taken gets a number, as two cases may share an input.
    pub(crate) fn add_case(&mut self, mut case: Case, rules: CaseRules) -> Result<usize> {
        let Suite { cases, rules: all, script, .. } = &mut self.suite;
        case.invocation.script.clone_from(script);
        ensure!(cases.len() < MOST_CASES, "it lists more than the limit of {MOST_CASES} cases");
        if !self.names.insert(case.name.to_string()) {
            case.name = format!("{} ({})", case.name, cases.len() + 1).into();
        }
        // Cases that are judged alike mostly follow each other.
        if all.last() != Some(&rules) {
            all.push(rules);
        }
        cases.push(Case { rules: all.len() - 1, ..case });
        Ok(cases.len() - 1)
    }

    pub(crate) fn add_group(&mut self, group: Group, members: &[usize]) -> Result<()> {
        let (Suite { cases, groups, .. }, name) = (&mut self.suite, &group.name);
        ensure!(self.group_names.insert(name.clone()), "two groups are called {name:?}");
        ensure!(
            (0.0..=1e15).contains(&group.points),
            "the group {name:?} has {} points; give it from 0 to 1e15",
            group.points
        );
        ensure!(
            !members.is_empty() || group.points == 0.0,
            "the group {name:?} has points but no case; add some"
        );
        members.iter().for_each(|&member| cases[member].join(groups.len(), &group));
        groups.push(group);
        Ok(())
    }

    pub(crate) fn add_step(&mut self, step: Generation) {
        self.made.extend(step.outputs().into_iter().map(|(_, path)| path.to_owned()));
        self.made.extend(step.answer().map(|(_, answer)| answer.to_owned()));
        self.suite.generation.push(step);
    }

    /// Returns the answer to `input`, if it is there or the reference can make it.
    pub(crate) fn answer(&mut self, input: &Path, answer: PathBuf) -> Option<Source> {
        let Layer { reference, interactor, checker, .. } = &self.suite.settings;
        // An interactor by itself needs none.
        if reference.is_some() && (interactor.is_none() || checker.is_some()) {
            self.add_step(Generation::Answered { input: input.to_owned(), answer: answer.clone() });
        }
        (self.made.contains(&answer) || answer.exists()).then_some(Source::File(answer))
    }

    /// Warns if nobody has stated a time limit.
    pub(crate) fn note_default_time(&mut self, stated: &Layer) {
        let is_run = self.suite.procedure != Procedure::OutputOnly;
        if is_run && stated.time_limit.or(self.suite.settings.time_limit).is_none() {
            let default = show_duration(Limits::DEFAULT.time);
            self.warnings
                .push(format!("it states no time limit, so it is {default} unless -t sets one"));
        }
    }

    /// Loads the package by `read`, and takes from it what the user asked for. `file` holds its
    /// settings, and errors and warnings name it.
    pub(crate) fn load(
        loading: &mut Loading<'_>,
        file: &str,
        read: impl FnOnce(&Package, &mut Loading<'_>) -> Result<Self>,
    ) -> Result<Suite> {
        let package = Package::of(loading);
        let shown = package.show(file);
        let draft = read(&package, loading).and_then(|draft| draft.check(&package).map(|()| draft));
        let Self { mut suite, warnings, .. } =
            draft.map_err(|error| error.context(shown.clone()))?;
        loading.warnings.extend(warnings.iter().map(|warning| format!("{shown}: {warning}")));
        for path in suite.cases.iter().flat_map(Case::files) {
            let within = path.ancestors().take_while(|ancestor| *ancestor != package.root);
            loading
                .listing
                .links
                .extend(within.filter(|path| path.is_symlink()).map(Path::to_owned));
        }
        if package.root.starts_with(&loading.origin.folder) {
            note_unlisted_files(&suite, &shown, loading);
        } else {
            keep_folder_given(&mut suite, loading)?;
        }
        suite.unpacked = package.scratch.into_inner();
        Ok(suite)
    }

    fn check(&self, package: &Package) -> Result<()> {
        let Suite { cases, groups, .. } = &self.suite;
        ensure!(!cases.is_empty(), "it lists no case");
        let mut files = cases.iter().flat_map(Case::files);
        if let Some(file) = files.find(|file| !self.made.contains(*file) && !file.is_file()) {
            bail!("{} is missing, and nothing in the package makes it; add it", package.show(file));
        }
        for group in groups {
            if let Some(name) = group.requires.iter().find(|name| !self.group_names.contains(*name))
            {
                bail!("the group {:?} depends on {name:?}, which is no group", group.name);
            }
        }
        Ok(())
    }
}

/// Warns of files that lie among the cases and look like them, but that the package does not list.
fn note_unlisted_files(suite: &Suite, settings: &str, loading: &mut Loading<'_>) {
    let used: HashSet<_> = suite.cases.iter().flat_map(Case::files).collect();
    let root = &loading.listing.root;
    // An input that is only borrowed from elsewhere does not give its name to the case.
    let is_at_home = |case: &&Case| root.join(&case.name).parent() == case.path().parent();
    let folders = suite.cases.iter().filter(is_at_home).filter_map(|case| case.path().parent());
    let folders = BTreeSet::from_iter(folders);
    let entries = folders.iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
    let entries = entries.filter(|entry| !is_ignored_name(&entry.file_name().to_string_lossy()));
    let unlisted = entries.map(|entry| entry.path()).filter(|path| {
        !used.contains(path) && is_case_file(path.file_name().unwrap_or_default().as_ref())
    });
    let unlisted = BTreeSet::from_iter(unlisted);
    if !unlisted.is_empty() {
        let shown = loading.origin.show_some(unlisted.iter());
        loading.warnings.push(format!("not judged: {shown}, which {settings} does not list"));
    }
}

/// Keeps the cases in the subfolder that the user gave, and adds any that only lie there.
fn keep_folder_given(suite: &mut Suite, loading: &mut Loading<'_>) -> Result<()> {
    let Loading { origin, listing, warnings, .. } = loading;
    let start = format!("{}/", name_in(&listing.root, &origin.folder));
    let listed: HashSet<_> = suite.cases.iter().flat_map(Case::files).collect();
    listing.files.retain(|file| !listed.contains(file));
    let mut own = pair(origin, listing, warnings)?;
    for case in &mut own {
        suite.adopt(case);
        case.hidden = true;
    }
    suite.cases.retain(|case| case.name.starts_with(&start));
    suite.cases.extend(own);
    // They are named as in a plain suite, which starts at the folder given unless it has settings.
    if !listing.root.join(problem_toml::FILE).exists() {
        suite.name.clone_from(&origin.name);
        suite.cases.iter_mut().for_each(|case| drop(case.name.drain(..start.len())));
    }
    Ok(())
}
