//! Sources with their tools, and the commands that the language's templates become.

use std::ffi::OsString;
use std::path::Path;
use std::sync::OnceLock;

use anyhow::Result;

use super::cache::CacheEntry;
use super::command::CommandLine;
use super::provided::ProvidedFiles;
use super::toolchain::InstalledTool;
use super::{Language, MissingTool, SandboxPolicy, Sources, Toolchains, libraries};
use crate::files::{Digest, Stamps};
use crate::model::Limits;
use crate::model::units::{GIB, KIB, MIB};

/// Where an entry keeps the UTF-8 copies of an interpreted program.
pub(super) const COPIES: &str = ".sources";
/// What the JVM and Node.js need outside their heaps, apart from tables that grow with the heap.
const RUNTIME_MIB: u64 = 38;

/// Sources, and the tools that build and run them.
pub(super) struct SourceProgram {
    pub language: Language,
    pub sources: Sources,
    pub provided: ProvidedFiles,
    tools: Vec<(String, InstalledTool)>,
    /// The tools that its shell scripts, or the shell lines of cases, may call.
    pub called: Vec<InstalledTool>,
    /// What users should know of how it was built.
    pub note: OnceLock<String>,
}

impl SourceProgram {
    /// `chosen` takes the place of the language's own interpreter.
    pub(super) fn new(
        language: Language,
        sources: Sources,
        toolchains: &Toolchains,
        chosen: Option<&InstalledTool>,
    ) -> Result<Self> {
        let find = |name: &str| {
            let tool = chosen.cloned().or_else(|| toolchains.find(name));
            anyhow::Ok((
                name.to_owned(),
                tool.ok_or_else(|| MissingTool::named(name, language.install))?,
            ))
        };
        let tools = language.tools().into_iter().map(find).collect::<Result<_>>()?;
        let (provided, called, note) = Default::default();
        Ok(Self { language, sources, provided, tools, called, note })
    }

    /// Returns the least program of its language, with the same tools.
    pub(super) fn trivial(&self) -> Option<Self> {
        self.with_source(self.language.trivial?)
    }

    /// Returns a program of the judge's own, with the same language and tools.
    pub(super) fn with_source(&self, text: &str) -> Option<Self> {
        let language = self.language.clone();
        let name = Path::new("Main").with_extension(language.extensions.first()?);
        Some(self.with(language, Sources::of_text(name, text)))
    }

    /// Returns the same sources and tools with other commands.
    pub(super) fn in_language(&self, language: Language) -> Self {
        self.with(language, self.sources.clone())
    }

    /// Returns another program with the same tools.
    pub(super) fn with(&self, language: Language, sources: Sources) -> Self {
        let (tools, called) = (self.tools.clone(), self.called.clone());
        Self {
            language,
            sources,
            provided: self.provided.clone(),
            tools,
            called,
            note: OnceLock::new(),
        }
    }

    /// Returns the installed tool that runs it.
    pub(super) fn interpreter(&self) -> Option<&InstalledTool> {
        self.tools.iter().find(|(name, _)| *name == self.language.run[0]).map(|(_, tool)| tool)
    }

    pub(super) fn add_to(&self, digest: &mut Digest) {
        if self.language.compile.is_empty() && self.language.extensions.is_empty() {
            // A script or a binary has the same digest whether it runs in place or from a copy.
            let interpreter = &self.language.run[..self.language.run.len() - 1];
            interpreter.iter().for_each(|word| digest.add(word));
            let files = self.sources.files.values().filter(|_| self.sources.files.len() > 1);
            let all = [&self.sources.files[&self.sources.main]].into_iter().chain(files);
            return all.for_each(|bytes| digest.add(blake3::hash(bytes).as_bytes()));
        }
        digest.add(self.language.compile.join("\0"));
        digest.add(self.language.run.join("\0").replace("{class}", &self.sources.class));
        self.sources.texts().for_each(|(name, text)| digest.add_named(name, text));
    }

    /// Starts a cache key, so that what other tools built is another build.
    pub(super) fn tools_digest(&self, toolchains: &Toolchains) -> Digest {
        let tools = self.tools.iter().map(|(_, tool)| tool).chain(&self.called);
        let words = self.language.compile.iter().chain(&self.language.run);
        toolchains.digest(tools, libraries::places_named(words))
    }

