//! Finding the tests in the teacher's files. No student's code has a part in that.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Context as _, Result, bail};

use super::sorting::{self, FileRole};
use super::{Context, TestRecipe, cpp, java, python, visible};
use crate::exec::{Cancel, Runner};
use crate::files::text::names::file_name;
use crate::formats::{ListTests, TestSources};
use crate::frameworks::{
    EventKind, Harness, OWN_FOLDER, Part, SuiteFile, Test, UnitTests, junit_xml,
};
use crate::program::cache::CacheEntry;
use crate::program::command::CommandLine;
use crate::program::{BuildError, Builder, Fault, Languages, SandboxPolicy, compile, unit_tests};
use crate::settings::{Layer, ProgramSettings};

/// The file in which a shell line of [`Builder::ask`] leaves what it made.
pub(super) const ANSWER: &str = ".casejudge/answer";

/// Most suites have no unit tests, so it prepares nothing until it is asked.
pub(crate) struct Lister {
    policy: SandboxPolicy,
    /// The user's own settings, which rank below a suite's.
    defaults: Layer,
    runner: Runner,
    builder: OnceLock<Builder>,
}

impl Lister {
    pub(crate) fn new(policy: SandboxPolicy, defaults: Layer, cancel: Cancel) -> Self {
        Self { policy, defaults, runner: Runner::new(cancel), builder: OnceLock::new() }
    }

    fn builder(&self) -> Result<&Builder> {
        if let Some(builder) = self.builder.get() {
            return Ok(builder);
        }
        let builder = Builder::new(self.policy.clone())?;
        Ok(self.builder.get_or_init(|| builder))
    }

    fn settings(&self, stated: &Layer) -> ProgramSettings {
        stated.clone().over(self.defaults.clone()).resolve().of_reference()
    }

