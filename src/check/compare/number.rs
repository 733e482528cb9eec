//! What counts as a number: decimal digits with an optional sign, point and exponent.
//!
//! `nan`, `inf`, `0x10` and `1_0` are words.

/// A longer token, or one with a larger exponent, is a word too. This bounds memory and time.
pub(super) const LONGEST_NUMBER: usize = 10_000;
const LARGEST_EXPONENT: i32 = 9_999;

/// So many digits always fit in a `u64`.
const SHORT_DIGITS: usize = 19;

/// A number of few digits, as nearly all are: `digits` × 10^`exponent`.
#[derive(Clone, Copy)]
pub(super) struct Short {
    pub negative: bool,
    pub digits: u64,
    pub exponent: i32,
}

/// A number as it is written.
pub(super) struct Number<'a> {
    pub negative: bool,
    pub whole: &'a [u8],
    pub fraction: &'a [u8],
    /// The power of ten of the last digit.
    pub exponent: i32,
    /// All the digits as one integer, wrapped around if there are too many.
    wrapped: u64,
}

impl Short {
    /// The short number that `text` starts with, and what follows it.
    #[inline(always)]
    pub(super) fn read(text: &[u8]) -> Option<(Self, &[u8])> {
        let (number, rest) = Number::read(text)?;
        Some((number.short()?, rest))
    }
}

impl<'a> Number<'a> {
    pub(super) fn parse(token: &'a [u8]) -> Option<Self> {
        let (number, rest) = Self::read(token)?;
        (rest.is_empty() && token.len() <= LONGEST_NUMBER).then_some(number)
    }

    #[inline(always)]
    pub(super) fn short(&self) -> Option<Short> {
        let short =
            Short { negative: self.negative, digits: self.wrapped, exponent: self.exponent };
        (self.whole.len() + self.fraction.len() <= SHORT_DIGITS).then_some(short)
    }

    #[inline(always)]
    fn read(text: &'a [u8]) -> Option<(Self, &'a [u8])> {
        let (negative, text) = read_sign(text);
        let mut wrapped = 0;
        let (whole, text) = read_digits(text, &mut wrapped);
        let (fraction, text) = match text {
            [b'.', text @ ..] => read_digits(text, &mut wrapped),
            _ => (&[][..], text),
        };
        let (power, text) = match text {
            [b'e' | b'E', text @ ..] => read_exponent(text)?,
            _ => (0, text),
        };
        let exponent = power - fraction.len() as i32;
        let number = Self { negative, whole, fraction, exponent, wrapped };
        (whole.len() + fraction.len() > 0).then_some((number, text))
    }
}

#[inline(always)]
fn read_sign(text: &[u8]) -> (bool, &[u8]) {
    // Without a branch, since signs often come in no order that a processor could predict.
    let first = text.first().copied().unwrap_or_default();
    (first == b'-', &text[usize::from((first == b'-') | (first == b'+'))..])
}

/// Splits off the leading digits, and appends them to `value`.
#[inline(always)]
fn read_digits<'a>(text: &'a [u8], value: &mut u64) -> (&'a [u8], &'a [u8]) {
    let mut count = 0;
    while let Some(&byte) = text.get(count)
        && byte.is_ascii_digit()
    {
        *value = value.wrapping_mul(10).wrapping_add(u64::from(byte - b'0'));
        count += 1;
    }
    text.split_at(count)
}

#[inline(always)]
fn read_exponent(text: &[u8]) -> Option<(i32, &[u8])> {
    let (negative, text) = read_sign(text);
    let mut size = 0;
    let (digits, text) = read_digits(text, &mut size);
    let valid = (1..=SHORT_DIGITS).contains(&digits.len()) && size <= LARGEST_EXPONENT as u64;
    valid.then(|| (if negative { -(size as i32) } else { size as i32 }, text))
}
