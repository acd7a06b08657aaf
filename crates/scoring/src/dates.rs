//! The dates that a question names: `7 July 2023`, `in March`, `2023-07-07`, `2023年7月`, `yesterday`.
//!
//! Forms such as `03/04/2023`, which mean different days in different countries, name only their year.

use std::ops::RangeInclusive;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;

use crate::analysis::fold;

/// A pasted log is not a question about each of its dates.
const MAX_DATES: usize = 4;
const MICROSECONDS_A_DAY: i64 = 86_400_000_000;

/// English, German, Spanish, French, Italian and Portuguese, without accents.
const MONTHS: [&str; 12] = [
    "january jan januar enero janvier gennaio janeiro",
    "february feb februar febrero fevrier febbraio fevereiro",
    "march mar marz marzo mars marco",
    "april apr abril avril aprile",
    "may mai mayo maggio maio",
    "june jun juni junio juin giugno junho",
    "july jul juli julio juillet luglio julho",
    "august aug agosto aout",
    "september sep sept septiembre septembre settembre setembro",
    "october oct oktober octubre octobre ottobre outubro",
    "november nov noviembre novembre novembro",
    "december dec dezember diciembre decembre dicembre dezembro",
];
/// Without a number beside it, a month needs one of these before it: May and April are people too.
const BEFORE_A_MONTH: [&str; 11] =
    ["in", "during", "since", "early", "mid", "late", "last", "this", "im", "en", "em"];
const INSIDE_A_DATE: [&str; 7] = ["st", "nd", "rd", "th", "of", "de", "er"];

#[derive(Clone, Debug, PartialEq, Eq)]
enum Period {
    /// Days since the epoch.
    Days(RangeInclusive<i64>),
    /// A month or a day of whichever year.
    Yearly { month: i8, day: Option<i8> },
}

/// The periods that a text names.
#[derive(Clone, Debug, Default)]
pub struct NamedDates(Vec<Period>);

impl NamedDates {
    /// Reads `text`. Like all times here, `now` is in microseconds since the epoch, and days are UTC's.
    pub fn new(text: &str, now: i64) -> Self {
        let folded = fold(text);
        let mut words = words(&folded);
        words.retain(|word| !INSIDE_A_DATE.contains(word));
        let (mut periods, mut at) = (Vec::new(), 0);
        while at < words.len() {
            let (before, rest) = (at.checked_sub(1).map_or("", |at| words[at]), &words[at..]);
            let found = calendar(before, rest)
                .or_else(|| relative(rest, now.div_euclid(MICROSECONDS_A_DAY)));
            at += found.as_ref().map_or(1, |(_, length)| *length);
            periods.extend(found.map(|(period, _)| period));
        }
        Self(if periods.len() > MAX_DATES { Vec::new() } else { periods })
    }

    /// Whether it names none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How many days `time` is after the nearest period: zero within one, negative before it.
    pub fn days_after(&self, time: i64) -> Option<i64> {
        let day = time.div_euclid(MICROSECONDS_A_DAY);
        let past = |days: &RangeInclusive<i64>| day - day.clamp(*days.start(), *days.end());
        let distances = self.0.iter().filter_map(|period| match *period {
            Period::Days(ref days) => Some(past(days)),
            Period::Yearly { month, day } => {
                let year = Offset::UTC.to_datetime(Timestamp::from_microsecond(time).ok()?).year();
                let near =
                    [year - 1, year].into_iter().filter_map(|year| days_of(year, Some(month), day));
                near.map(|days| past(&days)).min_by_key(|days| days.abs())
            }
        });
        distances.min_by_key(|days| days.abs())
    }
}

/// Runs of letters and runs of digits. The marks for year, month and day stand alone.
fn words(text: &str) -> Vec<&str> {
    let class = |c: char| (c.is_ascii_digit(), c.is_ascii_alphabetic(), "年月日년월일".find(c));
    let (mut words, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let (word, after) =
            rest.split_at(rest.find(|c| class(c) != class(first)).unwrap_or(rest.len()));
        words.extend((class(first) != class(' ')).then_some(word));
        rest = after;
    }
    words
}

