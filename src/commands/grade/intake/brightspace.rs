//! Brightspace: `USER-FOLDER - NAME - Sep 5, 2025 905 AM`, as a folder or before ` - ORIGINAL`.
//! Some sites write `ID - NAME- DATE`, with the student's own id.

use super::student::Student;
use crate::commands::grade::Time;
use crate::model::summary::gather;
use crate::model::units::{count, is_number};
use crate::program::Entry;

/// The page of students' comments that every download has.
pub(super) const INDEX: &str = "index.html";
const JOINT: &str = " - ";

pub(super) struct BrightspaceUpload<'a> {
    numbers: [&'a str; 2],
    /// The student's id at their school.
    id: Option<&'a str>,
    name: String,
    time: &'a str,
    /// None for a folder.
    original: Option<String>,
}

pub(super) fn parse<'a>(file: &'a str) -> Option<BrightspaceUpload<'a>> {
    let mut parts = Vec::from_iter(file.split(JOINT));
    let numbers: [&str; 2] = parts[0].split_once('-')?.into();
    // The date is in the teacher's language and order, but it always has a year.
    let has_year = |part: &str| {
        part.split(|character: char| !character.is_ascii_digit())
            .any(|digits| digits.len() == 4 && digits.starts_with("20"))
    };
    let is_time = |part: &str| has_year(part) && part.contains(' ');
    let name_and_time = |part: &'a str| part.rsplit_once("- ").filter(|(_, time)| is_time(time));
    let mut at = (1..parts.len())
        .find(|&at| name_and_time(parts[at]).is_some() || (at > 1 && is_time(parts[at])))?;
    if let Some((name, time)) = name_and_time(parts[at]) {
        parts.splice(at..=at, [name, time]);
        at += 1;
    }
    let is_id =
        |part: &&str| !part.contains(' ') && part.contains(|letter: char| letter.is_ascii_digit());
    let id = Some(parts[1]).filter(|_| at > 2).filter(is_id);
    let name = parts[1 + usize::from(id.is_some())..at].join(JOINT);
    let original = Some(parts[at + 1..].join(JOINT)).filter(|name| !name.is_empty());
    let upload = BrightspaceUpload { numbers, id, name, time: parts[at], original };
    numbers.into_iter().all(is_number).then_some(upload)
}

pub(super) fn students(entries: &[Entry]) -> Vec<Student> {
    let uploads = entries.iter().filter_map(|entry| Some((parse(&entry.name)?, entry)));
    let by_owner: Vec<(_, Vec<_>)> =
        gather(uploads, |(upload, _)| (upload.numbers, upload.name.clone()), Vec::push);
    // The assignment's number is the one that everybody has.
    let varies = |at: usize| by_owner.iter().any(|((it, _), _)| it[at] != by_owner[0].0.0[at]);
    let user = usize::from(!varies(0) && varies(1));
    by_owner.iter().map(|((numbers, _), uploads)| student(numbers[user], uploads)).collect()
}

fn student(user: &str, uploads: &[(BrightspaceUpload<'_>, &Entry)]) -> Student {
    let attempts: Vec<(_, Vec<_>)> = gather(uploads, |(upload, _)| upload.time, Vec::push);
    let times: Option<Vec<Time>> = attempts.iter().map(|(time, _)| time.parse().ok()).collect();
    let last = times.iter().flatten().enumerate().max_by_key(|(_, time)| time.clock());
    let BrightspaceUpload { numbers: [one, other], id, name, .. } = &uploads[0].0;
    let (id, login) = (id.unwrap_or(user).to_owned(), id.map(|_| user.to_owned()));
    let mut student = Student { name: name.clone(), id, login, ..Student::default() };
    for (at, (_, uploads)) in attempts.iter().enumerate() {
        let counts = last.is_none_or(|(last, _)| last == at);
        let files = if counts { &mut student.handed_in } else { &mut student.earlier };
        files.extend(uploads.iter().map(|(upload, entry)| {
            entry.renamed(upload.original.as_deref().unwrap_or(upload.time))
        }));
    }
    let all = count(attempts.len(), "attempt");
    student.notes.extend((attempts.len() > 1).then(|| match last {
        Some(_) => format!("took the last of {all}"),
        None => format!("cannot read the dates of their {all}; remove all but the last"),
    }));
    student.timing.handed_in = last.map(|(_, time)| time.clone());
    let time = attempts[last.map_or(0, |(at, _)| at)].0;
    let (name, time) = (super::name_in_zip(name), super::name_in_zip(time));
    student.feedback_entry = Some(format!("{one}-{other} - {name} - {time} - feedback.txt"));
    student
}