    /// Calls `work` with what the harness of a source needs, as for a submission without any file.
    fn with_context<T>(
        &self,
        (tests, source): (&UnitTests, usize),
        settings: &ProgramSettings,
        work: impl FnOnce(Context<'_>) -> Result<T>,
    ) -> Result<T> {
        let (languages, source) = (Languages::new(&settings.languages)?, &tests.sources[source]);
        let name = source.framework.harness.language();
        let language = languages
            .all
            .iter()
            .find(|language| language.name == name)
            .context("an unknown language")?;
        let (builder, runner, given) = (self.builder()?, &self.runner, &tests.files[..]);
        for tool in language.tools() {
            builder
                .toolchains
                .find(tool)
                .ok_or_else(|| crate::program::MissingTool::named(tool, language.install))?;
        }
        work(Context {
            builder,
            runner,
            tests,
            source,
            language,
            given,
            own: &[],
            limits: settings.limits,
        })
    }

    /// Whether some compiled source builds with nothing but `files`, so that those hold a solution.
    fn builds_alone(
        &self,
        tests: &UnitTests,
        files: &[SuiteFile],
        settings: &ProgramSettings,
    ) -> Result<bool> {
        let builder = self.builder()?;
        let alone =
            Arc::new(UnitTests { files: files.to_vec(), stand_alone: false, ..tests.clone() });
        let recipe = TestRecipe::of_nothing(alone.clone(), settings);
        let mut key = recipe.tools_digest(&builder.toolchains);
        recipe.add_to(&mut key)?;
        key.add("builds alone");
        let try_each = || {
            for source in 0..alone.sources.len() {
                let part = Part { source, is_hidden: false, files: files.into() };
                match unit_tests::plan_part(builder, &recipe, &part, &self.runner)?.build(
                    builder,
                    &recipe,
                    &self.runner,
                ) {
                    Ok(_) => return Ok(true),
                    Err(BuildError::Failed(failure)) if failure.fault == Fault::Source => {}
                    Err(error) => return Err(error.into_error()),
                }
            }
            Ok(false)
        };
        let keep =
            |builds: bool, folder: &Path| Ok(std::fs::write(folder.join(builds.to_string()), "")?);
        Ok(builder.cache.find_or_store(&key.finish(), try_each, keep)?.path.join("true").exists())
    }

    /// Takes out the spare sources that may be the solution.
    fn withhold(
        &self,
        tests: &mut UnitTests,
        is_whole: Option<bool>,
        settings: &ProgramSettings,
    ) -> Result<()> {
        let all = tests.files.clone();
        let is_spare = |file: &SuiteFile| file.is_lent && Harness::of(&file.name).is_some();
        let is_tested = |file: &SuiteFile| {
            tests.sources.iter().any(|test| sorting::is_named_after(&test.name, &file.name))
        };
        let keeping = |is_kept: &dyn Fn(&SuiteFile) -> bool| {
            Vec::from_iter(all.iter().filter(|file| !is_spare(file) || is_kept(file)).cloned())
        };
        let likely_given = keeping(&|file| {
            sorting::is_likely_given(file, &all)
                && !(is_tested(file) && sorting::is_helper(&file.name))
        });
        let kept = match is_whole {
            _ if !all.iter().any(is_spare) => return Ok(()),
            Some(false) => keeping(&|file| !is_tested(file)),
            Some(true) if likely_given.len() < all.len() => likely_given,
            None if !self.builds_alone(tests, &all, settings)? => all.clone(),
            None if likely_given.len() < all.len()
                && !self.builds_alone(tests, &likely_given, settings)? =>
            {
                likely_given
            }
            _ => keeping(&|_| false),
        };
        let is_withheld = |file: &&SuiteFile| kept.iter().all(|other| other.name != file.name);
        tests.withheld = all.iter().filter(is_withheld).map(|file| file.name.clone()).collect();
        // Where the suite lacks what students write, a helper of its own is no starter code.
        let is_lacking = tests.withheld.is_empty();
        tests.files = kept;
        for file in tests.files.iter_mut().filter(|file| is_lacking && is_spare(file)) {
            file.is_lent =
                !sorting::is_helper(&file.name) || Harness::of(&file.name) != Some(Harness::Python);
        }
        Ok(())
    }

    /// Returns the tests that the suite's own command reports for the reference, with `files`.
    fn reported(
        &self,
        tests: &UnitTests,
        files: Vec<SuiteFile>,
        reference: &Path,
        settings: &ProgramSettings,
    ) -> Result<Vec<Test>> {
        let (builder, glob) = (self.builder()?, tests.report.as_deref().unwrap_or_default());
        let tests = Arc::new(UnitTests { files: files.clone(), ..tests.clone() });
        let recipe = TestRecipe::of_path(reference, &tests, settings, &builder.policy)?;
        let mut key = recipe.tools_digest(&builder.toolchains);
        recipe.add_to(&mut key)?;
        builder.policy.add_to(&mut key, builder.policy.is_loosened());
        let run = || {
            let part = Part { source: 0, is_hidden: false, files: files.into() };
            let program = unit_tests::plan_part(builder, &recipe, &part, &self.runner)?
                .build(builder, &recipe, &self.runner)
                .map_err(BuildError::into_error)?;
            let execution = self.runner.run_for_files(
                &program.runnable,
                glob,
                compile::LIMITS.with_time(recipe.limits.time),
            )?;
            let reports = Vec::from_iter(execution.files.into_iter().map(|(_, report)| report));
            let events = junit_xml::read(&reports).with_context(|| glob.to_owned())?;
            if events.is_empty() {
                let said = crate::files::text::excerpt::tail(
                    io::Read::chain(execution.stdout.reader(), execution.stderr.reader()),
                    15,
                );
                bail!("`run` left no test in {glob}; check both keys\n{}", said.text.trim_end());
            }
            Ok(Vec::from_iter(events.into_iter().map(|(event, _)| Test {
                name: event.test.clone(),
                id: event.test,
                is_off: event.kind == EventKind::Skip,
                ..Test::default()
            })))
        };
        let keep = |tests: Vec<Test>, folder: &Path| {
            Ok(std::fs::write(folder.join("tests"), serde_json::to_vec(&tests)?)?)
        };
        let entry = builder.cache.find_or_store(&key.finish(), run, keep)?;
        Ok(serde_json::from_slice(&std::fs::read(entry.path.join("tests"))?)?)
    }

    fn list_report(
        &self,
        mut tests: UnitTests,
        reference: &Path,
        settings: &ProgramSettings,
    ) -> Result<UnitTests> {
        let in_reference = || format!("the reference {}", crate::files::show_path(reference));
        tests.tests = self
            .reported(&tests, tests.files.clone(), reference, settings)
            .with_context(in_reference)?;
        let open = Vec::from_iter(tests.files.iter().filter(|file| !file.is_named_hidden).cloned());
        if open.len() < tests.files.len() {
            // Without the hidden files there may be no test at all.
            let visible = self.reported(&tests, open, reference, settings).unwrap_or_default();
            self.runner.cancel.check()?;
            let visible = BTreeSet::from_iter(visible.into_iter().map(|test| test.id));
            for test in &mut tests.tests {
                (test.is_hidden, test.is_in_hidden_file) =
                    (!visible.contains(&test.id), !visible.contains(&test.id));
            }
        }
        Ok(tests)
    }
}

impl ListTests for Lister {
    fn list(&self, found: TestSources, stated: &Layer) -> Result<UnitTests> {
        let TestSources { mut tests, provided, reference } = found;
        let settings = &self.settings(stated);
        if let Some(reference) = reference {
            return self.list_report(tests, &reference, settings);
        }
        let is_python = |tests: &UnitTests, source: usize| {
            tests.sources[source].framework.harness == Harness::Python
        };
        let python = (0..tests.sources.len()).find(|&source| is_python(&tests, source));
        if let Some(first) = python {
            let docstrings = self.with_context((&tests, first), settings, python::docstrings)?;
            for (source, file) in docstrings {
                tests.sources[source].name.clone_from(&file.name);
                tests.files.push(file);
            }
        }
        let stated = BTreeSet::from_iter(
            tests.sources.iter().map(|source| source.name.clone()).chain(provided),
        );
        let roles = sorting::roles(&tests.files, &stated, &tests.folder);
        let files = std::mem::take(&mut tests.files).into_iter().zip(roles);
        let used = files.filter(|(_, role)| *role != FileRole::Unused);
        tests.files = used
            .map(|(file, role)| SuiteFile { is_lent: role != FileRole::Teachers, ..file })
            .collect();

        let mut is_whole = None;
        if let Some(first) = python {
            let listed = self.with_context((&tests, first), settings, python::list)?;
            (tests.tests, tests.wanted, is_whole) =
                (listed.tests, listed.wanted, Some(listed.is_whole));
        }
        for source in 0..tests.sources.len() {
            let list = match tests.sources[source].framework.harness {
                Harness::Java => java::list,
                Harness::Cpp => cpp::list,
                _ => continue,
            };
            let listed = self.with_context((&tests, source), settings, list)?;
            tests.tests.extend(listed.into_iter().map(|test| Test { source, ..test }));
        }
        self.withhold(&mut tests, is_whole, settings)?;
        let mut wanted = BTreeSet::from_iter(tests.wanted.drain(..));
        for source in 0..tests.sources.len() {
            let file = tests.file(source);
            let used = sorting::references_of(&file.name, &file.text());
            let is_used = |name: &&String| {
                crate::program::references::any_names(&used, name)
                    || file.name.ends_with(&format!("/{name}"))
            };
            wanted.extend(
                tests.withheld.iter().filter(is_used).map(|name| file_name(name).to_owned()),
            );
            wanted.extend(cpp::lacked_includes(file, &tests.files));
        }
        tests.wanted = wanted.into_iter().collect();
        Ok(tests)
    }

