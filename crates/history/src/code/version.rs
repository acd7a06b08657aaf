//! One version of a file, parsed no further than a question needs.

use std::cell::OnceCell;
use std::rc::Rc;

use moorline_syntax::{FileRecord, Language, Token};
use xxhash_rust::xxh3::xxh3_64;

use super::Difference;

/// A larger file is known only by its id.
pub(crate) const MOST_BYTES: u64 = 4 << 20;
/// How many lines that are not blank on either side show that a symbol still ends where it did.
const NEIGHBOURS: usize = 2;

/// A token, a word or an operator.
#[derive(Clone, Copy)]
pub(crate) struct Unit<'a> {
    pub(crate) text: &'a str,
    pub(crate) hash: u64,
    pub(crate) lines: (u32, u32),
}

impl<'a> Unit<'a> {
    fn new(text: &'a str, lines: (u32, u32)) -> Self {
        Self { text, hash: xxh3_64(text.as_bytes()), lines }
    }

    pub(crate) fn is_word(&self) -> bool {
        self.text.contains(char::is_alphanumeric)
    }
}

pub(crate) struct Version {
    /// Git's id of the content; empty for what is on disk.
    pub(crate) id: String,
    pub(crate) path: String,
    /// With `\n` after every line. `None` if it is binary or too large.
    text: Option<String>,
    line_starts: Vec<usize>,
    record: OnceCell<Option<FileRecord>>,
    tokens: OnceCell<Option<Vec<Token<'static>>>>,
}

impl Version {
    pub(crate) fn new(id: String, path: &str, bytes: &[u8]) -> Rc<Self> {
        let text = (bytes.len() as u64 <= MOST_BYTES).then(|| moorline_formats::decode(bytes).ok());
        let text = text.flatten().map(|text| {
            let mut text = text.replace("\r\n", "\n");
            text.extend((!text.is_empty() && !text.ends_with('\n')).then_some('\n'));
            text
        });
        let ends = text.as_deref().unwrap_or_default().match_indices('\n').map(|(at, _)| at + 1);
        let line_starts = std::iter::once(0).chain(ends).collect();
        let (record, tokens) = Default::default();
        Rc::new(Self { id, path: path.to_owned(), text, line_starts, record, tokens })
    }

    pub(crate) fn text(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.text.as_ref().is_some_and(String::is_empty)
    }

    pub(crate) fn line_count(&self) -> u32 {
        self.line_starts.len() as u32 - 1
    }

    pub(crate) fn excerpt(&self, (first, last): (u32, u32)) -> &str {
        let start = |line: u32| self.line_starts[line.min(self.line_count()) as usize];
        self.text().get(start(first.saturating_sub(1))..start(last)).unwrap_or_default()
    }

    /// The first line of each place where some whole lines stand.
    pub(super) fn lines_where(&self, lines: &str) -> impl Iterator<Item = u32> {
        let found = self.text().match_indices(lines);
        found.filter_map(|(at, _)| Some(self.line_starts.binary_search(&at).ok()? as u32 + 1))
    }

    pub(super) fn with_neighbours(&self, (first, last): (u32, u32)) -> (u32, u32) {
        let is_filled = |line: &u32| !self.excerpt((*line, *line)).trim().is_empty();
        let above = (1..first).rev().filter(is_filled).nth(NEIGHBOURS - 1);
        let below = (last + 1..=self.line_count()).filter(is_filled).nth(NEIGHBOURS - 1);
        (above.unwrap_or(1), below.unwrap_or(self.line_count()))
    }

    /// A hash of each line, blind to white space.
    pub(crate) fn line_hashes(&self) -> Vec<u64> {
        let mut bare = Vec::new();
        let hash = |line: &str| {
            bare.clear();
            bare.extend(line.bytes().filter(|it| !it.is_ascii_whitespace()));
            xxh3_64(&bare)
        };
        self.text().lines().map(hash).collect()
    }

    pub(super) fn record(&self) -> Option<&FileRecord> {
        let parse = || moorline_syntax::extract(&self.path, self.text.as_ref()?).ok();
        self.record.get_or_init(parse).as_ref()
    }

