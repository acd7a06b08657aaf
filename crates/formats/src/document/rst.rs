//! reStructuredText, cut at its headings. The markup stays, as it reads well as it is.

use super::Document;
use super::outline::Outline;

/// A heading's look: the mark that underlines it, and whether it is overlined too.
type Style = (char, bool);

pub(super) fn read(text: &str) -> Document {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let mut outline = Outline::with_lines();
    // A style's level is the order in which it first appears.
    let mut styles: Vec<Style> = Vec::new();
    let (mut rest, mut may_start) = (&lines[..], true);
    while let [line, after @ ..] = rest {
        if let Some((title, style)) = heading(rest).filter(|_| may_start) {
            if !styles.contains(&style) {
                styles.push(style);
            }
            let level = styles.iter().take_while(|seen| **seen != style).count();
            let (written, after) = rest.split_at(if style.1 { 3 } else { 2 });
            outline.heading(level, &title.replace("``", ""), &written.concat());
            rest = after;
        } else {
            outline.write(line);
            may_start =
                line.trim().is_empty() || line.starts_with([' ', '\t']) || line.starts_with(".. ");
            rest = after;
        }
    }
    outline.finish(None)
}

fn heading<'a>(lines: &[&'a str]) -> Option<(&'a str, Style)> {
    let fits = |title: &str, rule: &str| {
        let length = title.trim().chars().count();
        length > 0 && mark(title).is_none() && rule.trim_end().len() >= length.min(4)
    };
    match lines {
        [over, title, under, ..]
            if mark(over).is_some() && mark(over) == mark(under) && fits(title, under) =>
        {
            Some((title, (mark(under)?, true)))
        }
        [title, under, ..] if !title.starts_with([' ', '\t']) && fits(title, under) => {
            Some((title, (mark(under)?, false)))
        }
        _ => None,
    }
}

/// The punctuation mark of which the whole line is made.
fn mark(line: &str) -> Option<char> {
    let first = line.chars().next().filter(char::is_ascii_punctuation)?;
    line.trim_end().chars().all(|c| c == first).then_some(first)
}
