//! Scripts that are written without spaces are indexed as overlapping pairs of characters.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Thai, Lao, Myanmar, Khmer, Han, kana, and Hangul, whose particles attach to the word.
pub(super) fn is_unspaced(c: char) -> bool {
    c >= '\u{e00}'
        && matches!(c,
            '\u{e00}'..='\u{eff}'
            | '\u{1000}'..='\u{109f}'
            | '\u{1100}'..='\u{11ff}'
            | '\u{1780}'..='\u{17ff}'
            | '\u{3005}'..='\u{9fff}'
            | '\u{ac00}'..='\u{d7af}'
            | '\u{f900}'..='\u{faff}'
            | '\u{ff66}'..='\u{ff9f}'
            | '\u{20000}'..='\u{323af}')
}

/// Whether `c` is written as part of the character before it.
fn attaches(c: char) -> bool {
    is_combining_mark(c) || matches!(c, '\u{1160}'..='\u{11ff}' | '\u{ff9e}' | '\u{ff9f}')
}

/// Calls `emit` with each character and each pair, how many characters that is, and its place.
/// Returns the number of characters.
pub(super) fn grams(run: &str, mut emit: impl FnMut(&str, usize, Range<usize>)) -> usize {
    let starts = run.char_indices().filter(|&(at, c)| at == 0 || !attaches(c));
    let bounds: Vec<usize> = starts.map(|(at, _)| at).chain([run.len()]).collect();
    let mut gram = String::new();
    for (position, &start) in bounds.iter().enumerate() {
        for (extra, &end) in bounds[position + 1..].iter().take(2).enumerate() {
            gram.clear();
            gram.extend(run[start..end].nfkc());
            emit(&gram, extra + 1, start..end);
        }
    }
    bounds.len() - 1
}
