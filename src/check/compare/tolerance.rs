//! Whether two numbers are close enough, as a person reckons it in decimal.
//!
//! In binary floating point 1.1 − 1.0 exceeds 0.1, and two different long integers are equal.
//! So `f64` is trusted only to pass a pair that is well within the bound.

use std::io;

use super::decimal::Decimal;
use super::number::{Number, POWERS_OF_TEN};
use crate::model::Comparison;

pub(super) struct Tolerance {
    absolute: Bound,
    relative: Bound,
}

/// `digits` × 10^`exponent`
struct Bound {
    digits: u64,
    exponent: i32,
    as_f64: f64,
}

impl Bound {
    /// A missing bound is zero, which admits only equal numbers.
    fn new(bound: Option<f64>) -> Self {
        let as_f64 = bound.filter(|bound| bound.is_finite() && *bound > 0.0).unwrap_or(0.0);
        // The shortest decimal that reads as this `f64` is the one that the user typed.
        let text = format!("{as_f64:e}");
        let exact = Number::parse(text.as_bytes()).and_then(|n| Some((n.digits?, n.exponent)));
        let (digits, exponent) = exact.expect("an f64 prints in 17 digits or fewer");
        Self { digits, exponent, as_f64 }
    }
}

impl Tolerance {
    pub(super) fn of(how: &Comparison) -> Option<Self> {
        let applies =
            how.mode.takes_tolerance() && how.abs_tolerance.or(how.rel_tolerance).is_some();
        applies.then(|| Self {
            absolute: Bound::new(how.abs_tolerance),
            relative: Bound::new(how.rel_tolerance),
        })
    }

    /// Whether both tokens are numbers, and close enough.
    pub(super) fn admits(&self, expected: &[u8], actual: &[u8]) -> bool {
        let numbers = Number::parse(expected).zip(Number::parse(actual));
        numbers.is_some_and(|(wanted, got)| self.admits_number(wanted, got))
    }

    /// No answer that admits `got` is farther from it than this.
    pub(super) fn reach(&self, got: f64) -> f64 {
        let (absolute, relative) = (self.absolute.as_f64, self.relative.as_f64);
        // Under a relative error of a half, the answer is at most twice as large as `got`.
        let reach = if relative < 0.5 { 2.0 * relative * got.abs() } else { f64::INFINITY };
        // The margin covers rounding, here and in sums of such numbers.
        reach.max(absolute) * 1.001 + got.abs() * 1e-9 + 1e-300
    }

    /// Tries machine integers, then `f64`, then long arithmetic, in order of speed.
    #[inline(always)]
    pub(super) fn admits_number(&self, wanted: Number, got: Number) -> bool {
        match self.admits_short(wanted, got) {
            Some(admitted) => admitted,
            None => self.clearly_admits(wanted, got) || self.admits_long(wanted, got),
        }
    }

    /// Exact, in machine integers. `None` if the numbers outgrow them once their points line up.
    #[inline(always)]
    fn admits_short(&self, wanted: Number, got: Number) -> Option<bool> {
        let exponent = wanted.exponent.min(got.exponent);
        let lined_up = |number: Number| {
            number.digits?.checked_mul(*POWERS_OF_TEN.get((number.exponent - exponent) as usize)?)
        };
        let (size, other) = (lined_up(wanted)?, lined_up(got)?);
        let same_sign = wanted.negative == got.negative;
        let error = if same_sign { size.abs_diff(other) } else { size.checked_add(other)? };
        let Self { absolute, relative } = self;
        let relative_bound = u128::from(size) * u128::from(relative.digits);
        Some(
            at_most(error, exponent - absolute.exponent, absolute.digits.into())
                || at_most(error, -relative.exponent, relative_bound),
        )
    }

    fn clearly_admits(&self, wanted: Number, got: Number) -> bool {
        let (Some(wanted), Some(got)) = (wanted.to_f64(), got.to_f64()) else { return false };
        let bound = self.absolute.as_f64.max(self.relative.as_f64 * wanted.abs());
        // More than all the rounding here can add up to, underflow included.
        let margin = (wanted.abs() + got.abs() + bound) * 4.0 * f64::EPSILON
            + (1.0 + self.relative.as_f64 + wanted.abs()) * f64::MIN_POSITIVE;
        // Overflow makes the left side infinite or NaN, and the answer false.
        (wanted - got).abs() + margin < bound
    }

    /// Exact, digit by digit.
    fn admits_long(&self, wanted: Number, got: Number) -> bool {
        let error = Decimal::distance(&wanted, &got);
        let within =
            |bound: &Bound, of: Decimal| error.at_most(&of.times(bound.digits, bound.exponent));
        within(&self.absolute, Decimal::one())
            || within(&self.relative, Decimal::magnitude(&wanted))
    }
}

/// A tolerance for the modes that try many pairings, which may take quadratic time.
pub(super) struct LimitedTolerance {
    pub tolerance: Tolerance,
    /// Roughly in bytes looked at. Counting work, not time, gives one verdict on every machine.
    work_left: usize,
}

impl LimitedTolerance {
    pub(super) fn of(how: &Comparison, answer: &[u8], output: &[u8]) -> Option<Self> {
        let work_left = 100_000_000 + 16 * (answer.len() + output.len());
        Some(Self { tolerance: Tolerance::of(how)?, work_left })
    }

    /// Whether the texts are equal, or are numbers that are close enough.
    pub(super) fn admits(&mut self, expected: &[u8], actual: &[u8]) -> io::Result<bool> {
        self.spend(1 + expected.len() + actual.len())?;
        let Some((wanted, got)) = Number::parse(expected).zip(Number::parse(actual)) else {
            return Ok(expected == actual);
        };
        // Long arithmetic takes a step for each decimal place.
        self.spend((wanted.exponent.unsigned_abs() + got.exponent.unsigned_abs()) as usize)?;
        Ok(self.tolerance.admits_number(wanted, got))
    }

    pub(super) fn spend(&mut self, work: usize) -> io::Result<()> {
        let cause = "there are too many ways to pair its numbers with the answer's within the \
                     tolerance; use a checker";
        self.work_left = self.work_left.checked_sub(work).ok_or_else(|| io::Error::other(cause))?;
        Ok(())
    }
}

/// Whether `error` × 10^`shift` ≤ `bound`.
#[inline(always)]
fn at_most(error: u64, shift: i32, bound: u128) -> bool {
    let power = match POWERS_OF_TEN.get(shift.unsigned_abs() as usize) {
        Some(&power) => power.into(),
        None => 10u128.saturating_pow(shift.unsigned_abs()),
    };
    // A side that saturates is truly the larger: the other is a product of at most two `u64`s.
    if shift >= 0 {
        u128::from(error).saturating_mul(power) <= bound
    } else {
        u128::from(error) <= bound.saturating_mul(power)
    }
}
