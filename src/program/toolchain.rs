//! Finding compilers and interpreters, and the files that they need.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock};

use super::libraries;
use crate::files::lock::lock;
use crate::files::platform::is_executable;
use crate::files::{Digest, ProgramKind, file_identity, program_kind};

pub(super) const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];

/// How to ask an interpreter where it really is, by the start of its name.
const QUESTIONS: [(&str, [&str; 2]); 5] = [
    ("python", ["-Esc", "import sys; print(sys.executable)"]),
    ("pypy", ["-Esc", "import sys; print(sys.executable)"]),
    ("node", ["-p", "process.execPath"]),
    ("ruby", ["-e", "print RbConfig.ruby"]),
    ("perl", ["-e", "print $^X"]),
];

/// Version managers that answer `MANAGER which TOOL`, by a part of their shims' path.
const MANAGERS: [&str; 5] = ["asdf", "mise", "volta", "goenv", "jenv"];

/// What an installation keeps beside its `bin`. The prefix itself may be a home or a project.
const INSTALLED: &str = "bin lib lib64 libexec include conf release build.txt pyvenv.cfg \
    *-conda-linux-gnu share/perl share/cmake* lib_pypy lib-python";

#[derive(Clone, Debug)]
pub(crate) struct InstalledTool {
    /// Absolute, with links left in place: a virtual environment is known by its link.
    pub path: PathBuf,
    pub(super) readable: Vec<PathBuf>,
    /// The installations that it belongs to, other than the system's.
    pub(super) prefixes: Vec<PathBuf>,
    /// Which folder of the user's `PATH` led to it, unless it was named by its path.
    pub(super) place_on_path: Option<usize>,
}

/// Remembers each look-up, since asking a version manager is slow. Clones share what they know.
#[derive(Clone, Default)]
pub(crate) struct Toolchains {
    tools: Arc<Mutex<HashMap<String, Option<InstalledTool>>>>,
    libraries: Arc<Mutex<HashMap<PathBuf, Vec<PathBuf>>>>,
    of_system: Arc<OnceLock<Vec<PathBuf>>>,
    stamps: Arc<Mutex<HashMap<PathBuf, String>>>,
    /// Where the user lets every program find more libraries.
    more_libraries: Vec<PathBuf>,
}

impl Toolchains {
    pub(super) fn new(more_libraries: Vec<PathBuf>) -> Self {
        Self { more_libraries, ..Self::default() }
    }

    /// Finds a tool as the user's shell would.
    pub(crate) fn find(&self, name: &str) -> Option<InstalledTool> {
        let mut known = lock(&self.tools);
        let look_up = || {
            if name.contains('/') {
                return is_executable(name.as_ref()).then(|| InstalledTool::at(name.as_ref()));
            }
            users_path().into_iter().enumerate().find_map(|(place, folder)| {
                let path = Some(folder.join(name)).filter(|path| is_executable(path))?;
                let tool = InstalledTool::at(&behind_shim(path, name)?);
                Some(InstalledTool { place_on_path: Some(place), ..tool })
            })
        };
        known.entry(name.to_owned()).or_insert_with(look_up).clone()
    }

    /// Names the tools, their libraries and the `named` places as they are now. Nothing is run.
    pub(super) fn digest<'a>(
        &self,
        tools: impl IntoIterator<Item = &'a InstalledTool>,
        named: Vec<PathBuf>,
    ) -> Digest {
        let mut digest = Digest::default();
        digest.add(env!("CARGO_PKG_VERSION"));
        let of_system = self.of_system.get_or_init(libraries::places_of_system);
        let mut places = BTreeSet::from_iter(of_system.iter().cloned());
        places.extend(named.into_iter().chain(self.more_libraries.iter().cloned()));
        for tool in tools {
            digest.add(tool.path.as_os_str().as_encoded_bytes());
            let mut known = lock(&self.libraries);
            let own = known.entry(tool.path.clone()).or_insert_with(|| libraries::places_of(tool));
            places.extend(own.iter().cloned());
        }
        let mut stamps = lock(&self.stamps);
        for place in places {
            digest.add(stamps.entry(place).or_insert_with_key(|place| libraries::stamp(place)));
        }
        digest
    }
}

fn users_path() -> Vec<PathBuf> {
    std::env::var_os("PATH").iter().flat_map(std::env::split_paths).collect()
}

