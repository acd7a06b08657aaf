//! A note's text as a row of words, names and numbers.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

use crate::words::is_letter;

/// How the author set a token apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Markup {
    Prose,
    /// It is all that stands between two backticks, apart from arguments.
    Code,
    /// It is one of several in backticks, or in a fenced block.
    Snippet,
}

/// A word, name, path, flag or number.
#[derive(Debug, Clone)]
pub(crate) struct Token<'t> {
    pub(crate) text: &'t str,
    pub(crate) lowercase: String,
    pub(crate) markup: Markup,
    /// The text between the token before it and this one.
    pub(crate) gap: &'t str,
    /// All the text after it.
    pub(crate) rest: &'t str,
    pub(crate) opens_sentence: bool,
    pub(crate) opens_clause: bool,
}

impl<'t> Token<'t> {
    /// What stands between the parentheses that follow it at once.
    pub(crate) fn arguments(&self) -> Option<&'t str> {
        let inside = crate::code::bracketed(self.rest)?;
        // "file(s)" is no call.
        (self.markup != Markup::Prose || inside != "s").then_some(inside)
    }

    /// Whether it stands alone between quotation marks.
    pub(crate) fn is_in_quotes(&self) -> bool {
        self.gap.ends_with(['"', '\'', '“', '‘']) && self.rest.starts_with(['"', '\'', '”', '’'])
    }

    pub(crate) fn is_any(&self, words: &str) -> bool {
        self.markup == Markup::Prose && words.split(' ').any(|it| it == self.lowercase)
    }
}

/// What stands between backticks in Markdown, outside fenced blocks.
pub fn code_spans(text: &str) -> impl Iterator<Item = &str> {
    let spans = Parser::new(text).into_offset_iter().filter(|it| matches!(it.0, Event::Code(_)));
    spans.map(|(_, range)| text[range].trim_matches('`').trim())
}

pub(super) fn split(text: &str) -> Vec<Token<'_>> {
    let is_code =
        |event: &Event<'_>| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)));
    let code: Vec<Range<usize>> =
        Parser::new(text).into_offset_iter().filter(|it| is_code(&it.0)).map(|it| it.1).collect();
    let (mut tokens, mut end) = (Vec::new(), 0);
    for range in runs(text) {
        let span = code.get(code.partition_point(|it| it.end <= range.start));
        let span = span.filter(|it| it.start <= range.start).map(|it| &text[it.clone()]);
        let (word, gap, rest) = (&text[range.clone()], &text[end..range.start], &text[range.end..]);
        let markup = match span.map(|it| it.trim_matches('`').trim()) {
            None => Markup::Prose,
            Some(span) if is_alone(word, span) => Markup::Code,
            Some(_) => Markup::Snippet,
        };
        let is_inside_code = span.is_some() && !gap.contains('`');
        let has_stop = gap.contains(['.', '!', '?', '。']) && gap.contains(char::is_whitespace);
        let opens_sentence = end == 0 || (!is_inside_code && (has_stop || gap.contains('\n')));
        let opens_clause =
            opens_sentence || (!is_inside_code && gap.contains([',', ';', ':', '—', '–']));
        let lowercase = word.to_lowercase().replace('’', "'");
        tokens.push(Token {
            text: word,
            lowercase,
            markup,
            gap,
            rest,
            opens_sentence,
            opens_clause,
        });
        end = range.end;
    }
    tokens
}

fn is_alone(word: &str, span: &str) -> bool {
    let after = span.trim_start_matches([':', '#', '@', '&', '<', '.']);
    let after = span.strip_prefix(word).or_else(|| after.strip_prefix(word));
    after.is_some_and(|it| it.len() <= 1 || (it.starts_with('(') && it.ends_with(')')))
}

/// The runs of characters that may make up one name or path, without the punctuation around them.
fn runs(text: &str) -> Vec<Range<usize>> {
    let mut runs = Vec::new();
    let mut start = None;
    for (at, letter) in text.char_indices().chain([(text.len(), ' ')]) {
        let (before, after) = (&text[..at], text.get(at + letter.len_utf8()..).unwrap_or_default());
        let is_digit = |it: char| it.is_ascii_digit();
        let belongs = match letter {
            '.' | '/' | '\\' | ':' | '#' | '-' | '~' | '^' | '%' => true,
            // A scope, as in `@types/node`, and not the version in `pnpm@10`.
            '@' => start.is_none() || before.ends_with('/'),
            '>' => before.ends_with('-') && after.starts_with(is_letter),
            '\'' | '’' => {
                before.ends_with(char::is_alphabetic) && after.starts_with(char::is_alphabetic)
            }
            ',' => {
                before.ends_with(is_digit)
                    && after.chars().take_while(|it| is_digit(*it)).count() == 3
            }
            _ => is_letter(letter),
        };
        match (belongs, start) {
            (true, None) => start = Some(at),
            (false, Some(first)) => {
                runs.extend(trimmed(text, first..at));
                start = None;
            }
            _ => {}
        }
    }
    runs
}

fn trimmed(text: &str, run: Range<usize>) -> Option<Range<usize>> {
    let word = text[run.clone()].trim_end_matches(['.', ':', '#', '-', '~', '^', '\\']);
    let word = word.strip_suffix("'s").or_else(|| word.strip_suffix("’s")).unwrap_or(word);
    let end = run.start + word.len();
    let word = word.trim_start_matches([':', '#', '%', '\\']);
    let word = word.strip_prefix("...").or_else(|| word.strip_prefix("->")).unwrap_or(word);
    word.contains(char::is_alphanumeric).then_some(end - word.len()..end)
}
