//! How compilers, runtimes and shells say that something is not installed.
//!
//! A typo gives the same words, so they only count where several students' programs give them.

/// What stands before and after the name, on one line.
const WORDINGS: [(&str, &str); 25] = [
    ("No module named '", "'"),
    (": No module named ", ""),
    ("Cannot find module '", "'"),
    ("Cannot find package '", "'"),
    ("NoClassDefFoundError: ", ""),
    ("cannot load such file -- ", " "),
    ("error while loading shared libraries: ", ": "),
    ("fatal error: ", ": No such file or directory"),
    ("fatal error: '", "' file not found"),
    ("cannot find -l", ":"),
    ("unable to find library -l", ""),
    ("Package ", " was not found in the pkg-config search path"),
    ("Could NOT find ", " "),
    ("configuration file provided by \"", "\""),
    ("error: package ", " does not exist"),
    ("unresolved import `", "`"),
    ("can't find crate for `", "`"),
    ("no matching package named `", "`"),
    ("no required module provides package ", ";"),
    ("cannot find package \"", "\""),
    ("package ", " is not in "),
    (": ", ": command not found"),
    (": ", ": Command not found"),
    (": ", ": not found"),
    ("make: ", ": No such file or directory"),
];

/// Returns the modules, headers, libraries and commands that `text` says are missing.
pub(crate) fn missing_names(text: &str) -> Vec<&str> {
    let (mut names, mut lines) = (Vec::new(), text.lines().peekable());
    while let Some(line) = lines.next() {
        // These compilers say the same of any unknown name, and quote the source's line below.
        let is_import = lines.peek().is_some_and(|next| next.trim_start().starts_with("import "));
        if line.contains("unresolved reference") && is_import {
            names.extend(line.rsplit(['\'', ' ', '.']).find(|word| !word.is_empty()));
        } else if is_import || !line.contains("error: package ") {
            names.extend(WORDINGS.iter().find_map(|&wording| name_in(line, wording)));
        }
    }
    // No installation brings a file of the program's own, or a package of Java's that is misspelt.
    names.retain(|name| !name.starts_with(['.', '/']) && !name.starts_with("java."));
    names
}

fn name_in<'a>(line: &'a str, (before, after): (&str, &str)) -> Option<&'a str> {
    line.match_indices(before).find_map(|(start, _)| {
        let rest = &line[start + before.len()..];
        // A wording that ends in one mark may also end with the line.
        let name = match rest.find(after).filter(|_| !after.is_empty()) {
            Some(end) => &rest[..end],
            None => Some(rest).filter(|_| after.len() <= 1)?,
        };
        Some(name).filter(|name| !name.is_empty() && !name.contains([' ', '\'']))
    })
}

pub(crate) fn missing_in(line: &str) -> Option<&str> {
    if let Some((_, module)) = line.split_once(": No module named ") {
        return module.trim().trim_matches('\'').split('.').next();
    }
    let start = line.strip_suffix(": not found").or(line.strip_suffix(": command not found"))?;
    let (place, command) = start.rsplit_once(": ")?;
    place.ends_with(|character: char| character.is_ascii_digit()).then_some(command)
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_tools_wording_gives_the_name() {
        for (text, names) in [
            ("ModuleNotFoundError: No module named 'numpy'", "numpy"),
            ("/usr/bin/python3: No module named pytest", "pytest"),
            ("a.c:1:10: fatal error: cs50.h: No such file or directory", "cs50.h"),
            ("a.c:1:10: fatal error: 'gmp.h' file not found", "gmp.h"),
            ("/usr/bin/ld: cannot find -lgmp\nld: cannot find -lz: No such file", "gmp z"),
            ("sh: 1: valgrind: not found\nsh: line 2: ./a.out: command not found", "valgrind"),
            ("A.java:1: error: package org.junit does not exist\nimport org.junit.*;", "org.junit"),
            ("A.java:3: error: package system does not exist\n  system.out.println();", ""),
            ("a.kt:1:8: error: unresolved reference 'okio'.\nimport okio.*", "okio"),
            ("Error: Cannot find module './helper'", ""),
            ("cat: words.txt: No such file or directory", ""),
        ] {
            assert_eq!(super::missing_names(text).join(" "), names, "{text}");
        }
    }
}
