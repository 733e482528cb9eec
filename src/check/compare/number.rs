//! What counts as a number: decimal digits with an optional sign, point and exponent.
//!
//! `nan`, `inf`, `0x10` and `1_0` are words.

/// A longer token, or one with a larger exponent, is a word too. This bounds memory and time.
pub(super) const LONGEST_NUMBER: usize = 10_000;
const LARGEST_EXPONENT: i32 = 9_999;

/// This many digits always fit in a `u64`.
const SHORT_DIGITS: usize = 19;

pub(super) const POWERS_OF_TEN: [u64; SHORT_DIGITS + 1] = {
    let (mut powers, mut index) = ([1; SHORT_DIGITS + 1], 1);
    while index < powers.len() {
        powers[index] = powers[index - 1] * 10;
        index += 1;
    }
    powers
};

#[derive(Clone, Copy)]
pub(super) struct Number<'a> {
    /// As it is written.
    pub text: &'a [u8],
    pub negative: bool,
    /// All the digits as one integer, if they are few enough.
    pub digits: Option<u64>,
    /// The power of ten of the last digit.
    pub exponent: i32,
}

impl<'a> Number<'a> {
    pub(super) fn parse(token: &'a [u8]) -> Option<Self> {
        Self::read(token).filter(|number| number.text.len() == token.len())
    }

    /// Converts with at most two roundings, which `Tolerance` allows for.
    pub(super) fn to_f64(self) -> Option<f64> {
        let divisor =
            usize::try_from(-self.exponent).ok().and_then(|power| POWERS_OF_TEN.get(power));
        let Some((digits, &divisor)) = self.digits.zip(divisor) else {
            return str::from_utf8(self.text).ok()?.parse().ok();
        };
        Some(digits as f64 / divisor as f64 * if self.negative { -1.0 } else { 1.0 })
    }

    /// The number that `text` starts with.
    #[inline(always)]
    pub(super) fn read(text: &'a [u8]) -> Option<Self> {
        let (negative, rest) = read_sign(text);
        let mut value = 0;
        let (whole, rest) = read_digits(rest, &mut value);
        let (fraction, rest) = match rest {
            [b'.', rest @ ..] => read_digits(rest, &mut value),
            _ => (0, rest),
        };
        let (power, rest) = match rest {
            [b'e' | b'E', rest @ ..] => read_exponent(rest)?,
            _ => (0, rest),
        };
        let text = &text[..text.len() - rest.len()];
        (whole + fraction > 0 && text.len() <= LONGEST_NUMBER).then(|| Self {
            text,
            negative,
            digits: (whole + fraction <= SHORT_DIGITS).then_some(value),
            exponent: power - fraction as i32,
        })
    }
}

#[inline(always)]
fn read_sign(text: &[u8]) -> (bool, &[u8]) {
    // Without a branch, since signs often come in no order that a processor could predict.
    let first = text.first().copied().unwrap_or_default();
    (first == b'-', &text[usize::from((first == b'-') | (first == b'+'))..])
}

/// Appends the leading digits to `value`, which may wrap. Returns their count and what follows.
#[inline(always)]
fn read_digits<'a>(text: &'a [u8], value: &mut u64) -> (usize, &'a [u8]) {
    let mut count = 0;
    if let Some(eight) = text.first_chunk().and_then(eight_digits) {
        *value = value.wrapping_mul(POWERS_OF_TEN[8]).wrapping_add(eight);
        count = 8;
    }
    while let Some(&byte) = text.get(count)
        && byte.is_ascii_digit()
    {
        *value = value.wrapping_mul(10).wrapping_add(u64::from(byte - b'0'));
        count += 1;
    }
    (count, &text[count..])
}

/// Reads eight digits in one machine word, by joining neighbours into pairs, fours and the whole.
#[inline(always)]
fn eight_digits(bytes: &[u8; 8]) -> Option<u64> {
    let each = |byte| u64::from_le_bytes([byte; 8]);
    let digits = u64::from_le_bytes(*bytes) ^ each(b'0');
    // Only 0 to 9 stay under 16 both with and without 6 added.
    if (digits | digits.wrapping_add(each(6))) & each(0xF0) != 0 {
        return None;
    }
    let pairs = (digits * 10 + (digits >> 8)) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(100) + (pairs >> 16)) & 0x0000_FFFF_0000_FFFF;
    Some((fours & 0xFFFF) * 10_000 + (fours >> 32))
}

#[inline(always)]
fn read_exponent(text: &[u8]) -> Option<(i32, &[u8])> {
    let (negative, text) = read_sign(text);
    let mut size = 0;
    let (count, text) = read_digits(text, &mut size);
    let valid = (1..=SHORT_DIGITS).contains(&count) && size <= LARGEST_EXPONENT as u64;
    valid.then(|| (if negative { -(size as i32) } else { size as i32 }, text))
}
