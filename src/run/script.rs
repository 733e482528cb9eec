//! Running a case's shell line in the place of the program.

use std::collections::BTreeSet;
use std::ffi::{CString, OsStr};
use std::io::{BufRead, BufReader, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{Executable, Execution, Session, c_string};
use crate::model::{Ending, Script};
use crate::text::shell_words;

/// Signals that no program passes on as its own exit code.
const CRASHES: [i32; 10] = {
    use libc::*;
    [SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGKILL, SIGSEGV, SIGSYS, SIGXCPU, SIGXFSZ]
};

/// Puts the program into the working folder under the names that the script calls it by. Returns the
/// command that runs the script.
pub(super) fn prepare(
    session: &Session<'_>,
    program: &Executable,
    Script { setup, line, .. }: &Script,
) -> Result<Vec<CString>> {
    let words = shell_words(&format!("{setup}\n{line}"));
    let is_free = |name: &&str| !name.contains("..") && !session.holds(name);
    let local = |is_wanted: &dyn Fn(bool, &str) -> bool| {
        let names =
            words.iter().filter_map(|it| Some((it.is_command, it.text.strip_prefix("./")?)));
        let names = names.filter(|&(is_command, name)| is_wanted(is_command, name));
        BTreeSet::from_iter(names.map(|(_, name)| name).filter(is_free))
    };
    // A build may make several programs, and each keeps its name.
    let product = |name: &str| program.products.iter().find(|path| path.ends_with(name));
    let products = local(&|_, name| program.products.len() > 1 && product(name).is_some());
    for (name, path) in products.iter().filter_map(|name| Some((name, product(name)?))) {
        session.link(name, path)?;
    }
    let mut names = local(&|_, name| program.names.iter().any(|own| own == name));
    if program.argv.is_empty() {
        names.clear();
    } else if names.is_empty() && products.is_empty() {
        // Students name their files as they like, so the one unknown command is the program.
        names = local(&|is_command, _| is_command);
        ensure!(
            names.len() <= 1,
            "the case calls ./{}, and none is the program's name; put the others among the case's files",
            Vec::from_iter(names).join(" and ./")
        );
    }
    for name in names {
        match &program.argv[..] {
            [binary] => session.link(name, path_of(binary))?,
            argv => session.put(name, &launcher(session, argv)?[..])?,
        }
    }
    // A line such as `python3 main.py` names the source itself.
    for path in program.argv.iter().skip(1).map(path_of).filter(|path| path.is_absolute()) {
        let name = path.file_name().and_then(OsStr::to_str).filter(is_free);
        if let Some(name) = name.filter(|&name| words.iter().any(|word| word.text == name)) {
            session.link(name, path)?;
        }
    }
    let shell = if Path::new("/bin/bash").exists() { "/bin/bash" } else { "/bin/sh" };
    let text = match setup.trim() {
        "" => line.clone(),
        setup => format!("{{ {setup}\n}} </dev/null >/dev/null 2>&1\n{line}"),
    };
    let text = format!("{}{text}", program.prelude);
    [shell, "-c", &text, "sh"].map(|word| c_string(word.into())).into_iter().collect()
}

/// Fails if the shell or Python has said that something which the script needs is missing.
pub(super) fn check_needs(script: &Script, execution: &Execution) -> Result<()> {
    if script.needs.is_empty() {
        return Ok(());
    }
    let said = execution.stderr.reader().chain(execution.stdout.reader());
    for line in BufReader::new(said).split(b'\n') {
        let line = line?;
        if let Some(name) = missing_in(&String::from_utf8_lossy(&line)) {
            ensure!(
                !script.needs.contains(&name.to_lowercase()),
                "the test needs something that this machine lacks: {name}; install it"
            );
        }
    }
    Ok(())
}

fn missing_in(line: &str) -> Option<&str> {
    if let Some((_, module)) = line.split_once(": No module named ") {
        return module.trim().trim_matches('\'').split('.').next();
    }
    let start = line.strip_suffix(": not found").or(line.strip_suffix(": command not found"))?;
    let (place, command) = start.rsplit_once(": ")?;
    place.ends_with(|it: char| it.is_ascii_digit()).then_some(command)
}

/// Returns how the script's last command ended. A shell reports a signal as an exit code.
pub(super) fn last_ending(of_shell: Ending) -> Ending {
    of_shell.signal().filter(|signal| CRASHES.contains(signal)).map_or(of_shell, Ending::Signalled)
}

fn path_of(word: &CString) -> &Path {
    Path::new(OsStr::from_bytes(word.as_bytes()))
}

fn launcher(session: &Session<'_>, argv: &[CString]) -> Result<Vec<u8>> {
    let argv = Vec::from_iter(argv.iter().map(|word| session.sandbox().as_seen(word.clone())));
    let command = shlex::bytes::try_join(argv.iter().map(CString::as_bytes));
    Ok([b"#!/bin/sh\nexec ", &command.context("cannot quote the command")?[..], b" \"$@\"\n"]
        .concat())
}
