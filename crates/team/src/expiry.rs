//! When a token or a link ends, as a person writes it.

use moorline_memory::when::When;
use moorline_memory::{Error, Result};
use moorline_store::Time;

const SECONDS_IN: [(char, i64); 5] =
    [('s', 1), ('m', 60), ('h', 3600), ('d', 86_400), ('w', 7 * 86_400)];

/// `30d`, a time, or `never`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Expiry {
    /// It does not end.
    Never,
    /// This many microseconds after it is made.
    After(i64),
    /// At this instant.
    At(Time),
}

impl std::str::FromStr for Expiry {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        if text.eq_ignore_ascii_case("never") {
            return Ok(Self::Never);
        }
        let span = SECONDS_IN.into_iter().find_map(|(unit, seconds)| {
            let count: u32 = text.strip_suffix(unit)?.parse().ok()?;
            Some(Self::After(i64::from(count).saturating_mul(seconds * 1_000_000)))
        });
        let instant = || text.parse().map(|when: When| Self::At(when.end));
        span.map_or_else(instant, Ok)
            .map_err(|error| format!("it {error}, a span such as 30d or 12h, or `never`"))
    }
}

impl Expiry {
    /// The instant that it means `now`, which must lie ahead.
    pub(crate) fn instant(self, now: Time) -> Result<Option<Time>> {
        let end = match self {
            Self::Never => return Ok(None),
            Self::After(micros) => Time(now.0.saturating_add(micros)).timestamp().into(),
            Self::At(instant) => instant,
        };
        if end <= now {
            return Err(Error::invalid(format!("`--expires` means {end}, which has passed")));
        }
        Ok(Some(end))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn end(text: &str) -> Option<String> {
        text.parse::<Expiry>().unwrap().instant(Time(0)).unwrap().map(|it| it.to_string())
    }

    #[test]
    fn spans_days_and_never_are_read() {
        assert_eq!(end("30d").unwrap(), "1970-01-31T00:00:00Z");
        assert_eq!(end("2031-05-06").unwrap(), "2031-05-06T23:59:59.999999Z");
        assert!(end("4000000000w").unwrap().starts_with("9999"));
        assert_eq!(end("Never"), None);
    }

    #[test]
    fn nonsense_and_the_past_are_refused() {
        for text in ["", "d", "-1d", "soon", "03/04/2031"] {
            assert!(text.parse::<Expiry>().is_err(), "{text}");
        }
        assert!(Expiry::After(0).instant(Time(5)).is_err());
    }
}
