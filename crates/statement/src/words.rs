//! Words, as prose and identifiers share them.

use rust_stemmers::{Algorithm, Stemmer};

/// English that says nothing of any particular code.
const FILLER: &str = " a about above across actually add after again against all almost along already also \
always am among an and another any anything are around as at available away back be because been before behind being \
below between both but by call called calling calls can cannot case cases code come comes could currently did do does \
doing done down during each either else end even ever every everything exist exists far few for from \
function functions further get gets give given gives go goes going gone got had has have having he help her here him \
his how however i if in inside instead into is it its itself just keep keeps kept know later least leave leaves \
less let lets like likely live lives look looks made make makes many may me mean means method methods might more most \
much must my need needed needs neither never new no nor not note nothing now of off often on once one ones only onto or \
other others otherwise our out outside over own per plain put rather really remember right run runs same see seen sees \
self set sets several she should simply since so some something still such sure take taken takes than that the their \
them themselves then there these they thing things this those though through thus time times to together too two under \
unless unlike until up upon us use used uses using very via want wants was way we well were what whatever when whenever \
where whether which while who whole whose why will with within without work works would yet you your yourself ";

/// Words that prose and code spell differently for one thing. The first of each row stands for it.
const SYNONYMS: [&[&str]; 23] = [
    &[
        "throw", "throws", "thrown", "throwing", "raise", "raises", "raised", "raising", "panic",
        "panics", "bail",
    ],
    &["error", "errors", "err", "exception", "exceptions", "exc"],
    &["catch", "catches", "caught", "rescue", "rescues", "rescued", "swallows", "swallowed"],
    &["max", "maximum"],
    &["min", "minimum"],
    &["dir", "dirs", "directory", "directories", "folder", "folders"],
    &["env", "environ", "environment", "getenv"],
    &["config", "cfg", "conf", "configuration"],
    &["arg", "args", "argument", "arguments", "param", "params", "parameter", "parameters"],
    &["length", "len"],
    &["message", "messages", "msg"],
    &["repo", "repos", "repository", "repositories"],
    &["dependency", "dependencies", "dep", "deps"],
    &["database", "db"],
    &["request", "requests", "req"],
    &["response", "responses", "resp"],
    &["context", "ctx"],
    &["option", "options", "opt", "opts"],
    &["command", "commands", "cmd"],
    &["lower", "lowercase", "lowercases", "lowercased", "downcase"],
    &["upper", "uppercase", "uppercases", "uppercased", "upcase"],
    &["null", "nil", "none", "undefined"],
    &["string", "strings", "str"],
];

/// Whether a character may be part of an identifier. Scripts that are written without spaces are
/// not, so that a name stands out of a sentence in them.
pub fn is_letter(letter: char) -> bool {
    matches!(letter, '_' | '$') || (letter.is_alphanumeric() && letter < '\u{e00}')
}

pub(crate) fn is_filler(lowercase: &str) -> bool {
    lowercase.len() < 2
        || FILLER.match_indices(lowercase).any(|(at, _)| {
            FILLER[..at].ends_with(' ') && FILLER[at + lowercase.len()..].starts_with(' ')
        })
}

/// The words of an identifier: `parseHTTPDate2` has `parse`, `HTTP`, `Date` and `2`.
pub fn subwords(name: &str) -> impl Iterator<Item = &str> {
    name.split(|it: char| !it.is_alphanumeric()).flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let mut letters = rest.char_indices().peekable();
            let mut previous = letters.next()?.1;
            let mut end = rest.len();
            while let Some((at, letter)) = letters.next() {
                let opens_word = letter.is_uppercase()
                    && (!previous.is_uppercase()
                        || letters.peek().is_some_and(|next| next.1.is_lowercase()));
                if opens_word || letter.is_numeric() != previous.is_numeric() {
                    end = at;
                    break;
                }
                previous = letter;
            }
            let word;
            (word, rest) = rest.split_at(end);
            Some(word)
        })
    })
}

/// What is left of a word without its inflection.
pub(crate) fn stem(lowercase: &str) -> String {
    match SYNONYMS.iter().find(|row| row.contains(&lowercase)) {
        Some(row) => row[0].to_owned(),
        None => Stemmer::create(Algorithm::English).stem(lowercase).into_owned(),
    }
}

/// The spellings that have this stem and need not begin like it.
pub(crate) fn synonyms(stem: &str) -> &'static [&'static str] {
    SYNONYMS.iter().find(|row| row[0] == stem).copied().unwrap_or_default()
}

/// A name without its convention, so that `--dry-run`, `dry_run` and `dryRun` are one.
pub fn fold(name: &str) -> String {
    name.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Where `word` stands in `text` with no letter on either side.
pub fn occurrences<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = usize> + 't {
    text.match_indices(word).map(|(at, _)| at).filter(move |at| {
        !text[..*at].ends_with(is_letter) && !text[at + word.len()..].starts_with(is_letter)
    })
}
