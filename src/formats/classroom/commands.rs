//! What the commands of a shell line do, as far as their words tell.

use std::ops::Range;

use crate::files::{pipelines, shell_words};

/// A command that cannot run here, as it needs the network or sudo.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Omitted {
    pub text: String,
    /// All that it does is install packages, which this machine may have already.
    pub only_installs: bool,
    /// Its ending is that of the whole line.
    pub is_last: bool,
}

impl Omitted {
    /// Whether a test that holds it could pass untried without it.
    pub(super) fn may_be_the_test(&self) -> bool {
        self.is_last || !self.only_installs
    }
}

/// Returns each command of a pipeline, followed by its arguments.
pub(super) fn commands(pipeline: &str) -> Vec<Vec<String>> {
    let mut found: Vec<Vec<String>> = Vec::new();
    for word in shell_words(pipeline) {
        match found.last_mut() {
            Some(command) if !word.is_command => command.push(word.text),
            _ if word.is_command => found.push(vec![word.text]),
            _ => {}
        }
    }
    found
}

fn installs(words: &[String]) -> bool {
    let has = |wanted: &[&str]| words.iter().skip(1).any(|word| wanted.contains(&&**word));
    let program = words[0].rsplit('/').next().unwrap_or_default();
    match program.trim_end_matches(|character: char| character.is_ascii_digit() || character == '.')
    {
        "sudo" => (1..words.len()).any(|start| installs(&words[start..])),
        "apt" | "apt-get" | "add-apt-repository" | "yum" | "dnf" | "snap" | "brew" => true,
        "python" => has(&["pip"]) && has(&["install"]),
        "pip" | "pipx" | "pipenv" | "poetry" | "uv" | "conda" | "gem" | "bundle" | "composer"
        | "cargo" => has(&["install", "sync"]),
        "npm" | "pnpm" | "yarn" => words.len() == 1 || has(&["install", "i", "ci", "add"]),
        "go" => has(&["get", "download"]),
        _ => false,
    }
}

fn reaches_out(words: &[String]) -> bool {
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&&**word));
    ["sudo", "curl", "wget", "ssh", "scp", "docker", "docker-compose", "gh"].contains(&&*words[0])
        || (words[0] == "git" && has(&["clone", "fetch", "pull", "push", "submodule"]))
}

/// Returns the line with `true` in the place of whatever cannot run here, and what that was.
pub(super) fn offline(line: &str) -> (String, Vec<Omitted>) {
    let (mut kept, mut omitted, mut from) = (String::new(), Vec::new(), 0);
    let pipelines = pipelines(line);
    for range in &pipelines {
        let text = &line[range.clone()];
        let commands = commands(text);
        let only_installs =
            commands.iter().all(|command| installs(command) || !reaches_out(command));
        if !only_installs || commands.iter().any(|command| installs(command)) {
            kept.extend([&line[from..range.start], "true"]);
            from = range.end;
            let is_last = pipelines.last() == Some(range);
            omitted.push(Omitted { text: text.to_owned(), only_installs, is_last });
        }
    }
    (kept + &line[from..], omitted)
}

/// Whether the lines leave nothing that a later step could miss.
pub(super) fn only_prints(lines: &str) -> bool {
    // An expression's operators are no commands.
    let plain = |part: &str| part.split_once("}}").map_or(part, |(_, rest)| rest).to_owned();
    let lines = String::from_iter(lines.split("${{").map(plain));
    let is_for_github = |target: &str| {
        ["GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"].iter().any(|name| target.contains(name))
    };
    let mut targets = lines.split('>').skip(1).filter_map(|rest| rest.split_whitespace().next());
    targets.all(is_for_github)
        && commands(&lines).iter().all(|words| ["true", "echo", "printf"].contains(&&*words[0]))
}

#[rustfmt::skip]
const MAKERS: &[&str] = &[
    "cc", "c++", "gcc", "g++", "clang", "clang++", "gfortran", "as", "nasm", "ld", "ar", "javac",
    "jar", "kotlinc", "rustc", "ghc", "mcs", "fpc", "tsc", "make", "cmake", "ninja", "cp", "mv",
    "ln", "mkdir", "touch", "tee", "tar", "unzip",
];

/// Returns as much of a test's command as leaves files that a later test may need. What follows is
/// left out, as it would cost every later test its time.
pub(super) fn lasting_part(line: &str) -> &str {
    let leaves_files = |range: &Range<usize>| {
        let text = &line[range.clone()];
        let mut targets = text.split('>').skip(1).map(str::trim_start);
        let builds = |word: &String| {
            ["build", "compile", "package", "setup"].iter().any(|verb| word.contains(verb))
        };
        targets.any(|target| {
            !(target.is_empty() || target.starts_with('&') || target.starts_with("/dev/"))
        }) || commands(text).iter().any(|words| {
            let program = words[0].split('-').next().unwrap_or_default();
            MAKERS.contains(&program) || words.iter().take(2).any(builds)
        })
    };
    let Some(last) = pipelines(line).into_iter().rfind(leaves_files) else { return "" };
    let is_compound =
        ["(", "{", "<<", "if ", "for ", "while "].iter().any(|keyword| line.contains(keyword));
    if is_compound { line } else { &line[..last.end] }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_what_needs_the_network_or_sudo_is_left_out() {
        for (line, expected) in [
            ("sudo -H pip3 install pytest; make", "true; make"),
            ("(cd a && npm ci) && npm test", "(cd a && true) && npm test"),
            ("if [ -f r ]; then python3 -m pip install -r r; fi", "if [ -f r ]; then true; fi"),
            ("# it's needed\ncurl -s x | sh || exit", "# it's needed\ntrue || exit"),
            ("echo 'a; pip install b' && make install", "echo 'a; pip install b' && make install"),
        ] {
            assert_eq!(offline(line).0, expected);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn a_line_of_unknown_commands_stays_as_it_is(line in "[xé #;&|()'\"\\\\\n>]{0,20}") {
            prop_assert_eq!(offline(&line), (line.clone(), Vec::new()));
            prop_assert!(line.starts_with(lasting_part(&line)));
        }
    }
}
