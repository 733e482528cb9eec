//! The judge as root and as an ordinary user, at each level of protection, with a rogue to judge.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use crate::support::{BINARY, Folder, Said, has, repository, skip};

const NOBODY: u32 = 65534;

pub(crate) const SANDBOXES: &[&str] = &["full", "namespaces", "landlock", "basic"];
/// One level for each way of supervising.
pub(crate) const SUPERVISORS: &[&str] = &["full", "landlock", "none"];

/// A folder with `rogue`, a suite named `suite`, and temporary and cache folders of its own.
pub(crate) struct Machine {
    pub folder: Folder,
    pub level: &'static str,
    user: Option<u32>,
    /// `rogue.py` takes the rogue's place. Its cases are forked, and each runs the rogue.
    pub is_forked: bool,
}

thread_local! {
    static WAS_ROGUE_JUDGED: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// Runs `test` at each of `levels`, as each user. The level `none` is `--no-sandbox`.
pub(crate) fn each(levels: &[&'static str], test: impl Fn(&Machine)) {
    if !has("gcc") {
        return;
    }
    let is_root = rustix::process::geteuid().is_root() || skip("the half that runs as root");
    for user in [None, Some(NOBODY)].into_iter().take(if is_root { 2 } else { 1 }) {
        // Only root has the level `user`.
        for &wanted in levels.iter().filter(|&&it| it != "user" || (is_root && user.is_none())) {
            // Before Linux 6.12, those who lack namespaces get `basic` instead.
            let stand_in = (wanted == "landlock" && !levels.contains(&"basic")).then_some("basic");
            let is_here = |level: &&'static str| {
                is_offered(level, user) || skip(&format!("this machine lacks the level {level}"))
            };
            if let Some(level) = [wanted].into_iter().chain(stand_in).find(is_here) {
                println!("level {level}, user {user:?}");
                test(&Machine::new(level, user));
                if WAS_ROGUE_JUDGED.take() && can_fork_at(level) && has("python3") {
                    println!("and forked");
                    test(&Machine { is_forked: true, ..Machine::new(level, user) });
                }
            }
        }
    }
}

pub(crate) const FORKING_LEVELS: &[&str] = &["full", "landlock"];

pub(crate) fn can_fork_at(level: &str) -> bool {
    let release = std::fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
    let version = release.split(['.', '-']).take(2).filter_map(|part| part.parse::<u32>().ok());
    FORKING_LEVELS.contains(&level) && version.ge([6, 12])
}

fn is_offered(level: &'static str, user: Option<u32>) -> bool {
    static KNOWN: Mutex<BTreeMap<(&str, Option<u32>), bool>> = Mutex::new(BTreeMap::new());
    *KNOWN.lock().unwrap().entry((level, user)).or_insert_with(|| {
        let machine = Machine::new(level, user);
        let said = Said::by(
            machine
                .as_user(&machine.path("casejudge"))
                .arg("doctor")
                .env("CASEJUDGE_SANDBOX", level),
        );
        said.exits(0).stdout.contains(&format!("level: {level}"))
    })
}

/// gVisor imitates Linux, with the differences that docs/sandbox.md lists.
pub(crate) fn is_gvisor() -> bool {
    fs::read_to_string("/proc/version").unwrap().contains("Sun Jan 10 15:06:54 PST 2016")
}

/// Builds a program of `tests/programs`, once.
pub(crate) fn program(name: &str) -> PathBuf {
    static BUILT: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    let mut built = BUILT.lock().unwrap();
    let binary = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    if !built.contains(&binary) {
        // Other test processes may be running the old one, so it is replaced by a rename.
        let fresh = binary.with_extension(std::process::id().to_string());
        let source = repository(&format!("tests/programs/{name}.c"));
        Said::by(Command::new("gcc").args(["-pthread", &source, "-o"]).arg(&fresh)).exits(0);
        fs::rename(fresh, &binary).unwrap();
        built.push(binary.clone());
    }
    binary
}

/// Another process makes the copy: a file that this one held open for writing could not be executed.
pub(crate) fn copy(from: impl AsRef<Path>, to: impl AsRef<Path>) {
    Said::by(Command::new("cp").arg(from.as_ref()).arg(to.as_ref())).exits(0);
}

impl Machine {
    fn new(level: &'static str, user: Option<u32>) -> Self {
        let folder = Folder::new();
        copy(program("rogue"), folder.path("rogue"));
        copy(program("without"), folder.path("without"));
        // The ordinary user may not be able to reach the checkout.
        if fs::hard_link(BINARY, folder.path("casejudge")).is_err() {
            copy(BINARY, folder.path("casejudge"));
        }
        fs::create_dir(folder.path("tmp")).unwrap();
        Self { folder, level, user, is_forked: false }
    }

    pub(crate) fn is_root(&self) -> bool {
        self.user.is_none() && rustix::process::geteuid().is_root()
    }

    pub(crate) fn path(&self, name: &str) -> String {
        self.folder.path(name).display().to_string()
    }

    /// Makes each deed a case, whose answer is that it was done.
    pub(crate) fn deeds(&self, deeds: &[impl AsRef<str>]) -> &Self {
        let _ = fs::remove_dir_all(self.folder.path("suite"));
        for (number, deed) in deeds.iter().enumerate() {
            self.folder.case(&format!("suite/{number}"), deed.as_ref(), "done\n");
        }
        self
    }

    /// Gives the folder to the user, and returns a command that runs as that user.
    pub(crate) fn as_user(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        if let Some(user) = self.user {
            let entries = walkdir::WalkDir::new(self.folder.path("")).into_iter().flatten();
            for entry in entries.filter(|entry| entry.file_name() != "casejudge") {
                std::os::unix::fs::lchown(entry.path(), Some(user), Some(user)).unwrap();
            }
            command.uid(user).gid(user);
        }
        command.current_dir(self.folder.path("")).env_clear();
        command
            .env("PATH", "/usr/bin:/bin")
            .env("HOME", self.path(""))
            .env("TMPDIR", self.path("tmp"));
        command
    }

    /// `casejudge run ARGUMENTS --json -`
    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let lacking = match self.level {
            "namespaces" => "landlock",
            "landlock" | "basic" => "namespaces",
            "user" => "namespaces,landlock",
            _ => "nothing",
        };
        let mut command = self.as_user(&self.path("without"));
        command
            .args([lacking, &self.path("casejudge"), "run"])
            .args(arguments)
            .args(["--json", "-"]);
        match self.level {
            "none" => command.arg("--no-sandbox"),
            "basic" | "portable" => command.env("CASEJUDGE_SANDBOX", self.level),
            _ => &mut command,
        };
        command
    }

    /// Also checks that the level is the intended one, and that no temporary file is left.
    #[track_caller]
    pub(crate) fn judge(&self, arguments: &[&str]) -> Said {
        let said = Said::by(&mut self.command(arguments));
        assert_eq!(said.json()["runs"][0]["sandbox"], self.level, "{}{}", said.stdout, said.stderr);
        assert!(self.has_no_temporary_files());
        said
    }

    #[track_caller]
    pub(crate) fn judge_rogue(&self, flags: &[&str]) -> Said {
        WAS_ROGUE_JUDGED.set(true);
        if !self.is_forked {
            return self.judge(&[&["suite", "rogue"], flags].concat());
        }
        let rogue = self.path("rogue");
        let source = format!(
            "import os, signal\nsignal.signal(signal.SIGPIPE, signal.SIG_DFL)\nos.execv({rogue:?}, [{rogue:?}])"
        );
        self.folder.write("rogue.py", source);
        self.judge(
            &[&["suite", "rogue.py", "--allow-read", "rogue", "--no-diagnose"], flags].concat(),
        )
    }

    pub(crate) fn has_no_temporary_files(&self) -> bool {
        fs::read_dir(self.folder.path("tmp")).unwrap().next().is_none()
    }

    /// How many living processes have this machine's folder in their command line.
    pub(crate) fn processes(&self, name: &str) -> usize {
        let wanted = self.path(name);
        let lines = fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .filter_map(|entry| fs::read(entry.path().join("cmdline")).ok());
        lines.filter(|line| line.starts_with(wanted.as_bytes())).count()
    }
}
