//! Times as people and programs write them.

use jiff::civil::{Date, DateTime};
use jiff::fmt::{rfc2822, strtime};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use moorline_store::Time;

/// Spellings of a day that can mean one thing only.
const DAY_FORMATS: &[&str] = &[
    "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d-%b-%Y",
];
const CLOCK_FORMATS: &[&str] = &["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];

/// An instant, or a whole day in UTC.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct When {
    /// Its first microsecond.
    pub start: Time,
    /// Its last microsecond.
    pub end: Time,
}

/// Why a text is no time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum WhenError {
    /// Such as `03/04/2026`.
    #[error("is ambiguous, since day and month could be either way round; write YYYY-MM-DD")]
    Ambiguous,
    /// Anything else.
    #[error("is not a time; write 2026-03-04, 2026-03-04 09:30 (UTC) or 2026-03-04T09:30:00+01:00")]
    Unreadable,
}

impl std::str::FromStr for When {
    type Err = WhenError;

    fn from_str(text: &str) -> Result<Self, WhenError> {
        let text = text.trim();
        if let Some(instant) = with_offset(text) {
            return Ok(Self { start: instant.into(), end: instant.into() });
        }
        let text = text.strip_suffix(" UTC").unwrap_or(text).replace(',', "");
        let Some(colon) = text.find(':') else { return Self::whole_day(day(&text)?) };
        let split = text[..colon].rfind([' ', 'T', 't']).ok_or(WhenError::Unreadable)?;
        let (day, clock) = (day(text[..split].trim())?, &text[split + 1..]);
        let clock = (CLOCK_FORMATS.iter())
            .find_map(|format| strtime::parse(format, clock).ok()?.to_time().ok())
            .ok_or(WhenError::Unreadable)?;
        let instant = utc(day.to_datetime(clock))?.into();
        Ok(Self { start: instant, end: instant })
    }
}

impl When {
    /// The instant whose beliefs it asks for: its end. Today's are the present ones, also where
    /// those were dated by a clock that ran ahead.
    pub fn as_of(self) -> Time {
        if (self.start..=self.end).contains(&Time::now()) { Time(i64::MAX) } else { self.end }
    }

    fn whole_day(day: Date) -> Result<Self, WhenError> {
        let start = Time::from(utc(day.into())?);
        let length = SignedDuration::from_hours(24).as_micros() as i64;
        Ok(Self { start, end: Time(start.0 + length - 1) })
    }
}

fn with_offset(text: &str) -> Option<Timestamp> {
    // Git and many logs put a space before the offset.
    let closed_up = text.replace(" +", "+").replace(" -", "-");
    closed_up.parse().ok().or_else(|| Some(rfc2822::parse(text).ok()?.timestamp()))
}

fn utc(civil: DateTime) -> Result<Timestamp, WhenError> {
    TimeZone::UTC.to_timestamp(civil).map_err(|_| WhenError::Unreadable)
}

fn day(text: &str) -> Result<Date, WhenError> {
    let read = |format: &str| Date::strptime(format, text).ok().filter(|day| day.year() >= 1000);
    if let Some(day) = DAY_FORMATS.iter().find_map(|format| read(format)) {
        return Ok(day);
    }
    let mut readings = ["/", ".", "-"].into_iter().flat_map(|mark| {
        [format!("%d{mark}%m{mark}%Y"), format!("%m{mark}%d{mark}%Y")].map(|format| read(&format))
    });
    let first = readings.find_map(|day| day).ok_or(WhenError::Unreadable)?;
    if readings.flatten().any(|other| other != first) {
        Err(WhenError::Ambiguous)
    } else {
        Ok(first)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_instant_agree() {
        for text in [
            "2026-03-14T09:30:00Z",
            "2026-03-14 09:30",
            "2026-03-14T09:30:00.000",
            "2026-03-14 10:30:00 +0100",
            "2026-03-14 09:30:00 UTC",
            "2026/3/14 9:30 AM",
            "14.03.2026 09:30",
            "3/14/2026 9:30",
            "March 14, 2026 09:30",
            "Sat, 14 Mar 2026 09:30:00 GMT",
        ] {
            let read = text.parse().map(|when: When| when.start.to_string());
            assert_eq!(read.as_deref(), Ok("2026-03-14T09:30:00Z"), "{text}");
        }
    }

    #[test]
    fn a_bare_date_is_the_whole_day() {
        let day: When = "2026-03-04".parse().unwrap();
        assert_eq!(day.start.to_string(), "2026-03-04T00:00:00Z");
        assert_eq!(day.end.to_string(), "2026-03-04T23:59:59.999999Z");
    }

    #[test]
    fn a_guess_is_refused() {
        assert_eq!("03/04/2026".parse::<When>(), Err(WhenError::Ambiguous));
        for text in ["yesterday", "03/04/26", "2026-02-30", "09:30", "é:", ""] {
            assert_eq!(text.parse::<When>(), Err(WhenError::Unreadable), "{text}");
        }
    }
}
