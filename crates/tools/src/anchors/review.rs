//! `stale_notes` and `confirm_note`.

use moorline_anchors::{Anchor, Revision, State, Survey};
use moorline_memory::notes::{Note, Tier};
use moorline_memory::paging::Page;
use moorline_tree::Checkout;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::freshness::{Judged, worst};
use super::{Surveyor, failure};
use crate::arguments::{Count, Name, Phrase};
use crate::notes::Changed;
use crate::notes::view::Item;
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

#[derive(Serialize)]
pub(super) struct Stale {
    status: Success,
    items: Vec<Item>,
    #[serde(flatten)]
    tally: Tally,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

/// The anchored notes that a page covers.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub(crate) struct Tally {
    checked: u64,
    /// Those that could not be judged, which are not among the checked.
    unchecked: u64,
}

impl Tool for StaleNotes {
    const SPEC: Spec = Spec::reads("stale_notes").rooted();
    type Output = Stale;

    fn run(self, call: &Call) -> Result<Stale> {
        let surveyor = call.surveyor()?;
        let since = |base: &Name| {
            let survey = call.require_workspace()?.moorings.survey(&call.deadline);
            survey.since(base).map(|revision| Branch::new(call, base, revision)).map_err(failure)
        };
        let branch = self.base.as_ref().map(since).transpose()?;
        let (page, tally) = surveyor.stale(
            (self.limit.0, self.cursor.as_deref()),
            &self.tier_filter,
            |judged| branch.as_ref().map_or(Ok(true), |branch| branch.made_stale(judged)),
        )?;
        Ok(Stale {
            status: Success::Ok,
            items: surveyor.list(page.items),
            tally,
            next_cursor: page.next_cursor,
        })
    }
}

impl Surveyor {
    /// A page of the stale notes of these tiers (none: all) that `keep` accepts, newest first.
    pub(crate) fn stale(
        &self,
        page: (usize, Option<&str>),
        tiers: &[Tier],
        keep: impl Fn(&Judged) -> Result<bool>,
    ) -> Result<(Page<Judged>, Tally)> {
        // Asked now, since it may write and the scan holds a transaction.
        self.projects();
        let mut tally = Tally::default();
        let Page { items, next_cursor } = self.memory.pick_anchored(page, |note| {
            let is_foreign = self.tree.is_some() && self.survey_for(&note).is_err();
            if is_foreign || !(tiers.is_empty() || tiers.contains(&note.text.tier)) {
                return Ok(None);
            }
            let judged = self.judge(note);
            self.memory.deadline.check()?;
            match worst(&judged.verdicts) {
                Some(State::Unchecked) => tally.unchecked += 1,
                _ => tally.checked += 1,
            }
            Ok((judged.is_stale() && keep(&judged)?).then_some((judged, tally)))
        })?;
        // The scan looked past the page's end, and the next page will count that part.
        let tally = items.last().filter(|_| next_cursor.is_some()).map_or(tally, |last| last.1);
        Ok((Page { items: items.into_iter().map(|it| it.0).collect(), next_cursor }, tally))
    }
}

/// The work since some revision.
struct Branch {
    revision: Revision,
    /// Its name, unless the revision is only an earlier point of the same branch.
    name: Option<String>,
}

impl Branch {
    fn new(call: &Call, base: &str, revision: Revision) -> Self {
        let is_itself = |name: &String| {
            base.starts_with(['@'])
                || base.starts_with("HEAD")
                || base == name
                || base.ends_with(&format!("/{name}"))
        };
        let name =
            call.checkout().and_then(moorline_tree::Checkout::branch).filter(|it| !is_itself(it));
        Self { revision, name }
    }

    /// Whether a stale anchor held at the base. A note that was written along the way may not have,
    /// and counts if the branch touched its code.
    fn made_stale(&self, judged: &Judged) -> Result<bool> {
        let is_own = self.name.is_some() && judged.note.origin.branch == self.name;
        for (anchor, today) in judged.anchors().filter(|(_, verdict)| verdict.state.is_stale()) {
            let then = self.revision.survey.judge(anchor).map_err(failure)?;
            if !then.state.is_stale()
                || (is_own
                    && (then.diff != today.diff
                        || then.state == State::Missing
                        || then.state != today.state))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// A stale note is still true: accept today's code as well. If it is wrong, use update_note.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ConfirmNote {
    /// Its item_id
    note_id: Name,
}

impl Tool for ConfirmNote {
    const SPEC: Spec = Spec::writes("confirm_note").listed().rooted();
    type Output = Changed;

    fn run(self, call: &Call) -> Result<Changed> {
        let surveyor = call.surveyor()?;
        let mut warning = None;
        let mut revised = surveyor.memory.confirm_note(&self.note_id, |note| {
            let anchors = &note.text.anchors;
            match surveyor.survey_for(note) {
                Ok(survey) => anchors
                    .iter()
                    .map(|anchor| accept(survey, note, anchor, surveyor.root.as_ref()))
                    .collect(),
                Err(reason) => {
                    warning = anchors.first().map(|_| {
                        format!("The confirmation is recorded, but accepts no code: {reason}.")
                    });
                    Ok(anchors.clone())
                }
            }
        })?;
        revised.warnings.extend(warning);
        Ok(Changed::new(&surveyor, revised))
    }
}

/// To accept code that is not there would make `fresh` a lie.
fn accept(
    survey: &Survey,
    note: &Note,
    anchor: &Anchor,
    root: Option<&Checkout>,
) -> Result<Anchor> {
    let confirmed = survey.confirm(anchor).map_err(failure)?;
    let verdict = survey.judge(&confirmed).map_err(failure)?;
    match verdict.state {
        State::Missing => {
            let hint = super::freshness::next_call(note, State::Missing, root).unwrap_or_default();
            Err(cannot_confirm(anchor, "it is gone").with_hint(hint))
        }
        State::Unchecked => Err(cannot_confirm(anchor, &verdict.reason.unwrap_or_default())
            .with_hint("Mend the file, or give the note other anchors with update_note.")),
        _ => Ok(confirmed),
    }
}

fn cannot_confirm(anchor: &Anchor, reason: &str) -> Error {
    Error::new(
        Code::Conflict,
        format!("the note cannot be confirmed against {}: {reason}", anchor.reference()),
    )
}
