//! The languages of a run: the table's rows, as the user's settings change them.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::compiler_cache::CompilerCache;
use super::debugging::Debugging;
use super::language_table::{BLANK, JVM, LanguageRow, NO_EXTRA, PYTHON_2, SCRIPTED, TABLE};
use super::references::Syntax;
use super::standards::{Standard, Standards};
use crate::model::Limits;
use crate::model::units::MIB;
use crate::settings::{Allowance, LanguageSettings, ProgramSettings};

#[derive(Clone, Debug)]
pub(crate) struct Language {
    pub name: String,
    pub extensions: Vec<String>,
    pub install: &'static str,
    pub slips: Option<&'static super::mutants::Slips>,
    pub(super) batch: Option<&'static super::batch::Driver>,
    /// The commands, with `{flags}` and `{jvm}` filled in. Empty where there is nothing to do.
    pub(super) compile: Vec<String>,
    pub(super) run: Vec<String>,
    /// Empty for the user's own `run`, which may start another runtime.
    pub(super) quick_start: &'static [&'static str],
    /// The row's own `run`, if that can be forked.
    forked_run: Option<Vec<String>>,
    pub(super) flags: Vec<String>,
    /// The compile command with `{flags}` still in it.
    template: Vec<String>,
    /// The row's `check` and `check_prefix`.
    check: (&'static str, &'static str),
    /// There are none to choose from where the user has named one.
    pub(super) standards: Option<&'static Standards>,
    pub(super) tries_newest_first: bool,
    pub(super) trivial: Option<&'static str>,
    pub(super) compiler_cache: Option<&'static CompilerCache>,
    pub(super) debugging: Option<&'static Debugging>,
    /// The name and text of a source of the judge's own that is built with the program.
    pub(super) added_source: Option<(&'static str, &'static str)>,
    /// Variables that the program runs with.
    pub(super) environment: Vec<(&'static str, String)>,
    pub(super) syntax: Syntax,
    also_builds: &'static str,
    baekjoon: (f64, u64, f64, u64),
    own: LanguageSettings,
}

pub(crate) struct Languages {
    /// The user's rows come first, so that they win an extension.
    pub all: Vec<Language>,
    pub(super) scripted: Language,
}

impl Languages {
    pub(crate) fn new(own: &BTreeMap<String, LanguageSettings>) -> Result<Self> {
        let changed = own.iter().map(|(name, own)| {
            Language::new(name, TABLE.iter().find(|row| row.name == name), own)
                .with_context(|| format!("[language.{name}]"))
        });
        let unchanged = TABLE.iter().filter(|row| !own.contains_key(row.name));
        let standard =
            |row: &LanguageRow| Language::new(row.name, Some(row), &LanguageSettings::default());
        Ok(Self {
            all: changed.chain(unchanged.map(standard)).collect::<Result<_>>()?,
            scripted: standard(&SCRIPTED)?,
        })
    }

    /// Returns a stand-in language that only runs the main file, with this command before it.
    pub(super) fn executed_by(&self, interpreter: &[String]) -> Language {
        let run = [interpreter, &["{main}".to_owned()]].concat();
        Language { compile: Vec::new(), run, ..self.scripted.clone() }
    }

    /// Python 2 shares its extension with Python 3, and only a `#!` line tells them apart.
    pub(super) fn for_first_line(&self, language: Language, source: &str) -> Language {
        let line = source.lines().next().filter(|line| line.starts_with("#!")).unwrap_or_default();
        let is_meant = language.name == "python" && line.contains(PYTHON_2);
        self.all.iter().find(|old| is_meant && old.name == PYTHON_2).cloned().unwrap_or(language)
    }

    pub(crate) fn knows(&self, file: impl AsRef<Path>) -> bool {
        self.of(file.as_ref()).is_some()
    }

    /// Finds a file's language by its extension: as written, since `.C` is not `.c`, and else in lower case.
    pub(crate) fn of(&self, path: &Path) -> Option<&Language> {
        let extension = path.extension()?.to_str()?;
        let claims = |wanted: &str| {
            self.all.iter().find(|language| language.extensions.iter().any(|own| own == wanted))
        };
        claims(extension).or_else(|| claims(&extension.to_ascii_lowercase()))
    }
}

