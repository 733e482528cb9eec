//! Whether a Python program's cases can be forked from one started interpreter, and what that may
//! import for it.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::cache::CacheEntry;
use super::command::CommandLine;
use super::source_program::SourceProgram;
use super::{Builder, compile, libraries, shortcut};
use crate::exec::Runner;
use crate::exec::sandbox::{self, ForkPlan};
use crate::files::Digest;
use crate::model::Ending;

const SCRIPT: &str = include_str!("fork_server.py");
const VARIABLE: &str = "CASEJUDGE_FORK_SERVER";
const SCRIPT_NAME: &str = "sitecustomize.py";
/// It ends with `FIT` only if the script came before it, and left its exit code alone. It also
/// compiles the script, which each start would otherwise do again.
const PROBE: &str = "import py_compile as c, sys\n\
    c.compile('sitecustomize.py', invalidation_mode=c.PycInvalidationMode.UNCHECKED_HASH)\n\
    sys.exit(42 if sys.argv[1:] == ['served'] else 1)\n";
const COMPILED: &str = "__pycache__";
const FIT: i32 = 42;
/// Importing these reads no input, prints nothing, and keeps no state that a fork would repeat.
/// The random ones are seeded anew in each child.
const HARMLESS: &str = "array bisect collections copy dataclasses datetime decimal enum fractions \
    functools heapq io itertools json math numpy operator os random re statistics string sys time typing";

/// These start from 0 in a fork, so a program that paces itself by one would overrun its limit.
const OWN_CLOCKS: [&str; 5] =
    ["process_time", "thread_time", "clock_gettime", "getrusage", "os.times"];

/// Gives the command a plan if its interpreter is fit, and returns the entry that holds the script.
pub(super) fn add_to(
    builder: &Builder,
    program: &SourceProgram,
    command: &mut CommandLine,
    runner: &Runner,
) -> Result<Option<CacheEntry>> {
    let reads_own_clock = || OWN_CLOCKS.iter().any(|clock| program.sources.mention(clock));
    if !program.language.can_fork()
        || reads_own_clock()
        || !builder.policy.is_isolated
        || !sandbox::can_fork()?
    {
        return Ok(None);
    }
    let Some(entry) = script_for(builder, command, runner)? else { return Ok(None) };
    let main = String::from_utf8_lossy(&program.sources.files[&program.sources.main]);
    let plan = ForkPlan {
        argv: command.argv.clone(),
        variables: variables(command, &entry.path, &leading_imports(&main).join(" ")),
        // Python loads the user's own packages from there, as the working folder is its home.
        unless_in_folder: ".local".into(),
    };
    command.readable.push(entry.path.clone());
    command.stamps.extend(&entry.stamps);
    command.fork_plan = Some(plan);
    Ok(Some(entry))
}

/// Returns the variables under which Python loads the script from `folder`.
fn variables(command: &CommandLine, folder: &Path, modules: &str) -> Vec<(OsString, OsString)> {
    let mut path = OsString::from(folder);
    for (_, usual) in command.environment.iter().filter(|(name, _)| name == "PYTHONPATH") {
        path.extend([":".as_ref(), usual.as_os_str()]);
    }
    vec![("PYTHONPATH".into(), path), (VARIABLE.into(), modules.into())]
}

/// Returns the entry with the script, if the command's interpreter is fit. One that overlooked the
/// script would run the program in the parent's place, so each is tried once, on a program of our own.
fn script_for(
    builder: &Builder,
    command: &CommandLine,
    runner: &Runner,
) -> Result<Option<CacheEntry>> {
    let mut key = Digest::default();
    key.add(SCRIPT);
    key.add(command.argv[0].as_encoded_bytes());
    key.add(libraries::stamp(command.argv[0].as_ref()));
    let key = format!("fork-server-{}", key.finish());
    let _turn =
        (!builder.cache.has(&key)).then(|| shortcut::take_turn(builder, &key)).transpose()?;
    // The session must last until the entry is filled, which `find_or_store` does not allow.
    let entry = match builder.cache.find(&key)? {
        Some(entry) => entry,
        None => {
            let mut probe = CommandLine { files: Vec::new(), ..command.clone() };
            probe.argv.splice(1.., ["-B", "probe.py"].map(OsString::from));
            probe.environment.extend(variables(command, ".".as_ref(), "?"));
            let probe = Arc::new(builder.executable(probe)?);
            let mut session = runner.open(&probe, compile::LIMITS)?;
            session.put("probe.py", PROBE.as_bytes())?;
            session.put(SCRIPT_NAME, SCRIPT.as_bytes())?;
            let is_fit = session.run(&[], std::io::empty())?.facts.ending == Ending::Exited(FIT);
            builder.cache.store(&key, |folder| {
                if is_fit {
                    fs::write(folder.join(SCRIPT_NAME), SCRIPT)?;
                    compile::keep_output(&session, COMPILED.as_ref(), &folder.join(COMPILED))?;
                }
                Ok(())
            })?
        }
    };
    Ok(entry.path.join(SCRIPT_NAME).exists().then_some(entry))
}

/// Returns the harmless modules that a source imports before it does anything else.
fn leading_imports(source: &str) -> Vec<&str> {
    let mut modules = Vec::new();
    let lines = source.lines().map(|line| line.split('#').next().unwrap_or_default().trim_end());
    let mut in_docstring = false;
    for line in lines.filter(|line| !line.is_empty()) {
        if in_docstring || (modules.is_empty() && line.starts_with("\"\"\"")) {
            in_docstring ^= line.matches("\"\"\"").count() % 2 == 1;
            if in_docstring || line.ends_with("\"\"\"") {
                continue;
            }
        }
        let named = match line.split_once(' ').filter(|_| !line.contains(';')) {
            Some(("import", list)) => list.split(',').collect(),
            Some(("from", rest)) => vec![rest],
            _ => break,
        };
        for name in named.into_iter().filter_map(|part| part.split_whitespace().next()) {
            if !HARMLESS.split_whitespace().any(|known| known == name) {
                return modules;
            }
            modules.push(name);
        }
    }
    modules
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_imports_that_nothing_can_have_changed_count() {
        for (source, expected) in [
            (
                "#!python\n\"\"\"A\nimport re\n\"\"\"\nimport sys, numpy as np # x\r\nfrom math import *\n",
                "sys numpy math",
            ),
            ("import os\nos.environ['A'] = '1'\nimport numpy\n", "os"),
            ("import os; os.chdir('..')\nimport numpy\n", ""),
            ("import re, helper, numpy\n", "re"),
            ("\"\"\"A\"\"\"; x = 1\nimport re\n", ""),
            ("if 0:\n    import numpy\n", ""),
        ] {
            assert_eq!(super::leading_imports(source).join(" "), expected, "{source:?}");
        }
    }
}
