//! Other people's text, made fit to keep and to show.

use moorline_memory::notes::shorten;
use moorline_secrets::Redactor;
use moorline_store::Time;

/// A credential that a cut would split is masked first, if it begins this near.
const MARGIN_BYTES: usize = 8 << 10;

/// A text with its credentials masked. One of over `most` characters loses its middle.
pub(crate) fn excerpt(text: &str, most: usize, redact: bool) -> String {
    let masked = |text: &str| {
        let mut text = text.replace('\0', "\u{fffd}").replace("\r\n", "\n");
        Redactor::new(redact).mask(&mut text);
        text
    };
    let (text, reach) = (text.trim(), 4 * most + MARGIN_BYTES);
    let text = if text.len() > 2 * reach {
        let (start, end) =
            (text.floor_char_boundary(reach), text.ceil_char_boundary(text.len() - reach));
        masked(&text[..start]) + "\n" + &masked(&text[end..])
    } else {
        masked(text)
    };
    let length = text.chars().count();
    if length <= most {
        return text;
    }
    let start: String = text.chars().take(most - most / 4).collect();
    let end: String = text.chars().skip(length - most / 4).collect();
    format!("{start} […] {end}")
}

/// A text on one line, so that it cannot pass for a line of ours.
pub(crate) fn one_line(text: &str, most: usize) -> String {
    let words = text.split(|it: char| it.is_whitespace() || it.is_control());
    let mut line = words.filter(|it| !it.is_empty()).take(most).collect::<Vec<_>>().join(" ");
    shorten(&mut line, most);
    line
}

/// The same in quotation marks that it cannot close, and with no tag that a client would heed.
pub(crate) fn quoted(text: &str, most: usize) -> String {
    format!("“{}”", one_line(text, most).replace(['“', '”'], "\"").replace("</", "<\\/"))
}

pub(crate) fn day(time: Time) -> String {
    time.timestamp().strftime("%Y-%m-%d").to_string()
}

/// Whether `word` is one of the words of `list`.
pub(crate) fn is_in(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|it| it == word)
}

/// Runs of letters, digits and underscores.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty())
}

/// Adds an item to a short list, unless it is there or the list is full.
pub(crate) fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T, most: usize) {
    if list.len() < most && !list.contains(&item) {
        list.push(item);
    }
}

/// The first `most` items with commas between them, and how many more there are.
pub(crate) fn listed(items: impl IntoIterator<Item = String>, most: usize) -> String {
    let items: Vec<String> = items.into_iter().collect();
    let shown = items[..items.len().min(most)].join(", ");
    match items.len().saturating_sub(most) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
