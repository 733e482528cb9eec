//! Reading how a project's own test script starts its tool. Nothing of it is run.

use std::path::Path;

use super::names::{ending, words};
use crate::files::{ShellCommand, shell_commands, shell_quote, start_of_file};

const NAMES: [&str; 4] = ["test", "run", "regress", "check"];
const KEYWORDS: [&str; 5] = ["do", "then", "else", "if", "!"];
const LONGEST_START: u64 = 256 * 1024;

/// How the tool is started on an input.
#[derive(PartialEq)]
pub(super) struct Call {
    pub reads_stdin: bool,
    /// The flags between the tool and its input, for a shell.
    pub flags: Vec<String>,
    pub variables: Vec<(String, String)>,
    pub merges_stderr: bool,
    pub ignores_exit_code: bool,
}

/// Returns the script's name and its call, if the scripts in and above `top` agree on one.
pub(super) fn find(top: &Path, inputs: &[String]) -> Option<(String, Call)> {
    let glob = format!("*.{}", ending(inputs.first()?)?);
    let whole_folder = format!("{}/*", top.file_name()?.to_string_lossy());
    let names_inputs = |text: &str| text.contains(&glob) || text.contains(&whole_folder);
    let folders = top.ancestors().take(2).filter_map(|folder| folder.read_dir().ok());
    let mut files = Vec::from_iter(folders.flatten().flatten().map(|entry| entry.path()));
    files.sort();
    let mut found = Vec::new();
    for file in files.iter().filter(|file| file.is_file()) {
        let name = file.file_name()?.to_string_lossy().into_owned();
        let is_makefile = name.eq_ignore_ascii_case("makefile");
        let is_named = words(&name).any(|word| NAMES.iter().any(|known| word.starts_with(known)));
        if !(is_makefile || is_named) || (file.starts_with(top) && inputs.contains(&name)) {
            continue;
        }
        let Ok(start) = start_of_file(file, LONGEST_START) else { continue };
        let text = String::from_utf8_lossy(&start).replace("\\\n", " ");
        let first_line = text.lines().next().unwrap_or_default();
        let is_shell =
            name.ends_with(".sh") || (first_line.starts_with("#!") && first_line.contains("sh"));
        // A Makefile does much else, so only its loops over the inputs count.
        let is_telling = |line: &&str| if is_makefile { names_inputs(line) } else { is_shell };
        if names_inputs(&text) {
            let reads_status = is_makefile || text.contains("$?") || text.contains("set -e");
            let commands = text.lines().filter(is_telling).flat_map(shell_commands);
            let calls = commands.filter_map(|command| call_in(&command, reads_status));
            found.extend(calls.map(|call| (name.clone(), call)));
        }
    }
    let first = found.pop()?;
    found.iter().all(|(_, call)| *call == first.1).then_some(first)
}

/// A call starts a program by a path or a variable, gives it a variable, and keeps what it prints.
fn call_in(command: &ShellCommand, reads_status: bool) -> Option<Call> {
    let is_leading = |word: &&String| KEYWORDS.contains(&word.as_str()) || word.contains('=');
    let (leading, rest) =
        command.words.split_at(command.words.iter().take_while(is_leading).count());
    let is_path = |word: &String| word.starts_with("./") || word.starts_with("../");
    // A variable before a path holds a wrapper, such as valgrind.
    let variables = rest.iter().take_while(|word| word.starts_with('$')).count();
    let tool = if rest.get(variables).is_some_and(is_path) {
        variables
    } else {
        (variables > 0).then_some(0)?
    };
    let arguments = &rest[tool + 1..];
    let place_of = |start: &str| command.redirections.iter().position(|own| own.starts_with(start));
    let reads_stdin = place_of("<$").is_some();
    let is_piped = command.operator.trim() == "|";
    let (output, errors) = (place_of(">").or(place_of("&>")), place_of("2>&1"));
    let input = arguments.iter().position(|word| word.contains('$'));
    if !(reads_stdin || input.is_some()) || !(is_piped || output.is_some()) {
        return None;
    }
    let flags = arguments[..input.unwrap_or(arguments.len())].iter();
    let variables =
        leading.iter().filter(|word| !word.contains('$')).filter_map(|word| word.split_once('='));
    let is_tested =
        leading.iter().any(|word| word == "if") || ["&&", "||"].contains(&command.operator.trim());
    Some(Call {
        reads_stdin,
        flags: flags.map(shell_quote).collect(),
        variables: variables.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
        // Before the output's own redirection, `2>&1` sends errors to the terminal.
        merges_stderr: errors > output || place_of(">&$").or(place_of("&>")).is_some(),
        ignores_exit_code: !reads_status && !is_tested,
    })
}