/// The date that `words` begin with, and how many of them it takes.
fn calendar(before: &str, words: &[&str]) -> Option<(Period, usize)> {
    let word = |at: usize| words.get(at).copied().unwrap_or_default();
    let year = |at| word(at).parse::<i16>().ok().filter(|year| (1970..2100).contains(year));
    let number =
        |at, most| word(at).parse::<i8>().ok().filter(|number| (1..=most).contains(number));
    let month = |at| {
        (1..)
            .zip(MONTHS)
            .find(|(_, names)| names.split(' ').any(|name| name == word(at)))
            .map(|(month, _)| month)
    };
    let marked =
        |at, most, marks: [&str; 2]| number(at, most).filter(|_| marks.contains(&word(at + 1)));
    let (marked_month, marked_day) =
        (|at| marked(at, 12, ["月", "월"]), |at| marked(at, 31, ["日", "일"]));

    let (year, month, day, length) = if let Some(year) = year(0) {
        match (marked_month(2), number(1, 12), number(2, 31)) {
            (Some(month), ..) => (Some(year), Some(month), marked_day(4), 4),
            (_, Some(month), Some(day)) => (Some(year), Some(month), Some(day), 3),
            _ => (Some(year), None, None, 1),
        }
    } else if let Some(month) = marked_month(0) {
        (None, Some(month), marked_day(2), 2)
    } else if let Some((day, month)) =
        number(0, 31).zip(month(1)).or_else(|| number(1, 31).zip(month(0)))
    {
        (year(2), Some(month), Some(day), 2 + usize::from(year(2).is_some()))
    } else {
        let month = month(0).filter(|_| year(1).is_some() || BEFORE_A_MONTH.contains(&before))?;
        (year(1), Some(month), None, 1 + usize::from(year(1).is_some()))
    };
    let period = match year {
        Some(year) => Period::Days(days_of(year, month, day)?),
        None => Period::Yearly { month: month?, day },
    };
    Some((period, length))
}

/// The same for English that counts back from `today`, as loosely as people mean it.
fn relative(words: &[&str], today: i64) -> Option<(Period, usize)> {
    let days_in = |unit: &str| match unit.trim_end_matches('s') {
        "day" => Some(1),
        "week" => Some(7),
        "month" => Some(30),
        _ => None,
    };
    let (earliest, latest, length) = match words {
        ["today", ..] => (0, 0, 1),
        ["yesterday", ..] => (1, 1, 1),
        ["this", unit, ..] => (days_in(unit)?, 0, 2),
        ["last", unit, ..] => (2 * days_in(unit)?, 1, 2),
        [count, unit, "ago", ..] => {
            let spelled = (1..)
                .zip(["one", "two", "three", "four", "five", "six"])
                .find(|(_, word)| word == count);
            let count = count
                .parse::<u16>()
                .ok()
                .or(spelled.map(|(count, _)| count))
                .or((*count == "a").then_some(1))?;
            let (unit, count) = (days_in(unit)?, i64::from(count));
            (count * unit + unit / 2, count * unit - unit / 2, 3)
        }
        _ => return None,
    };
    Some((Period::Days(today - earliest..=today - latest), length))
}

fn days_of(year: i16, month: Option<i8>, day: Option<i8>) -> Option<RangeInclusive<i64>> {
    let first = Date::new(year, month.unwrap_or(1), day.unwrap_or(1)).ok()?;
    let last = match (month, day) {
        (_, Some(_)) => first,
        (Some(_), None) => first.last_of_month(),
        (None, None) => first.last_of_year(),
    };
    let number = |date: Date| date.duration_since(Date::constant(1970, 1, 1)).as_hours() / 24;
    Some(number(first)..=number(last))
}
