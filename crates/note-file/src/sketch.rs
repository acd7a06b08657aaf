//! Enough of some code to weigh a change of it, without its text.
//!
//! Most of its lines are still in today's code, where their hashes find them. A line that differs
//! only by a word of the note, such as a value that it states, is found by trying that word.

use std::collections::{BTreeSet, HashMap};
use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use moorline_statement::Statement;
use moorline_statement::words::is_letter;
use moorline_store::notes::NoteText;
use xxhash_rust::xxh3::xxh3_64;

/// Of longer code, only the lines that the note speaks of are kept.
const MOST_LINES: usize = 48;
/// With more guesses, one would match by chance.
const MOST_GUESSES: usize = 4000;
const LONGEST_GUESSED_LINE: usize = 400;
const PARTIAL: char = '+';
/// Stands for a line that cannot be had.
const UNKNOWN: &str = "an_earlier_line";

/// For each line, 23 bits of a hash and whether it holds any of the note's terms.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Sketch {
    marks: Vec<u32>,
    is_partial: bool,
}

/// Code as far as its sketch tells.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Redrawn {
    /// Its lines.
    pub text: String,
    /// Whether all of them were found.
    pub is_whole: bool,
    /// Whether one that the note speaks of was not.
    pub lacks_a_telling_line: bool,
}

impl Sketch {
    /// The sketch of code that a note is about. It is empty if the note speaks of too much of it.
    pub fn of(source: &str, note: &NoteText) -> Self {
        let terms = Statement::of(&note.title, &note.content).terms;
        let mark = |line: &str| hash(line) | u32::from(!terms.held_by(line).is_empty());
        let mut marks: Vec<u32> = source.lines().map(mark).collect();
        let is_partial = marks.len() > MOST_LINES;
        marks.retain(|mark| !is_partial || mark & 1 == 1);
        if marks.len() > 2 * MOST_LINES { Self::default() } else { Self { marks, is_partial } }
    }

    /// Reads what it displays as. Anything else is the empty one.
    pub fn read(text: &str) -> Self {
        let bytes = URL_SAFE_NO_PAD.decode(text.trim_end_matches(PARTIAL)).unwrap_or_default();
        let marks = bytes.as_chunks().0.iter().map(|[a, b, c]| u32::from_be_bytes([0, *a, *b, *c]));
        Self { marks: marks.take(2 * MOST_LINES).collect(), is_partial: text.ends_with(PARTIAL) }
    }

    /// Whether a file has all of its lines.
    pub fn fits(&self, file: &str) -> bool {
        let hashes: BTreeSet<u32> = file.lines().map(hash).collect();
        self.marks.iter().all(|mark| hashes.contains(&(mark & !1)))
    }

    /// The code that it was made from, by what that is `today`. `None` if it is empty.
    pub fn redraw(&self, today: &str, note: &NoteText) -> Option<Redrawn> {
        self.marks.first()?;
        let lines: Vec<&str> = today.lines().collect();
        let is_marked = |line: &str| self.marks.iter().any(|mark| mark & !1 == hash(line));
        let terms = Statement::of(&note.title, &note.content).terms;
        // Those that the note speaks of are tried first.
        let (spoken, others): (BTreeSet<&str>, BTreeSet<&str>) =
            (lines.iter().filter(|it| !is_marked(it)))
                .partition(|it| !terms.held_by(it).is_empty());
        let new: Vec<&str> = spoken.iter().chain(&others).copied().collect();
        // Each line that may have been, with the one that it has become.
        let mut known: HashMap<u32, (String, &str)> =
            guesses(&new, note).map(|it| (hash(&it.0), it)).collect();
        known.extend(lines.iter().map(|line| (hash(line), ((*line).to_owned(), *line))));
        known.insert(hash(""), (String::new(), ""));
        let found = |mark: &u32| known.get(&(mark & !1));
        let lost: Vec<u32> = self.marks.iter().copied().filter(|it| found(it).is_none()).collect();
        let mut text: Vec<String> = Vec::new();
        if self.is_partial {
            let earlier: HashMap<&str, &String> =
                self.marks.iter().filter_map(found).map(|(was, is)| (*is, was)).collect();
            let unspoken = |line: &str| (!spoken.contains(line)).then(|| line.to_owned());
            text.extend(
                lines
                    .iter()
                    .filter_map(|it| earlier.get(it).copied().cloned().or_else(|| unspoken(it))),
            );
            text.push(UNKNOWN.to_owned());
        } else {
            let mut next = 0;
            for mark in &self.marks {
                // Equal lines may differ in their indent, so each is sought after the last.
                let ahead = lines[next..].iter().position(|line| hash(line) == mark & !1);
                next += ahead.map_or(0, |at| at + 1);
                let line = ahead
                    .map(|_| lines[next - 1].to_owned())
                    .or_else(|| Some(found(mark)?.0.clone()));
                let place = lines.get(next).copied().unwrap_or_default();
                let indent = &place[..place.len() - place.trim_start().len()];
                text.push(line.unwrap_or_else(|| format!("{indent}{UNKNOWN}")));
            }
        }
        Some(Redrawn {
            text: text.join("\n"),
            is_whole: lost.is_empty() && !self.is_partial,
            lacks_a_telling_line: lost.iter().any(|mark| mark & 1 == 1),
        })
    }
}

impl fmt::Display for Sketch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes = self.marks.iter().flat_map(|it| it.to_be_bytes().into_iter().skip(1));
        let partial =
            String::from_iter((self.is_partial && !self.marks.is_empty()).then_some(PARTIAL));
        write!(formatter, "{}{partial}", URL_SAFE_NO_PAD.encode(bytes.collect::<Vec<_>>()))
    }
}

/// 24 bits, of which the last is clear.
fn hash(line: &str) -> u32 {
    xxh3_64(line.replace(char::is_whitespace, "").as_bytes()) as u32 & 0x00ff_fffe
}

/// Each line with one word in place of another: a number for a number, and then the note's names.
fn guesses<'a>(lines: &[&'a str], note: &NoteText) -> impl Iterator<Item = (String, &'a str)> {
    let is_number = |word: &str| word.starts_with(|it: char| it.is_ascii_digit());
    let said = format!("{} {} true false True False", note.title, note.content);
    let digits = said.split(|it: char| !it.is_ascii_digit()).filter(|it| !it.is_empty());
    let small = (0..=12).map(|it| it.to_string());
    let candidates: BTreeSet<String> =
        words(&said).map(|it| it.1).chain(digits).map(Into::into).chain(small).collect();
    let mut guesses = Vec::new();
    for of_numbers in [true, false] {
        for line in lines.iter().filter(|it| it.len() <= LONGEST_GUESSED_LINE) {
            for (at, word) in words(line).filter(|it| is_number(it.1) == of_numbers) {
                let others = candidates.iter().filter(|it| is_number(it) == of_numbers);
                let guess = |other: &String| {
                    ([&line[..at], other, &line[at + word.len()..]].concat(), *line)
                };
                guesses.extend(others.take(MOST_GUESSES - guesses.len()).map(guess));
            }
        }
    }
    guesses.into_iter()
}

/// Names and numbers with their offsets. A number keeps its dots.
fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].find(is_letter)?;
        let is_number = text[start..].starts_with(|it: char| it.is_ascii_digit());
        let length = text[start..].find(|it| !(is_letter(it) || (is_number && it == '.')));
        end = length.map_or(text.len(), |it| start + it);
        Some((start, text[start..end].trim_end_matches('.')))
    })
}
