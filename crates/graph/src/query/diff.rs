use std::fmt::Write;
use std::time::Duration;

use similar::{ChangeTag, TextDiff};

/// After this long the diff is still right, but may not be the shortest.
const PATIENCE: Duration = Duration::from_millis(200);

/// A unified diff of two runs of lines, each given with the number of its first line in its file.
pub fn unified_diff(old: (&str, u32), new: (&str, u32), context: usize) -> String {
    let (old_lines, new_lines): (Vec<_>, Vec<_>) =
        (old.0.lines().collect(), new.0.lines().collect());
    let diff = TextDiff::configure().timeout(PATIENCE).diff_slices(&old_lines, &new_lines);
    let mut text = String::new();
    for hunk in diff.grouped_ops(context) {
        let (Some(first), Some(last)) = (hunk.first(), hunk.last()) else { continue };
        let span = |start: usize, end: usize, line: u32| {
            format!("{},{}", start + line as usize, end - start)
        };
        let removed = span(first.old_range().start, last.old_range().end, old.1);
        let added = span(first.new_range().start, last.new_range().end, new.1);
        let _ = writeln!(text, "@@ -{removed} +{added} @@");
        for change in hunk.iter().flat_map(|operation| diff.iter_changes(operation)) {
            let sign = match change.tag() {
                ChangeTag::Equal => ' ',
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
            };
            let _ = writeln!(text, "{sign}{}", change.value());
        }
    }
    text
}
