//! The version of its tool that a build file asks for.

/// Its numbers, such as 1 and 22.
pub(super) type Version = Vec<u32>;

pub(super) fn of_cargo(manifest: &str) -> Option<Version> {
    let of_edition = match after("edition", manifest).as_deref() {
        Some([2021]) => Some(vec![1, 56]),
        Some([2024]) => Some(vec![1, 85]),
        _ => None,
    };
    after("rust-version", manifest).max(of_edition)
}

pub(super) fn of_go(module: &str) -> Option<Version> {
    after("go ", module)
}

pub(super) fn of_cmake(lists: &str) -> Option<Version> {
    after("cmake_minimum_required", &lists.to_lowercase())
}

fn after(start: &str, text: &str) -> Option<Version> {
    first_in(text.lines().find_map(|line| line.trim().strip_prefix(start))?)
}

/// Of a range such as `3.5...4.0` this is the lower end.
pub(super) fn first_in(text: &str) -> Option<Version> {
    let is_digit = |character: char| character.is_ascii_digit();
    let word =
        text[text.find(is_digit)?..].split(|other| !is_digit(other) && other != '.').next()?;
    Some(word.split('.').map_while(|number| number.parse().ok()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_read_as_the_tools_write_them() {
        assert_eq!(of_cargo("edition = \"2024\"\nrust-version = '1.9'"), Some(vec![1, 85]));
        assert_eq!(of_cargo("edition.workspace = true"), None);
        assert_eq!(of_go("module go2\n\ngo 1.21.0\r\n"), Some(vec![1, 21, 0]));
        assert_eq!(of_cmake("CMAKE_MINIMUM_REQUIRED (VERSION 3.5...4.0)"), Some(vec![3, 5]));
        assert_eq!(first_in("go version go1.19.8 linux/amd64"), Some(vec![1, 19, 8]));
    }
}
