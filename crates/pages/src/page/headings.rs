//! What `page.md#heading` may lead to.

use moorline_statement::words::fold;

/// Whether a page has the heading or the id. Sites make ids in many ways, so only letters and digits
/// are compared.
pub(crate) fn has_heading(text: &str, fragment: &str) -> bool {
    // The second of two equal headings ends in a number.
    let unnumbered = fragment.rsplit_once(['-', '_']).filter(|it| it.1.parse::<u8>().is_ok());
    let wanted = [fold(fragment), fold(unnumbered.map_or(fragment, |it| it.0))];
    let is_given = ["\"", "'", "{#", "{ #", "[#", "{: #", "="].iter().any(|opening| {
        text.contains(&format!("{opening}{fragment}"))
            && (*opening != "[#" || text.contains(&format!("[#{fragment}]")))
    });
    let below = text.lines().skip(1).chain([""]);
    is_given
        || text.lines().zip(below).any(|(line, below)| {
            let is_heading = line.trim_start_matches([' ', '>', '-']).starts_with('#')
                || line.trim_start().starts_with("<h")
                || below.starts_with("--")
                || below.starts_with("==");
            is_heading && [fold(line), words(line)].iter().any(|it| wanted.contains(it))
        })
}

/// A heading's letters without its tags and the targets of its links.
fn words(heading: &str) -> String {
    let (mut kept, mut closing, mut last) = (String::new(), None, ' ');
    for letter in heading.chars() {
        match (closing, letter) {
            (None, '<') => closing = Some('>'),
            (None, '{') => closing = Some('}'),
            (None, '(') if last == ']' => closing = Some(')'),
            (None, _) => kept.push(letter),
            _ => closing = closing.filter(|it| *it != letter),
        }
        last = letter;
    }
    fold(&kept)
}
