//! Errors, warnings and notes on standard error.

use std::io::Write;
use std::sync::{Arc, Mutex};

use anstyle::{AnsiColor, Style};

use super::safe_line;
use crate::exec::sandbox;
use crate::files::lock::lock;

/// What one command has warned of, for its reports and for `--strict`. Clones share the list.
#[derive(Clone, Default)]
pub(crate) struct Warnings(Arc<Mutex<Vec<String>>>);

impl Warnings {
    /// Also prints it. A repeated one is dropped.
    pub(crate) fn add(&self, message: &str) {
        let mut warnings = lock(&self.0);
        if !warnings.iter().any(|earlier| earlier == message) {
            say("warning", AnsiColor::Yellow.on_default().bold(), message);
            warnings.push(message.to_owned());
        }
    }

    pub(crate) fn add_all(&self, messages: &[String]) {
        messages.iter().for_each(|message| self.add(message));
    }

    /// Warns if programs run with less than full protection. That is known only once one has started.
    pub(crate) fn add_weak_protection(&self) {
        let Some(protection) = sandbox::protection_in_use() else { return };
        let Some(lack) = protection.level.gives_up() else { return };
        let (level, reasons) = (protection.level.name(), protection.reasons().join("; "));
        let reasons = if reasons.is_empty() { "the sandbox needs Linux" } else { &reasons };
        self.add(&format!(
            "the sandbox level is \"{level}\", not \"full\": {lack}\n{reasons}; see `casejudge doctor`"
        ));
    }

    /// Returns all so far, with any about the protection.
    pub(crate) fn all(&self) -> Vec<String> {
        self.add_weak_protection();
        lock(&self.0).clone()
    }

    /// Starts afresh, as each round of `--watch` does.
    pub(crate) fn clear(&self) {
        lock(&self.0).clear();
    }
}

pub(crate) fn print_error(error: &anyhow::Error) {
    say("error", AnsiColor::Red.on_default().bold(), &format!("{error:#}"));
}

pub(crate) fn note(message: &str) {
    say("note", Style::new().bold(), message);
}

fn say(label: &str, style: Style, message: &str) {
    let lines: Vec<_> = message.lines().map(safe_line).collect();
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", lines.join("\n  | "));
}
