//! Numbers, durations, sizes and versions, compared by what they mean.

/// What a unit measures.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Dimension {
    Time,
    Size,
    Share,
}

/// A unit, as a multiple of the second, the byte or the whole.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Unit {
    dimension: Dimension,
    /// People write "MB" for both powers of ten and powers of two.
    factors: [f64; 2],
}

impl Unit {
    /// The unit that a word of its own names.
    pub(crate) fn named(word: &str) -> Option<Self> {
        let time = |seconds| Self { dimension: Dimension::Time, factors: [seconds; 2] };
        let size = |power| Self {
            dimension: Dimension::Size,
            factors: [1000f64.powi(power), 1024f64.powi(power)],
        };
        let word = word.to_ascii_lowercase();
        Some(match word.strip_suffix('s').filter(|it| it.len() > 1).unwrap_or(&word) {
            "ns" | "nano" | "nanosecond" => time(1e-9),
            "micro" | "microsecond" => time(1e-6),
            "ms" | "msec" | "milli" | "millisecond" => time(1e-3),
            "sec" | "second" => time(1.0),
            "minute" => time(60.0),
            "hr" | "hour" => time(3600.0),
            "day" => time(86_400.0),
            "week" => time(604_800.0),
            "year" => time(31_536_000.0),
            "byte" => size(0),
            "kb" | "kib" | "kilobyte" => size(1),
            "mb" | "mib" | "megabyte" => size(2),
            "gb" | "gib" | "gigabyte" => size(3),
            "percent" => Self { dimension: Dimension::Share, factors: [0.01; 2] },
            _ => return None,
        })
    }

    /// The same, with the abbreviations that are units only next to a number.
    pub(crate) fn after_number(word: &str) -> Option<Self> {
        Self::named(match word {
            "s" => "second",
            "m" | "min" | "mins" => "minute",
            "h" => "hour",
            "d" => "day",
            "Ki" => "kib",
            "Mi" => "mib",
            "Gi" => "gib",
            "%" => "percent",
            other => other,
        })
    }

    /// The units in which code that names none may count.
    fn customary(self) -> &'static [f64] {
        match self.dimension {
            Dimension::Time => &[1e-3, 1.0, 60.0, 3600.0, 86_400.0],
            Dimension::Size => &[1.0, 1e3, 1024.0, 1e6, 1_048_576.0],
            Dimension::Share => &[1.0],
        }
    }
}

/// A number as a note or the code spells it.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Quantity {
    /// Its readings: `5k` is 5,000 or 5,120. A version of three parts has none.
    amounts: Option<[f64; 2]>,
    pub(crate) unit: Option<Unit>,
    /// The numbers between its dots.
    parts: Vec<u64>,
    /// Whether its spelling or its place shows it to be a version.
    pub(crate) is_version: bool,
}

impl Quantity {
    pub(crate) fn of(amount: f64) -> Self {
        let parts = (amount.fract() == 0.0).then_some(amount as u64).into_iter().collect();
        Self { amounts: Some([amount; 2]), unit: None, parts, is_version: false }
    }

