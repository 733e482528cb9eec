//! Durations, sizes and counts, as people type and read them.

use std::time::Duration;

pub(crate) const KIB: u64 = 1 << 10;
pub(crate) const MIB: u64 = 1 << 20;
pub(crate) const GIB: u64 = 1 << 30;

// These bounds keep later arithmetic (allowances, grace, deadlines) far from overflow.
const LONGEST_SECONDS: f64 = 30.0 * 24.0 * 3600.0;
const LARGEST_BYTES: f64 = (1u64 << 44) as f64;

/// Splits `1.5 s` into its number and its lower-case unit.
fn split_unit(text: &str) -> Option<(f64, String)> {
    let text = text.trim();
    let end = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
    Some((text[..end].parse().ok()?, text[end..].trim().to_ascii_lowercase()))
}

/// A bare number is seconds.
pub(crate) fn parse_duration(text: &str) -> Result<Duration, String> {
    let unreadable = || format!("{text:?} is not a time; write it like 2, 1.5s or 500ms");
    let (number, unit) = split_unit(text).ok_or_else(unreadable)?;
    let seconds = match unit.as_str() {
        "" | "s" | "sec" | "secs" | "second" | "seconds" => number,
        "µs" | "us" => number / 1e6,
        "ms" => number / 1000.0,
        "m" | "min" => number * 60.0,
        "h" => number * 3600.0,
        _ => return Err(unreadable()),
    };
    if !(1e-6..=LONGEST_SECONDS).contains(&seconds) {
        return Err(format!("{text:?} is out of range; give a time above zero and up to 30 days"));
    }
    Ok(Duration::from_secs_f64(seconds))
}

/// A bare number is MiB. Every unit is binary, as on online judges.
pub(crate) fn parse_size(text: &str) -> Result<u64, String> {
    let unreadable = || format!("{text:?} is not a size; write it like 256, 256MiB, 64K or 1G");
    let (number, unit) = split_unit(text).ok_or_else(unreadable)?;
    let unit = match unit.as_str() {
        "b" => 1,
        "k" | "kb" | "kib" => KIB,
        "" | "m" | "mb" | "mib" => MIB,
        "g" | "gb" | "gib" => GIB,
        _ => return Err(unreadable()),
    };
    let bytes = number * unit as f64;
    if !(1.0..=LARGEST_BYTES).contains(&bytes) {
        return Err(format!(
            "{text:?} is out of range; give a size above zero and up to 16384G (a bare number is MiB)"
        ));
    }
    Ok(bytes as u64)
}

/// Milliseconds, to the microsecond.
pub(crate) fn millis(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

pub(crate) fn show_millis(ms: f64) -> String {
    match ms {
        ..0.9995 => format!("{:.0} µs", ms * 1000.0),
        ..99.95 => format!("{} ms", without_trailing_zeros(ms, 1)),
        ..999.5 => format!("{ms:.0} ms"),
        _ => format!("{} s", without_trailing_zeros(ms / 1000.0, 2)),
    }
}

pub(crate) fn show_duration(duration: Duration) -> String {
    show_millis(millis(duration))
}

pub(crate) fn show_size(bytes: u64) -> String {
    let (unit, name) = match bytes {
        ..KIB => return format!("{bytes} B"),
        KIB..MIB => (KIB, "KiB"),
        MIB..GIB => (MIB, "MiB"),
        _ => (GIB, "GiB"),
    };
    format!("{} {name}", without_trailing_zeros(bytes as f64 / unit as f64, 1))
}

pub(crate) fn without_trailing_zeros(number: f64, decimals: usize) -> String {
    let text = format!("{number:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
}

/// Drops the noise of binary fractions.
pub(crate) fn tidy(points: f64) -> f64 {
    (points * 1e9).round() / 1e9
}

/// `1 case`, `2 cases`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Lists `most` items and counts the rest: `a, b, c and 9 more`. A single extra item is listed too.
pub(crate) fn abridged_list(items: impl ExactSizeIterator<Item: ToString>, most: usize) -> String {
    let more = Some(items.len().saturating_sub(most)).filter(|&more| more > 1);
    let named = items.take(most + usize::from(more.is_none())).map(|item| item.to_string());
    let rest = more.map(|more| format!(" and {more} more")).unwrap_or_default();
    Vec::from_iter(named).join(", ") + &rest
}

pub(crate) fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn bare_numbers_are_seconds_and_mebibytes() {
        assert_eq!(parse_duration("2"), Ok(Duration::from_secs(2)));
        assert_eq!(parse_duration("1.5 S"), Ok(Duration::from_millis(1500)));
        assert_eq!(parse_size("256"), Ok(256 * MIB));
        assert_eq!(parse_size("1G"), Ok(GIB));
    }

    #[test]
    fn nonsense_is_refused() {
        for text in ["", "0", "-1", "nan", "inf", "1e3", "1,5", "2x", ".", &"9".repeat(400)] {
            assert!(parse_duration(text).is_err(), "{text}");
            assert!(parse_size(text).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn what_is_shown_reads_back(ms in 1u64..10_000_000, bytes in 1u64..1 << 40) {
            let time = parse_duration(&show_millis(ms as f64)).unwrap();
            prop_assert!((millis(time) / ms as f64 - 1.0).abs() < 0.01);
            let size = parse_size(&show_size(bytes)).unwrap();
            prop_assert!((size as f64 / bytes as f64 - 1.0).abs() < 0.06);
        }
    }
}
