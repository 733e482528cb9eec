//! Code that a runtime loads before the program, so that the program runs as it would elsewhere.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use anyhow::Result;

use super::Builder;
use super::cache::CacheEntry;
use super::command::CommandLine;
use super::toolchain::{InstalledTool, family, matching};
use crate::files::Digest;

struct Preload {
    is_for: fn(&InstalledTool) -> bool,
    /// Only the sandbox makes it necessary.
    is_for_sandbox: bool,
    file: &'static str,
    script: &'static str,
    variable: &'static str,
    /// The variable's value, from the script's path.
    value: fn(&Path) -> OsString,
}

/// Usual judges keep the output in a file. What does not fit into a pipe Node.js queues, and
/// `process.exit()` drops the queue. The streams are made on first use, which a quick program should
/// not have to pay for twice.
const NODE: Preload = Preload {
    is_for: |tool| ["node", "nodejs"].contains(&family(&tool.path)),
    is_for_sandbox: false,
    file: "blocking-output.cjs",
    script: "for (const name of ['stdout', 'stderr']) {
  const property = Object.getOwnPropertyDescriptor(process, name);
  let stream;
  const get = () => {
    if (!stream) {
      stream = property.get.call(process);
      if (stream._handle && stream._handle.setBlocking) stream._handle.setBlocking(true);
    }
    return stream;
  };
  if (property && property.get) Object.defineProperty(process, name, { ...property, get });
}
",
    variable: "NODE_OPTIONS",
    value: |path| {
        let quoted = path.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\"");
        format!("--require \"{quoted}\" ").into()
    },
};

const PYTHON: Preload = Preload {
    is_for: has_fork_server,
    is_for_sandbox: true,
    file: "sitecustomize.py",
    script: include_str!("without_fork_server.py"),
    variable: "PYTHONPATH",
    value: |path| path.parent().unwrap_or(path).into(),
};

/// Since 3.14, Python's `multiprocessing` starts processes through a server with a socket.
fn has_fork_server(tool: &InstalledTool) -> bool {
    let is_new = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let minor = name.strip_prefix("python3.").map(|rest| rest.trim_end_matches('t'));
        minor.and_then(|minor| minor.parse().ok()).is_some_and(|minor: u32| minor >= 14)
    };
    // The name of a copy, as in some virtual environments, does not tell its version.
    let libraries =
        tool.prefixes.iter().take(1).flat_map(|prefix| matching(prefix, "lib/python3.*"));
    family(&tool.path) == "python"
        && tool.path.canonicalize().into_iter().chain(libraries).any(|path| is_new(&path))
}

/// Adds the scripts that the command's tools need, and returns the entries that hold them.
pub(super) fn add_to(builder: &Builder, command: &mut CommandLine) -> Result<Vec<CacheEntry>> {
    let (mut entries, is_isolated) = (Vec::new(), builder.policy.is_isolated);
    for Preload { is_for, is_for_sandbox, file, script, variable, value } in [NODE, PYTHON] {
        if (is_for_sandbox && !is_isolated) || !command.all_tools().any(is_for) {
            continue;
        }
        let mut key = Digest::default();
        key.add(script);
        let key = format!("preload-{}", key.finish());
        let write = |script, folder: &Path| Ok(fs::write(folder.join(file), script)?);
        let entry = builder.cache.find_or_store(&key, || Ok(script), write)?;
        let mut value = value(&entry.path.join(file));
        value.extend(std::env::var_os(variable).filter(|_| !is_isolated));
        command.environment.push((variable.into(), value));
        command.stamps.extend(&entry.stamps);
        command.readable.push(entry.path.clone());
        entries.push(entry);
    }
    Ok(entries)
}
