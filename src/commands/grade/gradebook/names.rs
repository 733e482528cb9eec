//! Comparing the name on a Moodle submission with a row of the worksheet.

use unicode_normalization::UnicodeNormalization;

/// Returns whether a cell of the row has the name. An anonymous submission is named by the word for
/// a participant, which is in the column `participants`.
pub(super) fn row_has_name(row: &[String], participants: usize, name: &str) -> bool {
    let (name_letters, name_numbers) = (letters(name), numbers(name));
    row.iter().enumerate().any(|(column, cell)| {
        // A member of `Team 2` did not hand in as `Team 1`.
        let numbers_fit = column == participants
            || numbers(cell).iter().all(|number| name_numbers.contains(number));
        let cell_letters = letters(cell);
        let is_most_of_name =
            cell_letters.len() * 2 > name_letters.len() && name_letters.contains(&cell_letters);
        // The family name may come first in one and last in the other.
        let is_reordered =
            !name_letters.is_empty() && sorted(&cell_letters) == sorted(&name_letters);
        cell.trim() == name || (numbers_fit && (is_most_of_name || is_reordered))
    })
}

fn letters(text: &str) -> String {
    text.to_lowercase().nfc().filter(|letter| letter.is_alphabetic()).collect()
}

fn sorted(text: &str) -> Vec<char> {
    let mut letters = Vec::from_iter(text.chars());
    letters.sort_unstable();
    letters
}

fn numbers(text: &str) -> Vec<&str> {
    text.split(|character: char| !character.is_ascii_digit())
        .filter(|digits| !digits.is_empty())
        .collect()
}
