//! Exact arithmetic on numbers of any length, for the rare pair that nothing quicker can decide.

use super::number::Number;

/// The absolute value of a number.
pub(super) struct Decimal {
    /// Least significant first.
    digits: Vec<u8>,
    /// The power of ten of `digits[0]`.
    exponent: i32,
}

impl Decimal {
    pub(super) fn magnitude(number: &Number) -> Self {
        let significand = number.text.iter().take_while(|byte| !byte.eq_ignore_ascii_case(&b'e'));
        let digits = significand.filter(|byte| byte.is_ascii_digit()).map(|digit| digit - b'0');
        let mut digits: Vec<u8> = digits.collect();
        digits.reverse();
        Self { digits, exponent: number.exponent }
    }

    pub(super) fn one() -> Self {
        Self { digits: vec![1], exponent: 0 }
    }

    pub(super) fn distance(from: &Number, to: &Number) -> Self {
        let sign = if from.negative == to.negative { -1 } else { 1 };
        let (from, to) = (Self::magnitude(from), Self::magnitude(to));
        let (small, large) = if from.at_most(&to) { (from, to) } else { (to, from) };
        let places = small.places_with(&large);
        let sums = places.clone().map(|place| large.digit(place) + sign * small.digit(place));
        Self::with_carries(sums.map(i128::from), places.start)
    }

    /// Multiplied by `factor` × 10^`exponent`.
    pub(super) fn times(&self, factor: u64, exponent: i32) -> Self {
        let products = self.digits.iter().map(|&digit| i128::from(digit) * i128::from(factor));
        Self::with_carries(products, self.exponent + exponent)
    }

    pub(super) fn at_most(&self, other: &Self) -> bool {
        let places = self.places_with(other).rev();
        places.clone().map(|place| self.digit(place)).le(places.map(|place| other.digit(place)))
    }

    pub(super) fn is_zero(&self) -> bool {
        self.digits.iter().all(|&digit| digit == 0)
    }

    pub(super) fn to_f64(&self) -> f64 {
        let digits: String =
            self.digits.iter().rev().map(|digit| char::from(b'0' + digit)).collect();
        format!("0{digits}e{}", self.exponent).parse().unwrap_or(f64::NAN)
    }

    /// Takes one value for each place and carries what lies outside 0 to 9. The total must not be negative.
    fn with_carries(mut values: impl Iterator<Item = i128>, exponent: i32) -> Self {
        let (mut digits, mut carry) = (Vec::new(), 0);
        while let Some(value) = values.next().or((carry > 0).then_some(0)) {
            digits.push((value + carry).rem_euclid(10) as u8);
            carry = (value + carry).div_euclid(10);
        }
        Self { digits, exponent }
    }

    fn places_with(&self, other: &Self) -> std::ops::Range<i32> {
        let end = |number: &Self| number.exponent + number.digits.len() as i32;
        self.exponent.min(other.exponent)..end(self).max(end(other))
    }

    fn digit(&self, place: i32) -> i8 {
        let index = usize::try_from(place - self.exponent).ok();
        index.and_then(|index| self.digits.get(index)).map_or(0, |&digit| digit as i8)
    }
}
