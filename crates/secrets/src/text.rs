//! Small steps through text.

use std::ops::Range;

/// Whether `word` is one of the space-separated words of `list`, in any case.
pub(crate) fn is_in(list: &str, word: &str) -> bool {
    list.as_bytes().split(|byte| *byte == b' ').any(|it| it.eq_ignore_ascii_case(word.as_bytes()))
}

/// The first two bytes of the words of some lists, which rule most other words out at little cost.
pub(crate) struct Starts([u128; 128]);

impl Starts {
    pub(crate) fn of<'l>(lists: impl IntoIterator<Item = &'l str>) -> Self {
        let mut starts = [0; 128];
        for word in lists.into_iter().flat_map(|list| list.split(' ')) {
            if let Some((first, second)) = Self::place(word) {
                starts[first] |= second;
            }
        }
        Self(starts)
    }

    fn place(word: &str) -> Option<(usize, u128)> {
        let [first, second] =
            word.as_bytes().first_chunk()?.map(|it| it.to_ascii_lowercase() & 127);
        Some((first.into(), 1 << second))
    }

    pub(crate) fn admit(&self, word: &str) -> bool {
        Self::place(word).is_some_and(|(first, second)| self.0[first] & second != 0)
    }
}

pub(crate) fn starts_with_any_case(text: &str, start: &str) -> bool {
    text.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start))
}

pub(crate) fn ends_with_any_case(text: &str, end: &str) -> bool {
    let tail = text.len().checked_sub(end.len()).and_then(|at| text.get(at..));
    tail.is_some_and(|it| it.eq_ignore_ascii_case(end))
}

/// Where `part`, which is a slice of `text`, lies in it.
pub(crate) fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// What follows `part`, which is a slice of `text`.
pub(crate) fn after<'t>(text: &'t str, part: &str) -> &'t str {
    &text[range_in(text, part).end..]
}

/// At most the first `bytes`.
pub(crate) fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// At most the last `bytes`.
pub(crate) fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

/// The start of `text` whose characters pass, and the rest.
pub(crate) fn span(text: &str, passes: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|letter| !passes(letter)).unwrap_or(text.len()))
}

pub(crate) fn first_line(text: &str) -> &str {
    span(text, |letter| !matches!(letter, '\n' | '\r')).0
}

pub(crate) fn last_line(text: &str) -> &str {
    text.rsplit('\n').next().unwrap_or(text)
}

pub(crate) fn skip_blanks(text: &str) -> &str {
    text.trim_start_matches([' ', '\t', '\u{a0}'])
}

/// The same across line ends.
pub(crate) fn skip_space(text: &str) -> &str {
    &text[span(head(text, 200), char::is_whitespace).0.len()..]
}

pub(crate) fn indentation(line: &str) -> usize {
    line.len() - skip_blanks(line).len()
}

pub(crate) fn is_name_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// Whether it is written like `DB_PASSWORD`.
pub(crate) fn is_upper_case(name: &str) -> bool {
    !name.contains(|it: char| it.is_ascii_lowercase())
}

/// The runs of letters and of digits in `text`, cut also where camel case starts a word.
pub(crate) fn pieces(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    let run = |from: usize, passes: fn(&u8) -> bool| {
        from + bytes[from..].iter().take_while(|byte| passes(byte)).count()
    };
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = run(end, |byte| !byte.is_ascii_alphanumeric());
        let capitals = run(start, u8::is_ascii_uppercase);
        end = match capitals - start {
            0 if bytes.get(start)?.is_ascii_digit() => run(start, u8::is_ascii_digit),
            0 | 1 => run(capitals, u8::is_ascii_lowercase),
            _ => capitals - usize::from(bytes.get(capitals).is_some_and(u8::is_ascii_lowercase)),
        };
        Some(&text[start..end])
    })
}

pub(crate) fn is_number(piece: &str) -> bool {
    !piece.is_empty() && piece.bytes().all(|byte| byte.is_ascii_digit())
}
