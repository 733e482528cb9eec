//! Which other files a source imports or includes, as far as its text tells without a parser.

use std::path::Path;

use super::java;
pub(super) use crate::files::text::names::includes;

/// How a language's sources refer to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Syntax {
    C,
    Java,
    JavaScript,
    Python,
    Rust,
    /// The files of a package see each other without imports, as in Go and Kotlin.
    Package,
    /// A language of the user's own.
    Unknown,
}

impl Syntax {
    /// In the other languages, any file can be started.
    pub(super) fn has_main_function(self) -> bool {
        matches!(self, Self::C | Self::Java | Self::Rust | Self::Package)
    }
}

/// Returns every relative path that the source `name` may mean. Most of them will not exist.
pub(super) fn of(syntax: Syntax, name: &str, text: &str) -> Vec<String> {
    let name = Path::new(name);
    match syntax {
        Syntax::C => includes(text).map(|(name, _)| name.to_owned()).collect(),
        Syntax::Java => java::class_files(text),
        Syntax::JavaScript => javascript(text),
        Syntax::Python => python(text),
        Syntax::Rust => rust(&name.file_stem().unwrap_or_default().to_string_lossy(), text),
        Syntax::Package => Vec::new(),
        Syntax::Unknown => {
            let extension = name.extension().unwrap_or_default().display();
            let is_import = |line: &&str| {
                ["import", "require", "include"].iter().any(|word| line.contains(word))
            };
            let words = text
                .lines()
                .filter(is_import)
                .flat_map(|line| line.split(|character| !is_word(character)));
            words.map(|word| format!("{word}.{extension}")).collect()
        }
    }
}

/// Whether one of `references` may mean the file `name`, whichever folder it starts from.
pub(super) fn any_names(references: &[String], name: &str) -> bool {
    references.iter().any(|reference| {
        let plain = reference.trim_start_matches("../").trim_start_matches("./");
        name.strip_suffix(plain).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
    })
}

fn python(text: &str) -> Vec<String> {
    let joined = text.replace("\\\n", " ").replace("(\n", " ").replace(",\n", ",");
    let code = joined.lines().filter_map(|line| line.split('#').next());
    let mut modules = Vec::new();
    for statement in code.flat_map(|line| line.split([';', ':'])).map(str::trim) {
        let (package, list) = match statement.strip_prefix("from ") {
            Some(rest) => rest.split_once(" import").unwrap_or_default(),
            None => ("", statement.strip_prefix("import ").unwrap_or_default()),
        };
        let dot = if package.is_empty() || package.ends_with('.') { "" } else { "." };
        let names = list.split([',', '(', ')']).filter_map(|item| item.split_whitespace().next());
        modules.extend(names.map(|name| format!("{}{dot}{name}", package.trim())));
    }
    let mut paths = Vec::new();
    for module in &modules {
        let dotted = module.trim_start_matches('.');
        let mut path = "../".repeat((module.len() - dotted.len()).saturating_sub(1));
        for part in dotted.split('.') {
            paths.extend([format!("{path}{part}.py"), format!("{path}{part}/__init__.py")]);
            path = format!("{path}{part}/");
        }
    }
    paths
}

fn javascript(text: &str) -> Vec<String> {
    let places = ["require", "import", "from"].into_iter().flat_map(|word| places(text, word));
    let specifiers = places.filter_map(|(_, after)| {
        let quoted = after.trim_start_matches([' ', '(']).strip_prefix(['"', '\'', '`'])?;
        quoted.split(['"', '\'', '`']).next()
    });
    let paths = |specifier: &str| match specifier.starts_with('.') {
        true => Vec::from(
            ["", ".js", ".json", "/index.js"]
                .map(|end| format!("{}{end}", specifier.trim_start_matches("./"))),
        ),
        false => vec![format!("node_modules/{specifier}")],
    };
    specifiers.flat_map(paths).collect()
}

fn rust(stem: &str, text: &str) -> Vec<String> {
    let modules =
        places(text, "mod").filter_map(|(_, after)| Some(after.split_once(';')?.0.trim()));
    let files = modules.flat_map(|module| ["", stem].map(|folder| Path::new(folder).join(module)));
    let files =
        files.flat_map(|path| [".rs", "/mod.rs"].map(|end| format!("{}{end}", path.display())));
    let named = text.lines().filter(|line| line.contains("#[path") || line.contains("include"));
    files.chain(named.filter_map(|line| Some(line.split('"').nth(1)?.to_owned()))).collect()
}

pub(super) fn defines_main(text: &str) -> bool {
    const BEFORE: [&str; 8] = ["int", "void", "signed", "auto", "int32_t", "fn", "func", "fun"];
    places(text, "main").any(|(before, after)| {
        let last = before.split_whitespace().next_back();
        after.trim_start().starts_with('(')
            && last.is_none_or(|last| BEFORE.iter().any(|word| last.ends_with(word)))
    })
}

pub(super) fn has_identifier(text: &str, word: &str) -> bool {
    places(text, word).next().is_some()
}

/// Finds `word` by itself outside comment lines, and returns the rest of its line on both sides.
fn places<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let is_comment = |line: &str| ["//", "/*", "*", "#"].iter().any(|mark| line.starts_with(mark));
    let lines = text.lines().map(str::trim).filter(move |line| !is_comment(line));
    let around = move |line: &'a str| {
        line.match_indices(word).map(move |(at, _)| (&line[..at], &line[at + word.len()..]))
    };
    lines
        .flat_map(around)
        .filter(|(before, after)| !before.ends_with(is_word) && !after.starts_with(is_word))
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}
