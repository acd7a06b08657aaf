//! The names, values and words of a note, and which of them some code holds.

use rustc_hash::{FxHashMap, FxHashSet};

use super::denial::Denial;
use super::mentions::{Shape, is_go, shape};
use super::term_set::TermSet;
use super::tokens::{Markup, Token};
use super::values::{value, value_at};
use crate::code::{http_status, quantities, strings};
use crate::quantity::Quantity;
use crate::words::{fold, is_filler, is_letter, stem, subwords, synonyms};

/// As many as a [`TermSet`] holds. Plain words make way for names and values.
const MOST_TERMS: usize = 128;

/// Punctuation by the stem of its name.
const MARKS: [(&str, &str); 9] = [
    ("comma", ","),
    ("semicolon", ";"),
    ("colon", ":"),
    ("newlin", "\\n"),
    ("tab", "\\t"),
    ("slash", "/"),
    ("dash", "-"),
    ("underscor", "_"),
    ("dot", "."),
];

/// What sort of thing a term is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TermKind {
    /// A number, duration, size or version.
    Value,
    /// An identifier, or a word that is marked as code.
    Name,
    /// A word of the prose.
    Word,
}

/// One thing that a note says, by which its lines in the code are found.
#[derive(Debug, Clone)]
pub struct Term {
    /// As the note spells it.
    pub text: String,
    /// What sort of thing it is.
    pub kind: TermKind,
    /// Whether it is said to be absent.
    pub denial: Denial,
    /// Whether it is in backticks or capitals.
    pub(super) is_marked: bool,
    pub(crate) quantity: Option<Quantity>,
    /// A name without its convention, or a word's stem.
    pub(crate) key: String,
}

impl Term {
    /// Whether it is a value that nearly any code holds.
    pub fn is_commonplace(&self) -> bool {
        self.quantity.as_ref().is_some_and(Quantity::is_commonplace)
    }

    /// Whether it is a name or value that the code should hold if the note is true.
    pub fn is_stated(&self) -> bool {
        self.denial == Denial::None
            && self.kind != TermKind::Word
            && !self.is_commonplace()
            && !self.is_english()
    }

    /// Whether it is unlikely to be in some code by chance, or to leave it in a mere rewording.
    pub fn is_distinctive(&self) -> bool {
        match self.kind {
            TermKind::Word => {
                self.is_marked
                    || MARKS.iter().any(|it| it.0 == self.key)
                    || self.text.contains(char::is_numeric)
            }
            _ => !self.is_commonplace() && !self.is_english(),
        }
    }

    /// Whether it is a name that may be only words with a hyphen.
    pub fn is_english(&self) -> bool {
        self.kind == TermKind::Name
            && self.text.contains('-')
            && !self.text.starts_with('-')
            && !self.is_marked
    }

    /// Its first run of digits, by which files can be sifted before they are read.
    pub fn digits(&self) -> String {
        self.text
            .chars()
            .skip_while(|it| !it.is_numeric())
            .take_while(char::is_ascii_digit)
            .collect()
    }

    /// The words of which code that holds this value has one. It often counts in thousandths.
    pub fn spellings(&self) -> Vec<String> {
        let digits = self.digits();
        let (head, tail) =
            digits.split_at(digits.floor_char_boundary(digits.len().saturating_sub(3)));
        let grouped = format!("{head}_{tail}");
        let numbers =
            [&digits, &grouped].map(|it| ["", "000", "_000"].map(|end| format!("{it}{end}")));
        let statuses = digits.parse().into_iter().flat_map(http_status::identifiers);
        numbers.into_iter().flatten().chain(statuses).collect()
    }

    /// Whether it is the number of a common HTTP status.
    pub(crate) fn may_be_status(&self) -> bool {
        self.text.parse().is_ok_and(|code| http_status::identifiers(code).next().is_some())
    }

    /// Whether it is a value with dots, as versions are.
    pub fn is_dotted(&self) -> bool {
        self.kind == TermKind::Value && self.text.contains('.')
    }
}

/// All the terms of a note.
#[derive(Debug, Clone, Default)]
pub struct Terms {
    all: Vec<Term>,
    names: FxHashMap<String, usize>,
    stems: FxHashMap<String, usize>,
    /// How the words and names begin, which spares stemming nearly every word of the code.
    beginnings: FxHashSet<[u8; 3]>,
    values: TermSet,
}

