//! In Go and Kotlin the files of a package see each other without imports, so only the names that
//! they declare tell which belong to a program.

use std::collections::BTreeSet;

use crate::program::java::{is_word, tokens};

const KEYWORDS: [&str; 10] =
    ["func", "fun", "type", "typealias", "class", "object", "interface", "var", "val", "const"];

#[derive(Default)]
pub(super) struct DeclaredNames {
    package: String,
    /// What it declares for the whole package.
    declared: BTreeSet<String>,
    /// Its variables and parameters, and whatever else it declares anywhere.
    local: BTreeSet<String>,
    used: BTreeSet<String>,
    /// The types that its methods belong to.
    receivers: BTreeSet<String>,
}

impl DeclaredNames {
    pub(super) fn of(text: &str) -> Self {
        let mut names = Self::default();
        let package = text.lines().find_map(|line| line.trim().strip_prefix("package "));
        names.package = package.unwrap_or_default().split([' ', ';']).take(1).collect();
        let tokens = tokens(text);
        let mut depth = 0usize;
        for (at, &token) in tokens.iter().enumerate() {
            let rest = &tokens[at + 1..];
            match token {
                "{" | "(" => depth += 1,
                "}" | ")" => depth = depth.saturating_sub(1),
                _ if KEYWORDS.contains(&token) => names.declare(token, rest, depth == 0),
                _ if rest.first() == Some(&":") && !rest.starts_with(&[":", ":"]) && depth > 0 => {
                    // A colon follows a parameter in Kotlin, and starts Go's `:=`.
                    let is_use = at > 0 && tokens[at - 1] == "case";
                    if is_use { &mut names.used } else { &mut names.local }.insert(token.into());
                }
                _ if token.starts_with(is_word) => _ = names.used.insert(token.to_owned()),
                _ => {}
            }
        }
        names.declared.extend(grouped(text));
        names
    }

    /// `rest` follows the keyword of a declaration.
    fn declare(&mut self, keyword: &str, mut rest: &[&str], is_top_level: bool) {
        let until = |rest: &[&str], end| rest.iter().position(|&token| token == end);
        if keyword == "func" && rest.first() == Some(&"(") {
            let receiver = &rest[..until(rest, ")").unwrap_or(0)];
            let receiver = &receiver[..until(receiver, "[").unwrap_or(receiver.len())];
            self.receivers
                .extend(receiver.last().filter(|_| is_top_level).map(|&name| name.into()));
            return;
        }
        if rest.first() == Some(&"<") {
            let end =
                rest.windows(2).position(|pair| pair[0] == ">" && pair[1].starts_with(is_word));
            rest = &rest[end.map_or(0, |end| end + 1)..];
        }
        // The name of a Kotlin extension follows its receiver's type.
        let name = match keyword {
            "fun" => rest[..until(rest, "(").unwrap_or(0)].last(),
            "val" if rest.get(1) == Some(&".") => rest.get(2),
            _ => rest.first(),
        };
        let Some(&name) = name.filter(|word| word.starts_with(is_word) && !KEYWORDS.contains(word))
        else {
            return;
        };
        if is_top_level { &mut self.declared } else { &mut self.local }.insert(name.to_owned());
    }
}

/// The names in Go's `const ( ... )`, `var ( ... )` and `type ( ... )`.
fn grouped(text: &str) -> Vec<String> {
    let (mut names, mut is_inside) = (Vec::new(), false);
    for line in text.lines().map(str::trim_end) {
        if is_inside && line != ")" {
            let first = line.trim_start().split(|character| !is_word(character)).next();
            names.extend(first.filter(|name| !name.is_empty()).map(str::to_owned));
        } else {
            is_inside = ["const (", "var (", "type ("].contains(&line);
        }
    }
    names
}

/// Returns the indices of the `siblings` that `main` needs, directly or through each other.
pub(super) fn needed(main: &DeclaredNames, siblings: &[DeclaredNames]) -> Vec<usize> {
    let mut chosen = Vec::new();
    loop {
        let program = || chosen.iter().map(|&index: &usize| &siblings[index]).chain([main]);
        let is_declared = |name: &String| program().any(|file| file.declared.contains(name));
        let is_missing = |name: &String| {
            !is_declared(name)
                && program().any(|file| file.used.contains(name) && !file.local.contains(name))
        };
        let serves = |sibling: &DeclaredNames| {
            let is_in_sight = sibling.package == main.package
                || sibling.package.split('.').all(|part| main.used.contains(part));
            // Another solution has types of the same names, and methods of its own for them.
            let is_extended = |name| is_declared(name) && !sibling.declared.contains(name);
            let has_methods = sibling.receivers.iter().any(is_extended);
            is_in_sight
                && !sibling.declared.contains("main")
                && (has_methods || sibling.declared.iter().any(is_missing))
        };
        let open = (0..siblings.len())
            .filter(|index| !chosen.contains(index) && serves(&siblings[*index]));
        let open = Vec::from_iter(open);
        if open.is_empty() {
            return chosen;
        }
        // Two that declare the same name are both taken, so the compiler tells of it. To take
        // either would be a guess.
        chosen.extend(open);
    }
}
