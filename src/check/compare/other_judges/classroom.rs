//! GitHub Classroom's two graders, which trim the output as a whole and not its lines, and
//! Classroom 50's, which does so only to compare exactly.

use std::io;

use memchr::memmem;
use regex_syntax::ParserBuilder;
use regex_syntax::hir::Hir;

use super::javascript::{self, trimmed};
use super::unequal;
use crate::check::compare::difference::Difference;
use crate::check::compare::texts::fold_case;
use crate::check::compare::{contains, regex};
use crate::model::{ClassroomGrader, ClassroomMethod, Comparison};

pub(in crate::check::compare) fn difference(
    answer: &[u8],
    output: &[u8],
    how: &Comparison,
    grader: ClassroomGrader,
    method: ClassroomMethod,
) -> io::Result<Option<Difference>> {
    let read = |text| match grader {
        ClassroomGrader::Json => String::from_utf8_lossy(text).replace("\r\n", "\n").into(),
        ClassroomGrader::Workflow => String::from_utf8_lossy(text),
        ClassroomGrader::Fifty => {
            String::from_utf8_lossy(text).replace("\r\n", "\n").replace('\r', "\n").into()
        }
    };
    let (expected, actual) = (read(answer), read(output));
    let is_trimmed = grader != ClassroomGrader::Fifty || method == ClassroomMethod::Exact;
    let trimmed = |text: &str| if is_trimmed { trimmed(text) } else { 0..text.len() };
    let (wanted, got) = (trimmed(&expected), trimmed(&actual));
    let texts = [
        (&expected.as_bytes()[..wanted.end], wanted.start),
        (&actual.as_bytes()[..got.end], got.start),
    ];
    let [(whole_answer, _), (whole_output, _)] = texts;
    Ok(match method {
        ClassroomMethod::Exact => unequal(texts, how),
        ClassroomMethod::Contains => {
            let [needle, text] = texts.map(|(text, start)| fold_case(&text[start..], how));
            let is_missing = memmem::find(&text, &needle).is_none();
            is_missing
                .then(|| contains::not_found(whole_answer, wanted, whole_output, got.start, how))
        }
        ClassroomMethod::Regex if grader == ClassroomGrader::Fifty => {
            let is_match = python_searches(&expected, &actual, how.ignore_case)?;
            (!is_match).then(|| regex::no_match(answer, whole_output, how))
        }
        ClassroomMethod::Regex => {
            // The older grader takes its pattern as written, neither trimmed nor with LF for CRLF.
            let written = String::from_utf8_lossy(answer);
            let pattern =
                if grader == ClassroomGrader::Json { &written } else { &expected[wanted] };
            let is_match = javascript::is_match(pattern, &actual[got], how.ignore_case)?;
            (!is_match).then(|| regex::no_match(answer, whole_output, how))
        }
    })
}

/// Whether `re.search(pattern, text, re.MULTILINE)` finds a match.
fn python_searches(pattern: &str, text: &str, ignore_case: bool) -> io::Result<bool> {
    let (mut translated, mut rest, mut is_in_class) = (String::new(), pattern.chars(), false);
    while let Some(character) = rest.next() {
        match character {
            '\\' => match rest.next() {
                Some('Z') => translated += r"\z",
                // Python takes these as they are, and Rust for the edges of a word.
                Some(bracket @ ('<' | '>')) => translated.push(bracket),
                escaped => translated.extend(['\\'].into_iter().chain(escaped)),
            },
            '[' | '&' | '~' if is_in_class => translated.extend(['\\', character]),
            '{' if rest.as_str().starts_with(',') && !is_in_class => translated += "{0",
            '{' if !rest.as_str().starts_with(|next: char| next.is_ascii_digit()) => {
                translated += r"\{";
            }
            _ => {
                is_in_class = character == '[' || (is_in_class && character != ']');
                translated.push(character);
            }
        }
    }
    let parse = |pattern: &str| {
        let mut parser = ParserBuilder::new();
        regex::parse(pattern, parser.multi_line(true).case_insensitive(ignore_case), false)
    };
    let anywhere = Hir::concat(vec![parse("(?s).*")?, parse(&translated)?]);
    Ok(regex::stop(&anywhere, text.as_bytes())?.is_none())
}
