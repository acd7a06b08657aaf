//! Where the grammar needs help.

use std::ops::Range;

use crate::languages::Quirks;

pub(super) const QUIRKS: Quirks =
    Quirks { before_parsing: join_comments, end_of_symbol: end_of_code, ..Quirks::NONE };

/// Runs of comments are joined from this many lines on.
const LONG_RUN: usize = 50;

/// The grammar's scanner reads to the end of a run of comments at each of its lines. Joined, they are one comment.
fn join_comments(text: &str) -> Option<String> {
    let mut joined: Option<Vec<u8>> = None;
    let (mut start, mut run, mut last_comment_end) = (0, 0, 0);
    for line in text.split_inclusive('\n') {
        let code = line.trim_start();
        // With triple quotes on it, the line may be the end of a string.
        if code.starts_with('#') && !code.contains("\"\"\"") && !code.contains("'''") {
            run += 1;
            if run > LONG_RUN {
                joined.get_or_insert_with(|| text.into())[last_comment_end..start].fill(b' ');
            }
            last_comment_end = start + line.trim_end().len();
        } else if !code.is_empty() {
            run = 0;
        }
        start += line.len();
    }
    String::from_utf8(joined?).ok()
}

/// A block takes in the comments that follow it. Gives the end of the brackets that count as no token,
/// in a `tail` that otherwise holds only those.
fn end_of_code(text: &str, tail: Range<u32>) -> u32 {
    let (mut start, mut end) = (tail.start, tail.start.min(tail.end));
    for line in
        text.get(tail.start as usize..tail.end as usize).unwrap_or_default().split_inclusive('\n')
    {
        let code = line.split('#').next().unwrap_or_default().trim_end();
        if !code.is_empty() {
            end = start + code.len() as u32;
        }
        start += line.len() as u32;
    }
    end
}
