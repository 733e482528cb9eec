//! Finding compilers and interpreters, and the files that they need.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use rustix::fs::Access;

use crate::lock::lock;
use crate::text::{ProgramKind, file_identity, program_kind};

pub(super) const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];

/// How to ask an interpreter where it really is, by the start of its name.
const QUESTIONS: [(&str, [&str; 2]); 5] = [
    ("python", ["-Ic", "import sys; print(sys.executable)"]),
    ("pypy", ["-Ic", "import sys; print(sys.executable)"]),
    ("node", ["-p", "process.execPath"]),
    ("ruby", ["-e", "print RbConfig.ruby"]),
    ("perl", ["-e", "print $^X"]),
];

/// Version managers that answer `MANAGER which TOOL`, by a part of their shims' path.
const MANAGERS: [&str; 5] = ["asdf", "mise", "volta", "goenv", "jenv"];

/// What an installation keeps beside its `bin`. The prefix itself may be a home or a project.
const INSTALLED: [&str; 14] = [
    "bin",
    "lib",
    "lib64",
    "libexec",
    "include",
    "conf",
    "release",
    "build.txt",
    "pyvenv.cfg",
    "x86_64-conda-linux-gnu",
    "aarch64-conda-linux-gnu",
    "share/perl",
    "lib_pypy",
    "lib-python",
];

#[derive(Clone, Debug)]
pub(crate) struct InstalledTool {
    /// Absolute, with links left in place: a virtual environment is known by its link.
    pub path: PathBuf,
    pub(super) readable: Vec<PathBuf>,
}

/// Remembers each look-up, since asking a version manager is slow.
#[derive(Default)]
pub(crate) struct Toolchains(Mutex<HashMap<String, Option<InstalledTool>>>);

impl Toolchains {
    /// Finds a tool as the user's shell would.
    pub(crate) fn find(&self, name: &str) -> Option<InstalledTool> {
        let mut known = lock(&self.0);
        let look_up = || {
            if name.contains('/') {
                return is_executable(name.as_ref()).then(|| InstalledTool::at(name.as_ref()));
            }
            let folders = std::env::var_os("PATH")?;
            let mut candidates = std::env::split_paths(&folders)
                .map(|folder| folder.join(name))
                .filter(|path| is_executable(path));
            candidates.find_map(|path| behind_shim(path, name)).map(|path| InstalledTool::at(&path))
        };
        known.entry(name.to_owned()).or_insert_with(look_up).clone()
    }
}

pub(super) fn is_executable(path: &Path) -> bool {
    path.is_file() && rustix::fs::access(path, Access::EXEC_OK).is_ok()
}

/// A tool's name without its version: `python` for `/usr/bin/python3.12`.
pub(super) fn family(path: &Path) -> &str {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    name.trim_end_matches(|character: char| character.is_ascii_digit() || character == '.')
}

pub(super) fn is_interpreter(path: &Path) -> bool {
    let mut known = QUESTIONS.iter().map(|(name, _)| name).chain(&["java", "bash", "lua", "php"]);
    known.any(|&name| name == family(path))
}

/// Whether `tool` lies in a folder of the user's `PATH`, or of the system's.
pub(super) fn is_on_path(tool: &Path) -> bool {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&folders).chain(SYSTEM_PATH.map(PathBuf::from));
    let mut folders = folders.filter(|folder| folder.is_absolute());
    folders.any(|folder| folder.canonicalize().is_ok_and(|folder| tool.parent() == Some(&folder)))
}

/// The absolute path of a file, with the links among its folders resolved but its own name kept.
pub(super) fn anchored(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    match (path.parent().map(Path::canonicalize), path.file_name()) {
        (Some(Ok(folder)), Some(name)) => folder.join(name),
        _ => path.canonicalize().unwrap_or(path),
    }
}

