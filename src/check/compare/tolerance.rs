//! Whether two numbers are close enough, as a person reckons it in decimal.
//!
//! In binary floating point 1.1 − 1.0 exceeds 0.1, and two different long integers are equal.
//! So `f64` is trusted only to pass a pair that is well within the bound.

use super::decimal::Decimal;
use super::number::{Number, Short};
use crate::model::{Comparison, Mode};

const POWERS_OF_TEN: [u64; 20] = {
    let (mut powers, mut index) = ([1; 20], 1);
    while index < powers.len() {
        powers[index] = powers[index - 1] * 10;
        index += 1;
    }
    powers
};

pub(super) struct Tolerance {
    absolute: Bound,
    relative: Bound,
}

struct Bound {
    exact: Short,
    rough: f64,
}

impl Bound {
    /// No bound admits equal numbers only, as every other bound does too.
    fn new(bound: Option<f64>) -> Self {
        let rough = bound.filter(|bound| bound.is_finite() && *bound > 0.0).unwrap_or(0.0);
        // The shortest decimal that reads as this `f64` is the one that the user typed.
        let text = format!("{rough:e}");
        let (exact, _) = Short::read(text.as_bytes()).expect("an f64 prints in 17 digits or fewer");
        Self { exact, rough }
    }
}

impl Tolerance {
    pub(super) fn of(how: &Comparison) -> Option<Self> {
        let applies = matches!(how.mode, Mode::Tokens | Mode::TokensAndSpaces)
            && how.abs_tolerance.or(how.rel_tolerance).is_some();
        applies.then(|| Self {
            absolute: Bound::new(how.abs_tolerance),
            relative: Bound::new(how.rel_tolerance),
        })
    }

    /// Whether both tokens are numbers, and close enough.
    pub(super) fn admits(&self, expected: &[u8], actual: &[u8]) -> bool {
        let (Some(wanted), Some(got)) = (Number::parse(expected), Number::parse(actual)) else {
            return false;
        };
        let short = wanted.short().zip(got.short());
        short.and_then(|(wanted, got)| self.admits_short(wanted, got)).unwrap_or_else(|| {
            self.clearly_admits(expected, actual) || self.admits_exactly(&wanted, &got)
        })
    }

    /// Exact, in machine integers. `None` if the numbers do not fit them once their points line up.
    #[inline(always)]
    pub(super) fn admits_short(&self, wanted: Short, got: Short) -> Option<bool> {
        let exponent = wanted.exponent.min(got.exponent);
        let lined_up = |number: Short| {
            number.digits.checked_mul(*POWERS_OF_TEN.get((number.exponent - exponent) as usize)?)
        };
        let (size, other) = (lined_up(wanted)?, lined_up(got)?);
        let same_sign = wanted.negative == got.negative;
        let error = if same_sign { size.abs_diff(other) } else { size.checked_add(other)? };
        let (absolute, relative) = (self.absolute.exact, self.relative.exact);
        Some(
            at_most(error, exponent - absolute.exponent, absolute.digits.into())
                || at_most(
                    error,
                    -relative.exponent,
                    u128::from(size) * u128::from(relative.digits),
                ),
        )
    }

    fn clearly_admits(&self, expected: &[u8], actual: &[u8]) -> bool {
        let rough = |token| str::from_utf8(token).ok().and_then(|text| text.parse::<f64>().ok());
        let (Some(wanted), Some(got)) = (rough(expected), rough(actual)) else { return false };
        let bound = self.absolute.rough.max(self.relative.rough * wanted.abs());
        // More than all the rounding here can add up to, underflow included.
        let doubt = (wanted.abs() + got.abs() + bound) * 4.0 * f64::EPSILON
            + (1.0 + self.relative.rough + wanted.abs()) * f64::MIN_POSITIVE;
        // Overflow makes the left side infinite or NaN, and the answer false.
        (wanted - got).abs() + doubt < bound
    }

    fn admits_exactly(&self, wanted: &Number, got: &Number) -> bool {
        let error = Decimal::distance(wanted, got);
        error.at_most(&Decimal::one().times(self.absolute.exact))
            || error.at_most(&Decimal::size(wanted).times(self.relative.exact))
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
