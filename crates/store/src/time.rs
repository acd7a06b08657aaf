//! Instants, as they are stored and shown.

use std::fmt;
use std::time::Duration;

use jiff::Timestamp;
use moorline_sql::{FromValue, ToValue, Value};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// An instant in microseconds since the epoch, written as RFC 3339 in UTC.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct Time(pub i64);

impl Time {
    /// This machine's clock.
    pub fn now() -> Self {
        Timestamp::now().into()
    }

    /// Now, or just after `self` if the clock has not passed it: history only runs forward.
    pub fn next(self) -> Self {
        Self::now().max(self.just_after())
    }

    /// A microsecond later, if a calendar goes that far.
    pub fn just_after(self) -> Self {
        Self(self.0.saturating_add(1)).timestamp().into()
    }

    /// Whether something that lasts `term` and ends at `self` still holds. An end much further off
    /// than that was set before the clock went back, and waiting for it could take years.
    pub fn is_pending(self, now: Self, term: Duration) -> bool {
        u128::try_from(self.0.saturating_sub(now.0))
            .is_ok_and(|left| (1..=2 * term.as_micros()).contains(&left))
    }

    /// The end of something that begins at `self` and lasts `term`.
    pub fn plus(self, term: Duration) -> Self {
        Self(self.0.saturating_add(term.as_micros().try_into().unwrap_or(i64::MAX)))
    }

    /// The same instant as a calendar can use it.
    pub fn timestamp(self) -> Timestamp {
        let nearest = if self.0 < 0 { Timestamp::MIN } else { Timestamp::MAX };
        Timestamp::from_microsecond(self.0).unwrap_or(nearest)
    }
}

impl From<Timestamp> for Time {
    fn from(timestamp: Timestamp) -> Self {
        Self(timestamp.as_microsecond())
    }
}

impl fmt::Display for Time {
    /// Fractions have 3 or 6 digits, the widths that every RFC 3339 reader accepts.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = match self.0 {
            micros if micros % 1_000_000 == 0 => 0,
            micros if micros % 1000 == 0 => 3,
            _ => 6,
        };
        write!(formatter, "{:.digits$}", self.timestamp())
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Timestamp::deserialize(deserializer).map(Self::from)
    }
}

impl ToValue for Time {
    fn to_value(&self) -> Value<'_> {
        Value::Int(self.0)
    }
}

impl FromValue<'_> for Time {
    fn from_value(value: Value<'_>) -> Option<Self> {
        i64::from_value(value).map(Self)
    }
}
