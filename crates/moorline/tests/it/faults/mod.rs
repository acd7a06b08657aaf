//! What goes wrong around a store. Each fault gives a clear error or heals, and loses nothing.

mod clock;
mod concurrency;
mod damaged_indexes;
mod damaged_store;
#[cfg(target_os = "linux")]
mod disk;
mod embedding_server;
mod interruptions;
mod model;
#[cfg(unix)]
mod replacement;
mod rival_edits;

use serde_json::{Value, json};

use crate::support::Client;

/// The titles of all notes, oldest first.
#[track_caller]
fn all_titles(server: &mut Client) -> Vec<String> {
    let mut titles = server.titles("list_notes", json!({ "limit": 200 }));
    titles.reverse();
    titles
}

#[track_caller]
fn assert_says(text: &Value, words: &str) {
    assert!(text.to_string().contains(words), "{text} should say {words:?}");
}
