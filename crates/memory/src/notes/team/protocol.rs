//! What a member and its team's server send each other.

use std::collections::BTreeMap;

use moorline_store::Time;
use moorline_store::journal::kept::Change;
use moorline_store::notes::erasure_keys::Keys;
use serde::{Deserialize, Serialize};

use crate::notes::{Note, NoteWithHistory, Remembered};

/// How far a copy has come.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    /// The project's id on the server.
    pub source: String,
    /// The number of the last change that it has.
    pub change: i64,
}

/// A page of changes.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Changes {
    /// The organisation whose notes they are.
    pub org: String,
    /// Whether the position meant nothing to the server, so that the page starts from the first.
    pub restart: bool,
    /// The notes that changed.
    pub notes: Vec<NoteWithHistory>,
    /// The ids of those that were erased.
    pub erased: Vec<String>,
    /// For each erased note the proof of that, and for each other note the proof's hash.
    pub keys: Keys,
    /// The position after them.
    pub position: Position,
    /// Whether another page follows.
    pub more: bool,
    /// The number of the latest change to anything but notes. Release 0.1.0 gives none.
    pub journal: Option<i64>,
}

/// How far a member has followed the changes to anything but notes.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct JournalPosition {
    /// The project's id on the server.
    pub source: String,
    /// The number of the last change that it has.
    pub after: i64,
    /// The highest number that it has heard of. A server that does not know it was restored.
    pub latest: i64,
}

/// What a member has that the server may lack.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Offer {
    /// How far the member has come.
    pub position: JournalPosition,
    /// None, if it only asks for more.
    pub changes: Vec<Change>,
}

/// The answer to an [`Offer`].
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct JournalPage {
    /// Whether the position meant nothing to the server, which has then taken and given nothing.
    pub restart: bool,
    /// The next changes.
    pub changes: Vec<Change>,
    /// The position after them.
    pub position: JournalPosition,
    /// What the member's user should know.
    pub notices: Vec<String>,
}

/// A note on its way to the server.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Delivery {
    /// The note, under the id that its writer was told.
    #[serde(rename = "life")]
    pub note: NoteWithHistory,
    /// The notes that it retires.
    pub supersedes: Vec<String>,
    /// A digest of each of those as its writer saw it. One that says something else now stays.
    #[serde(default)]
    pub seen: BTreeMap<String, String>,
    /// Whether it comes from an outbox. It then keeps its times, and retires what it still can.
    pub late: bool,
    /// Whether the team has had it before. It then keeps its authors too.
    #[serde(default)]
    pub is_copy: bool,
    /// The hashes of the proofs by which earlier servers would have erased it.
    #[serde(default)]
    pub keys: Vec<String>,
}

/// The answer to a [`Delivery`].
#[derive(Debug, Serialize, Deserialize)]
pub struct Receipt {
    /// What became of the note.
    #[serde(flatten)]
    pub outcome: Remembered,
    /// The note and those that it retired, as the server has them now.
    #[serde(default)]
    pub notes: Vec<NoteWithHistory>,
    /// The hashes of the proofs by which the note would be erased.
    #[serde(default)]
    pub keys: Vec<String>,
}

/// A note's next state.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Revision {
    /// The state.
    #[serde(flatten)]
    pub next: Note,
    /// When the state that it was worked out from began. After a restore, numbers alone may repeat.
    pub follows: Option<Time>,
}

/// Notes that were erased.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Erasures {
    /// The proofs that the member has for each.
    pub proofs: Keys,
}

/// The answer to [`Erasures`].
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Unerased {
    /// The notes that the server only retired, for want of a proof that it could check.
    pub retired: Vec<String>,
    /// Those that belong to another of its projects.
    pub elsewhere: Vec<String>,
}
