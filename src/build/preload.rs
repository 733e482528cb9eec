//! Making Node.js write to a pipe as it writes to a file.
//!
//! Usual judges keep the output in a file. What does not fit into a pipe Node.js queues, and
//! `process.exit()` drops the queue.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use anyhow::Result;

use super::Builder;
use super::cache::CacheEntry;
use super::command::CommandLine;
use super::toolchain::family;
use crate::text::Digest;

const VARIABLE: &str = "NODE_OPTIONS";
const FILE: &str = "blocking-output.cjs";
/// The streams are made on first use, which a quick program should not have to pay for twice.
const SCRIPT: &str = "for (const name of ['stdout', 'stderr']) {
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
";

impl Builder {
    /// Adds the script to a command that starts Node.js, and returns the entry that holds it.
    pub(super) fn preload(&self, command: &mut CommandLine) -> Result<Option<CacheEntry>> {
        if !command.tool.as_ref().is_some_and(|it| ["node", "nodejs"].contains(&family(&it.path))) {
            return Ok(None);
        }
        let mut key = Digest::default();
        key.add(SCRIPT);
        let key = format!("preload-{}", key.finish());
        let write = |script, folder: &Path| Ok(fs::write(folder.join(FILE), script)?);
        let entry = self.cache.find_or_store(&key, || Ok(SCRIPT), write)?;
        let path = entry.path.join(FILE);
        let quoted = path.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\"");
        let inherited = std::env::var_os(VARIABLE).filter(|_| !self.policy.is_isolated);
        let mut options = OsString::from(format!("--require \"{quoted}\" "));
        options.push(inherited.unwrap_or_default());
        command.environment.push((VARIABLE.into(), options));
        command.stamps.extend(&entry.stamps);
        command.readable.push(path);
        Ok(Some(entry))
    }
}
