//! Moodle: `NAME_ID_assignsubmission_KIND`, as a folder or before `_ORIGINAL`.

use super::student::Student;
use crate::model::summary::gather;
use crate::model::units::is_number;
use crate::program::Entry;

pub(super) const MARK: &str = "_assignsubmission_";

/// A default group has no id, and any other group's may be a student's too.
pub(super) fn students(entries: &[Entry]) -> Vec<Student> {
    let parts = entries.iter().filter_map(|entry| {
        let (owner, rest) = entry.name.split_once(MARK)?;
        let (name, id) =
            owner.rsplit_once('_').filter(|(_, id)| is_number(id)).unwrap_or((owner, ""));
        let original = rest.split_once('_').map(|(_, original)| original);
        let original = original.filter(|original| !original.is_empty()).unwrap_or(rest);
        Some((name, id, rest, entry.renamed(original)))
    });
    let by_owner = gather(
        parts,
        |&(name, id, ..)| (name, id),
        |student: &mut Student, (name, id, rest, entry)| {
            (student.name, student.id) = (name.to_owned(), id.to_owned());
            student.is_from_moodle_4_1 = !rest.contains('_');
            student.handed_in.push(entry);
        },
    );
    by_owner.into_iter().map(|(_, student)| student).collect()
}

/// Returns the name under which Moodle gives the student's feedback to this participant.
pub(in crate::commands::grade) fn feedback_entry(student: &Student, participant: &str) -> String {
    // Earlier releases need the last underscore, and later ones accept it.
    let end = if student.is_from_moodle_4_1 { "" } else { "_" };
    format!("{}_{participant}{MARK}file{end}/feedback.txt", super::name_in_zip(&student.name))
}