    /// Returns the command that runs the finished build.
    pub(super) fn command(
        &self,
        entry: &CacheEntry,
        limits: &Limits,
        policy: &SandboxPolicy,
    ) -> CommandLine {
        // Interpreters read copies, unless the user has let the program see what lies around it.
        let origin = self.sources.origin.as_ref().filter(|origin| {
            self.language.is_interpreted()
                && !self.sources.were_changed
                && policy.is_loosened()
                && !policy.secret.contains(*origin)
        });
        let mut stamps = Stamps::default();
        let origin = origin.filter(|_| self.sources.are_still_in_place(&mut stamps));
        if origin.is_none() {
            stamps = entry.stamps.clone();
        }
        let copies = entry.path.join(COPIES);
        let sources = origin.and(self.sources.folder()).unwrap_or(&copies);
        let places = Places { sources, out: &entry.path, includes: &[] };
        let mut command = self.fill(&self.language.run, &places, limits);
        command.argv.splice(1..1, self.language.quick_start.iter().map(OsString::from));
        command.readable.push(entry.path.clone());
        command.readable.extend(origin.cloned());
        let variables = self.language.environment.iter();
        command.environment.extend(variables.map(|(name, value)| (name.into(), value.into())));
        let (files, tool) = (self.sources.working_files(), self.interpreter().cloned());
        CommandLine { stamps, files, tool, ..command }
    }

    pub(super) fn fill(
        &self,
        template: &[String],
        places: &Places<'_>,
        limits: &Limits,
    ) -> CommandLine {
        let memory = limits.memory / MIB;
        // The limit is on the whole process, and a runtime fills all the heap that it is given.
        let heap = memory.saturating_sub(RUNTIME_MIB + memory / 128).max(32);
        let young = (memory / 32).clamp(2, 16);
        let values: [(&str, OsString); 9] = [
            ("{main}", places.sources.join(&self.sources.main).into()),
            ("{out}", places.out.into()),
            ("{binary}", places.out.join("main").into()),
            ("{class}", self.sources.class.clone().into()),
            ("{memory_mib}", memory.max(32).to_string().into()),
            ("{heap_mib}", heap.to_string().into()),
            ("{young_mib}", young.to_string().into()),
            // A copying collector keeps the young generation twice.
            ("{old_mib}", (heap - 2 * young).to_string().into()),
            // A little less than the real stack, and no more than a JVM accepts.
            ("{stack_kib}", (limits.memory / KIB * 7 / 8).clamp(KIB, GIB / KIB).to_string().into()),
        ];
        let mut command = CommandLine { called: self.called.clone(), ..CommandLine::default() };
        for (index, word) in template.iter().enumerate() {
            match (word.as_str(), self.tools.iter().find(|(name, _)| index == 0 && name == word)) {
                (_, Some((_, tool))) => command.argv.push(tool.path.clone().into()),
                ("{sources}", _) => command
                    .argv
                    .extend(self.sources.units.iter().map(|unit| places.sources.join(unit).into())),
                ("{includes}", _) => command.argv.extend_from_slice(places.includes),
                _ => command.argv.push(substitute(word, &values)),
            }
        }
        self.tools.iter().for_each(|(_, tool)| command.let_in(tool));
        command
    }
}

pub(super) struct Places<'a> {
    pub sources: &'a Path,
    pub out: &'a Path,
    pub includes: &'a [OsString],
}

impl<'a> Places<'a> {
    /// The places as a compiler sees them.
    pub(super) fn of_build(includes: &'a [OsString]) -> Self {
        Self { sources: ".".as_ref(), out: super::compile::OUT.as_ref(), includes }
    }
}

/// Replaces placeholders in one pass, so that a file's name cannot be taken for one.
fn substitute(word: &str, values: &[(&str, OsString)]) -> OsString {
    let found = values.iter().filter_map(|(name, value)| Some((word.split_once(name)?, value)));
    let Some(((before, after), value)) = found.min_by_key(|((before, _), _)| before.len()) else {
        return word.into();
    };
    [before.into(), value.clone(), substitute(after, values)].into_iter().collect()
}
