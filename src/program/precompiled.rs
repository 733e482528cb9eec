//! Precompiled standard headers for G++.
//!
//! A source gets a set of them only if it begins by including every one, so it can use no name that
//! it could not use otherwise. Only their order may differ, which C++ leaves free.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::Result;

use super::cache::CacheEntry;
use super::compile::{LIMITS, OUT, keep_output};
use super::source_program::{Places, SourceProgram};
use super::{Builder, shortcut};
use crate::exec::Runner;

struct HeaderSet {
    names: &'static [&'static str],
    /// So many builds save more, against the next set that fits them, than it costs to make.
    builds_that_pay: usize,
}

/// The first that fits and pays is taken.
const SETS: [HeaderSet; 3] = [
    HeaderSet { names: &["bits/stdc++.h"], builds_that_pay: 4 },
    HeaderSet { names: &["iostream", "vector", "algorithm"], builds_that_pay: 10 },
    HeaderSet { names: &["iostream"], builds_that_pay: 4 },
];

/// The standard headers whose names do not show that they are.
const DOTTED_HEADERS: &str = "bits/stdc++.h assert.h ctype.h float.h inttypes.h limits.h math.h \
    stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h time.h";

/// It includes the set, and serves by itself whenever the compiler turns the precompiled one down.
const HEADER: &str = "standard.h";
/// Lists every file that the compiler read for it.
const DEPENDENCIES: &str = "standard.d";

pub(super) struct PrecompiledHeader(pub CacheEntry);

impl PrecompiledHeader {
    pub(super) fn flags(&self) -> [OsString; 2] {
        ["-include".into(), self.0.path.join(HEADER).into()]
    }

    /// A file of the program's own, such as a `time.h`, takes the place of the system's even within
    /// a standard header.
    fn is_shadowed_by(&self, program: &SourceProgram) -> Result<bool> {
        let read = fs::read_to_string(self.0.path.join(DEPENDENCIES))?;
        let read =
            BTreeSet::from_iter(read.split_whitespace().map(|word| Path::new(word).file_name()));
        Ok(program.sources.files.keys().any(|name| read.contains(&name.file_name())))
    }
}

impl HeaderSet {
    fn fits(&self, program: &SourceProgram) -> bool {
        let sources = &program.sources;
        sources.units.iter().all(|unit| {
            let text = String::from_utf8_lossy(&sources.files[unit]);
            let first = leading_includes(&text).take_while(|name| !sources.has_file(name));
            let first = Vec::from_iter(first);
            self.names.iter().all(|name| first.contains(name))
        })
    }
}

/// Returns a header for the program, if one is ready or worth making now.
pub(super) fn header_for(
    builder: &Builder,
    program: &SourceProgram,
    runner: &Runner,
) -> Result<Option<PrecompiledHeader>> {
    let compile = &program.language.compile;
    let changes_headers =
        |word: &String| ["-i", "-I", "-x"].iter().any(|option| word.starts_with(option));
    if !compile[0].contains("g++")
        || compile[0].contains("clang")
        || !compile.contains(&"{includes}".to_owned())
        || compile.iter().any(changes_headers)
    {
        return Ok(None);
    }
    for set in SETS.iter().filter(|set| set.fits(program)) {
        if let Some(header) = header_of(builder, set, program, runner)?.map(PrecompiledHeader) {
            return Ok((!header.is_shadowed_by(program)?).then_some(header));
        }
    }
    Ok(None)
}

