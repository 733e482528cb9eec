//! Dates and times as people, spreadsheets and course systems write them.

use std::str::FromStr;

use jiff::civil::{Date, DateTime};
use jiff::tz::{Offset, TimeZone};
use jiff::{Timestamp, ZonedDateTime};

use crate::model::units::is_number;

const MONTHS: &str =
    "january february march april may june july august september october november december";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
const FILLERS: [&str; 7] = ["t", "at", "of", "st", "nd", "rd", "th"];
const ADVICE: &str = "write it like 2026-03-02 23:59, with any zone after it: +01:00, Europe/Paris";

/// A time on some clock. Most downloads do not say on which.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Time {
    clock: DateTime,
    pub(super) zone: Option<TimeZone>,
}

impl Time {
    pub(super) fn from_unix(seconds: i64) -> Option<Self> {
        let clock = TimeZone::UTC.to_datetime(Timestamp::from_second(seconds).ok()?);
        Some(Self { clock, zone: Some(TimeZone::UTC) })
    }

    /// Returns it in the zone `assumed`, in which it is also read if it has none of its own.
    pub(super) fn in_zone(&self, assumed: &TimeZone) -> Option<ZonedDateTime> {
        let zoned = self.zone.as_ref().unwrap_or(assumed).to_zoned_datetime(self.clock).ok()?;
        Some(zoned.with_time_zone(assumed.clone()))
    }

    /// Orders times that were read from one clock.
    pub(super) fn clock(&self) -> DateTime {
        self.clock
    }
}

impl FromStr for Time {
    type Err = String;

    /// A day alone, and its 23:59, mean the last second of that day.
    fn from_str(text: &str) -> Result<Self, String> {
        let (text, zone) = split_zone(text.trim())?;
        let text = text.to_lowercase().replace("a.m.", "am").replace("p.m.", "pm");
        let (mut month, mut is_afternoon) = (None, None);
        for word in
            text.split(|character: char| !character.is_alphabetic()).filter(|word| !word.is_empty())
        {
            let among = |names: &str| {
                names.split(' ').position(|name| word.len() > 2 && name.starts_with(word))
            };
            match word {
                "am" | "pm" => is_afternoon = Some(word == "pm"),
                _ if among(WEEKDAYS).is_some() || FILLERS.contains(&word) => {}
                _ => {
                    month =
                        Some(among(MONTHS).filter(|_| month.is_none()).ok_or(ADVICE)? as i16 + 1)
                }
            }
        }
        let numbers = text
            .split(|character: char| !character.is_ascii_digit())
            .filter(|digits| !digits.is_empty());
        let numbers = Vec::from_iter(numbers);
        let (day, time) =
            numbers.split_at_checked(if month.is_some() { 2 } else { 3 }).ok_or(ADVICE)?;
        let date = read_date(day, month, &text)?;
        let (hour, minute, second) = read_clock(time, is_afternoon).ok_or(ADVICE)?;
        let time = jiff::civil::Time::new(hour, minute, second, 0).map_err(|_| ADVICE)?;
        Ok(Self { clock: date.to_datetime(time), zone })
    }
}

fn read_date(numbers: &[&str], month: Option<i16>, text: &str) -> Result<Date, String> {
    let values: Result<Vec<i16>, _> = numbers.iter().map(|number| number.parse()).collect();
    let (year, month, day) = match (&values.map_err(|_| ADVICE)?[..], month) {
        (&[year @ 1000..=9999, day] | &[day, year @ 1000..=9999], Some(month)) => {
            (year, month, day)
        }
        (&[year @ 1000..=9999, month, day], None) => (year, month, day),
        (&[one, other, year @ 1000..=9999], None) => {
            let has_dots = text.starts_with(&format!("{}.", numbers[0]));
            if has_dots || one > 12 || one == other {
                (year, other, one)
            } else if other > 12 {
                (year, one, other)
            } else {
                return Err(format!("either number could be the month; {ADVICE}"));
            }
        }
        _ => return Err(ADVICE.to_owned()),
    };
    let date = || Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok();
    date().ok_or_else(|| format!("there is no such day; {ADVICE}"))
}

