//! Pairing lines whose numbers need only be close.
//!
//! One line may be close to several, so the first partner found may be the one that another line
//! needs. Sorting pairs nearly all of them, and augmenting paths settle the rest.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;

use super::{HashedLine, Unpaired};
use crate::check::compare::number::Number;
use crate::check::compare::tokens;
use crate::check::compare::tolerance::{LimitedTolerance, Tolerance};

/// Numbers are clamped to this for sorting, so that their sums stay finite.
const LARGEST_SORTED: f64 = 1e290;

struct MatchingRow<'a> {
    line: HashedLine<'a>,
    /// A hash of the words and their places. Close lines have the same.
    shape: u64,
    /// A weighted sum of the numbers. That of a close line of the answer is within `reach` of it.
    sum: f64,
    reach: f64,
}

struct Matching<'a> {
    wanted: Vec<MatchingRow<'a>>,
    got: Vec<MatchingRow<'a>>,
    /// For each row of `wanted`, its row of `got`.
    partners: Vec<Option<usize>>,
    /// The rows of `wanted` that a search may still go through.
    open: BTreeSet<usize>,
    tolerance: LimitedTolerance,
}

pub(super) fn pair_close_lines<'a>(
    wanted: Vec<HashedLine<'a>>,
    mut got: impl Iterator<Item = HashedLine<'a>>,
    tolerance: LimitedTolerance,
) -> io::Result<Unpaired<'a>> {
    let count = wanted.len();
    // One line more than the answer has is enough to be wrong.
    let rows = sorted_rows(got.by_ref().take(count + 1), &tolerance.tolerance);
    let mut matching = Matching {
        wanted: sorted_rows(wanted.into_iter(), &tolerance.tolerance),
        got: rows,
        partners: vec![None; count],
        open: (0..count).collect(),
        tolerance,
    };
    let mut first_extra: Option<HashedLine> = None;
    for row in matching.pair_in_order()? {
        match matching.augment(row) {
            Ok(true) => {}
            Ok(false) => {
                first_extra = first_extra.into_iter().chain([matching.got[row].line]).min()
            }
            // The verdict is known, and only the choice of a missing line suffers.
            Err(_) if first_extra.is_some() => break,
            Err(error) => return Err(error),
        }
    }
    let unpaired = matching.wanted.iter().zip(matching.partners).filter(|(_, row)| row.is_none());
    let mut missing = Vec::from_iter(unpaired.map(|(row, _)| row.line));
    missing.sort_unstable();
    // What seems missing may be among the lines that were not read.
    missing.truncate(if got.next().is_some() { 0 } else { count });
    Ok(Unpaired { missing, first_extra })
}

fn sorted_rows<'a>(
    lines: impl Iterator<Item = HashedLine<'a>>,
    tolerance: &Tolerance,
) -> Vec<MatchingRow<'a>> {
    let mut rows = Vec::from_iter(lines.map(|line| {
        let (mut shape, mut sum, mut reach) = (DefaultHasher::new(), 0.0, 0.0);
        for (index, token) in tokens(line.1).enumerate() {
            let number = Number::parse(token).and_then(Number::to_f64);
            number.is_none().then_some(token).hash(&mut shape);
            if let Some(number) = number.map(|number| number.clamp(-LARGEST_SORTED, LARGEST_SORTED))
            {
                // Irrational weights keep points of a grid from having equal sums.
                let weight = 1.0 + (index as f64).sqrt().sin().abs();
                sum += weight * number;
                reach += weight * tolerance.reach(number);
            }
        }
        MatchingRow { line, shape: shape.finish(), sum, reach }
    }));
    rows.sort_by(|one, other| one.shape.cmp(&other.shape).then(one.sum.total_cmp(&other.sum)));
    rows
}

impl Matching<'_> {
    /// Merges the two sorted lists, and returns the rows of `got` that are left over.
    fn pair_in_order(&mut self) -> io::Result<Vec<usize>> {
        let (mut next, mut left_over) = (0, Vec::new());
        let key = |row: &MatchingRow| (row.shape, row.sum);
        for row in 0..self.got.len() {
            loop {
                if next < self.wanted.len() && self.is_close(next, row)? {
                    self.partners[next] = Some(row);
                    next += 1;
                } else if self
                    .wanted
                    .get(next)
                    .is_some_and(|matching_row| key(matching_row) < key(&self.got[row]))
                {
                    next += 1;
                    continue;
                } else {
                    left_over.push(row);
                }
                break;
            }
        }
        Ok(left_over)
    }

    /// Finds `start` a partner, if need be by moving others to new ones. Returns whether it could.
    fn augment(&mut self, start: usize) -> io::Result<bool> {
        // For each row of `wanted` that was reached, the row whose partner reached it.
        let mut came_from = HashMap::new();
        let mut queue = VecDeque::from([(start, None)]);
        while let Some((row, previous)) = queue.pop_front() {
            let MatchingRow { shape, sum, reach, .. } = self.got[row];
            let mut next =
                self.wanted.partition_point(|row| (row.shape, row.sum) < (shape, sum - reach));
            let end =
                self.wanted.partition_point(|row| (row.shape, row.sum) <= (shape, sum + reach));
            while let Some(&candidate) = self.open.range(next..end).next() {
                next = candidate + 1;
                self.tolerance.spend(8)?;
                if !self.is_close(candidate, row)? {
                    continue;
                }
                self.open.remove(&candidate);
                came_from.insert(candidate, previous);
                if let Some(partner) = self.partners[candidate] {
                    queue.push_back((partner, Some(candidate)));
                    continue;
                }
                let mut place = candidate;
                while let Some(previous) = came_from[&place] {
                    self.partners[place] = self.partners[previous];
                    place = previous;
                }
                self.partners[place] = Some(start);
                self.open.extend(came_from.into_keys());
                return Ok(true);
            }
        }
        // No later search can succeed through these rows either, so they stay closed.
        Ok(false)
    }

    fn is_close(&mut self, wanted: usize, got: usize) -> io::Result<bool> {
        let mut got = tokens(self.got[got].line.1);
        for token in tokens(self.wanted[wanted].line.1) {
            if !self.tolerance.admits(token, got.next().unwrap_or_default())? {
                return Ok(false);
            }
        }
        Ok(got.next().is_none())
    }
}
