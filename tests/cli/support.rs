//! A scratch folder to run the judge in, and checks on what it said.

use std::collections::BTreeSet;
use std::fs;
use std::io::{Seek, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Mutex;

use serde_json::Value;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_casejudge");

/// A path in the repository.
pub(crate) fn repository(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// Whether `tool` is installed. A test that lacks one says so and returns; under CI it fails.
pub(crate) fn has(tool: &str) -> bool {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let found = std::env::split_paths(&folders).any(|folder| folder.join(tool).is_file());
    found || skip(&format!("{tool} is not installed"))
}

/// Records that a test cannot run here, and returns false. The test runner cannot skip a test that
/// has started, so the skipped ones are listed after its own summary.
pub(crate) fn skip(reason: &str) -> bool {
    static SKIPPED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    extern "C" fn list() {
        let skipped = SKIPPED.lock().unwrap();
        let lines = String::from_iter(skipped.iter().map(|line| format!("    {line}\n")));
        let _ = writeln!(
            std::io::stderr(),
            "{} skipped, and counted as passed above:\n{lines}",
            skipped.len()
        );
    }
    assert!(std::env::var_os("CI").is_none(), "cannot skip under CI: {reason}");
    let mut skipped = SKIPPED.lock().unwrap();
    if skipped.is_empty() {
        #[allow(unsafe_code)]
        // SAFETY: the function only reads a static and writes to standard error.
        unsafe {
            libc::atexit(list)
        };
    }
    skipped.insert(format!("{}: {reason}", std::thread::current().name().unwrap_or("a test")));
    false
}

/// Waits for something that another process is about to bring about.
#[track_caller]
pub(crate) fn eventually(mut condition: impl FnMut() -> bool) {
    let met = (0..4000).any(|_| {
        condition() || {
            std::thread::sleep(std::time::Duration::from_millis(10));
            false
        }
    });
    assert!(met, "it did not happen within 40 seconds");
}

pub(crate) struct Folder(tempfile::TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Writes `NAME.in` and `NAME.out`.
    pub(crate) fn case(
        &self,
        name: &str,
        input: impl AsRef<[u8]>,
        answer: impl AsRef<[u8]>,
    ) -> &Self {
        self.write(format!("{name}.in"), input).write(format!("{name}.out"), answer)
    }

    pub(crate) fn executable(&self, name: &str, content: &str) -> &Self {
        self.write(name, content);
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
        self
    }

    /// Writes an executable shell script.
    pub(crate) fn script(&self, name: &str, body: &str) -> &Self {
        self.executable(name, &format!("#!/bin/sh\n{body}\n"))
    }

    /// The judge, in this folder, untouched by the settings of whoever runs the tests.
    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command.args(arguments).current_dir(self.0.path());
        command.env("CASEJUDGE_CACHE", concat!(env!("CARGO_TARGET_TMPDIR"), "/cache"));
        command.env("XDG_CONFIG_HOME", self.path(".config"));
        for name in [
            "GITHUB_ACTIONS",
            "CLICOLOR_FORCE",
            "NO_COLOR",
            "COLUMNS",
            "CASEJUDGE_SANDBOX",
            "CASEJUDGE_LOG",
        ] {
            command.env_remove(name);
        }
        command
    }

    pub(crate) fn casejudge(&self, arguments: &[&str]) -> Said {
        Said::by(&mut self.command(arguments))
    }

    pub(crate) fn casejudge_with_input(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Said {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input.as_ref()).unwrap();
        file.rewind().unwrap();
        Said::by(self.command(arguments).stdin(file))
    }

    /// `casejudge run ARGUMENTS --json -`
    pub(crate) fn judge(&self, arguments: &[&str]) -> Said {
        self.casejudge(&[&["run"], arguments, &["--json", "-"]].concat())
    }
}

#[derive(Debug)]
pub(crate) struct Said {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Said {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).expect("the judge prints valid UTF-8");
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Said {
    pub(crate) fn by(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub(crate) fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "\n{}{}", self.stdout, self.stderr);
        self
    }

    /// On either stream.
    #[track_caller]
    pub(crate) fn says(&self, text: &str) -> &Self {
        let found = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(found, "{text:?} is not in:\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub(crate) fn never_says(&self, text: &str) -> &Self {
        let found = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(!found, "{text:?} is in:\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}:\n{}{}", self.stdout, self.stderr))
    }

    /// One text field of every case, run after run.
    #[track_caller]
    pub(crate) fn of_cases(&self, field: &str) -> Vec<String> {
        let json = self.json();
        let cases = json["runs"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|run| run["cases"].as_array().unwrap());
        cases.map(|case| case[field].as_str().unwrap_or_default().to_owned()).collect()
    }

    /// The cases' verdicts, separated by spaces.
    #[track_caller]
    pub(crate) fn gives(&self, verdicts: &str) -> &Self {
        assert_eq!(
            self.of_cases("verdict").join(" "),
            verdicts,
            "\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }
}
