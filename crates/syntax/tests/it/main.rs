//! Extraction from one file: symbols, fingerprints, configuration keys and bad input.

mod bad_input;
mod config;
mod context;
mod embedded;
mod fingerprints;
mod java_go_rust;
#[cfg(feature = "outlines")]
mod outlines;
mod symbols;

use moorline_syntax::FileRecord;

/// The record of a file that has no syntax errors.
#[track_caller]
fn record(path: &str, text: &str) -> FileRecord {
    let record =
        moorline_syntax::extract(path, text).unwrap_or_else(|skip| panic!("{skip}: {text}"));
    assert!(!record.has_errors, "does not parse: {text}");
    record
}

/// Each symbol but the file, as `key first-last`.
fn outline(record: &FileRecord) -> Vec<String> {
    record.symbols[1..]
        .iter()
        .map(|it| format!("{} {}-{}", it.key, it.line_start, it.line_end))
        .collect()
}
