//! The store's format. A change to a released format is a new step, never an edit.

use moorline_sql::Schema;

/// The tables of a store.
pub const SCHEMA: Schema = Schema {
    kind: "store",
    application_id: i32::from_be_bytes(*b"Moor"),
    migrations: &[FORMAT_1, FORMAT_2],
};

const FORMAT_1: &[&str] = &[
    moorline_index::SCHEMA,
    include_str!("chat.sql"),
    include_str!("entries.sql"),
    include_str!("files.sql"),
    include_str!("links.sql"),
    include_str!("marks.sql"),
    include_str!("mirror.sql"),
    include_str!("notes.sql"),
    include_str!("projects.sql"),
    include_str!("teams.sql"),
    include_str!("tasks.sql"),
];

const FORMAT_2: &[&str] = &[
    include_str!("checkouts.sql"),
    include_str!("team_copies.sql"),
    include_str!("episodes.sql"),
    include_str!("journal.sql"),
    include_str!("active_notes.sql"),
];