impl Language {
    fn new(name: &str, row: Option<&LanguageRow>, own: &LanguageSettings) -> Result<Self> {
        let is_complete =
            own.extensions.is_some() && own.compile.as_ref().or(own.run.as_ref()).is_some();
        ensure!(
            row.is_some() || is_complete,
            "a new language needs `extensions`, and `compile` or `run`; the known ones are {}",
            Vec::from_iter(TABLE.iter().map(|row| row.name)).join(", ")
        );
        let row = row.unwrap_or(&BLANK);
        let argv = |own: &Option<String>, standard: &str| {
            let line = own.as_deref().unwrap_or(standard).replace("{jvm}", JVM);
            shlex::split(&line).with_context(|| format!("{line:?} has an unclosed quote"))
        };
        let mut flags = argv(&own.flags, row.flags)?;
        let template = argv(&own.compile, row.compile)?;
        let words = || flags.iter().chain(&template);
        let standards = row.standards.filter(|standards| {
            let mut stated = flags.iter().filter(|_| own.flags.is_some()).chain(&template);
            template.iter().any(|word| word == "{flags}")
                && !stated
                    .any(|word| standards.options.iter().any(|option| word.starts_with(option)))
        });
        let added_macro = row.kept_macro.filter(|name| !words().any(|word| word.contains(name)));
        flags.extend(added_macro.map(|name| format!("-D{name}")));
        let run = with_flags(&argv(&own.run, row.run)?, &flags);
        ensure!(!run.is_empty(), "`run` is empty; give the command that starts the program");
        let usual = || row.extensions.iter().map(|&extension| extension.to_owned()).collect();
        Ok(Self {
            name: name.to_owned(),
            extensions: own.extensions.clone().unwrap_or_else(usual),
            install: row.install,
            slips: row.slips,
            batch: row.batch,
            compile: with_flags(&template, &flags),
            template,
            check: (row.check, row.check_prefix),
            standards,
            tries_newest_first: false,
            forked_run: (row.forks && own.run.is_none() && flags.is_empty()).then(|| run.clone()),
            run,
            quick_start: if own.run.is_none() { row.quick_start } else { &[] },
            trivial: (!row.extensions.is_empty()).then_some(row.trivial),
            compiler_cache: row.compiler_cache,
            debugging: row.debugging,
            added_source: None,
            environment: Vec::new(),
            syntax: row.syntax,
            also_builds: row.also_builds,
            baekjoon: row.baekjoon,
            own: own.clone(),
            flags,
        })
    }

    /// Returns the language with `standard` in the place of the usual one.
    pub(super) fn in_standard(&self, standard: &Standard) -> Self {
        let usual = self.standards.map_or(&[][..], |standards| standards.usual.flags);
        let others = self.flags.iter().map(String::as_str).filter(|word| !usual.contains(word));
        let flags = Vec::from_iter(others.chain(standard.flags.iter().copied()).map(str::to_owned));
        Self { compile: with_flags(&self.template, &flags), flags, ..self.clone() }
    }

    /// Returns the language with more flags and another source, if its command has a place for flags.
    pub(super) fn with_more(
        &self,
        flags: &str,
        source: Option<(&'static str, &'static str)>,
    ) -> Option<Self> {
        let mut language = Self { added_source: source, ..self.clone() };
        if !flags.is_empty() {
            let at = self.template.iter().position(|word| word == "{flags}")?;
            language.template.splice(at..at, source.map(|(name, _)| name.to_owned()));
            language.flags.extend(flags.split_whitespace().map(str::to_owned));
            language.compile = with_flags(&language.template, &language.flags);
        }
        Some(language)
    }

    /// Returns the language as it checks one source by itself, and what to put before that source.
    pub(super) fn for_checking(&self) -> Option<(Self, &'static str)> {
        let (line, prefix) = self.check;
        let template = Vec::from_iter(line.split_whitespace().map(str::to_owned));
        let compile = with_flags(&template, &self.flags);
        let has_tool = !compile.is_empty() && compile.first() == self.compile.first();
        has_tool.then(|| (Self { compile, template, compiler_cache: None, ..self.clone() }, prefix))
    }

