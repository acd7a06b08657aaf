//! What is read out of plain text: terms, dates, snippets and credentials.

use moorline_memory::when::When;
use moorline_scoring::analysis::{QueryTerms, terms};
use moorline_scoring::conversation::{Cues, Shape};
use moorline_scoring::{best_window, snippet};
use moorline_secrets::Redactor;

/// In microseconds.
const NOW: i64 = 1_780_000_000_000_000;

/// The first line is a query, and the rest is a text to search.
pub fn search(input: &str) {
    let (query, text) = input.split_once('\n').unwrap_or((input, input));
    let mut reached = 0;
    terms(text, |_, bytes| {
        assert!(text.get(bytes.clone()).is_some() && reached <= bytes.start, "{bytes:?}");
        reached = bytes.start;
    });
    for most in [0, 3, 20, 80] {
        assert!(snippet(text, query, most).chars().count() <= most);
    }
    if let Some(window) = best_window(text, &QueryTerms::new(query), 40) {
        assert!(text[window].chars().count() <= 40);
    }

    assert!(Cues::new(query, NOW).nearness(NOW).is_finite());
    Shape::of(text);
    if let Ok(When { start, end }) = query.parse() {
        assert!(start <= end);
        let stored = serde_json::json!(start);
        assert_eq!(serde_json::from_value(stored).ok(), Some(start), "changed by being stored");
    }

    let mut masked = text.to_owned();
    Redactor::new(true).mask(&mut masked);
    let mut twice = masked.clone();
    Redactor::new(true).mask(&mut twice);
    assert_eq!(masked, twice, "an import would mask it again");
}
