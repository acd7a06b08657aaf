//! Weighing a change of code against a note.

mod conflicts;
mod doubt;
mod edits;
mod excerpt;
mod rewording;
mod signature;
mod signs;
mod weights;

use serde::{Deserialize, Serialize};

use self::edits::Edits;
use crate::Statement;

/// The widest line of code that is shown.
const WIDTH: usize = 160;

/// What a change means for a note, mildest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// The change is elsewhere in code that the note names.
    Incidental,
    /// The change touches what the note speaks of, or its subject is gone.
    Suspect,
    /// A value, name or signature that the note states is now otherwise, or what it denies is there.
    Contradicted,
}

impl Severity {
    /// Its word in answers.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Incidental => "incidental",
            Self::Suspect => "suspect",
            Self::Contradicted => "contradicted",
        }
    }
}

/// One point on which a note and the code disagree.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conflict {
    /// In the note's words.
    pub note_says: String,
    /// In the code's.
    pub code_says: String,
}

/// What a piece of code is to a note.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The note is about it.
    Subject,
    /// The note names it on the way to something else.
    Context,
    /// The note does not name it, and only has its terms there.
    Site,
}

/// A piece of code, as a note last accepted it and today.
#[derive(Debug, Clone, Copy)]
pub struct Change<'a> {
    /// Its file.
    pub path: &'a str,
    /// Its own name, if it has one.
    pub name: &'a str,
    /// Whether it is a program, and no manifest or setting.
    pub is_program: bool,
    /// What it is to the note.
    pub role: Role,
    /// Its text then.
    pub before: &'a str,
    /// Its text today.
    pub after: &'a str,
    /// Code that it has come to rely on, where some of its lines and values may have gone.
    pub elsewhere: &'a str,
    /// The note's other code then, from where lines may have come.
    pub others_before: &'a str,
}

/// What a change does to a note, with the evidence.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Assessment {
    /// How much it matters.
    pub severity: Severity,
    /// Why it is contradicted.
    pub conflicts: Vec<Conflict>,
    /// The changed lines nearest to the note's words, as in a diff and without comments.
    pub excerpt: String,
    /// The most telling of them, by which its commit can be found.
    pub witness: Option<String>,
}

impl Assessment {
    /// That of a change whose text cannot be seen.
    pub fn without_evidence() -> Self {
        Self {
            severity: Severity::Suspect,
            conflicts: Vec::new(),
            excerpt: String::new(),
            witness: None,
        }
    }

    /// That of a conflict that was found by other means.
    pub fn of_conflict(conflict: Conflict) -> Self {
        Self {
            severity: Severity::Contradicted,
            conflicts: vec![conflict],
            ..Self::without_evidence()
        }
    }

    /// The same with a new line, unless it is empty, as its evidence.
    pub fn showing(self, line: &str) -> Self {
        let witness = Some(line.trim().to_owned()).filter(|it| !it.is_empty());
        let excerpt = witness.as_ref().map(|it| format!("+{}", shortened(it))).unwrap_or_default();
        Self { excerpt, witness, ..self }
    }
}

impl Statement {
    /// Weighs a change of code that the note is moored to.
    pub fn assess(&self, change: &Change<'_>) -> Assessment {
        let edits = Edits::of(change, &self.terms);
        let found = conflicts::find(self, change, &edits);
        let weights = weights::Weights::of(&self.terms, change, &edits.before);
        let severity = if !found.is_empty() {
            Severity::Contradicted
        } else if doubt::is_raised(self, change, &edits, &weights) {
            Severity::Suspect
        } else {
            Severity::Incidental
        };
        let shown: Vec<u32> = found.iter().map(|it| it.1.number).collect();
        let (excerpt, witness) = excerpt::of(&edits, &weights, &shown);
        Assessment {
            severity,
            conflicts: found.into_iter().map(|it| it.0).collect(),
            excerpt,
            witness,
        }
    }
}

fn shortened(line: &str) -> String {
    match line.char_indices().nth(WIDTH) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    }
}
