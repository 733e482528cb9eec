//! Deciding whose mark each row of the sheet gets.

use std::collections::HashMap;

use super::Gradebook;
use super::join::submission_key;
use super::names::row_has_name;
use crate::grade::intake::Student;
use crate::model::summary::frequencies;

pub(super) enum Owner {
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
    pub(super) fn owners(&self, students: &[&Student]) -> Vec<(usize, Owner)> {
        let join = &self.target.join;
        let mut by_key: HashMap<String, Vec<usize>> = HashMap::new();
        for (at, student) in students.iter().enumerate() {
            by_key.entry(submission_key(student)).or_default().push(at);
        }
        let (members, others): (Vec<_>, Vec<_>) =
            join.rows.iter().partition(|(row, _)| join.group_members.contains(row));
        let [groups, rows_with_id] =
            [members, others].map(|it| frequencies(it.iter().map(|it| &it.1)));
        let owner = |row: usize, id: &String| {
            if join.namesakes.contains(&row) {
                let mend = "add a column with the id of each, and name it with --gradebook-id";
                return Owner::Unclear(format!("several students have this name; {mend}"));
            }
            let at = match by_key.get(id).map(Vec::as_slice) {
                Some(&[at]) => at,
                Some(_) => return Owner::Unclear("several submissions have this id".to_owned()),
                None => return Owner::Nobody,
            };
            let name = &students[at].name;
            let has_name = || row_has_name(&self.sheet.rows[row], join.column, name);
            if join.group_members.contains(&row) {
                Owner::One(at)
            } else if rows_with_id[id] > 1 {
                Owner::Unclear(format!("several rows have the id {id}"))
            } else if groups.contains_key(id) || (join.checks_names && !has_name()) {
                Owner::Misnamed(name.clone())
            } else {
                Owner::One(at)
            }
        };
        join.rows.iter().map(|(row, id)| (*row, owner(*row, id))).collect()
    }
}
