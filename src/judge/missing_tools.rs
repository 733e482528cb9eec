//! Telling a shell line that failed for want of a tool from one that failed by itself.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read};

use anyhow::Result;

use crate::check::phrases::missing::missing_in;
use crate::exec::{Execution, Runnable, Runner};
use crate::files::shell_quote;
use crate::model::{Invocation, Limits, Script};

/// Returns the commands and modules that the script needs, and that its output says are missing.
pub(super) fn reported_missing(script: &Script, execution: &Execution) -> Result<BTreeSet<String>> {
    let mut missing = BTreeSet::new();
    if script.needs.is_empty() {
        return Ok(missing);
    }
    let said = execution.stderr.reader().chain(execution.stdout.reader());
    for line in BufReader::new(said).split(b'\n') {
        let line = String::from_utf8_lossy(&line?).into_owned();
        let name = missing_in(&line).filter(|name| script.needs.contains(&name.to_lowercase()));
        missing.extend(name.map(str::to_owned));
    }
    Ok(missing)
}

/// Returns a script that succeeds if there is a command or a Python module of this name.
pub(super) fn search_for(name: &str, script: &Script) -> Script {
    let name = shell_quote(name);
    // Python looks first, since a command may be a stand-in for a module that is missing.
    let line = format!(
        "python3 -c 'import importlib.util as u, sys; sys.exit(not u.find_spec(sys.argv[1]))' {name} \
         || case $(command -v {name}) in \"\" | \"$TMPDIR\"/*) false;; esac"
    );
    Script { setup: script.setup.clone(), line, ..Script::default() }
}

/// Fails if the line needs something that it says is missing, and the machine does lack that.
pub(super) fn check(
    runner: &Runner,
    program: &Runnable,
    script: &Script,
    execution: &Execution,
    limits: Limits,
) -> Result<()> {
    // The program may have printed that itself, so the machine is asked.
    for name in reported_missing(script, execution)? {
        let search = Invocation {
            script: Some(Box::new(search_for(&name, script))),
            ..Invocation::reading(None)
        };
        anyhow::ensure!(
            runner.run(program, &search, &[], limits)?.facts.is_success(),
            "the test needs something that this machine lacks: {name}; install it"
        );
    }
    Ok(())
}
