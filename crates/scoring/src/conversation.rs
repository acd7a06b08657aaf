//! What makes one turn of a conversation a likelier answer than another, apart from matching.
//!
//! The weights are log odds, rounded from one fit to both short turns between people and long turns
//! with an assistant. Cues that need English words are simply absent in other languages.

use crate::analysis::{self, Term, fold};
use crate::dates::NamedDates;

const NAMED_SPEAKER: f32 = 1.7;
/// "I" is the user, but is asked about in the assistant's words too.
const OWN_WORDS: f32 = 1.0;
/// For being of the very day that the question names.
pub const NAMED_DATE: f32 = 4.0;
/// People tell of a day in the days after it, so a date's pull fades over about this many.
const DAYS_OF_TELLING: f32 = 7.0;
const TELLS_WHEN: f32 = 1.8;
/// For the share of a turn that only asks.
const ASKS: f32 = -0.7;
/// For each factor of e between a turn's length and the telling one: a few words say nothing, and
/// pages match by chance.
const ODD_LENGTH: f32 = -0.7;
const TELLING_WORDS: f32 = 60.0;
/// Again for each factor of e below a sentence's length: people send many such messages.
const FRAGMENT: f32 = -0.6;
const SENTENCE_WORDS: f32 = 15.0;

const ROLES: [&str; 4] = ["user", "assistant", "system", "tool"];
const TIME_WORDS: &str = "yesterday today tonight tomorrow ago last next recently week weeks weekend month \
    months year years monday tuesday wednesday thursday friday saturday sunday january february march \
    april june july august september october november december";

/// Whether `speaker` is a role such as `user`, not a name.
pub fn is_role(speaker: &str) -> bool {
    ROLES.iter().any(|role| role.eq_ignore_ascii_case(speaker))
}

/// The term by which a question would name `speaker`: that of the first word, or pair of characters.
pub fn speaker_term(speaker: &str) -> Term {
    let mut first: Option<(Term, std::ops::Range<usize>)> = None;
    analysis::terms(speaker, |term, at| {
        if first.as_ref().is_none_or(|(_, known)| at.start == known.start && at.end > known.end) {
            first = Some((term, at));
        }
    });
    first.map_or(Term(0), |(term, _)| term)
}

/// What a turn's text looks like, in a byte: how much of it asks, and whether it tells a time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shape(pub u8);

impl Shape {
    const ASKING: u8 = 0x0f;
    const TELLS_TIME: u8 = 0x10;

    /// The shape of `text`.
    pub fn of(text: &str) -> Self {
        let marks = ['?', '？', '؟'];
        let sentences = text.split_inclusive(|c| marks.contains(&c) || ".!\n。！".contains(c));
        let asking: usize = sentences.filter(|it| it.ends_with(marks)).map(str::len).sum();
        let asking = (asking * usize::from(Self::ASKING)).div_ceil(text.len().max(1)) as u8;
        let time_words: Vec<&str> = TIME_WORDS.split(' ').collect();
        let tells_time =
            words(text).any(|word| time_words.iter().any(|it| it.eq_ignore_ascii_case(word)));
        Self(asking | if tells_time { Self::TELLS_TIME } else { 0 })
    }

    /// Whether it holds a question.
    pub fn asks(self) -> bool {
        self.0 & Self::ASKING != 0
    }
}

/// What is known of a turn without reading it.
#[derive(Clone, Copy, Debug)]
pub struct TurnFacts {
    /// See [`speaker_term`].
    pub speaker: Term,
    /// In microseconds since the epoch.
    pub time: i64,
    /// In words.
    pub length: u32,
    /// See [`Shape`].
    pub shape: Shape,
}

/// What a question says of the turn that answers it.
#[derive(Clone, Debug)]
pub struct Cues {
    /// The dates that it names.
    pub dates: NamedDates,
    /// Its terms in order, but for `system` and `tool`, which are seldom meant as speakers.
    terms: Vec<Term>,
    roles: [Term; 4],
    first_person: bool,
    asks_when: bool,
}

impl Cues {
    /// Reads a question that is asked at `now`.
    pub fn new(question: &str, now: i64) -> Self {
        let (mut terms, folded) = (Vec::new(), fold(question));
        let roles = ROLES.map(speaker_term);
        analysis::terms(question, |term, _| {
            terms.extend((!roles[2..].contains(&term)).then_some(term));
        });
        Self {
            dates: NamedDates::new(question, now),
            terms,
            roles,
            first_person: words(&folded).any(|word| matches!(word, "i" | "my" | "me")),
            asks_when: ["when ", "how long ", "what date ", "what day "]
                .iter()
                .any(|start| folded.trim_start().starts_with(start)),
        }
    }

    /// The first of `speakers` that the question names.
    pub fn subject(&self, speakers: &[Term]) -> Option<Term> {
        self.terms.iter().copied().find(|term| speakers.contains(term))
    }

    /// How near `time` is to a named date, from 0 to 1. A day's slack allows for time zones.
    pub fn nearness(&self, time: i64) -> f32 {
        match self.dates.days_after(time) {
            Some(0) => 1.0,
            Some(days @ -1..=30) => 0.3 * (-(days.abs() as f32) / DAYS_OF_TELLING).exp(),
            _ => 0.0,
        }
    }

    /// The log odds that `turn` answers the question, whose [`subject`](Self::subject) is given.
    pub fn prior(&self, turn: &TurnFacts, subject: Option<Term>) -> f32 {
        let is_subject = subject == Some(turn.speaker);
        let speaker = if is_subject && !self.roles.contains(&turn.speaker) {
            NAMED_SPEAKER
        } else if is_subject || (self.first_person && turn.speaker == self.roles[0]) {
            OWN_WORDS
        } else {
            0.0
        };
        let tells_when = self.asks_when && turn.shape.0 & Shape::TELLS_TIME != 0;
        speaker
            + NAMED_DATE * self.nearness(turn.time)
            + TELLS_WHEN * f32::from(tells_when)
            + ASKS * f32::from(turn.shape.0 & Shape::ASKING) / f32::from(Shape::ASKING)
            + ODD_LENGTH * (turn.length.max(1) as f32 / TELLING_WORDS).ln().abs()
            + FRAGMENT * (SENTENCE_WORDS / turn.length.max(1) as f32).ln().max(0.0)
    }
}

/// From 1 for a turn of a few words, which leans on its neighbours, to 0 for one that stands alone.
pub fn brevity(length: u32) -> f32 {
    1.0 / (1.0 + (length as f32 / TELLING_WORDS).powi(2))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
}
