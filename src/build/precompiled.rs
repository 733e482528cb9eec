//! A precompiled `bits/stdc++.h`. It cuts a build to about a quarter, and costs about three to make.

use std::fs::{File, OpenOptions};
use std::io::Write;
use std::path::Path;

use anyhow::Result;

use super::Builder;
use super::cache::Entry;
use super::compile::{LIMITS, OUT, keep_output};
use super::source_program::{Places, SourceProgram};
use crate::run::{Runner, Session};

const HEADER: &str = "bits/stdc++.h";
/// It is made once this many builds would have used it.
const BUILDS_THAT_PAY: u64 = 4;

impl Builder {
    /// A folder to search for includes, if one is ready or worth making now.
    pub(super) fn precompiled_header(
        &self,
        program: &SourceProgram,
        runner: &Runner,
    ) -> Result<Option<Entry>> {
        let compile = &program.language.compile;
        let starts_with_header =
            |unit| begins_with_header(&String::from_utf8_lossy(&program.sources.files[unit]));
        if !compile[0].contains("g++")
            || compile[0].contains("clang")
            || !compile.contains(&"{includes}".to_owned())
            || !program.sources.units.iter().all(starts_with_header)
        {
            return Ok(None);
        }
        let mut key = program.tools_digest();
        key.add(compile.join("\0"));
        let key = format!("header-{}", key.finish());
        if let Some(entry) = self.cache.find(&key)? {
            return Ok(Some(entry));
        }
        // One byte for each build that wanted it. Whoever locks the file makes it; the others go on without.
        let mut demand: File = OpenOptions::new()
            .create(true)
            .append(true)
            .open(self.cache.folder()?.join(format!("{key}.demand")))?;
        demand.write_all(b".")?;
        if !(self.builds_many || demand.metadata()?.len() >= BUILDS_THAT_PAY)
            || demand.try_lock().is_err()
        {
            return Ok(None);
        }
        let source = Path::new(OUT).join(HEADER);
        let argv = ["-x", "c++-header", "all.h", "-o", &format!("{}.gch", source.display())]
            .map(str::to_owned);
        let template = [&compile[..1], &program.language.flags, &argv].concat();
        let command = program.fill(&template, &Places::of_build(&[]), &LIMITS);
        // The plain header beside it serves whenever the compiler turns the precompiled one down.
        let (all, fallback) = (
            format!("#include <{HEADER}>\n"),
            format!("#pragma GCC system_header\n#include_next <{HEADER}>\n"),
        );
        let files = [(Path::new("all.h"), all.as_bytes()), (&source, fallback.as_bytes())];
        let store =
            |session: &Session<'_>| self.cache.store(&key, |folder| keep_output(session, folder));
        // A compiler that cannot make it still builds without it.
        Ok(self.run_compiler(command, files.into_iter(), None, runner, store)?.ok())
    }
}

/// A pragma or a macro before the include changes what the header means, so only comments may come first.
fn begins_with_header(mut text: &str) -> bool {
    loop {
        text = text.trim_start();
        let end = if text.starts_with("//") {
            "\n"
        } else if text.starts_with("/*") {
            "*/"
        } else {
            break;
        };
        text = text.split_once(end).unwrap_or_default().1;
    }
    let line: String = text.lines().next().unwrap_or_default().split_whitespace().collect();
    line.starts_with(&format!("#include<{HEADER}>"))
}