    /// The tokens that touch some lines, if the language has a grammar.
    pub(super) fn tokens(&self, (first, last): (u32, u32)) -> Option<Vec<Unit<'_>>> {
        let parse = || moorline_syntax::tokens(&self.path, self.text.as_ref()?).ok();
        let tokens = self.tokens.get_or_init(parse).as_ref()?.iter();
        let within = tokens.filter(|it| it.line <= last && first <= it.end_line);
        Some(within.map(|it| Unit::new(&it.text, (it.line, it.end_line))).collect())
    }

    /// The words and signs of some lines, read without a grammar.
    pub(super) fn all_words(&self, lines: (u32, u32)) -> Vec<Unit<'_>> {
        self.words_of(lines, |line| line)
    }

    /// The same without comments, and without the signs that formatters add and drop.
    pub(super) fn code_words(&self, lines: (u32, u32)) -> Vec<Unit<'_>> {
        let mark = Language::of_path(&self.path).map(comment_mark);
        let mut words =
            self.words_of(lines, |line| mark.map_or(line, |it| without_comment(line, it)));
        words.retain(|it| !matches!(it.text, "," | ";" | "(" | ")" | "\"" | "'" | "\\"));
        words
    }

    fn words_of(&self, lines: (u32, u32), part: impl Fn(&str) -> &str) -> Vec<Unit<'_>> {
        let is_letter = |it: char| it.is_alphanumeric() || it == '_';
        let mut units = Vec::new();
        for (number, line) in (lines.0..).zip(self.excerpt(lines).lines()) {
            let mut rest = part(line).trim_start();
            while let Some(first) = rest.chars().next() {
                let word = rest.find(|it| !is_letter(it)).unwrap_or(rest.len());
                let (text, after) = rest.split_at(word.max(first.len_utf8()));
                units.push(Unit::new(text, (number, number)));
                rest = after.trim_start();
            }
        }
        units
    }

    /// How two whole files differ.
    pub(super) fn difference(&self, other: &Self) -> Difference {
        match (&self.text, &other.text) {
            (Some(ours), Some(theirs)) if ours == theirs => return Difference::None,
            (Some(_), Some(_)) => {}
            _ if self.id == other.id => return Difference::None,
            _ => return Difference::Tokens,
        }
        let (ours, theirs) = self.differing_lines(other);
        // Formatters keep the names, so most changes show without parsing.
        let is_same = self.names(ours) == other.names(theirs)
            && if let Some((ours, theirs)) = self.record().zip(other.record()) {
                ours.fingerprint() == theirs.fingerprint()
            } else {
                are_alike(&self.all_words(ours), &other.all_words(theirs))
            };
        if is_same { Difference::Layout } else { Difference::Tokens }
    }

    /// The same as far as it shows without a grammar.
    pub(crate) fn difference_in_words(&self, other: &Self) -> Difference {
        let (ours, theirs) = self.differing_lines(other);
        let is_same = are_alike(&self.code_words(ours), &other.code_words(theirs));
        if is_same { Difference::Layout } else { Difference::Tokens }
    }

    /// The lines of each between the beginning and the end that they have in common.
    fn differing_lines(&self, other: &Self) -> ((u32, u32), (u32, u32)) {
        let (ours, theirs) = (self.text().lines(), other.text().lines());
        let head = ours.clone().zip(theirs.clone()).take_while(|(a, b)| a == b).count() as u32;
        let tail = ours.rev().zip(theirs.rev()).take_while(|(a, b)| a == b).count() as u32;
        let tail = tail.min(self.line_count().min(other.line_count()) - head);
        ((head + 1, self.line_count() - tail), (head + 1, other.line_count() - tail))
    }

    /// Sorted, and without numbers and string prefixes, which formatters respell.
    fn names(&self, lines: (u32, u32)) -> Vec<u64> {
        let is_name = |it: &Unit<'_>| it.text.len() > 2 && it.text.starts_with(char::is_alphabetic);
        let mut names: Vec<u64> =
            self.code_words(lines).into_iter().filter(is_name).map(|it| it.hash).collect();
        names.sort_unstable();
        names.dedup();
        names
    }
}

fn are_alike(ours: &[Unit<'_>], theirs: &[Unit<'_>]) -> bool {
    ours.iter().map(|it| it.hash).eq(theirs.iter().map(|it| it.hash))
}

fn comment_mark(language: Language) -> &'static str {
    match language.name() {
        "python" | "ruby" | "shell" | "elixir" | "hcl" => "#",
        "lua" | "sql" => "--",
        _ if language.is_config() => "#",
        _ => "//",
    }
}

/// A guess from the line alone, which is enough to compare two versions.
fn without_comment<'a>(line: &'a str, mark: &str) -> &'a str {
    let bare = line.trim();
    let is_in_block =
        mark == "//" && (bare == "*" || ["/*", "* ", "*/"].iter().any(|it| bare.starts_with(it)));
    if is_in_block || bare.starts_with(mark) {
        return "";
    }
    let is_apart =
        |at: &usize| line[..*at].ends_with(' ') && line[at + mark.len()..].starts_with(' ');
    line.match_indices(mark).map(|(at, _)| at).find(is_apart).map_or(line, |at| &line[..at])
}
