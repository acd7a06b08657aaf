//! What a question about code looks for, and how much each of its words counts.

use rustc_hash::{FxHashMap, FxHashSet};

use super::places::{Place, places};
use crate::analysis::{Name, Term, identifiers};

/// A log that was pasted whole is searched by its first terms, and by its frames.
const MOST_TERMS: usize = 400;
const MOST_QUALIFIED: usize = 64;
const HEADLINE_BYTES: usize = 300;

// What a term counts for, by where it stands. Samples and traces hold many words by the way.
const IN_HEADLINE: f32 = 2.0;
const IN_PROSE: f32 = 1.0;
const IN_SAMPLE: f32 = 0.5;
/// Of two neighbouring words as one name: "body proxy" may be `BodyProxy`.
const JOINED: f32 = 0.5;
/// Repeats raise a term's weight towards one more than this.
const REPEATS: f32 = 1.5;

/// Words that any report or question has, whatever it is about, and what they count for.
const BY_THE_WAY: &str = "actual additional behavior behaviour broken bug cause code correct \
    currently describe example expected fail fix following happen implement implementation \
    incorrect instead issue like make problem properly regression reproduce seems step thanks use \
    version work wrong";
const IF_BY_THE_WAY: f32 = 0.3;

/// One term of a question.
#[derive(Clone, Debug)]
pub struct Sought {
    /// As it stands in a file's text.
    pub term: Term,
    /// How much it counts.
    pub weight: f32,
    /// It is a word of the first line.
    pub is_in_headline: bool,
    /// It is written as the name of something.
    pub is_code: bool,
    times: u32,
}

/// A name, a question or a report, analysed.
#[derive(Clone, Debug, Default)]
pub struct Question {
    /// The start of its first line, which says what the rest is about.
    pub headline: String,
    /// Each of its terms, once.
    pub terms: Vec<Sought>,
    /// The files that it may name.
    pub places: Vec<Place>,
    /// Names with their owners, such as `Cart.total`, however the language joins them.
    pub qualified: Vec<String>,
    pub(super) positions: FxHashMap<Term, u16>,
    /// The terms that follow one another in it.
    pub(super) pairs: FxHashSet<(u16, u16)>,
}

impl Question {
    /// Analyses `text`.
    pub fn new(text: &str) -> Self {
        let text = text.trim();
        let headline = text.lines().next().unwrap_or_default();
        let mut question = Self {
            headline: headline[..headline.floor_char_boundary(HEADLINE_BYTES)].to_owned(),
            places: places(text),
            ..Self::default()
        };
        let (is_one_word, mut is_fenced) = (!text.contains(char::is_whitespace), false);
        for (number, line) in text.lines().enumerate() {
            is_fenced ^= line.trim_start().starts_with("```");
            let weight = match number {
                0 => IN_HEADLINE,
                _ if is_fenced || is_sample(line) => IN_SAMPLE,
                _ => IN_PROSE,
            };
            let words = line.split_whitespace().filter(|it| is_one_word || !is_link(it));
            question.read(&words.collect::<Vec<_>>().join(" "), weight, is_one_word);
        }
        let by_the_way: Vec<Term> =
            BY_THE_WAY.split(' ').flat_map(|it| Name::of(it).parts).collect();
        for sought in &mut question.terms {
            if !sought.is_code && by_the_way.contains(&sought.term) {
                (sought.weight, sought.is_in_headline) = (sought.weight * IF_BY_THE_WAY, false);
            }
            let times = sought.times.max(1) as f32;
            sought.weight *= times * (REPEATS + 1.0) / (times + REPEATS);
        }
        question
    }

    /// Whether its first line speaks of tests.
    pub fn is_about_tests(&self) -> bool {
        identifiers(&self.headline).any(|(_, word)| {
            let word = word.to_lowercase();
            matches!(&*word, "test" | "tests" | "tested" | "specs") || word.starts_with("test_")
        })
    }

    fn read(&mut self, line: &str, weight: f32, is_one_word: bool) {
        let (mut previous, mut word_before) = (None, None);
        for (start, identifier) in identifiers(line) {
            let (name, end) = (Name::of(identifier), start + identifier.len());
            let is_small_number = identifier.len() < 3 && identifier.parse::<u8>().is_ok();
            if is_small_number && !is_one_word {
                word_before = None;
                continue;
            }
            for term in &name.parts {
                let position = self.add(*term, weight, true);
                self.pairs.extend(previous.zip(position).filter(|(one, other)| one != other));
                previous = position;
            }
            let (before, after) = (&line[..start], &line[end..]);
            let is_code =
                is_one_word || name.whole.is_some() || is_marked(before, identifier, after);
            let whole = name.whole.and_then(|whole| self.add(whole, weight, true));
            if let Some(position) = whole.or(previous.filter(|_| name.parts.len() == 1)) {
                self.terms[position as usize].is_code |= is_code;
            }
            let is_word = name.whole.is_none() && name.parts.len() == 1;
            if let Some((first, first_end)) = word_before.filter(|_| is_word)
                && matches!(&line[first_end..start], " " | "-" | ".")
                && let Some(joined) = Name::of(&format!("{first}_{identifier}")).whole
            {
                self.add(joined, JOINED * weight, false);
            }
            word_before = is_word.then_some((identifier, end));
            self.note_owner(before, identifier);
        }
    }

    fn note_owner(&mut self, before: &str, member: &str) {
        let owners = [".", "::", "#", "->"].iter().find_map(|it| before.strip_suffix(it));
        let ends_name = |it: char| !it.is_alphanumeric() && it != '_';
        let owner = owners.and_then(|it| it.trim_end_matches(')').rsplit(ends_name).next());
        if let Some(owner) = owner.filter(|it| !it.is_empty()) {
            let name = format!("{owner}.{member}");
            if self.qualified.len() < MOST_QUALIFIED && !self.qualified.contains(&name) {
                self.qualified.push(name);
            }
        }
    }

    fn add(&mut self, term: Term, weight: f32, is_written: bool) -> Option<u16> {
        if !self.positions.contains_key(&term) && self.terms.len() < MOST_TERMS {
            self.positions.insert(term, self.terms.len() as u16);
            self.terms.push(Sought {
                term,
                weight,
                is_in_headline: false,
                is_code: false,
                times: 0,
            });
        }
        let position = *self.positions.get(&term)?;
        let sought = &mut self.terms[position as usize];
        sought.weight = sought.weight.max(weight);
        sought.times += u32::from(is_written);
        sought.is_in_headline |= is_written && weight >= IN_HEADLINE;
        Some(position)
    }
}

fn is_link(word: &str) -> bool {
    word.contains("http://") || word.contains("https://")
}

/// Whether a line outside any fence is code or a frame.
fn is_sample(line: &str) -> bool {
    ["    ", "\t", "at ", ">>>", "  File "].iter().any(|start| line.starts_with(start))
        || line.trim_end().ends_with([';', '{', '}'])
}

/// Whether a plain word is set off as a name: by backticks, a call, a dot or a capital in mid-line.
fn is_marked(before: &str, word: &str, after: &str) -> bool {
    let has_member = after.strip_prefix('.').is_some_and(|it| it.starts_with(char::is_alphabetic));
    before.ends_with(['`', '.', ':', '#'])
        || after.starts_with('`')
        // Not the `fix(parser):` that opens a commit's message.
        || (after.starts_with('(') && !(before.is_empty() && after.contains("):")))
        || after.starts_with("::")
        || has_member
        || (!before.is_empty() && word.starts_with(char::is_uppercase))
}
