//! Programs that need no build: commands, binaries and scripts.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::toolchain::{InstalledTool, anchored, family, is_interpreter, is_on_path};
use super::{MissingTool, SandboxPolicy, Toolchains};
use crate::files::platform::is_executable;
use crate::files::{Content, Digest, Stamps, clean, start_of_file};

const NATIVE_MAGIC: &[&[u8]] = if cfg!(target_vendor = "apple") {
    &[b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"]
} else {
    &[b"\x7fELF"]
};
const BINARY_MAGIC: [(&[u8], &str); 3] =
    [(b"MZ", "Windows"), (b"\xcf\xfa\xed\xfe", "macOS"), (b"\x7fELF", "Linux")];

/// After these, a bare word that names a folder is a path. Elsewhere it may well be just a word.
const CLASS_PATH_FLAGS: [&str; 3] = ["-cp", "-classpath", "--class-path"];

#[derive(Clone, Debug, Default)]
pub(super) struct CommandLine {
    /// The first is an absolute path.
    pub argv: Vec<OsString>,
    pub readable: Vec<PathBuf>,
    /// The installed tools that it needs.
    pub tools: Vec<InstalledTool>,
    /// Those that a shell script of its own, or a case's shell line, may call.
    pub called: Vec<InstalledTool>,
    /// What its working folder is called, where that matters.
    pub folder_name: Option<OsString>,
    /// Variables that it needs beyond the usual ones.
    pub environment: Vec<(OsString, OsString)>,
    /// The user's own files among the arguments.
    pub own: Vec<PathBuf>,
    /// The files that it runs from, as they were before anything took their digest.
    pub stamps: Stamps,
    /// The installed program that it starts, unless it starts one of the user's.
    pub tool: Option<InstalledTool>,
    /// Folders with shared libraries of its own.
    pub libraries: Vec<PathBuf>,
    /// What every working folder starts with.
    pub files: Vec<(PathBuf, Arc<Content>)>,
    /// The other programs of its build, and the shell commands that come before a case's script.
    pub products: Vec<PathBuf>,
    pub prelude: String,
    pub fork_plan: Option<crate::exec::sandbox::ForkPlan>,
}

pub(super) fn is_shell_script(text: &[u8]) -> bool {
    let first_line =
        text.strip_prefix(b"#!").and_then(|rest| rest.split(|&byte| byte == b'\n').next());
    let first_line = String::from_utf8_lossy(first_line.unwrap_or_default());
    first_line.split_whitespace().any(|word| word.ends_with("sh"))
}

fn is_shareable_file(path: &Path, policy: &SandboxPolicy) -> bool {
    // `/dev/stdin` and its like must keep meaning the program's own.
    let is_special =
        (path.starts_with("/dev") || path.starts_with("/proc")) && !path.starts_with("/dev/shm");
    path.is_file() && !is_special && !policy.case_files.iter().any(|case| case == path)
}

fn is_shareable_folder(path: &Path, policy: &SandboxPolicy) -> bool {
    let Ok(real) = path.canonicalize() else { return false };
    let holds_home =
        std::env::home_dir().unwrap_or_default().starts_with(&real) || real.parent().is_none();
    real.is_dir() && !holds_home && !policy.secret.contains(&real)
}

impl CommandLine {
    pub(super) fn of_tool(tool: &InstalledTool) -> Self {
        let argv = vec![tool.path.clone().into()];
        let mut command = Self { argv, tool: Some(tool.clone()), ..Self::default() };
        command.let_in(tool);
        command
    }

    pub(super) fn of_solver(name: &str) -> Result<Self> {
        let own = std::env::current_exe().context("cannot find casejudge's own executable")?;
        let argv = vec![own.clone().into(), "solve".into(), name.into()];
        Ok(Self { argv, readable: vec![own], ..Self::default() })
    }

    /// Whether it starts some version of `tools`, which are a language's one interpreter.
    pub(super) fn is_run_by(&self, tools: &[&str]) -> bool {
        let first = Path::new(&self.argv[0]);
        matches!(tools, [tool] if is_interpreter(first) && family(tool.as_ref()) == family(first))
    }

    pub(super) fn let_in(&mut self, tool: &InstalledTool) {
        self.tools.push(tool.clone());
    }

    pub(super) fn all_tools(&self) -> impl Iterator<Item = &InstalledTool> + Clone {
        self.tools.iter().chain(&self.called)
    }

    fn push_own(&mut self, path: &Path) {
        let path = anchored(path);
        self.argv.push(path.clone().into());
        self.readable.push(path.clone());
        self.stamps.add(&path);
        self.own.push(path);
    }

    /// `-c 'WORDS'`. A word among `working_files` means the file in the program's working folder.
    pub(super) fn of_command(
        line: &str,
        working_files: &[String],
        toolchains: &Toolchains,
        policy: &SandboxPolicy,
    ) -> Result<Self> {
        let argv = shlex::split(line)
            .with_context(|| format!("the command {line:?} has an unclosed quote"))?;
        let first =
            argv.first().context("the command is empty; write it like -c 'python3 sol.py'")?;
        let is_file = Path::new(first).is_file();
        let is_own = (first.contains('/') || is_executable(first.as_ref()))
            && !is_interpreter(first.as_ref());
        let own = if is_own && is_file {
            Self::of_file(first.as_ref(), toolchains, policy).context(first.clone())?
        } else {
            None
        };
        let mend =
            if is_file { "leave out -c to judge the file" } else { "check its name and your PATH" };
        let missing = || MissingTool(format!("the command {first:?} was not found; {mend}"));
        let mut command = match own {
            Some(command) => command,
            None => Self::of_tool(&toolchains.find(first).ok_or_else(missing)?),
        };
        let is_working_file =
            |word: &str| working_files.iter().any(|name| name == word.trim_start_matches("./"));
        // Else a typo would fail every case, and look like the sandbox's doing.
        if let Some(script) = argv.get(1).filter(|_| is_interpreter(first.as_ref())) {
            let is_script = [".py", ".js", ".rb", ".pl"].iter().any(|end| script.ends_with(end));
            ensure!(
                !is_script || is_working_file(script) || Path::new(script).exists(),
                "{script} does not exist; check its name"
            );
        }
        for (before, word) in argv.iter().zip(&argv[1..]) {
            let may_be_folder = word.contains('/') || CLASS_PATH_FLAGS.contains(&before.as_str());
            let path = Path::new(word);
            let is_shareable = is_shareable_file(path, policy)
                || (may_be_folder && is_shareable_folder(path, policy));
            if is_shareable && !is_working_file(word) {
                command.push_own(path);
            } else {
                command.argv.push(word.into());
            }
        }
        Ok(command)
    }

    /// Runs a binary or a script in place. Returns `None` for any other file.
    pub(super) fn of_file(
        path: &Path,
        toolchains: &Toolchains,
        policy: &SandboxPolicy,
    ) -> Result<Option<Self>> {
        ensure!(path.is_file(), "it is not a plain file");
        let Some(mut command) = Self::to_execute(&start_of_file(path, 256)?, toolchains, policy)?
        else {
            return Ok(None);
        };
        ensure!(
            !command.argv.is_empty() || is_executable(path),
            "it may not be executed; mend that with chmod +x"
        );
        command.push_own(path);
        Ok(Some(command))
    }

    /// Returns what goes before the path of a file that starts so: a script's interpreter, or
    /// nothing for a binary. Returns `None` if the file is neither.
    pub(super) fn to_execute(
        start: &[u8],
        toolchains: &Toolchains,
        policy: &SandboxPolicy,
    ) -> Result<Option<Self>> {
        if let Some(line) = clean(&start[..start.len().min(256)]).strip_prefix(b"#!") {
            let line = String::from_utf8_lossy(line);
            let line = line.lines().next().unwrap_or_default();
            return Self::of_interpreter(line, toolchains, policy).map(Some);
        }
        if NATIVE_MAGIC.iter().any(|magic| start.starts_with(magic)) {
            return Ok(Some(Self::default()));
        }
        let Some((_, system)) = BINARY_MAGIC.iter().find(|(magic, _)| start.starts_with(magic))
        else {
            return Ok(None);
        };
        bail!("it is a program for {system}; give its source, or build it on this system")
    }

    /// The judge reads the `#!` line itself, so that it can look behind `env` and behind shims.
    fn of_interpreter(line: &str, toolchains: &Toolchains, policy: &SandboxPolicy) -> Result<Self> {
        let mut argv = line.split_whitespace().peekable();
        let through_env = argv.next_if(|word| word.ends_with("/env")).is_some();
        argv.next_if(|&word| through_env && word == "-S");
        let name = argv.next().context("its #! line names no interpreter")?;
        let found = toolchains.find(name).filter(|_| through_env || name.starts_with('/'));
        let mut tool = found.ok_or_else(|| {
            MissingTool(format!("its #! line names {name}, which is not installed"))
        })?;
        // The interpreter is let into the sandbox, so a stranger's script must not get to name the
        // model solution, or to open a folder of the user's by naming a program in it.
        let real = tool.path.canonicalize()?;
        let is_secret = real.ancestors().any(|place| policy.secret.contains(place));
        let is_known = is_interpreter(&tool.path);
        ensure!(
            !is_secret && (is_known || is_on_path(&tool.path)),
            "its #! line names {name}, which is not an interpreter of the system; if it is yours, \
             give the command with -c"
        );
        if !is_known {
            tool.readable = vec![tool.path.clone()];
        }
        let mut command = Self::of_tool(&tool);
        command.argv.extend(argv.map(OsString::from));
        Ok(command)
    }

    /// Returns the arguments that are the same on every machine: the tool goes by its name alone,
    /// and the user's own files are left out.
    pub(super) fn portable_argv(&self) -> Vec<String> {
        let name = |(index, word): (usize, &OsString)| {
            let word =
                if index == 0 { Path::new(word).file_name().unwrap_or_default() } else { word };
            word.to_string_lossy().into_owned()
        };
        let words = self.argv.iter().enumerate();
        words.filter(|(_, word)| !self.own.iter().any(|own| own == *word)).map(name).collect()
    }

    pub(super) fn add_to(&self, digest: &mut Digest) -> Result<()> {
        self.portable_argv().iter().for_each(|word| digest.add(word));
        for own in &self.own {
            for entry in walkdir::WalkDir::new(own).sort_by_file_name() {
                let entry = entry?;
                if entry.path().is_file() {
                    digest.add_file(entry.path())?;
                }
            }
        }
        Ok(())
    }
}
