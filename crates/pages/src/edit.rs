//! Which sentences an edit may have broken. Most edits can break none, and then no page is parsed.

use moorline_statement::declared_names;
use moorline_statement::words::is_letter;
use moorline_syntax::Language;
use moorline_tree::file_name;
use rustc_hash::FxHashSet;

use crate::page::Sentence;
use crate::today::opens_comment;

/// The words that an edit has put in doubt, in lower case.
#[derive(Default)]
pub(crate) struct Edit {
    names: FxHashSet<String>,
    numbers: FxHashSet<String>,
    /// The words of the file and its path. A number is this file's only beside one of them.
    own: FxHashSet<String>,
}

impl Edit {
    pub(crate) fn of(path: &str, before: &str, after: &str) -> Self {
        let is_source = Language::of_path(path).is_some_and(|it| !it.is_config());
        let kept_lines: FxHashSet<&str> = after.lines().map(str::trim).collect();
        let in_code = after.lines().filter(|it| !opens_comment(it.trim_start()));
        let kept_words: FxHashSet<&str> = in_code.clone().flat_map(words).collect();
        let kept_strings: FxHashSet<&str> = in_code.flat_map(strings).collect();
        let mut edit = Self::default();
        for line in before.lines().filter(|it| !kept_lines.contains(it.trim())) {
            let (numbers, names): (Vec<_>, Vec<_>) =
                words(line).partition(|it| it.starts_with(char::is_numeric));
            // That a line of source no longer uses a name takes nothing from the name.
            let lost = names.into_iter().filter(|it| !is_source || !kept_words.contains(it));
            let reworded = strings(line).filter(|it| !kept_strings.contains(it));
            let doubted = declared_names(line).chain(reworded).flat_map(words).chain(lost);
            edit.names.extend(doubted.map(str::to_lowercase));
            edit.numbers.extend(numbers.into_iter().map(str::to_lowercase));
        }
        if after.is_empty() && !before.is_empty() {
            edit.names.extend(words(file_name(path)).map(str::to_lowercase));
        }
        if !edit.numbers.is_empty() {
            edit.own = words(before).chain(words(path)).map(str::to_lowercase).collect();
        }
        edit
    }

    pub(crate) fn is_harmless(&self) -> bool {
        self.names.is_empty() && self.numbers.is_empty()
    }

    /// Whether a page's text is worth parsing.
    pub(crate) fn may_concern(&self, text: &str) -> bool {
        words(&text.to_lowercase()).any(|it| self.names.contains(it) || self.numbers.contains(it))
    }

    pub(crate) fn concerns(&self, sentence: &Sentence) -> bool {
        let names = |among: &FxHashSet<String>| {
            let mut all = sentence.references.iter().flat_map(|it| words(&it.text));
            all.any(|it| among.contains(&it.to_lowercase()))
        };
        let has_number =
            || words(&sentence.note).any(|it| self.numbers.contains(&it.to_lowercase()));
        names(&self.names) || (has_number() && names(&self.own))
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it| !is_letter(it)).filter(|it| !it.is_empty())
}

fn strings(line: &str) -> impl Iterator<Item = &str> {
    line.split(['"', '\'', '`']).skip(1).step_by(2)
}
