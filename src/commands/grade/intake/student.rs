//! One student, and what they handed in.

use std::collections::HashSet;

use crate::commands::grade::lateness::Timing;
use crate::program::Entry;

/// The most bytes of a name, and of an id, in the name of a file.
const LONGEST_NAME_PART: usize = 60;
/// A shorter number in a file's name is more likely a problem's than a student's.
pub(super) const SHORTEST_ID: usize = 6;

#[derive(Clone, Default)]
pub(crate) struct Student {
    pub name: String,
    pub id: String,
    /// On GitHub or in Brightspace, if they have another id.
    pub login: Option<String>,
    pub timing: Timing,
    /// What their feedback and their folder of sources are called; unique in the class.
    pub file_name: String,
    /// What they handed in last, under its original names.
    pub handed_in: Vec<Entry>,
    /// The files of attempts that no longer count.
    pub earlier: Vec<Entry>,
    /// The name by which the course system finds them in a zip of feedback.
    pub feedback_entry: Option<String>,
    /// Moodle has named their folder without an underscore at its end, as it does since 4.1.
    pub is_from_moodle_4_1: bool,
    /// Choices made for them that the teacher should know of.
    pub notes: Vec<String>,
}

impl Student {
    /// Tells apart two students of one name.
    pub(crate) fn label(&self) -> String {
        if self.id_adds_nothing() {
            return self.name.clone();
        }
        format!("{} ({})", self.name, self.id)
    }

    fn id_adds_nothing(&self) -> bool {
        self.id.is_empty() || self.id == self.name
    }
}

/// The names are safe in a shell and on any system, also on one that ignores case.
pub(in crate::commands::grade) fn name_files(students: &mut [Student]) {
    let safe = |text: &str| {
        let is_safe = |character: char| character.is_alphanumeric() || "-.".contains(character);
        let text = text.replace(|character| !is_safe(character), "_");
        let text = text.trim_matches(['-', '.', '_']);
        let end = (0..=LONGEST_NAME_PART).rfind(|&end| text.is_char_boundary(end));
        let text = &text[..end.unwrap_or(0)];
        if text.is_empty() { "student".to_owned() } else { text.to_owned() }
    };
    let mut taken = HashSet::new();
    for student in students {
        let mut plain = safe(&student.name);
        if !student.id_adds_nothing() && !plain.split('_').any(|word| word == student.id) {
            plain = format!("{plain}_{}", safe(&student.id));
        }
        student.file_name = plain.clone();
        for number in 2.. {
            if taken.insert(student.file_name.to_lowercase()) {
                break;
            }
            student.file_name = format!("{plain}+{number}");
        }
    }
}
