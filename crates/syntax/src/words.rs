//! The words of any text, by which a name is found where no syntax tree explains it.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// Longer runs of letters are encoded data.
const LONGEST: usize = 128;
/// What shows that a line holds expressions, as a template's does.
const CODE_MARKS: [&str; 9] = ["{{", "{%", "${", "#{", "<%", "<?", "$(", "\\(", "=\""];

/// The hash of a run of letters, digits and underscores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Word(pub u32);

impl Word {
    /// The word that stands wherever `name` does: `valid` for `valid?`, `count` for `#count`.
    pub fn of(name: &str) -> Self {
        Self(xxh3_64(longest(name).1.as_bytes()) as u32)
    }
}

/// The longest word of a name, with its offset.
pub(crate) fn longest(name: &str) -> (usize, &str) {
    words(name).max_by_key(|(_, word)| word.len()).unwrap_or((0, name))
}

/// The words of `text` that could be names, each with its offset.
pub fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let runs = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    runs.filter(|run| run.len() <= LONGEST && run.starts_with(|c: char| !c.is_ascii_digit()))
        .map(move |run| (run.as_ptr().addr() - text.as_ptr().addr(), run))
}

/// The same for one line of a string or of markup, without the ordinary words of a sentence
/// or a path.
pub fn words_outside_prose(line: &str) -> impl Iterator<Item = (usize, &str)> {
    let has_code = CODE_MARKS.iter().any(|mark| line.contains(mark));
    words(line).filter(move |&(at, word)| {
        let (before, after) = (&line[..at], &line[at + word.len()..]);
        has_code
            || is_compound(word)
            || !(is_in_sentence(before, after) || is_in_path(before, after))
    })
}

/// Whether a name is spelt as only code is: `net_price`, `netPrice`.
pub fn is_compound(name: &str) -> bool {
    let has_inner_capital = name.chars().skip(1).any(char::is_uppercase);
    name.contains('_') || has_inner_capital && name.contains(char::is_lowercase)
}

/// Whether a word between these two has another beside it, and is neither called nor qualified.
fn is_in_sentence(before: &str, after: &str) -> bool {
    let follows = before.strip_suffix(' ').is_some_and(|it| it.ends_with(char::is_alphabetic));
    let precedes = after.strip_prefix(' ').is_some_and(|it| it.starts_with(char::is_alphabetic));
    (follows || precedes) && !before.ends_with(['.', ':', '#']) && !after.starts_with('(')
}

/// Whether a word between these two is a folder, a file or a part of an address.
fn is_in_path(before: &str, after: &str) -> bool {
    before.ends_with('/') || after.starts_with('/') && !before.ends_with(['.', ':', '#'])
}
