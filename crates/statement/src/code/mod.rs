//! Reading code of any language as lines of tokens. Nothing is parsed, so nothing can fail to.

mod annotations;
mod comments;
mod declarations;
pub(crate) mod http_status;
mod numbers;

use self::comments::{Comments, string_length};
pub use self::declarations::declared_names;
pub(crate) use self::numbers::{Number, quantities};
use crate::words::is_letter;
use crate::{TermSet, Terms};

/// No more of a line is read: the rest of a longer one is minified code or data.
const MOST_LINE_BYTES: usize = 2000;

/// A line that holds more than brackets and comments.
#[derive(Debug, Clone)]
pub struct Line {
    /// Its number in the text, from 1.
    pub number: u32,
    /// Its text without its comment.
    pub text: String,
    /// The note's terms that it holds.
    pub terms: TermSet,
    /// Those in the comment above or beside it.
    pub comment_terms: TermSet,
    /// Its tokens with a space on either side of each, without what a formatter changes.
    pub(crate) spelling: String,
    /// The nearest line above that is indented less.
    pub(crate) parent: Option<usize>,
}

impl Line {
    /// Whether it has a sentence for people, which may repeat a value that is set elsewhere.
    pub fn is_message(&self) -> bool {
        strings(&self.text).iter().any(|it| it.split_whitespace().nth(3).is_some())
    }

    pub(crate) fn tokens(&self) -> impl Iterator<Item = &str> {
        self.spelling.split_ascii_whitespace()
    }
}

/// The lines of `text`, which is in the file at `path`, each with the terms that it holds.
pub fn lines(path: &str, text: &str, terms: &Terms) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    let mut open: Vec<(usize, usize)> = Vec::new();
    let (mut comment_terms, mut is_in_head) = (TermSet::default(), false);
    for ((mut text, comment), number) in Comments::of_path(path).split(text).zip(1..) {
        comment_terms |= terms.names_and_words_in(&comment);
        text.truncate(text.floor_char_boundary(MOST_LINE_BYTES).min(text.trim_end().len()));
        let indent = text.len() - text.trim_start().len();
        if text.trim().is_empty() {
            continue;
        }
        open.truncate(open.partition_point(|it| it.0 < indent));
        let parent = open.last().map(|it| it.1);
        let is_parameter = is_in_head;
        is_in_head = opens_parameters(&text)
            || (is_parameter && !text.trim_start().starts_with(')') && !text.ends_with([':', '{']));
        let spelling = spelling(&annotations::without_annotations(path, &text, is_parameter));
        if spelling.trim().is_empty() || spelling == " end " {
            // The bracket that closes a wrapped head leaves its function open.
            let head = lines
                .iter()
                .rposition(|it| it.parent == parent)
                .filter(|_| text.ends_with([':', '{']));
            open.extend(head.map(|at| (indent, at)));
            continue;
        }
        open.push((indent, lines.len()));
        let (terms, comment_terms) = (terms.held_by(&text), std::mem::take(&mut comment_terms));
        lines.push(Line { number, text, terms, comment_terms, spelling, parent });
    }
    lines
}

fn opens_parameters(line: &str) -> bool {
    line.ends_with('(')
        && (line.contains("def ")
            || line.contains("function ")
            || line.ends_with("= (")
            || line.ends_with("async ("))
}

pub(crate) fn spelling(mut text: &str) -> String {
    let mut spelling = String::from(" ");
    let mut string_ends_at = usize::MAX;
    while let Some(letter) = text.chars().next() {
        let is_quoted = text.len() > string_ends_at;
        if !is_quoted && matches!(letter, '"' | '\'') {
            string_ends_at = string_length(text, letter).map_or(usize::MAX, |it| text.len() - it);
        }
        let length = if is_letter(letter) {
            text.find(|it| !is_letter(it)).unwrap_or(text.len())
        } else if ["<=", ">=", "==", "!=", "->", "=>"].iter().any(|it| text.starts_with(it)) {
            2
        } else {
            letter.len_utf8()
        };
        let token;
        (token, text) = text.split_at(length);
        let is_noise = "\"'`".contains(letter)
            || (!is_quoted && ",;(){}[]".contains(letter))
            || (token == ":" && text.is_empty());
        if !letter.is_whitespace() && !is_noise {
            spelling.extend([token, " "]);
        }
    }
    spelling
}

/// What stands between quotation marks in a line.
pub(crate) fn strings(mut line: &str) -> Vec<&str> {
    let mut found = Vec::new();
    while let Some(at) = line.find(['"', '\'']) {
        let length = string_length(&line[at..], char::from(line.as_bytes()[at]));
        found.extend(length.map(|it| &line[at + 1..at + it - 1]));
        line = &line[at + length.unwrap_or(1)..];
    }
    found
}

/// What stands between the parenthesis that `text` starts with and its partner.
pub(crate) fn bracketed(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('(')?;
    let mut depth = 1;
    let end = inside.char_indices().take(MOST_LINE_BYTES).find(|(_, letter)| {
        depth += i32::from(*letter == '(') - i32::from(*letter == ')');
        depth == 0
    })?;
    Some(&inside[..end.0])
}

/// The items of a list of arguments or parameters.
pub(crate) fn items(list: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut previous) = (0, ' ');
    let is_separator = move |letter: char| {
        let is_arrow = letter == '>' && matches!(previous, '-' | '=');
        depth +=
            i32::from("([{<".contains(letter)) - i32::from(")]}>".contains(letter) && !is_arrow);
        previous = letter;
        letter == ',' && depth <= 0
    };
    list.split(is_separator).map(str::trim).filter(|it| !it.is_empty())
}
