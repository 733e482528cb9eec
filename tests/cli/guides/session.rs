//! Follows a page as a reader would, in one shell.
//!
//! A block after a paragraph that ends in `` `NAME`: `` is saved as that file. In a `console` block,
//! each `$ ` line is run, and must print the lines under it. There, `…` stands for any text, or
//! alone for any lines. Measured times and sizes may differ, and so may the padding around them.

use std::path::Path;
use std::process::Command;

use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};

use super::events;
use crate::support::{BINARY, Folder, Said};

/// Printed after each command, to tell their outputs apart.
const SEPARATOR: char = '\x1e';

#[derive(Default)]
struct Session {
    script: String,
    /// Each command, with the output that the page shows.
    shown: Vec<(String, String)>,
}

impl Session {
    fn of(markdown: &str) -> Self {
        let (mut session, events) = (Self::default(), events(markdown));
        for (index, event) in events.iter().enumerate() {
            let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) = event else {
                continue;
            };
            let Event::Text(text) = &events[index + 1] else { continue };
            match &events[..index] {
                _ if &**language == "console" => session.run(text),
                [.., Event::Code(name), Event::Text(colon), Event::End(TagEnd::Paragraph)]
                    if &**colon == ":" =>
                {
                    session.save(name, text)
                }
                _ => {}
            }
        }
        session
    }

    fn save(&mut self, name: &str, text: &str) {
        let [name, text] = [name, text].map(|it| shlex::try_quote(it).unwrap());
        self.script += &format!("mkdir -p \"$(dirname {name})\"; printf %s {text} > {name}\n");
    }

    fn run(&mut self, block: &str) {
        for line in block.replace("\\\n", "").lines() {
            let Some(command) = line.strip_prefix("$ ") else {
                self.shown.last_mut().expect("a command comes first").1 += &format!("{line}\n");
                continue;
            };
            // The exit code is handed on, for an `echo $?` that may follow.
            self.script += &format!("{command}\ncode=$?; printf {SEPARATOR}; (exit $code)\n");
            self.shown.push((command.to_owned(), String::new()));
        }
    }
}

pub(super) fn follow(markdown: &str, folder: &Folder) -> Result<(), String> {
    let Session { script, shown } = Session::of(markdown);
    let mut shell = Command::new("bash");
    shell.args(["-c", &format!("exec 2>&1\n{script}")]).current_dir(folder.path(""));
    for (name, value) in folder.command(&[]).get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    let binaries = Path::new(BINARY).parent().unwrap().display();
    shell.env("PATH", format!("{binaries}:{}", std::env::var("PATH").unwrap())).env("LC_ALL", "C");
    let printed = Said::by(&mut shell).stdout;
    let outputs = Vec::from_iter(printed.split_terminator(SEPARATOR));
    if shown.is_empty() || printed.matches(SEPARATOR).count() != shown.len() {
        return Err(format!("it has {} commands, and printed:\n{printed}", shown.len()));
    }
    for ((command, shown), output) in shown.iter().zip(outputs) {
        let lines =
            Vec::from_iter(output.lines().filter(|it| !is_about_the_machine(it)).map(steady));
        if !lines_match(&Vec::from_iter(shown.lines().map(steady)), &lines) {
            return Err(format!("$ {command}\nThe page shows:\n{shown}\nIt printed:\n{output}"));
        }
    }
    Ok(())
}

/// Whether the line comes only on a slow machine, or on one without the full sandbox.
fn is_about_the_machine(line: &str) -> bool {
    // These are like `WA large (best.cpp)` and `judging: 3/85 (2s left)`.
    let is_early_failure = matches!(Vec::from_iter(line.split_whitespace())[..],
        [verdict, _, program] if verdict.chars().all(char::is_uppercase) && program.starts_with('('));
    let labelled = line.split_once(": ").filter(|it| it.0.starts_with(char::is_lowercase));
    let progress = labelled.and_then(|it| it.1.split(" (").next()?.split_once('/'));
    progress.is_some_and(|(done, all)| [done, all].iter().all(|it| it.parse::<u64>().is_ok()))
        || is_early_failure
        || line.starts_with("warning: the sandbox level is")
        || line.ends_with("; see `casejudge doctor`")
}

/// Returns the line without what varies from run to run.
fn steady(line: &str) -> String {
    let mut words: Vec<String> = Vec::new();
    for word in line.split_whitespace() {
        let unit = word.trim_end_matches([',', ';', ':', '.', ')']);
        let is_measured = ["µs", "ms", "s", "KiB", "MiB"].contains(&unit);
        match words.last_mut() {
            Some(number) if is_measured && number.parse::<f64>().is_ok() => {
                *number = word.replace(unit, if unit.ends_with('s') { "TIME" } else { "SIZE" });
            }
            _ if word.chars().all(|it| it == '─') => words.push("─".to_owned()),
            _ => words.push(word.to_owned()),
        }
    }
    words.join(" ")
}

fn lines_match(shown: &[String], printed: &[String]) -> bool {
    match (shown, printed) {
        ([gap, rest @ ..], _) if gap == "…" => {
            (0..=printed.len()).any(|skipped| lines_match(rest, &printed[skipped..]))
        }
        ([first, rest @ ..], [line, others @ ..]) => {
            line_matches(first, line) && lines_match(rest, others)
        }
        _ => shown.is_empty() && printed.is_empty(),
    }
}

fn line_matches(shown: &str, printed: &str) -> bool {
    let Some((start, rest)) = shown.split_once('…') else { return shown == printed };
    let Some(printed) = printed.strip_prefix(start) else { return false };
    (0..=printed.len()).filter_map(|it| printed.get(it..)).any(|end| line_matches(rest, end))
}