fn header_of(
    builder: &Builder,
    set: &HeaderSet,
    program: &SourceProgram,
    runner: &Runner,
) -> Result<Option<CacheEntry>> {
    let compile = &program.language.compile;
    let text = String::from_iter(set.names.iter().map(|name| format!("#include <{name}>\n")));
    let mut key = program.tools_digest(&builder.toolchains);
    key.add(compile.join("\0"));
    key.add(&text);
    let key = format!("header-{}", key.finish());
    if let Some(entry) = builder.cache.find(&key)? {
        return Ok(Some(entry));
    }
    // One byte for each build that wanted it. Whoever locks the file makes it; the others go on without.
    let demand = builder.cache.folder()?.join(format!("{key}.demand"));
    let mut demand = File::options().create(true).append(true).open(demand)?;
    demand.write_all(b".")?;
    let is_alike = |other: &SourceProgram| other.language.compile == *compile && set.fits(other);
    let to_come = builder.unbuilt(set.builds_that_pay, is_alike).len();
    if demand.metadata()?.len() as usize + to_come < set.builds_that_pay
        || demand.try_lock().is_err()
    {
        return Ok(None);
    }
    if builder.cache.has(&key) {
        return builder.cache.find(&key);
    }
    let source = format!("{OUT}/{HEADER}");
    let argv = format!("-x c++-header {source} -o {source}.gch -MD -MF {OUT}/{DEPENDENCIES}");
    let argv = Vec::from_iter(argv.split(' ').map(str::to_owned));
    let template = [&compile[..1], &program.language.flags, &argv].concat();
    let command = program.fill(&template, &Places::of_build(&[]), &LIMITS);
    let files = [(Path::new(&source), text.as_bytes())].into_iter();
    shortcut::try_shortcut(builder, &key, runner, (command, LIMITS), files, |session| {
        builder.cache.store(&key, |folder| keep_output(session, OUT.as_ref(), folder))
    })
}

/// Returns the standard headers that a source includes before anything but comments. A pragma, a
/// macro or another header could change what those after it mean.
fn leading_includes(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (line, rest) = after_comments(text)?.split_once(['\n', '\r'])?;
        text = rest;
        let name = line.strip_prefix('#')?.trim_start().strip_prefix("include")?;
        let (name, after) = name.trim_start().strip_prefix('<')?.split_once('>')?;
        let is_standard = name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
            || DOTTED_HEADERS.split(' ').any(|header| header == name);
        (is_standard && after_comments(after)?.is_empty()).then_some(name)
    })
}

/// Returns `None` if it is not plain where a comment ends.
fn after_comments(mut text: &str) -> Option<&str> {
    loop {
        text = text.trim_start();
        let (comment, rest) = if let Some(inside) = text.strip_prefix("//") {
            inside.split_once(['\n', '\r']).unwrap_or((inside, ""))
        } else if let Some(inside) = text.strip_prefix("/*") {
            inside.split_once("*/")?
        } else {
            return Some(text);
        };
        // A backslash, or its trigraph, joins two lines.
        let joins =
            |line: &str| ["\\", "??/"].iter().any(|ending| line.trim_end().ends_with(ending));
        if comment.split(['\n', '\r']).any(joins) {
            return None;
        }
        text = rest;
    }
}

#[cfg(test)]
mod tests {
    use super::leading_includes;

    #[test]
    fn only_includes_that_nothing_can_have_changed_count() {
        for (text, expected) in [
            (
                "/* a\n*/ #include<map> // b\r\n\r\n # include <math.h> /* c */\nint a;",
                "map math.h",
            ),
            ("#include <map>\n#define NDEBUG\n#include <set>\n", "map"),
            ("#include <map>\n#include \"own.h\"\n#include <set>\n", "map"),
            ("#include <atcoder/all>\n#include <set>\n", ""),
            ("#include <map> #include <set>\n", ""),
            ("#include <map> /*\n#include <set>\n*/\n", ""),
            ("// C:\\work\\ \n#include <set>\n", ""),
            ("#include <map> // \\\n#include <set>\n", ""),
            ("// a\r#define int long\n#include <set>\n", ""),
            ("/*/\n#include <set>\n*/\n", ""),
        ] {
            assert_eq!(Vec::from_iter(leading_includes(text)).join(" "), expected, "{text:?}");
        }
    }
}
