//! A whole folder that is built by a shell line, the suite's or that of its build file.

pub(super) mod building;
mod controls;
mod crates;
pub(super) mod dependencies;
mod head_start;
mod objects;
mod starting;
mod systems;
mod versions;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;

pub(super) use self::systems::BuildSystem;
use super::command::CommandLine;
use super::provided::ProvidedFiles;
use super::resolve::{Resolution, WholeFolder};
use super::source_program::SourceProgram;
use super::toolchain::InstalledTool;
use super::{Language, Languages, MissingTool, Sources, Toolchains, libraries};
use crate::files::{Digest, shell_words};
use crate::settings::Assembly;

/// Temporary files and the tools' homes. Go refuses a module that lies right in `TMPDIR`.
const PRELUDE: &str = "mkdir -p .tmp; export TMPDIR=\"$PWD/.tmp\"\n";
/// Tools that shell lines often call, beyond those of the languages and the build systems.
const OTHER_TOOLS: [&str; 5] = ["python", "pytest", "npm", "clang", "clang++"];

pub(super) struct Project {
    pub sources: Sources,
    pub provided: ProvidedFiles,
    /// The name of its folder, which build files may go by.
    name: Option<OsString>,
    folders: Vec<String>,
    system: Option<&'static BuildSystem>,
    /// A shell line.
    build: Option<String>,
    start: ProjectStart,
    /// Any of them may be called, by a Makefile or by a script.
    tools: Vec<InstalledTool>,
    /// Those of them that the shell lines of cases name.
    pub called: Vec<InstalledTool>,
    /// A program in its main language, to show whether the compiler works at all.
    pub control: Option<SourceProgram>,
    /// Says that its main language's compiler is not installed.
    missing_compiler: Option<String>,
    /// The commands in its shell line that are not on `PATH`.
    absent_commands: Vec<String>,
    /// Further files of this machine that it may read.
    pub readable: Vec<PathBuf>,
    /// Files of its build that no working folder starts with.
    pub left_out: Option<globset::GlobMatcher>,
}

enum ProjectStart {
    /// The one program that its build makes.
    Product,
    /// The suite's `run`, with the installed tool that its first word names.
    Words(Vec<String>, Option<InstalledTool>),
    /// Only the shell lines of cases start anything.
    Scripts,
}

/// The tools that a build or a shell line may be expected to call.
pub(super) fn usual_tools(languages: &Languages) -> impl Iterator<Item = &str> {
    let of_systems = systems::TABLE.iter().map(|system| system.tool);
    languages.all.iter().flat_map(Language::tools).chain(of_systems).chain(OTHER_TOOLS)
}

impl Project {
    /// Names what this machine adds to the project.
    pub(super) fn tools_digest(&self, toolchains: &Toolchains) -> Digest {
        let words = if let ProjectStart::Words(words, _) = &self.start { &words[..] } else { &[] };
        let mut places = libraries::places_named(self.build.iter().chain(words));
        places.extend(self.build_command().0.readable);
        let mut digest = toolchains.digest(self.tools.iter().chain(self.interpreter()), places);
        digest.add(self.name.clone().unwrap_or_default().as_encoded_bytes());
        digest
    }

    pub(super) fn new(
        resolution: &Resolution,
        folder: &WholeFolder,
        language: Option<&Language>,
        (languages, toolchains): (&Languages, &Toolchains),
        assembly: &Assembly,
    ) -> Result<Self> {
        let require = |name: &str, install: &str| {
            toolchains.find(name).ok_or_else(|| MissingTool::named(name, install))
        };
        let system = folder.system;
        system.map(|system| require(system.tool, system.install)).transpose()?;
        let start = match assembly.run.clone() {
            _ if assembly.as_submitted => ProjectStart::Scripts,
            Some(words) if Path::new(&words[0]).is_relative() && words[0].contains('/') => {
                ProjectStart::Words(words, None)
            }
            Some(words) => {
                let tool = require(&words[0], "it, as the suite's `run` needs it,")?;
                ProjectStart::Words(words, Some(tool))
            }
            None => ProjectStart::Product,
        };
        let build = assembly.build.clone().or(system.map(|system| system.line.to_owned()));
        let build = build.filter(|_| !assembly.as_submitted);
        let called = shell_words(build.as_deref().unwrap_or_default());
        let called = called.iter().filter(|word| word.is_command && !word.text.contains('/'));
        let called = called.map(|word| &*word.text);
        let absent = called.clone().filter(|name| toolchains.find(name).is_none());
        let names = called.chain(usual_tools(languages));
        let control = language.map(|language| {
            SourceProgram::new(language.clone(), Sources::default(), toolchains, None)
        });
        let (control, missing_compiler) = match control.transpose() {
            Ok(control) => (control, None),
            Err(missing) => (None, Some(missing.to_string())),
        };
        let sources = Sources::of_folder(resolution, folder);
        Ok(Self {
            provided: ProvidedFiles::new(resolution, &sources),
            sources,
            missing_compiler,
            absent_commands: absent.map(str::to_owned).collect(),
            name: folder.name.clone(),
            folders: folder.folders.clone(),
            tools: names.filter_map(|name| toolchains.find(name)).collect(),
            called: Vec::new(),
            readable: Vec::new(),
            left_out: None,
            system,
            build,
            start,
            control,
        })
    }

    pub(super) fn add_to(&self, digest: &mut Digest) {
        let words = match &self.start {
            ProjectStart::Product => "its product".to_owned(),
            ProjectStart::Words(words, _) => format!("{words:?}"),
            ProjectStart::Scripts => "scripts".to_owned(),
        };
        digest.add(format!("{:?} {words} {:?}", self.build, self.folders));
        self.sources.texts().for_each(|(name, bytes)| digest.add_named(name, bytes));
    }

    /// The installed tool that runs it.
    pub(super) fn interpreter(&self) -> Option<&InstalledTool> {
        if let ProjectStart::Words(_, tool) = &self.start { tool.as_ref() } else { None }
    }

    /// What messages call the thing that builds it.
    pub(super) fn title(&self) -> &'static str {
        self.system.map_or("the suite's `build`", |system| system.tool)
    }

    /// Returns a command without words that may call every tool, and the shell commands that make
    /// the tools work offline.
    fn build_command(&self) -> (CommandLine, String) {
        let mut command = CommandLine { folder_name: self.name.clone(), ..CommandLine::default() };
        command.readable.clone_from(&self.readable);
        let mut prelude = PRELUDE.to_owned();
        self.interpreter().into_iter().chain(&self.tools).for_each(|tool| command.let_in(tool));
        for system in systems::TABLE {
            let mut names = self.sources.files.keys();
            let is_used = names.any(|name| system.files.iter().any(|file| name.ends_with(file)));
            if let Some(offline) = system.offline.filter(|_| is_used).map(|make| make()) {
                prelude += &offline.shell;
                command.readable.extend(offline.readable);
            }
        }
        (command, prelude)
    }
}

/// Returns the plain files below `root`, by their paths within it.
fn files_in(root: &Path) -> Vec<PathBuf> {
    let walk = walkdir::WalkDir::new(root).sort_by_file_name().into_iter().flatten();
    let files = walk.filter(|entry| entry.file_type().is_file());
    files.filter_map(|entry| Some(entry.path().strip_prefix(root).ok()?.into())).collect()
}
