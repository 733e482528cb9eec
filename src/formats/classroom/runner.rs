//! What GitHub's machines give a test besides its files: variables, and commands.

use super::steps::Variables;
use crate::formats::course::quoted;

/// Where Classroom 50's files for the teacher alone are, within the working folder.
pub(super) const BUNDLE: &str = ".tmp/bundle";
pub(super) const BUNDLE_VARIABLE: &str = "CLASSROOM50_BUNDLE_DIR";
/// A shell function that takes over what steps wrote to `$GITHUB_ENV` and `$GITHUB_PATH`.
pub(super) const TAKE_VARIABLES: &str = "take_variables";

const VARIABLE_START: &str = "${{env.";

/// Returns the shell lines that come before all else in a job that has these variables.
pub(super) fn start(variables: &Variables) -> String {
    let code = |script: &str| {
        let lines = script.lines().map(str::trim).filter(|line| !line.starts_with('#'));
        Vec::from_iter(lines).join("\n")
    };
    let stand_in = quoted(&format!("#!/bin/sh\n{}", code(include_str!("stand_in.sh"))));
    let exports = String::from_iter(assignments(variables).map(|pair| format!("\nexport {pair}")));
    format!("stand_in={stand_in}\n{}{exports}", code(include_str!("runner.sh")))
}

/// Returns what stands before a command to give it these variables.
pub(super) fn environment(variables: &Variables) -> String {
    let pairs = String::from_iter(assignments(variables).map(|pair| pair + " "));
    if pairs.is_empty() { pairs } else { format!("env {pairs}") }
}

fn assignments(variables: &Variables) -> impl Iterator<Item = String> {
    variables.iter().map(|(name, value)| with_variables(&format!("{name}={value}")))
}

/// Returns what stands in a text for the value that a variable has when the step starts.
pub(super) fn variable(name: &str) -> String {
    format!("{VARIABLE_START}{name}}}}}")
}

/// Quotes a word for a shell, which puts each [`variable`]'s value into it.
pub(super) fn with_variables(word: &str) -> String {
    let mut parts = word.split(VARIABLE_START);
    let mut done = quoted(parts.next().unwrap_or_default());
    for part in parts {
        done += &match split_name(part) {
            Some((name, rest)) => format!("\"${name}\"{}", quoted(rest)),
            None => quoted(&format!("{VARIABLE_START}{part}")),
        };
    }
    done
}

/// Whether a text has a `${{ }}` that is no [`variable`].
pub(super) fn has_expression(text: &str) -> bool {
    text.split("${{").skip(1).any(|part| part.strip_prefix("env.").and_then(split_name).is_none())
}

fn split_name(text: &str) -> Option<(&str, &str)> {
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    text.split_once("}}").filter(|(name, _)| name.chars().all(is_in_name))
}

pub(super) fn sets_variables(lines: &str) -> bool {
    lines.contains("GITHUB_ENV") || lines.contains("GITHUB_PATH")
}
