//! The comparisons of other judges, for the suites that were written for them.
//!
//! Each gives the verdict that the original gives, oddities included, or else an error.

pub(super) mod classroom;
pub(super) mod cph;
mod javascript;
mod posix_regex;
pub(super) mod tokens_by_line;
pub(super) mod vpl;

use super::difference::{Difference, Snippet};
use super::scan::common_prefix;
use super::skip_spaces;
use super::texts::fold_case;
use crate::model::{Comparison, Mode};

/// Compares the answer and the output byte for byte, each from its own offset to its end.
fn unequal(sides: [(&[u8], usize); 2], how: &Comparison) -> Option<Difference> {
    let [wanted, got] = sides.map(|(text, start)| fold_case(&text[start..], how));
    if wanted == got {
        return None;
    }
    let equal = common_prefix(&wanted, &got);
    // If one side is only short of whole lines, the first of those is the difference.
    let lacks_lines = |short: &[u8], long: &[u8]| {
        short.len() == equal
            && long.get(equal) == Some(&b'\n')
            && skip_spaces(long, equal) < long.len()
    };
    let lacks_lines = lacks_lines(&wanted, &got) || lacks_lines(&got, &wanted);
    let [expected, actual] = sides.map(|(text, start)| {
        let offset = if lacks_lines { skip_spaces(text, start + equal) } else { start + equal };
        let mut side = Snippet::of(text, offset);
        side.ended &= lacks_lines || side.line().is_empty();
        side
    });
    Some(Difference::new(&Comparison { mode: Mode::Exact, ..*how }, expected, actual))
}