/// Returns the folders of the tools and the system's in the order of the user's `PATH`, so that a
/// name means in the sandbox what it means in the user's shell.
pub(super) fn search_path<'a>(tools: impl Iterator<Item = &'a InstalledTool>) -> Vec<&'a Path> {
    let (system, users) = (SYSTEM_PATH.map(Path::new), users_path());
    let own = tools.filter_map(|tool| Some((tool.place_on_path, tool.path.parent()?)));
    let mut folders = Vec::from_iter(own.filter(|(_, folder)| !system.contains(folder)));
    let place = |folder| users.iter().position(|listed| listed == folder).unwrap_or(usize::MAX);
    folders.extend(system.map(|folder| (Some(place(folder)), folder)));
    folders.sort_by_key(|&(place, _)| place);
    let mut seen = BTreeSet::new();
    folders.into_iter().map(|(_, folder)| folder).filter(|&folder| seen.insert(folder)).collect()
}

/// Returns the paths below `root` that the globs mean. One without a `*` need not exist.
pub(super) fn matching(root: &Path, patterns: &str) -> Vec<PathBuf> {
    let step = |folder: &PathBuf, part: &str| {
        if !part.contains('*') {
            return vec![folder.join(part)];
        }
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let found = entries.filter(|entry| fits(&entry.file_name().to_string_lossy(), part));
        found.map(|entry| entry.path()).collect()
    };
    let expand = |pattern: &str| {
        pattern.split('/').fold(vec![root.to_owned()], |folders, part| {
            folders.iter().flat_map(|folder| step(folder, part)).collect()
        })
    };
    patterns.split_whitespace().flat_map(expand).collect()
}

/// Compiling these few globs would take longer than all the look-ups that they serve.
fn fits(name: &str, glob: &str) -> bool {
    let Some((start, rest)) = glob.split_once('*') else { return name == glob };
    let Some(name) = name.strip_prefix(start) else { return false };
    (0..=name.len()).filter_map(|at| name.get(at..)).any(|tail| fits(tail, rest))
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
    let folders = users_path().into_iter().chain(SYSTEM_PATH.map(PathBuf::from));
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
            prefixes.first().and_then(|prefix| fs::read_to_string(prefix.join("pyvenv.cfg")).ok());
        let homes = settings
            .iter()
            .flat_map(|text| text.lines())
            .filter_map(|line| line.strip_prefix("home = "));
        prefixes.extend(homes.filter_map(|home| prefix(home.trim().as_ref())));
        prefixes.dedup();
        let readable =
            prefixes.iter().flat_map(|prefix| installation(prefix)).chain([path.clone()]).collect();
        let mut tool = Self { path, readable, prefixes, place_on_path: None };
        tool.readable.extend(tool.user_packages());
        tool
    }

    pub(super) fn user_packages(&self) -> Vec<PathBuf> {
        let base = python_user_base().filter(|_| family(&self.path) == "python");
        base.map_or_else(Vec::new, |base| matching(&base, "lib/*/site-packages"))
    }

    /// A wrapper, such as a script or ccache, usually starts the next tool of its name.
    pub(super) fn may_wrap(&self) -> impl Iterator<Item = PathBuf> {
        let name = self.path.file_name().unwrap_or_default();
        SYSTEM_PATH
            .iter()
            .filter_map(move |folder| Path::new(folder).join(name).canonicalize().ok())
    }

    /// The wrappers in a conda environment find their tools through `CONDA_PREFIX`.
    pub(super) fn conda_prefix(&self) -> Option<&PathBuf> {
        let prefix = self.prefixes.first().filter(|prefix| prefix.join("conda-meta").is_dir());
        prefix.filter(|_| program_kind(&self.path) == Some(ProgramKind::Script))
    }
}

/// Where `pip install --user` installs. Python would look for it in the sandbox's own home.
pub(super) fn python_user_base() -> Option<PathBuf> {
    std::env::home_dir().map(|home| home.join(".local"))
}

/// The folder above a `bin`, unless the system's files cover it already.
fn prefix(folder: &Path) -> Option<PathBuf> {
    let prefix = folder.parent().filter(|_| folder.ends_with("bin"))?;
    (prefix != Path::new("/") && !prefix.starts_with("/usr")).then(|| prefix.to_owned())
}

fn installation(prefix: &Path) -> Vec<PathBuf> {
    let is_go = prefix.join("pkg/tool").is_dir() && prefix.join("VERSION").is_file();
    if is_go { vec![prefix.to_owned()] } else { matching(prefix, INSTALLED) }
}
