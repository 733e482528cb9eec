//! Recognising what students must not get, under whatever name it turns up.
//!
//! A file is known by its identity, which finds links, and by its content, which finds copies.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use walkdir::WalkDir;

use super::MOST_NAMES;
use super::cases::describe_invocation;
use crate::commands::export::program::ProgramFiles;
use crate::commands::export::tree::TreeFile;
use crate::commands::export::{Exporter, generators};
use crate::files::{file_identity, show_path};
use crate::judge::Problem;
use crate::model::units::abridged_list;
use crate::program::Languages;
use crate::settings::ProgramSpec;
use crate::suite::{Case, Source};

/// An input that is shorter than this may equal some answer by chance.
const SHORTEST_TELLING: u64 = 16;

/// What becomes of that which is both visible and part of something hidden.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Overlap {
    Withheld,
    HandedOut,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum SecretUse {
    Given,
    Expected,
}

#[derive(PartialEq, Eq, Hash)]
enum Sign {
    Identity((u64, u64)),
    Content(blake3::Hash, SecretUse),
    Invocation(String),
}

/// Each sign, with what it is a sign of.
pub(super) struct Secrets(HashMap<Sign, String>);

const MEND: &str = "; if that is meant, pass --allow-shared";

impl Secrets {
    pub(super) fn of(exporter: &Exporter<'_>, overlap: Overlap) -> Result<Self> {
        let mut secrets = Self(HashMap::new());
        for problem in exporter.problems {
            // A sample shares with its stand-in whatever contestants get as it is.
            let samples: HashSet<_> =
                problem.suite.stand_ins.iter().map(|case| &case.name).collect();
            let cases = problem.suite.cases.iter();
            let hidden = cases.filter(|case| case.hidden && !samples.contains(&case.name));
            for case in hidden.filter(|case| overlap == Overlap::Withheld && case.tests.is_empty())
            {
                let owner =
                    format!("the hidden case {}{}{MEND}", exporter.label(problem), case.name);
                secrets
                    .0
                    .extend(signs_of_case(case)?.into_iter().map(|sign| (sign.0, owner.clone())));
            }
        }
        for problem in exporter.problems {
            for (role, path) in private_programs(problem)? {
                secrets.add_program(&path, role, problem, exporter, overlap)?;
            }
        }
        Ok(secrets)
    }

    fn add_program(
        &mut self,
        path: &Path,
        role: &str,
        problem: &Problem,
        exporter: &Exporter<'_>,
        overlap: Overlap,
    ) -> Result<()> {
        let languages = Languages::new(&problem.settings.tools.languages)?;
        let mut files = Vec::from_iter(
            WalkDir::new(path)
                .follow_links(true)
                .into_iter()
                .flatten()
                .map(|entry| entry.into_path()),
        );
        // Its toolchain may be absent, and then only the files that were named are known.
        let program =
            ProgramFiles::of(&ProgramSpec::Path(path.to_owned()), problem, exporter.builder);
        files.extend(program.into_iter().flat_map(|files| files.files).map(|(_, path)| path));
        for file in files.iter().filter(|file| file.is_file() && !file.ends_with("testlib.h")) {
            // A header, a module or data beside it may be a library that a checker uses too.
            let is_itself =
                file == path || (file.starts_with(path) && languages.of(file).is_some());
            if is_itself || overlap == Overlap::Withheld {
                let mend = if is_itself { "" } else { MEND };
                let owner = format!("the {role} {}{mend}", show_path(path));
                let signs = signs_of_source(&Source::File(file.clone()), SecretUse::Given)?;
                self.0.extend(signs.into_iter().map(|sign| (sign, owner.clone())));
            }
        }
        Ok(())
    }

    /// Says what a visible case would give away, if anything.
    pub(super) fn leak_in_case(&self, case: &Case) -> Result<Option<String>> {
        Ok(signs_of_case(case)?.into_iter().find_map(|(sign, file)| self.leak(&sign, file)))
    }