fn read_clock(numbers: &[&str], is_afternoon: Option<bool>) -> Option<(i8, i8, i8)> {
    let (hour, minute, second) = match *numbers {
        [] if is_afternoon.is_none() => ("23", "59", None),
        // A file's name cannot hold the colon of 9:05.
        [both] if both.len() > 2 => (&both[..both.len() - 2], &both[both.len() - 2..], None),
        [hour] if is_afternoon.is_some() => (hour, "0", None),
        [hour, minute] => (hour, minute, None),
        [hour, minute, second] | [hour, minute, second, _] => (hour, minute, Some(second)),
        _ => return None,
    };
    let (hour, minute): (i8, i8) = (hour.parse().ok()?, minute.parse().ok()?);
    let hour = match is_afternoon {
        Some(is_afternoon) if (1..=12).contains(&hour) => hour % 12 + 12 * i8::from(is_afternoon),
        Some(_) => return None,
        None => hour,
    };
    match (hour, minute, second) {
        // A spreadsheet adds the seconds, which would make the last minute of the day late.
        (23, 59, None | Some("00")) | (24, 0, None) => Some((23, 59, 59)),
        _ => Some((hour, minute, second.unwrap_or("0").parse().ok()?)),
    }
}

fn split_zone(text: &str) -> Result<(&str, Option<TimeZone>), String> {
    if let Some((rest, name)) = text.trim_end_matches(']').rsplit_once([' ', '['])
        && name.contains('/')
        && name.starts_with(char::is_alphabetic)
    {
        let zone = TimeZone::get(name).map_err(|_| {
            format!("this machine knows no time zone {name}; give an offset: +01:00")
        })?;
        return Ok((split_offset(rest.trim()).map_or(rest, |split| split.0), Some(zone)));
    }
    let offset = split_offset(text);
    let rest = offset.map_or(text, |split| split.0);
    let without_utc = ["UTC", "GMT", "Z"].into_iter().find_map(|name| rest.strip_suffix(name));
    let zone = offset.map(|split| TimeZone::fixed(split.1)).or(without_utc.map(|_| TimeZone::UTC));
    Ok((without_utc.unwrap_or(rest), zone))
}

fn split_offset(text: &str) -> Option<(&str, Offset)> {
    let (rest, offset) =
        text.split_at(text.rfind(['+', '-']).filter(|&at| text[..at].contains(':'))?);
    let digits = offset[1..].replace(':', "");
    let number: i32 = digits.parse().ok().filter(|_| is_number(&digits) && digits.len() <= 4)?;
    let minutes = if digits.len() <= 2 { number * 60 } else { number / 100 * 60 + number % 100 };
    let sign = if offset.starts_with('-') { -60 } else { 60 };
    Some((rest.trim_end(), Offset::from_seconds(sign * minutes).ok()?))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn in_utc(text: &str) -> Option<String> {
        let time = text.parse::<Time>().ok()?.in_zone(&TimeZone::UTC)?;
        Some(time.strftime("%F %T").to_string())
    }

    #[test]
    fn zones_and_the_end_of_a_day_are_read_and_unclear_times_are_refused() {
        for text in [
            "2026-03-02",
            "2026-03-02 23:59",
            "2026-03-02 23:59:00",
            "2026-03-02 24:00",
            "March 2nd, 2026 at 11:59 p.m.",
            "2026-03-03T08:59:59+09:00",
            "2026-03-02 18:59:59 UTC-5",
            "2026-03-02T23:59:59.000Z",
        ] {
            assert_eq!(in_utc(text).as_deref(), Some("2026-03-02 23:59:59"), "{text}");
        }
        for text in
            ["3/2/2026", "3/2/26", "2026-02-30", "46083", "2026-03-02 9:00 EST", "friday", ""]
        {
            assert_eq!(in_utc(text), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn every_systems_way_of_writing_reads_back(
            minute in 26_000_000..36_000_000i64,
            format in prop::sample::select(vec![
                "%F %R", "%Y/%m/%d %T", "%d.%m.%Y %R", "_%Y-%m-%d-%H-%M-%S", "%b %-d, %Y %-I%M %p",
                "%A, %-d %B %Y, %-I:%M %p",
            ]),
        ) {
            let clock = Time::from_unix(minute * 60).unwrap().clock;
            let read: Time = clock.strftime(format).to_string().parse().unwrap();
            prop_assert_eq!(read.clock.strftime("%F %R").to_string(), clock.strftime("%F %R").to_string());
        }

        #[test]
        fn no_text_is_a_crash(text in "(2026|12|99999|0|[-+:./ \\[\\]]|pm|Mar|Z|é){0,12}") {
            in_utc(&text);
        }
    }
}
