//! Deciding whose mark each row of the sheet gets.

use std::collections::HashMap;

use super::Gradebook;
use super::join::submission_key;
use super::names::row_has_name;
use crate::commands::grade::intake::Student;
use crate::model::summary::frequencies;

pub(super) enum RowOwner {
    /// An index into the students.
    One(usize),
    Nobody,
    /// The mark could go to the wrong student, for this reason.
    Unclear(String),
    /// The submission with the row's id has this other name.
    Misnamed(String),
}

impl Gradebook {
    /// Returns each student's row with the submission that belongs to it.
    pub(super) fn owners(&self, students: &[&Student]) -> Vec<(usize, RowOwner)> {
        let join = &self.target.join;
        let mut by_key: HashMap<String, Vec<usize>> = HashMap::new();
        for (at, student) in students.iter().enumerate() {
            by_key.entry(submission_key(student)).or_default().push(at);
        }
        let (members, others): (Vec<_>, Vec<_>) =
            join.rows.iter().partition(|(row, _)| join.group_members.contains(row));
        let [groups, rows_with_id] =
            [members, others].map(|rows| frequencies(rows.iter().map(|row| &row.1)));
        let owner = |row: usize, id: &String| {
            if join.namesakes.contains(&row) {
                let mend = "add a column with the id of each, and name it with --gradebook-id";
                return RowOwner::Unclear(format!("several students have this name; {mend}"));
            }
            let at = match by_key.get(id).map(Vec::as_slice) {
                Some(&[at]) => at,
                Some(_) => return RowOwner::Unclear("several submissions have this id".to_owned()),
                None => return RowOwner::Nobody,
            };
            let name = &students[at].name;
            let has_name = || row_has_name(&self.sheet.rows[row], join.column, name);
            if join.group_members.contains(&row) {
                RowOwner::One(at)
            } else if rows_with_id[id] > 1 {
                RowOwner::Unclear(format!("several rows have the id {id}"))
            } else if groups.contains_key(id) || (join.checks_names && !has_name()) {
                RowOwner::Misnamed(name.clone())
            } else {
                RowOwner::One(at)
            }
        };
        join.rows.iter().map(|(row, id)| (*row, owner(*row, id))).collect()
    }
}
