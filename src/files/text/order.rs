//! Natural sort order: 1, 2, 10.

use std::cmp::Ordering;

/// Compares numbers by value and letters whatever their case, and keeps a folder's cases together.
/// Only equal names compare as equal.
pub(crate) fn natural_order(a: &str, b: &str) -> Ordering {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    // Names in a suite share most of their length. Skip that, back to the start of a number.
    let shared = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let start = a[..shared].iter().rposition(|byte| !byte.is_ascii_digit()).map_or(0, |at| at + 1);
    sort_keys(&a[start..]).cmp(sort_keys(&b[start..])).then_with(|| a.cmp(b))
}

/// The key of a number is (`0`, its length, its digits), and that of any other byte is its rank.
fn sort_keys(name: &[u8]) -> impl Iterator<Item = (u8, usize, &[u8])> {
    name.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()).map(|piece| match piece[0] {
        b'0'..=b'9' => {
            let digits = &piece[piece.iter().take_while(|&&digit| digit == b'0').count()..];
            (b'0', digits.len(), digits)
        }
        b'/' => (0, 0, &piece[..0]),
        byte => (byte.to_ascii_lowercase(), 0, &piece[..0]),
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn names_sort_as_people_count() {
        let huge = "9".repeat(50);
        let sorted = ["01", "1", "1a", "2", "10", &huge, "a/2", "a/10", "a-b/1", "B", "b", "c"];
        let mut names = sorted;
        names.reverse();
        names.sort_by(|a, b| natural_order(a, b));
        assert_eq!(names, sorted);
    }

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn the_order_is_total(mut names in prop::collection::vec("[019aA/.가]{0,5}", 12)) {
            names.sort_by(|a, b| natural_order(a, b));
            for (index, a) in names.iter().enumerate() {
                for b in &names[index..] {
                    let expected = if a == b { Ordering::Equal } else { Ordering::Less };
                    prop_assert_eq!(natural_order(a, b), expected);
                    prop_assert_eq!(natural_order(b, a), expected.reverse());
                }
            }
        }
    }
}
