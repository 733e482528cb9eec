//! Java ties file names to classes; online judges and course systems rename files freely.

use std::collections::BTreeSet;

/// Where a build keeps the jars that a program needs, beside its classes.
pub(super) const JARS: &str = ".jars";

#[derive(Debug, Default, PartialEq)]
pub(super) struct Outline {
    /// The public top-level class, which the file must be named after.
    pub public_class: Option<String>,
    /// Each class with a `main` method, as `java` wants it named.
    pub main_classes: Vec<String>,
    /// With a closing dot, unless it is empty.
    pub package: String,
}

pub(super) fn outline(source: &str) -> Outline {
    let tokens = tokens(source);
    let mut outline = Outline::default();
    let mut package = String::new();
    // One item for each open brace: the class that it opened, if it opened one.
    let mut scopes: Vec<Option<&str>> = Vec::new();
    let (mut declared, mut is_public, mut is_compact) = (None, false, false);
    for (index, &token) in tokens.iter().enumerate() {
        let rest = &tokens[index + 1..];
        match token {
            "package" if scopes.is_empty() => {
                package =
                    rest.iter().take_while(|&&token| token != ";").chain(&["."]).copied().collect()
            }
            "public" => is_public = true,
            "class" | "interface" | "enum" | "record"
                if declared.is_none() && (index == 0 || tokens[index - 1] != ".") =>
            {
                declared = rest.first().copied().filter(|name| name.starts_with(is_word));
                if is_public && scopes.is_empty() {
                    outline.public_class = declared.map(str::to_owned);
                }
            }
            "void" if scopes.is_empty() && rest.starts_with(&["main", "("]) => is_compact = true,
            "void" if rest.starts_with(&["main", "("]) => {
                let classes: Option<Vec<&str>> = scopes.iter().copied().collect();
                outline.main_classes.extend(
                    classes
                        .filter(|classes| !classes.is_empty())
                        .map(|classes| format!("{package}{}", classes.join("$"))),
                );
            }
            "{" => scopes.push(declared.take()),
            "}" => (_, is_public) = (scopes.pop(), false),
            ";" => declared = None,
            _ => {}
        }
    }
    if is_compact {
        // All of it lies in a class that is named after the file, so any free name will do.
        let class = if tokens.contains(&"Main") { "CompactMain" } else { "Main" }.to_owned();
        return Outline { public_class: Some(class.clone()), main_classes: vec![class], package };
    }
    Outline { package, ..outline }
}

/// Returns the files in which the classes that a source uses would be.
pub(super) fn class_files(source: &str) -> Vec<String> {
    let tokens = tokens(source);
    let declarations = tokens
        .windows(2)
        .filter(|pair| ["class", "interface", "enum", "record"].contains(&pair[0]));
    let declared = BTreeSet::from_iter(declarations.map(|pair| pair[1]));
    let is_class = |near: &&[&str]| {
        near[1].starts_with(char::is_uppercase) || near[0] == "new" || near[2] == "."
    };
    let used = BTreeSet::from_iter(tokens.windows(3).filter(is_class).map(|near| near[1]));
    used.difference(&declared).map(|class| format!("{class}.java")).collect()
}

/// Returns the packages that a source imports from, each with a closing dot.
pub(super) fn imported_packages(source: &str) -> Vec<String> {
    let tokens = tokens(source);
    let imports = tokens
        .split(|&token| token == ";")
        .filter_map(|statement| statement.strip_prefix(&["import"]));
    let package = |import: &[&str]| {
        let parts = import.strip_prefix(&["static"]).unwrap_or(import).iter().copied();
        parts.take_while(|part| *part != "*" && !part.starts_with(char::is_uppercase)).collect()
    };
    imports.map(package).collect()
}

pub(super) fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}

/// Words and punctuation, without comments and literals.
pub(super) fn tokens(mut rest: &str) -> Vec<&str> {
    const SKIPPED: [(&str, &str); 5] =
        [("//", "\n"), ("/*", "*/"), ("\"\"\"", "\"\"\""), ("\"", "\""), ("'", "'")];
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        if let Some((open, close)) = SKIPPED.into_iter().find(|(open, _)| rest.starts_with(open)) {
            let mut inside = rest[open.len()..].chars();
            while !inside.as_str().starts_with(close)
                && let Some(character) = inside.next()
            {
                if character == '\\' && open == close {
                    inside.next();
                }
            }
            rest = inside.as_str().strip_prefix(close).unwrap_or_default();
            continue;
        }
        let length = if is_word(first) {
            rest.find(|character| !is_word(character)).unwrap_or(rest.len())
        } else {
            first.len_utf8()
        };
        if !first.is_whitespace() {
            tokens.push(&rest[..length]);
        }
        rest = &rest[length..];
    }
    tokens
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn comments_and_literals_hide_nothing_and_add_nothing(noise in "(public class X|void main\\(|[{}';가 ]|\\\\\"){0,8}") {
            let source = format!(
                "// {noise}\npackage a.b; /* {noise} */ class Help {{ String s = \"{noise}\"; char c = '\\''; Object o = Help.class; }}\n\
                 public final class Sol {{ static class Inner {{ public static void main(String[] a) {{}} }} }}"
            );
            let expected = Outline { public_class: Some("Sol".into()), main_classes: vec!["a.b.Sol$Inner".into()], package: "a.b.".into() };
            prop_assert_eq!(outline(&source), expected);
        }
    }
}
