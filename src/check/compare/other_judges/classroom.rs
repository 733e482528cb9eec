//! GitHub Classroom's two graders. Both trim the output as a whole, and neither trims its lines.

use std::io;

use memchr::memmem;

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
    };
    let (expected, actual) = (read(answer), read(output));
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
