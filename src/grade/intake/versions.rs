//! Telling the parts of one program from several programs.
//!
//! Built together, two versions would be a compile error and so a zero; picking one would be a guess.

use std::borrow::Cow;

use super::few;
use super::files::{extension, stem};
use crate::build::Sources;
use crate::text::clean;

/// These start at a function called `main`. In other languages any file can be started.
const WITH_MAIN: [&str; 6] = ["c", "cpp", "rust", "go", "kotlin", "java"];

pub(super) struct Source {
    /// Its path in the submission.
    pub name: String,
    /// None for a header, a script or a binary.
    pub language: Option<String>,
    pub bytes: Vec<u8>,
}

pub(super) fn check_is_one_program(sources: &[Source]) -> Result<(), String> {
    let units: Vec<_> = sources.iter().filter(|it| !it.is_companion() && !it.is_blank()).collect();
    if units.len() < 2 {
        return Ok(());
    }
    let texts: Vec<String> = units.iter().map(|unit| unit.text()).collect();
    let is_start = |&(index, unit): &(usize, &&Source)| {
        let mut others = texts.iter().enumerate().filter(|&(other, _)| other != index);
        match unit.language.as_deref() {
            None => true,
            // A class that the program uses may have a `main` to try it by.
            Some("java") => {
                defines_main(&texts[index])
                    && !others.any(|(_, text)| uses_class(text, unit.stem()))
            }
            Some(language) if WITH_MAIN.contains(&language) => defines_main(&texts[index]),
            Some(_) => {
                unit.stem() != "__init__" && !others.any(|(_, text)| imports(text, unit.stem()))
            }
        }
    };
    let starts = units.iter().enumerate().filter(is_start);
    match &Vec::from_iter(starts.map(|(_, unit)| &unit.name))[..] {
        [] | [_] => Ok(()),
        rivals => Err(ambiguous(rivals)),
    }
}

pub(super) fn ambiguous(rivals: &[impl AsRef<str>]) -> String {
    format!("it is ambiguous which program to judge: {}", few(rivals))
}

impl Source {
    pub(super) fn is_blank(&self) -> bool {
        clean(&self.bytes).trim_ascii().is_empty()
    }

    pub(super) fn is_companion(&self) -> bool {
        self.language.is_none() && Sources::is_companion(self.name.as_ref())
    }

    /// Whether it is C or C++ that would not notice all its files being moved into one folder.
    pub(super) fn is_c_with_bare_includes(&self) -> bool {
        (self.is_companion() || matches!(self.language.as_deref(), Some("c" | "cpp")))
            && !included(&self.text()).any(|name| name.contains('/'))
    }

    fn stem(&self) -> &str {
        stem(&self.name)
    }

    fn text(&self) -> String {
        Cow::into_owned(String::from_utf8_lossy(&clean(&self.bytes)))
    }
}

/// Each place where `word` stands by itself in code, as the text before and after it on its line.
fn places<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let is_comment = |line: &str| ["//", "/*", "*", "#"].iter().any(|mark| line.starts_with(mark));
    let lines = text.lines().map(str::trim).filter(move |line| !is_comment(line));
    lines
        .flat_map(move |line| {
            line.match_indices(word).map(move |(at, _)| (&line[..at], &line[at + word.len()..]))
        })
        .filter(move |(before, after)| !before.ends_with(is_word) && !after.starts_with(is_word))
}

/// The names in quotes on the C preprocessor's lines.
fn included(text: &str) -> impl Iterator<Item = &str> {
    let directives = text.lines().filter(|line| line.trim_start().starts_with('#'));
    directives.filter_map(|line| line.split('"').nth(1))
}

fn defines_main(text: &str) -> bool {
    const BEFORE: [&str; 8] = ["int", "void", "signed", "auto", "int32_t", "fn", "func", "fun"];
    places(text, "main").any(|(before, after)| {
        let last = before.split_whitespace().next_back();
        after.trim_start().starts_with('(')
            && last.is_none_or(|last| BEFORE.iter().any(|word| last.ends_with(word)))
    })
}

/// Whether `text` imports, includes or uses the file at `name`.
pub(super) fn needs(text: &str, name: &str) -> bool {
    let file = name.rsplit('/').next().unwrap_or_default();
    match &*extension(name) {
        "java" => uses_class(text, stem(name)),
        _ => {
            imports(text, stem(name))
                || included(text).any(|path| path.rsplit('/').next() == Some(file))
        }
    }
}

fn uses_class(text: &str, class: &str) -> bool {
    let is_declared = places(text, class).any(|(before, _)| before.trim_end().ends_with("class"));
    let is_code =
        |before: &str| before.matches('"').count().is_multiple_of(2) && !before.contains("//");
    !is_declared && places(text, class).any(|(before, _)| is_code(before))
}

fn imports(text: &str, module: &str) -> bool {
    const WORDS: [&str; 3] = ["import", "from", "require"];
    places(text, module)
        .any(|(before, _)| WORDS.iter().any(|word| places(before, word).next().is_some()))
}