    /// Puts the jars that a build keeps on Java's class path.
    pub(super) fn use_jars(&mut self) {
        let jars = format!("{{out}}/{}/*", super::java::JARS);
        if let Some(at) = self.run.windows(2).position(|words| words == ["-cp", "{out}"]) {
            self.run[at + 1] = format!("{{out}}:{jars}");
        }
        if self.own.compile.is_none() {
            self.compile.splice(1..1, ["-cp".to_owned(), format!(".:{jars}")]);
        }
    }

    /// Names the standards that are tried, in their order.
    pub(super) fn choice_of_standards(&self) -> Option<String> {
        let mut names = [self.standards?.usual.name, "newest"];
        names.rotate_left(usize::from(self.tries_newest_first));
        Some(names.join(", "))
    }

    /// The programs that its commands start.
    pub(crate) fn tools(&self) -> Vec<&str> {
        let firsts = [self.compile.first(), self.run.first()].into_iter().flatten();
        let mut tools: Vec<&str> =
            firsts.map(String::as_str).filter(|word| !word.starts_with('{')).collect();
        tools.dedup();
        tools
    }

    /// Any other word in its command could change how the interpreter starts.
    pub(super) fn can_fork(&self) -> bool {
        self.forked_run.as_ref() == Some(&self.run)
    }

    /// Whether the user has changed how it is built.
    pub(super) fn is_customised(&self) -> bool {
        self.own.compile.is_some() || self.own.flags.is_some()
    }

    /// Whether the user's `run` names other code, which may ask more of a program than to start.
    pub(super) fn is_run_by_a_harness(&self) -> bool {
        let is_other_code = |word: &String| !word.starts_with('-') && !word.contains('{');
        self.own.run.is_some() && self.run[1..].iter().any(is_other_code)
    }

    /// Whether it can build sources of the language `name`.
    pub(super) fn builds(&self, name: &str) -> bool {
        self.name == name || self.also_builds == name
    }

    pub(super) fn uses(&self, placeholder: &str) -> bool {
        self.compile.iter().chain(&self.run).any(|word| word.contains(placeholder))
    }

    /// Whether its commands are told which file or class to start.
    pub(super) fn names_entry_point(&self) -> bool {
        self.uses("{main}") || self.uses("{class}")
    }

    pub(super) fn makes_a_binary(&self) -> bool {
        self.run[0] == "{binary}"
    }

    /// Whether the sources are needed to run it.
    pub(super) fn is_interpreted(&self) -> bool {
        self.run.iter().any(|word| word.contains("{main}") || word == "{sources}")
    }

    pub(super) fn limits(&self, settings: &ProgramSettings) -> Limits {
        let (time_factor, extra_seconds, memory_factor, extra_mib) =
            if settings.allowance == Some(Allowance::Baekjoon) { self.baekjoon } else { NO_EXTRA };
        let base = settings.limits;
        let time = base.time.mul_f64(self.own.time_factor.unwrap_or(time_factor))
            + self.own.extra_time.unwrap_or(Duration::from_secs(extra_seconds));
        let memory = (base.memory as f64 * self.own.memory_factor.unwrap_or(memory_factor)) as u64
            + self.own.extra_memory.unwrap_or(extra_mib * MIB);
        // A wall limit that the user chose grows by as much as the default one would.
        Limits { time, memory, wall: base.wall + time.saturating_sub(base.time) * 2, ..base }
    }
}

/// Goes by the standard table, for a file of a project, which has no language of its own.
pub(super) fn debugging_of(file: &Path) -> Option<&'static Debugging> {
    let extension = file.extension()?.to_str()?;
    TABLE.iter().find(|row| row.extensions.contains(&extension))?.debugging
}

fn with_flags(template: &[String], flags: &[String]) -> Vec<String> {
    let filled = |word| if word == "{flags}" { flags } else { std::slice::from_ref(word) };
    template.iter().flat_map(filled).cloned().collect()
}
