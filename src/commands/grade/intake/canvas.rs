//! Canvas: `NAME[_LATE]_USERID_ATTACHMENTID_ORIGINAL`, or `[LATE_]anon_ID_ATTACHMENTID_ORIGINAL`.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::HashSet;

use super::student::{SHORTEST_ID, Student};
use crate::commands::grade::lateness::Timing;
use crate::files::archive;
use crate::model::summary::gather;
use crate::model::units::is_number;
use crate::program::Entry;

/// What stands for the attachment where a student typed a text or gave an address.
const TYPED: [&str; 2] = ["text.html", "link.html"];
const NOT_TEXT: [&str; 6] = [".pdf", ".docx", ".doc", ".png", ".jpg", ".jar"];

#[derive(Debug, PartialEq)]
pub(super) struct CanvasUpload<'a> {
    name: String,
    id: &'a str,
    is_late: bool,
    /// Later uploads have higher numbers.
    attachment: u64,
    original: String,
}

pub(super) fn parse(file: &str) -> Option<CanvasUpload<'_>> {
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
        let upload = CanvasUpload { name, id: words[at], is_late, attachment, original };
        (is_id && !upload.original.is_empty()).then_some(upload)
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

fn are_several_students(id: &str, uploads: &[&CanvasUpload<'_>]) -> bool {
    let names: HashSet<_> = uploads.iter().map(|upload| &upload.name).collect();
    let originals: HashSet<_> = uploads.iter().map(|upload| &upload.original).collect();
    // A week's or a term's number before a student's. No real user is so early on so large a site.
    let is_long = |upload: &&CanvasUpload<'_>| upload.attachment.to_string().len() >= SHORTEST_ID;
    let are_student_numbers = id.len() <= 2 && uploads.iter().all(is_long);
    // Canvas would have renamed a second file of one name.
    let is_repeated = originals.len() < uploads.len();
    uploads.len() > 1
        && uploads.iter().all(|upload| !upload.is_late)
        && (names.len() > 1 || is_repeated || are_student_numbers)
}

/// A download holds only the last attempt, but teachers unpack a later one over an earlier one.
fn student(mut uploads: Vec<(CanvasUpload<'_>, &Entry)>) -> Student {
    uploads.sort_by_key(|(upload, _)| Reverse(upload.attachment));
    let last = &uploads[0].0;
    let mut student = Student {
        name: last.name.clone(),
        id: last.id.to_owned(),
        timing: Timing { is_late: Some(last.is_late), ..Timing::default() },
        ..Student::default()
    };
    let plain_files = uploads.iter().filter(|(_, entry)| entry.is_plain_file());
    let texts = LazyCell::new(|| Vec::from_iter(plain_files.map(|(_, entry)| entry.text())));
    let mut kept: Vec<(&CanvasUpload<'_>, String, Option<Suffix>)> = Vec::new();
    for (upload, entry) in &uploads {
        let original = &upload.original;
        let (name, suffix) = match without_suffix(original) {
            Some((name, suffix)) if !texts.iter().any(|text| imports(text, original)) => {
                (name, Some(suffix))
            }
            _ => (original.clone(), None),
        };
        let is_replaced = kept.iter().any(|(later, its_name, its_suffix)| {
            later.original == *original
                || its_name == original
                || (*its_name == name && *its_suffix == Some(Suffix::Uuid))
        });
        if upload.is_late != last.is_late || is_replaced {
            student.notes.push(format!("left out the earlier upload {original}"));
            student.earlier.push(entry.renamed(name));
            continue;
        }
        // Under one name the two are no program, so the mark stays blank unless they are equal.
        if let Some((later, ..)) = kept.iter().find(|(_, its_name, _)| *its_name == name) {
            let both = format!("{original} and {}", later.original);
            student.notes.push(format!("{both} may be two parts or two attempts; remove one"));
        }
        student.handed_in.push(entry.renamed(name.clone()));
        kept.push((upload, name, suffix));
    }
    // The student gets the feedback under the attachment's name, so a source's name opens best.
    let attached = kept.iter().map(|(upload, ..)| upload).filter(|upload| upload.attachment > 0);
    let is_text = |name: &str| {
        archive::stem(name).is_none()
            && !NOT_TEXT.contains(&&*split_extension(name).1.to_lowercase())
    };
    let attached = attached.max_by_key(|upload| (is_text(&upload.original), upload.attachment));
    student.feedback_entry = attached.map(|upload| feedback_entry(upload));
    student
}

/// Canvas takes the first two words that are numbers for the ids of the user and the attachment.
fn feedback_entry(CanvasUpload { name, id, attachment, .. }: &CanvasUpload<'_>) -> String {
    let name = super::name_in_zip(name).replace(' ', "");
    let start = if is_number(&name) { "student" } else { "" };
    format!("{start}{name}_{id}_{attachment}_feedback.txt")
}

/// What Canvas adds to a name that the student has used before.
#[derive(Clone, Copy, PartialEq)]
enum Suffix {
    /// `Main-1.java` to `Main-7.java`. Students name files so too.
    Counter,
    Uuid,
}

fn without_suffix(name: &str) -> Option<(String, Suffix)> {
    const UUID: &str = "-xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    let (stem, extension) = split_extension(name);
    let before = |pattern: &str, is_digit: fn(&u8) -> bool| {
        let (plain, end) = stem.split_at_checked(stem.len().checked_sub(pattern.len())?)?;
        let fits = |(own, wanted)| if wanted == b'x' { is_digit(&own) } else { own == wanted };
        (!plain.is_empty() && end.bytes().zip(pattern.bytes()).all(fits))
            .then(|| format!("{plain}{extension}"))
    };
    let counted = || before("-x", |digit| (b'1'..=b'7').contains(digit));
    let unique = before(UUID, u8::is_ascii_hexdigit).map(|name| (name, Suffix::Uuid));
    unique.or_else(|| Some((counted()?, Suffix::Counter)))
}

/// Whether a source names the file in quotes or angle brackets, which shows that the name is the
/// student's own.
fn imports(text: &str, name: &str) -> bool {
    let (stem, extension) = split_extension(name);
    text.match_indices(stem).any(|(at, _)| {
        let after = &text[at + stem.len()..];
        text[..at].ends_with(['"', '\'', '<', '/'])
            && after.strip_prefix(extension).unwrap_or(after).starts_with(['"', '\'', '>'])
    })
}

fn split_extension(name: &str) -> (&str, &str) {
    name.split_at(name.rfind('.').unwrap_or(name.len()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn one_suffix_of_canvass_is_taken_off(
            stem in "(a|가|-2|\\.){0,4}[a가]", counter in 0..20,
            uuid in "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}",
        ) {
            let plain = |suffix: &str| without_suffix(&format!("{stem}{suffix}.c")).map(|parts| parts.0);
            let name = Some(format!("{stem}.c"));
            prop_assert_eq!(plain(""), None);
            prop_assert_eq!(&plain(&format!("-{uuid}")), &name);
            prop_assert_eq!(plain(&format!("-{counter}")), name.filter(|_| (1..=7).contains(&counter)));
        }

        #[test]
        fn a_name_reads_back_whatever_the_file_was_called(
            name in "[a-k가]{1,6}(_[a-k]{1,3})?[0-9]?|[0-9]{7}", id in "[1-9][0-9]{0,6}", is_late: bool,
            attachment in 1u64..1 << 50, original in "(13460|_|LATE|a| ){1,6}\\.py",
        ) {
            let file = format!("{name}{}_{id}_{attachment}_{original}", if is_late { "_LATE" } else { "" });
            prop_assert_eq!(parse(&file), Some(CanvasUpload { name, id: &id, is_late, attachment, original }));
        }
    }
}