    fn arrange(&self, tests: &mut UnitTests, stated: &Layer) -> Result<()> {
        let settings = &self.settings(stated);
        let python =
            tests.sources.iter().position(|source| source.framework.harness == Harness::Python);
        let has_hidden = tests.tests.iter().any(|test| test.is_hidden && !test.is_off);
        let split = python
            .filter(|_| has_hidden)
            .map(|first| self.with_context((tests, first), settings, python::split));
        visible::arrange(tests, split.transpose()?);
        Ok(())
    }
}

impl TestRecipe {
    fn of_nothing(tests: Arc<UnitTests>, settings: &ProgramSettings) -> Self {
        let (files, folders, folder_name, origin, read_from) = Default::default();
        Self {
            tests,
            files,
            folders,
            folder_name,
            origin,
            read_from,
            limits: settings.limits,
            settings: settings.clone(),
        }
    }
}

impl Context<'_> {
    /// Runs a shell line among `files`, with the language's tools. The entry that it returns holds
    /// the [`ANSWER`], and is reused for as long as the line, the files and the tools stay the same.
    pub(super) fn ask(
        &self,
        line: &str,
        files: &[SuiteFile],
        readable: &[std::path::PathBuf],
    ) -> Result<CacheEntry, BuildError> {
        let Self { builder, language, runner, .. } = *self;
        let tools = Vec::from_iter(
            language.tools().into_iter().filter_map(|name| builder.toolchains.find(name)),
        );
        let mut key = builder.toolchains.digest(&tools, readable.to_vec());
        key.add(line);
        files.iter().for_each(|file| key.add_named(file.name.as_ref(), &file.bytes));
        builder.policy.add_to(&mut key, false);
        let key = key.finish();
        if let Some(entry) = builder.cache.find(&key)? {
            return Ok(entry);
        }
        let argv =
            ["/bin/sh", "-c", &format!("mkdir -p {OWN_FOLDER}\n{line}")].map(Into::into).into();
        let command =
            CommandLine { argv, tools, readable: readable.to_vec(), ..CommandLine::default() };
        let texts = files.iter().map(|file| (Path::new(&file.name), &file.bytes[..]));
        let limits = crate::model::Limits {
            files: 100_000,
            ..compile::LIMITS.with_time(compile::LIMITS.time * 3)
        };
        compile::run_compiler(
            builder,
            command,
            texts,
            None,
            limits,
            runner,
            |session, execution| {
                if let Some(failure) = compile::failure_of(execution, &limits, |_| None) {
                    return Err(failure.into());
                }
                let keep = |folder: &Path| compile::copy_out(session, ".", [ANSWER.into()], folder);
                Ok(builder.cache.store(&key, keep)?)
            },
        )
    }

    /// As [`Self::ask`], where the answer is text and any failure is the suite's.
    pub(super) fn ask_for_text(&self, line: &str, files: &[SuiteFile]) -> Result<String> {
        let entry = self.ask(line, files, &[]).or_else(|error| {
            let said = error.into_failure()?.message;
            bail!(crate::model::Diagnostic::from("the tests cannot be listed").hint(said))
        })?;
        Ok(String::from_utf8_lossy(&std::fs::read(entry.path.join(ANSWER))?).into_owned())
    }
}