impl Terms {
    pub(super) fn of(tokens: &[Token<'_>], denials: &[Denial]) -> Self {
        let mut all: Vec<Term> = Vec::new();
        let mut places: FxHashMap<(TermKind, String), usize> = FxHashMap::default();
        let mut at = 0;
        while at < tokens.len() {
            let (found, length) = terms_at(tokens, at);
            for term in found {
                let place = *places.entry((term.kind, term.key.clone())).or_insert(all.len());
                if place == all.len() {
                    all.push(term);
                }
                all[place].denial = all[place].denial.max(denials[at]);
            }
            at += length;
        }
        if all.len() > MOST_TERMS {
            all.sort_by_key(|it| it.kind == TermKind::Word);
            all.truncate(MOST_TERMS);
        }
        let mut terms = Self::default();
        for (at, term) in all.iter().enumerate() {
            match term.kind {
                TermKind::Value => terms.values |= TermSet::of(at),
                TermKind::Name => drop(terms.names.insert(term.key.clone(), at)),
                TermKind::Word => drop(terms.stems.insert(term.key.clone(), at)),
            }
            let spellings = synonyms(&term.key).iter().copied().chain([&*term.key, &*term.text]);
            terms.beginnings.extend(spellings.map(beginning));
        }
        Self { all, ..terms }
    }

    /// The term at a place of a [`TermSet`].
    pub fn get(&self, at: usize) -> &Term {
        &self.all[at]
    }

    /// Those that pass a test.
    pub fn select(&self, test: impl Fn(&Term) -> bool) -> TermSet {
        self.all.iter().enumerate().filter(|it| test(it.1)).map(|it| TermSet::of(it.0)).collect()
    }

    /// Those of one kind.
    pub fn of_kind(&self, kind: TermKind) -> TermSet {
        self.select(|it| it.kind == kind)
    }

    /// Those that some code holds.
    pub fn held_by(&self, code: &str) -> TermSet {
        code.lines()
            .map(|line| self.names_and_words_in(line) | self.values_in(line) | self.marks_in(line))
            .collect()
    }

    pub(crate) fn names_and_words_in(&self, text: &str) -> TermSet {
        let mut held = TermSet::default();
        let may_match = |word: &&str| self.beginnings.contains(&beginning(word));
        for run in text.split(|it| !is_letter(it) && it != '-').filter(|it| !it.is_empty()) {
            let parts = run.contains('-').then(|| run.split('-')).into_iter().flatten();
            for name in parts.chain([run]).filter(may_match).map(fold) {
                held |= self.names.get(&name).map(|at| TermSet::of(*at)).unwrap_or_default();
                // Prose says "timeout" and "base64" where code says `timeOut` and `Base64`.
                held |= self.stems.get(&name).map(|at| TermSet::of(*at)).unwrap_or_default();
            }
            for word in subwords(run).filter(may_match) {
                let at = self.stems.get(&stem(&word.to_lowercase()));
                held |= at.map(|at| TermSet::of(*at)).unwrap_or_default();
            }
        }
        held
    }

    /// The words and names that are all of some string in a line, as `"localhost"` is.
    pub fn quoted_in(&self, line: &str) -> TermSet {
        let quoted = strings(line).into_iter().filter(|it| it.len() > 2 && it.len() < 64).map(fold);
        let places =
            quoted.filter_map(|it| self.names.get(&it).or_else(|| self.stems.get(&stem(&it))));
        places.map(|at| TermSet::of(*at)).collect()
    }

    /// The separators that a note calls by their names: "joined by a comma".
    fn marks_in(&self, line: &str) -> TermSet {
        let marks = MARKS.iter().filter_map(|(word, mark)| Some((*self.stems.get(*word)?, mark)));
        let is_separator = |text: &&str| {
            text.len() <= 4
                && !text
                    .replace('\\', "")
                    .contains(|it: char| it.is_alphanumeric() && !"nrt".contains(it))
        };
        let held = marks.filter(|(_, mark)| {
            strings(line).iter().copied().filter(is_separator).any(|it| it.contains(*mark))
        });
        held.map(|it| TermSet::of(it.0)).collect()
    }

    fn values_in(&self, line: &str) -> TermSet {
        if self.values.is_empty() {
            return TermSet::default();
        }
        quantities(line).iter().map(|it| self.describing(&it.quantity)).collect()
    }

    /// The values that are true of one in the code.
    pub(crate) fn describing(&self, code: &Quantity) -> TermSet {
        let describes =
            |at: &usize| self.all[*at].quantity.as_ref().is_some_and(|it| it.describes(code));
        self.values.places().filter(describes).map(TermSet::of).collect()
    }
}

fn beginning(word: &str) -> [u8; 3] {
    let mut letters = word.bytes().filter(|it| !matches!(it, b'_' | b'$' | b'-' | b'@'));
    std::array::from_fn(|_| letters.next().unwrap_or(0).to_ascii_lowercase())
}

/// The terms that start at a token, and how many tokens they take.
fn terms_at(tokens: &[Token<'_>], at: usize) -> (Vec<Term>, usize) {
    if let Some((term, length)) = value_at(tokens, at) {
        return (vec![term], length);
    }
    let token = &tokens[at];
    let term = |text: &str, kind, key| Term {
        text: text.to_owned(),
        kind,
        denial: Denial::None,
        is_marked: token.markup != Markup::Prose,
        quantity: None,
        key,
    };
    let name = |text: &str| term(text, TermKind::Name, fold(text));
    let words = |text: &str| -> Vec<Term> {
        let words = text.split(['-', '/']).map(str::to_lowercase);
        let words =
            words.filter(|it| (!is_filler(it) || is_go(token)) && it.chars().all(is_letter));
        let is_acronym = text.len() > 2 && !text.contains(char::is_lowercase);
        let word = |it: String| Term {
            is_marked: is_acronym || token.markup != Markup::Prose,
            ..term(&it, TermKind::Word, stem(&it))
        };
        words.map(word).collect()
    };
    let is_marked = token.markup == Markup::Code || token.is_in_quotes();
    let pieces = || token.text.split(|it| !is_letter(it) && it != '-').filter(|it| it.len() > 1);
    let mut terms = match shape(token) {
        Some(Shape::Flag) => vec![name(token.text)],
        // A file's name is no word of its text.
        Some(Shape::Name) if is_file_name(token.text) => Vec::new(),
        // A route, or a path of the system.
        Some(Shape::Path) if token.text.starts_with('/') && !is_file_name(token.text) => {
            pieces().map(name).collect()
        }
        Some(Shape::Path) if is_file_name(token.text) || token.text.matches('/').count() > 1 => {
            token
                .text
                .split_once("::")
                .map(|it| name(it.1.rsplit('.').next().unwrap_or(it.1)))
                .into_iter()
                .collect()
        }
        Some(Shape::Name) => pieces().map(name).collect(),
        Some(Shape::Path) if token.markup != Markup::Prose => pieces().map(name).collect(),
        Some(Shape::Hyphenated) if token.markup != Markup::Prose || is_marked => {
            vec![name(token.text)]
        }
        Some(Shape::Hyphenated) => {
            words(token.text).into_iter().chain([name(token.text)]).collect()
        }
        _ if is_marked => vec![name(token.text)],
        _ => words(token.text),
    };
    if token.text.contains('-') && !token.text.contains('/') {
        // "30-60", "draft-2020-12" and "10-minute" hold values.
        let numbers = token.text.split('-').filter(|_| token.text.starts_with(char::is_numeric));
        terms.extend(numbers.filter_map(|it| Some(value(it, Quantity::parse(it)?))));
    }
    terms.retain(|it| !it.key.is_empty());
    (terms, 1)
}

pub(super) fn is_file_name(text: &str) -> bool {
    const ENDINGS: &str = "py js ts tsx jsx mjs cjs rs go java kt kts rb php cs c h cc cpp hpp swift \
        scala dart ex exs lua sh sql tf vue svelte toml yaml yml json xml ini cfg md rst txt gradle \
        properties lock mod gemspec csproj proto html css";
    let file = text.split([':', '#']).next().unwrap_or(text);
    file.rsplit_once('.').is_some_and(|(_, ending)| ENDINGS.split(' ').any(|it| it == ending))
}
