//! `stale_notes` and `confirm_note`.

use moorline_memory::notes::Tier;
use moorline_moored::review::{Query, Tally};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::arguments::{Count, Labels, Name, Phrase};
use crate::notes::Changed;
use crate::notes::view::{self, Budget, Item};
use crate::results::Success;
use crate::{Call, Code, Error, Result, Spec, Tool};

/// List the notes whose code has changed or gone since they were written, with diffs. Settle each
/// with confirm_note, update_note or deprecate_note.
#[derive(Deserialize, JsonSchema)]
pub(super) struct StaleNotes {
    /// Up to 200
    #[serde(default)]
    limit: Count<20, 200>,
    /// The last page's next_cursor
    cursor: Option<Phrase>,
    /// A git revision: only notes that the work since then made stale
    base: Option<Name>,
    /// Any of these tiers; default all
    #[serde(default)]
    tier_filter: Vec<Tier>,
}

#[derive(Serialize, Deserialize)]
pub struct Stale {
    pub status: Success,
    pub items: Vec<Item>,
    #[serde(flatten)]
    pub tally: Tally,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

impl Tool for StaleNotes {
    const SPEC: Spec = Spec::reads("stale_notes").rooted();
    type Output = Stale;

    fn run(self, call: &Call) -> Result<Stale> {
        let review = call.moored_notes()?.review(Query {
            limit: self.limit.0,
            cursor: self.cursor.as_deref(),
            tiers: &self.tier_filter,
            base: self.base.as_deref(),
        })?;
        Ok(Stale {
            status: Success::Ok,
            items: view::list(review.stale, Budget::default()),
            tally: review.tally,
            next_cursor: review.next_cursor,
        })
    }
}

/// A stale note is still true: accept today's code as well. If it is wrong, use update_note.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ConfirmNote {
    /// Its item_id
    note_id: Option<Name>,
    /// Or several
    #[serde(default)]
    note_ids: Labels,
    /// The code_state of each, to fail if it changed again
    #[serde(default)]
    if_code_state: Labels,
    /// Take the last confirmation back
    #[serde(default)]
    undo: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Confirmed {
    One(Box<Changed>),
    Several { status: Success, failed: usize, results: Vec<Settled> },
}

/// What became of one of several notes. A refusal of one does not hold the others back.
#[derive(Serialize, Deserialize)]
pub struct Settled {
    pub note_id: String,
    #[serde(flatten)]
    pub outcome: Outcome,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Outcome {
    Done {
        action: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        warnings: Vec<String>,
    },
    Refused {
        error: Code,
        message: String,
        hint: String,
    },
}

impl Tool for ConfirmNote {
    const SPEC: Spec = Spec::writes("confirm_note").listed().rooted();
    type Output = Confirmed;

    fn check(&self, _: &Call) -> Result<()> {
        if self.note_id.is_none() && self.note_ids.is_empty() {
            return Err(Error::invalid("`note_id` is missing: give it, or `note_ids`"));
        }
        Ok(())
    }

    fn run(self, call: &Call) -> Result<Confirmed> {
        let (notes, seen) = (call.moored_notes()?, self.if_code_state.into_strings());
        let settle = |id: &str| {
            let revised = if self.undo { notes.unconfirm(id) } else { notes.confirm(id, &seen) };
            Ok(Changed::new(&notes, revised?))
        };
        if let Some(id) = self.note_id.as_ref().filter(|_| self.note_ids.is_empty()) {
            return settle(id).map(|changed| Confirmed::One(Box::new(changed)));
        }
        let mut results = Vec::new();
        let mut ids = self.note_ids.into_strings();
        ids.extend(self.note_id.map(String::from).filter(|id| !ids.contains(id)));
        for note_id in ids {
            let outcome = match settle(&note_id) {
                Ok(Changed { action, warnings, .. }) => Outcome::Done { action, warnings },
                Err(Error { code, message, hint }) => {
                    Outcome::Refused { error: code, message, hint }
                }
            };
            results.push(Settled { note_id, outcome });
        }
        let failed =
            results.iter().filter(|it| matches!(it.outcome, Outcome::Refused { .. })).count();
        Ok(Confirmed::Several { status: Success::Ok, failed, results })
    }
}