/// A shim costs as much as the start of the interpreter, and needs the user's home. It comes from
/// the user's own `PATH`, so it may be asked outside the sandbox. `None` if it leads nowhere.
fn behind_shim(path: PathBuf, name: &str) -> Option<PathBuf> {
    let text = path.to_string_lossy();
    let rustup = path.with_file_name("rustup");
    let is_shim = text.contains("/shims/") || text.contains("volta/bin/");
    let question = QUESTIONS.iter().find(|(start, _)| name.starts_with(start));
    let (asked, arguments) =
        match (question, MANAGERS.iter().find(|manager| text.contains(*manager))) {
            (Some(&(_, arguments)), _)
                if is_shim || program_kind(&path) == Some(ProgramKind::Script) =>
            {
                (path.as_path(), arguments)
            }
            (_, Some(manager)) if is_shim => (Path::new(manager), ["which", name]),
            _ if ["rustc", "cargo"].contains(&name) && is_same_file(&path, &rustup) => {
                (rustup.as_path(), ["which", name])
            }
            _ => return Some(path),
        };
    let answer = Command::new(asked).args(arguments).output().ok()?;
    Some(PathBuf::from(String::from_utf8(answer.stdout).ok()?.trim()))
        .filter(|real| real.is_absolute() && is_executable(real))
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    file_identity(one).is_some_and(|one| file_identity(other) == Some(one))
}

impl InstalledTool {
    /// Works out from the files alone what the tool needs. Nothing is run, as a submission may have named it.
    pub(super) fn at(path: &Path) -> Self {
        let path = anchored(path);
        let names = [path.clone()].into_iter().chain(path.canonicalize());
        let mut prefixes = Vec::from_iter(names.filter_map(|path| prefix(path.parent()?)));
        // A virtual environment made with copies names its base only here.
        let settings =
            prefixes.first().and_then(|it| fs::read_to_string(it.join("pyvenv.cfg")).ok());
        let homes =
            settings.iter().flat_map(|it| it.lines()).filter_map(|it| it.strip_prefix("home = "));
        prefixes.extend(homes.filter_map(|home| prefix(home.trim().as_ref())));
        prefixes.dedup();
        let readable =
            prefixes.iter().flat_map(|prefix| installation(prefix)).chain([path.clone()]).collect();
        let mut tool = Self { path, readable };
        if family(&tool.path) == "python" {
            tool.readable.extend(python_user_packages());
        }
        tool
    }

    /// Changes whenever the tool is updated, and needs no run of it to tell.
    pub(super) fn version(&self) -> String {
        let real = self.path.canonicalize().unwrap_or_default();
        let stamp = real.metadata().ok().map(|metadata| {
            (metadata.len(), metadata.mtime(), metadata.mtime_nsec(), metadata.ctime())
        });
        format!("{real:?} {stamp:?}")
    }
}

/// Where `pip install --user` installs. Python would look for it in the sandbox's own home.
pub(super) fn python_user_base() -> Option<PathBuf> {
    std::env::home_dir().map(|home| home.join(".local"))
}

fn python_user_packages() -> impl Iterator<Item = PathBuf> {
    let libraries = python_user_base().and_then(|base| fs::read_dir(base.join("lib")).ok());
    libraries.into_iter().flatten().flatten().map(|entry| entry.path().join("site-packages"))
}

/// The folder above a `bin`, unless the system's files cover it already.
fn prefix(folder: &Path) -> Option<PathBuf> {
    let prefix = folder.parent().filter(|_| folder.ends_with("bin"))?;
    (prefix != Path::new("/") && !prefix.starts_with("/usr")).then(|| prefix.to_owned())
}

fn installation(prefix: &Path) -> Vec<PathBuf> {
    let is_go = prefix.join("pkg/tool").is_dir() && prefix.join("VERSION").is_file();
    if is_go {
        vec![prefix.to_owned()]
    } else {
        INSTALLED.iter().map(|part| prefix.join(part)).collect()
    }
}
