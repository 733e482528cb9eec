//! Holding back a failure that may rest on the guess at a source's encoding.

use std::collections::HashSet;
use std::io::{BufRead, BufReader};

use anyhow::Result;

use super::attempt::{Attempt, CaseRun};
use crate::model::{Diagnostic, Verdict};

/// A wrong guess changes only the characters beyond ASCII. So a failure stands if the source, as it
/// was read, has every such character of the case.
pub(super) fn doubt_guess(run: CaseRun<'_>, attempt: Attempt) -> Result<Attempt> {
    let CaseRun { program, case, .. } = run;
    let Some(sources) = program.recipe.sources() else { return Ok(attempt) };
    let (Some((file, guess)), Verdict::Wa | Verdict::Re) =
        (&sources.guessed_encoding, attempt.ruling.verdict)
    else {
        return Ok(attempt);
    };
    let arguments = case.command_line("").unwrap_or_default();
    let mut characters = HashSet::<char>::from_iter(arguments.chars());
    for text in case.contents().filter(|content| !content.is_binary()) {
        for line in BufReader::new(text.cleaned_reader()).split(b'\n') {
            let line = line?;
            if !line.is_ascii() {
                characters.extend(String::from_utf8_lossy(&line).chars());
            }
        }
    }
    if characters.iter().all(|one| one.is_ascii() || sources.mention(&one.to_string())) {
        return Ok(attempt);
    }
    let guess = guess.name();
    let message = Diagnostic::from(format!("{file} is not UTF-8, and {guess} is only a guess"))
        .advice("; name its encoding with --encoding, or save it as UTF-8");
    Ok(attempt.held_back(message))
}