    pub(super) fn leak_in_file(&self, file: &Path) -> Result<Option<String>> {
        let signs = signs_of_source(&Source::File(file.to_owned()), SecretUse::Given)?;
        Ok(signs.iter().find_map(|sign| self.leak(sign, Some(file))))
    }

    fn leak(&self, sign: &Sign, file: Option<&Path>) -> Option<String> {
        let owner = match *sign {
            // Two cases may well have the same answer.
            Sign::Content(_, SecretUse::Expected) => None,
            _ => self.0.get(sign),
        };
        let owner = owner.or_else(|| match *sign {
            Sign::Content(hash, SecretUse::Given) => {
                self.0.get(&Sign::Content(hash, SecretUse::Expected))
            }
            Sign::Content(hash, SecretUse::Expected) => {
                self.0.get(&Sign::Content(hash, SecretUse::Given))
            }
            _ => None,
        })?;
        Some(match file {
            Some(file) => format!("{} is also part of {owner}", show_path(file)),
            None => format!("it repeats {owner}"),
        })
    }
}

/// Returns each sign with the file that it comes from.
fn signs_of_case(case: &Case) -> Result<Vec<(Sign, Option<&Path>)>> {
    let mut signs = vec![(Sign::Invocation(describe_invocation(case)?), None)];
    let given = case.sources().count() - case.expectation.outputs.len();
    for (index, source) in case.sources().enumerate() {
        let found = signs_of_source(
            source,
            if index < given { SecretUse::Given } else { SecretUse::Expected },
        )?;
        signs.extend(found.into_iter().map(|sign| (sign, source.path().map(PathBuf::as_path))));
    }
    for (_, path) in &case.read_from {
        signs.extend(
            file_identity(path).map(|identity| (Sign::Identity(identity), Some(path.as_path()))),
        );
    }
    Ok(signs)
}

fn signs_of_source(source: &Source, used_as: SecretUse) -> Result<Vec<Sign>> {
    let (item, mut hasher) = (TreeFile::of(source).cleaned(), blake3::Hasher::new());
    let length = io::copy(&mut item.open()?, &mut hasher)?;
    if length == 0 {
        return Ok(Vec::new());
    }
    let identity = source.path().and_then(|path| file_identity(path)).map(Sign::Identity);
    let is_telling = used_as == SecretUse::Given || length >= SHORTEST_TELLING;
    let content = is_telling.then(|| Sign::Content(hasher.finalize(), used_as));
    Ok(identity.into_iter().chain(content).collect())
}

/// Returns the suite's programs that judging does not need, each with its role.
pub(super) fn private_programs(problem: &Problem) -> Result<Vec<(&'static str, PathBuf)>> {
    let (settings, suite) = (&problem.settings, &problem.suite);
    let own = [("reference", &settings.reference), ("validator", &settings.validator)];
    let own = own.into_iter().filter_map(|(role, spec)| Some((role, spec.as_ref()?.path()?)));
    let generators = generators(problem).into_iter().map(|path| ("generator", path));
    let validators = suite.validators.iter().map(|validator| ("validator", &validator.path));
    let named = own.chain(validators).chain(generators).map(|(role, path)| (role, path.clone()));
    let examples = suite.examples()?.into_iter().map(|example| ("example solution", example.path));
    Ok(named.chain(examples).collect())
}

/// Refuses the files that a suite adds to submissions, if hidden cases are judged with them too.
/// Such a file may be a driver, but it may as well be the teacher's tests.
pub(super) fn check_provided(problem: &Problem, overlap: Overlap) -> Result<()> {
    let provided = Vec::from_iter(problem.settings.programs.assembly.provided_paths());
    // Unit tests part their own files.
    let has_others = problem.suite.cases.iter().any(|case| case.tests.is_empty());
    let has_hidden = has_others && problem.suite.cases.iter().any(|case| case.hidden);
    ensure!(
        provided.is_empty() || !has_hidden || overlap == Overlap::HandedOut,
        "students would get {}, which the suite adds to submissions and which may hold its hidden \
         tests{MEND}",
        abridged_list(provided.iter().map(|path| show_path(path)), MOST_NAMES)
    );
    Ok(())
}