    /// Reads `5_000`, `5,000`, `5k`, `0x10`, `1e3`, `30s`, `10L`, `v1.2`, `1.x` or `1.2.3-rc1`.
    pub(crate) fn parse(spelling: &str) -> Option<Self> {
        let plain = spelling.replace(['_', ','], "");
        let bare = plain.trim_start_matches(['v', 'V', '^', '~']).trim_end_matches('+');
        if !bare.starts_with(|it: char| it.is_ascii_digit()) || plain.len() > 40 {
            return None;
        }
        for (prefix, radix) in [("0x", 16), ("0o", 8), ("0b", 2)] {
            if let Some(digits) = bare.strip_prefix(prefix) {
                let amount = u64::from_str_radix(digits, radix).ok()? as f64;
                // A file mode is quoted by its digits.
                let digits = digits.parse().ok().filter(|_| radix == 8).unwrap_or(amount);
                return Some(Self { amounts: Some([amount, digits]), ..Self::of(amount) });
            }
        }
        let end = bare.find(|it: char| !it.is_ascii_digit() && it != '.').unwrap_or(bare.len());
        let (digits, suffix) = bare.split_at(end);
        let parts: Vec<u64> = digits.split('.').map_while(|it| it.parse().ok()).collect();
        if parts.len() > 2 || digits.ends_with('.') || plain.starts_with(['v', 'V', '^', '~']) {
            return Some(Self { amounts: None, unit: None, parts, is_version: true });
        }
        if let Some(amount) = bare.parse().ok().filter(|_| !suffix.is_empty()) {
            return Some(Self::of(amount));
        }
        let amount: f64 = digits.parse().ok()?;
        let number = Self { parts, ..Self::of(amount) };
        let scaled = |power| Self {
            amounts: Some([amount * 1000f64.powi(power), amount * 1024f64.powi(power)]),
            parts: Vec::new(),
            ..Self::of(amount)
        };
        Some(match suffix.trim_start_matches('-') {
            "k" | "K" => scaled(1),
            "M" => scaled(2),
            suffix => Self { unit: Unit::after_number(suffix), ..number },
        })
    }

    pub(crate) fn amount(&self) -> Option<f64> {
        self.amounts.map(|it| it[0])
    }

    /// Whether nearly any code holds it somewhere.
    pub(crate) fn is_commonplace(&self) -> bool {
        self.unit.is_none()
            && self.parts.len() == 1
            && self.amount().is_some_and(|it| (0.0..=2.0).contains(&it))
    }

    /// Whether what a note states is true of this value in the code. A note may give only the
    /// start of a version.
    pub(crate) fn describes(&self, code: &Self) -> bool {
        if self.is_version || code.is_version {
            let part = |at: usize| code.parts.get(at).copied().unwrap_or(0);
            return self.unit.is_none()
                && !self.parts.is_empty()
                && (code.is_version || code.parts.len() > 1 || self.parts.len() == 1)
                && self.parts.iter().enumerate().all(|(at, it)| *it == part(at));
        }
        let (Some(said), Some(held)) = (self.amounts, code.amounts) else { return false };
        said.iter().any(|said| {
            held.iter().any(|held| match (self.unit, code.unit) {
                (Some(one), Some(other)) => {
                    one.dimension == other.dimension
                        && (one.factors.iter())
                            .any(|a| other.factors.iter().any(|b| is_close(said * a, held * b)))
                }
                (Some(unit), None) => may_count(*said, unit, *held),
                (None, Some(unit)) => may_count(*held, unit, *said),
                (None, None) => is_close(*said, *held),
            })
        })
    }
}

/// Whether a bare number may stand for an amount of some unit.
fn may_count(amount: f64, unit: Unit, bare: f64) -> bool {
    // Any code has a 1, and "an hour" is one of something.
    let is_in = |other: &f64| unit.factors.iter().any(|it| is_close(amount * it, bare * other));
    is_close(amount, bare) || (!is_close(bare, 1.0) && unit.customary().iter().any(is_in))
}

fn is_close(one: f64, other: f64) -> bool {
    (one - other).abs() <= 1e-12 * one.abs().max(other.abs())
}

/// The number that an English word names.
pub(crate) fn number_word(word: &str) -> Option<f64> {
    const SMALL: &str = "zero one two three four five six seven eight nine ten eleven twelve \
                         thirteen fourteen fifteen sixteen seventeen eighteen nineteen";
    const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
    let small = |word: &str| SMALL.split(' ').position(|it| it == word);
    let tens = |word: &str| TENS.split(' ').position(|it| it == word).map(|at| 20 + 10 * at);
    let number = match word.split_once('-') {
        Some((high, low)) => tens(high)? + small(low)?,
        None if word == "twice" => 2,
        None => small(word).or_else(|| tens(word))?,
    };
    Some(number as f64)
}

/// What a word after a number multiplies it by.
pub(crate) fn multiplier(word: &str) -> Option<f64> {
    match word {
        "dozen" => Some(12.0),
        "hundred" => Some(1e2),
        "thousand" => Some(1e3),
        "million" => Some(1e6),
        "billion" => Some(1e9),
        _ => None,
    }
}
