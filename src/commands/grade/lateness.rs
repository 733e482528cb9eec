//! How many days late a student's work is, as far as anything tells.

use jiff::tz::TimeZone;
use jiff::{SignedDuration, ZonedDateTime};

use super::Time;

const SECONDS_A_DAY: u64 = 24 * 60 * 60;

/// What the download, the worksheet or the last commit tells of one submission.
#[derive(Clone, Debug, Default)]
pub(crate) struct Timing {
    pub handed_in: Option<Time>,
    /// The course system's own ruling.
    pub is_late: Option<bool>,
    /// How far past the course system's due date it was.
    pub late_by: Option<SignedDuration>,
    /// The student's due date in the course system, such as an extension.
    pub due: Option<Time>,
}

/// The values of `--due` and `--late-penalty`.
pub(crate) struct LatePolicy {
    due: Option<ZonedDateTime>,
    pub percent: Option<f64>,
    /// Lateness up to this is none.
    grace: SignedDuration,
    /// The zone of every time that names none.
    zone: TimeZone,
    is_zone_given: bool,
}

impl LatePolicy {
    pub(crate) fn new(
        due: Option<&Time>,
        percent: Option<f64>,
        grace: Option<SignedDuration>,
    ) -> Self {
        let given = due.and_then(|due| due.zone.clone());
        let is_zone_given = given.is_some();
        let zone = given.or_else(|| TimeZone::try_system().ok()).unwrap_or(TimeZone::UTC);
        Self {
            due: due.and_then(|due| due.in_zone(&zone)),
            percent,
            grace: grace.unwrap_or_default(),
            zone,
            is_zone_given,
        }
    }

    pub(crate) fn is_asked_for(&self) -> bool {
        self.due.is_some() || self.percent.is_some() || !self.grace.is_zero()
    }

    /// Returns the number of started days, if that is known. `own_due` is from `--adjust`.
    pub(super) fn days_late(&self, timing: &Timing, own_due: Option<&Time>) -> Option<u64> {
        let zoned = |time: &Time| time.in_zone(&self.zone);
        let usual_due = timing.due.as_ref().and_then(zoned).max(self.due.clone());
        // A delay gives the time of handing in only where it is clear what it counts from.
        let by_delay = || {
            let due = self.due.as_ref().filter(|_| timing.due.is_none())?;
            due.checked_add(timing.late_by?).ok()
        };
        let handed_in = timing.handed_in.as_ref().and_then(zoned).or_else(by_delay);
        if let (Some(handed_in), Some(due)) = (handed_in, own_due.and_then(zoned).or(usual_due)) {
            // Days go by the clock, so the change to summer time starts no further one.
            let delay = handed_in.datetime().duration_since(due.datetime());
            return Some(if handed_in.timestamp().duration_since(due.timestamp()) > self.grace {
                started_days(delay)
            } else {
                0
            });
        }
        match timing.is_late? {
            false => Some(0),
            // The course system does not know of this extension.
            true if own_due.is_some() => None,
            true if self.grace.is_zero() => Some(timing.late_by.map_or(1, started_days)),
            // That it was late does not tell whether it was within the grace.
            true => {
                timing.late_by.map(|delay| if delay > self.grace { started_days(delay) } else { 0 })
            }
        }
    }

    /// Returns the share of a mark that is lost.
    pub(super) fn loss(&self, days_late: Option<u64>) -> f64 {
        (days_late.unwrap_or(0) as f64 * self.percent.unwrap_or(0.0) / 100.0).min(1.0)
    }

    pub(super) fn show(&self, time: &Time) -> Option<String> {
        time.in_zone(&self.zone).as_ref().map(show)
    }

    /// Says when work was due, what a day costs and, if any time was read, which zone is assumed.
    pub(crate) fn describe(&self, has_times: bool) -> String {
        let due = self.due.as_ref().map(|due| format!("Due {}. ", show(due))).unwrap_or_default();
        let cost = match self.percent {
            Some(percent) => format!("Each started day late costs {percent}% of the mark."),
            None => "Late work costs nothing without --late-penalty.".to_owned(),
        };
        let cost = if self.grace.is_zero() {
            cost
        } else {
            format!("Up to {:#} late is on time. {cost}", self.grace)
        };
        if self.due.is_none() && !has_times {
            return cost;
        }
        let now = ZonedDateTime::new(jiff::Timestamp::now(), self.zone.clone());
        let offset = format!("UTC{}", self.due.as_ref().unwrap_or(&now).strftime("%:z"));
        let zone = self.zone.iana_name().unwrap_or(&offset);
        let whose = if self.is_zone_given { "that of --due" } else { "this machine's" };
        format!("{due}{cost} Times without a time zone are taken to be in {zone}, {whose}.")
    }
}

pub(crate) fn parse_grace(text: &str) -> Result<SignedDuration, &'static str> {
    let span = text.trim().to_lowercase().parse::<jiff::Span>().ok();
    let grace =
        span.and_then(|span| span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok());
    let grace = grace.or((text.trim() == "0").then_some(SignedDuration::ZERO));
    grace.filter(|grace| !grace.is_negative()).ok_or("give a time with its unit, such as 15m or 2h")
}

fn show(time: &ZonedDateTime) -> String {
    time.strftime("%F %T %:z").to_string()
}

fn started_days(delay: SignedDuration) -> u64 {
    delay.as_secs().max(1).unsigned_abs().div_ceil(SECONDS_A_DAY)
}
