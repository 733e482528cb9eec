//! What a failure looks like, in a form that is the same for programs with the same mistake.

use std::collections::BTreeSet;

use crate::files::Digest;
use crate::model::Symptom;

/// A prompt can be worded in any way, so only such words tell it from other text.
const PROMPT_WORDS: [&str; 9] =
    ["enter", "input", "type", "give", "please", "how", "what", "which", "provide"];

/// Returns the symptom of an output that was not accepted as `answer`.
pub(crate) fn of_output(answer: &str, output: &str) -> Symptom {
    let form = |form: &str| Symptom { form: Some(form.to_owned()), ..Symptom::default() };
    let (wanted, got) = (words(answer), words(output));
    if answer.split_whitespace().eq(output.split_whitespace()) {
        return form("the answer is right but for its spaces or line breaks");
    } else if answer.to_lowercase().split_whitespace().eq(output.to_lowercase().split_whitespace())
    {
        return form("the answer is right but for its letter case");
    } else if wanted == got && !got.is_empty() {
        let are_alike =
            answer.split_whitespace().map(canonical).eq(output.split_whitespace().map(canonical));
        return form(match are_alike {
            true => "the numbers are right, but written another way",
            false => "the answer is right but for its punctuation",
        });
    }
    let is_number = |word: &&String| word.parse::<f64>().is_ok();
    let is_numeric = !wanted.is_empty() && wanted.iter().all(|word| is_number(&word));
    // Among numbers any word is extra. Among words, it may as well be a wrong answer.
    let extra = extra_words(&wanted, &got).filter(|extra| {
        !wanted.is_empty() && extra.iter().any(|word| !is_number(word) && !wanted.contains(word))
    });
    if let Some(extra) = extra {
        let is_prompt =
            extra.iter().any(|word| PROMPT_WORDS.contains(&word.as_str())) || output.contains('?');
        let text = if is_prompt { "a prompt" } else { "other text" };
        let extra = Some(digest(extra.into_iter())).filter(|_| !is_prompt);
        return Symptom { extra, ..form(&format!("it prints {text} beside the right answer")) };
    }
    let numbers = Vec::from_iter(got.iter().filter(is_number));
    let values = if is_numeric && !numbers.is_empty() { numbers } else { got.iter().collect() };
    Symptom { fault: Some(digest(values.into_iter())), ..Symptom::default() }
}

/// Returns the symptom of a failure that `text` describes, such as a failed assertion.
pub(crate) fn of_text(text: &str) -> Symptom {
    // An object's address differs from run to run.
    let words = words(text).into_iter().filter(|word| !word.starts_with("0x"));
    Symptom { fault: Some(digest(Vec::from_iter(words).iter())), ..Symptom::default() }
}

/// Returns the name of the error that ended a program, such as `IndexError`, if its last words have one.
pub(crate) fn error_name(said: &str) -> Option<&str> {
    let is_name = |word: &&str| {
        ["Error", "Exception"].iter().any(|end| word.len() > end.len() && word.ends_with(end))
    };
    let words = said.split(|character: char| !character.is_alphanumeric());
    words.rev().find(is_name)
}

/// Returns a compiler's first error without the names and numbers that are one program's own.
pub(crate) fn of_compile_error(said: &str) -> String {
    let mut lines = said.lines().filter_map(|line| {
        let at = ["error", "Error", "undefined reference"]
            .iter()
            .filter_map(|word| line.find(word))
            .min()?;
        Some(&line[line[..at].rfind(' ').map_or(0, |space| space + 1)..])
    });
    let line = lines.next().or(said.lines().next()).unwrap_or_default();
    // What follows these is whatever the author wrote next.
    let line = [" before ", "; did you mean", " (detected"]
        .iter()
        .fold(line, |line, end| line.split(end).next().unwrap_or(line));
    let parts = line.split(['‘', '’', '\'', '`', '"']).enumerate();
    let parts = parts.map(|(at, part)| match at % 2 {
        0 => part.replace(|character: char| character.is_ascii_digit(), ""),
        _ if part.contains(char::is_alphanumeric) => "…".to_owned(),
        _ => format!("'{part}'"),
    });
    String::from_iter(parts).trim().to_owned()
}

fn canonical(word: &str) -> String {
    let is_numeral = word.contains(|digit: char| digit.is_ascii_digit());
    // Long integers would round to the same number.
    let number = word.parse::<f64>().ok().filter(|number| is_numeral && number.abs() < 1e15);
    number.map_or_else(|| word.to_lowercase(), |number| number.to_string())
}

fn words(text: &str) -> Vec<String> {
    let words =
        text.split(|character: char| !(character.is_alphanumeric() || "-.".contains(character)));
    let words = words.map(|word| word.trim_end_matches(['.', '-']));
    words.filter(|word| !word.is_empty()).map(canonical).collect()
}

/// Returns what `got` has beyond `wanted`, if it has all of that in order.
fn extra_words<'a>(wanted: &[String], got: &'a [String]) -> Option<BTreeSet<&'a String>> {
    let mut wanted = wanted.iter().rev().peekable();
    let extra = got.iter().rev().filter(|word| wanted.next_if_eq(word).is_none()).collect();
    wanted.peek().is_none().then_some(extra)
}

fn digest<'a>(words: impl Iterator<Item = &'a String>) -> String {
    let mut digest = Digest::default();
    words.for_each(|word| digest.add(word));
    digest.finish()[..16].to_owned()
}
