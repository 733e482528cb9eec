//! Canvas: `NAME[_LATE]_USERID_ATTACHMENTID_ORIGINAL`, or `[LATE_]anon_ID_ATTACHMENTID_ORIGINAL`.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::student::{SHORTEST_ID, Student};
use crate::build::Entry;
use crate::model::summary::gather;
use crate::model::units::is_number;

/// What stands for the attachment where a student typed a text or gave an address.
const TYPED: [&str; 2] = ["text.html", "link.html"];

#[derive(Debug, PartialEq)]
pub(super) struct Upload<'a> {
    name: String,
    id: &'a str,
    is_late: bool,
    /// Later uploads have higher numbers.
    attachment: u64,
    original: String,
}

pub(super) fn parse(file: &str) -> Option<Upload<'_>> {
    let words: Vec<&str> = file.split('_').collect();
    (1..words.len()).find_map(|at| {
        let (attachment, original) = match &words[at + 1..] {
            [typed] if TYPED.contains(typed) => (0, (*typed).to_owned()),
            [number, rest @ ..] if is_number(number) => (number.parse().ok()?, rest.join("_")),
            _ => return None,
        };
        let (is_late, name) = match &words[..at] {
            ["LATE", "anon"] => (true, "anon".to_owned()),
            [name @ .., "LATE" | "late"] if !name.is_empty() => (true, name.join("_")),
            name => (false, name.join("_")),
        };
        let is_id = is_number(words[at]) || name == "anon";
        (is_id && !original.is_empty()).then_some(Upload {
            name,
            id: words[at],
            is_late,
            attachment,
            original,
        })
    })
}

pub(super) fn students(entries: &[Entry]) -> Vec<Student> {
    let uploads = entries.iter().filter_map(|entry| Some((parse(&entry.name)?, entry)));
    let by_id = gather(uploads, |(upload, _)| upload.id, Vec::push);
    by_id.into_iter().map(|(_, uploads)| student(uploads)).collect()
}

/// Whether most names only look like Canvas's, as `hw_1_20260001_sol.py` does.
pub(super) fn would_merge_students(entries: &[Entry]) -> bool {
    let uploads = Vec::from_iter(entries.iter().filter_map(|entry| parse(&entry.name)));
    let by_id = gather(&uploads, |upload| upload.id, Vec::push);
    let merged = by_id.iter().filter(|(id, uploads)| are_several_students(id, uploads));
    merged.map(|(_, uploads)| uploads.len()).sum::<usize>() * 2 > uploads.len()
}

fn are_several_students(id: &str, uploads: &[&Upload<'_>]) -> bool {
    let names: HashSet<_> = uploads.iter().map(|upload| &upload.name).collect();
    let originals: HashSet<_> = uploads.iter().map(|upload| &upload.original).collect();
    // A week's or a term's number before a student's. No real user is so early on so large a site.
    let is_long = |upload: &&Upload<'_>| upload.attachment.to_string().len() >= SHORTEST_ID;
    let are_student_numbers = id.len() <= 2 && uploads.iter().all(is_long);
    // Canvas would have renamed a second file of one name.
    let is_repeated = originals.len() < uploads.len();
    uploads.len() > 1
        && uploads.iter().all(|upload| !upload.is_late)
        && (names.len() > 1 || is_repeated || are_student_numbers)
}

/// A download holds only the last attempt, but teachers unpack a later one over an earlier one.
fn student(mut uploads: Vec<(Upload<'_>, &Entry)>) -> Student {
    uploads.sort_by_key(|(upload, _)| Reverse(upload.attachment));
    let last = &uploads[0].0;
    let mut student = Student {
        name: last.name.clone(),
        id: last.id.to_owned(),
        is_late: Some(last.is_late),
        ..Student::default()
    };
    for (upload, entry) in &uploads {
        let name = without_counter(&upload.original);
        if upload.is_late != last.is_late || student.handed_in.iter().any(|kept| kept.name == name)
        {
            student.notes.push(format!("left out the earlier upload {}", upload.original));
        } else {
            student.handed_in.push(Entry { name, path: entry.path.clone() });
        }
    }
    student
}

/// Canvas renames a second `Main.java` to `Main-1.java`.
fn without_counter(name: &str) -> String {
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let is_counter = |text: &str| is_number(text) && text.len() <= 2 && !text.starts_with('0');
    match stem.rsplit_once('-') {
        Some((plain, counter)) if !plain.is_empty() && is_counter(counter) => {
            format!("{plain}{extension}")
        }
        _ => name.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn a_name_reads_back_whatever_the_file_was_called(
            name in "[a-k가]{1,6}(_[a-k]{1,3})?[0-9]?|[0-9]{7}", id in "[1-9][0-9]{0,6}", is_late: bool,
            attachment in 1u64..1 << 50, original in "(13460|_|LATE|a| ){1,6}\\.py",
        ) {
            let file = format!("{name}{}_{id}_{attachment}_{original}", if is_late { "_LATE" } else { "" });
            prop_assert_eq!(parse(&file), Some(Upload { name, id: &id, is_late, attachment, original }));
        }
    }
}
