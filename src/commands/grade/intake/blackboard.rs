//! Blackboard: `ASSIGNMENT_USER_attempt_TIME_ORIGINAL`, and a receipt `..._TIME.txt` for each attempt.

use super::shared_start;
use super::student::Student;
use crate::commands::grade::lateness::Timing;
use crate::files::{decode_any, start_of_file};
use crate::model::summary::gather;
use crate::model::units::count;
use crate::program::Entry;

const TIME: &[u8] = b"_0000-00-00-00-00-00";
const LONGEST_RECEIPT: u64 = 1 << 20;

pub(super) struct BlackboardUpload<'a> {
    /// `ASSIGNMENT_USER`. Either may hold underscores.
    owner: &'a str,
    time: &'a str,
    /// None for the receipt.
    original: Option<&'a str>,
}

pub(super) fn parse(file: &str) -> Option<BlackboardUpload<'_>> {
    let fits = |(&byte, &like): (&u8, &u8)| byte == like || (like == b'0' && byte.is_ascii_digit());
    let at =
        file.as_bytes().windows(TIME.len()).position(|part| part.iter().zip(TIME).all(fits))?;
    let (time, rest) = file[at..].split_at(TIME.len());
    // The word for `attempt` is in the site's language.
    let (owner, _) = file[..at].rsplit_once('_').filter(|(owner, _)| owner.contains('_'))?;
    let original = if rest == ".txt" { None } else { Some(rest.strip_prefix('_')?) };
    Some(BlackboardUpload { owner, time, original })
}

pub(super) fn students(entries: &[Entry]) -> Vec<Student> {
    let uploads = entries.iter().filter_map(|entry| Some((parse(&entry.name)?, entry)));
    let by_owner: Vec<(_, Vec<_>)> = gather(uploads, |(upload, _)| upload.owner, Vec::push);
    let owners: Vec<&str> = by_owner.iter().map(|(owner, _)| *owner).collect();
    let assignment = shared_start(&owners, '_');
    let student = |(owner, uploads): &(&str, Vec<_>)| student(owner, &owner[assignment..], uploads);
    by_owner.iter().map(student).collect()
}

fn student(owner: &str, likely_user: &str, uploads: &[(BlackboardUpload<'_>, &Entry)]) -> Student {
    let mut times: Vec<&str> = uploads.iter().map(|(upload, _)| upload.time).collect();
    times.sort_unstable();
    times.dedup();
    let last = || uploads.iter().filter(|(upload, _)| Some(&upload.time) == times.last());
    let receipt = last().find(|(upload, entry)| upload.original.is_none() && entry.is_plain_file());
    let receipt = receipt.and_then(|(_, entry)| start_of_file(&entry.path, LONGEST_RECEIPT).ok());
    let receipt = decode_any(&receipt.unwrap_or_default());
    // Labels are in the site's language too, so only the values count.
    let values: Vec<&str> =
        receipt.lines().map(|line| line.split_once(':').unwrap_or_default().1.trim()).collect();
    let named = values.first().and_then(|value| value.strip_suffix(')')?.rsplit_once('('));
    let named = named.filter(|(_, user)| owner.ends_with(&format!("_{user}")));
    let (name, id) = named.unwrap_or((likely_user, likely_user));
    let with_name = |(upload, entry): &(BlackboardUpload<'_>, &Entry)| {
        let listed = values.windows(2).find(|pair| pair[1] == entry.name).map(|pair| pair[0]);
        let name = listed.filter(|name| !name.is_empty()).unwrap_or(upload.original?);
        Some(entry.renamed(name))
    };
    let earlier = uploads.iter().filter(|(upload, _)| Some(&upload.time) != times.last());
    let handed_in = times.last().and_then(|time| time.parse().ok());
    let several = format!("took the last of {}", count(times.len(), "attempt"));
    Student {
        name: name.trim().to_owned(),
        id: id.to_owned(),
        handed_in: last().filter_map(with_name).collect(),
        earlier: earlier.filter_map(with_name).collect(),
        timing: Timing { handed_in, ..Timing::default() },
        notes: Vec::from_iter((times.len() > 1).then_some(several)),
        ..Student::default()
    }
}
