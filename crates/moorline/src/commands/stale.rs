//! `stale` and `confirm`.

use std::cmp::Reverse;
use std::process::ExitCode;

use clap::Args;
use moorline_moored::Freshness;
use moorline_moored::review::{Blind, Tally};
use moorline_tools::results::{self, Confirmed, Item, Outcome, Settled};
use serde_json::{Value, json};

use crate::failure::{Failure, Result};
use crate::session::{Session, typed};
use crate::terminal::{self, counted, one_line, render_list};

const WHERE_ARE_THE_NOTES: &str = "Share the notes with `moorline share`, point MOORLINE_HOME at the store, import one, or log in to the team's server.";

#[derive(Args)]
pub(super) struct Stale {
    /// Exit 1 if a durable note is contradicted or suspect, or if the check is blind: the project is unknown, it has no note to check, or a note's code or file cannot be read
    #[arg(long)]
    check: bool,
    /// Fail the check for incidental changes too
    #[arg(long, requires = "check")]
    strict: bool,
    /// Let the check pass in a known project that has no note to check
    #[arg(long, requires = "check")]
    allow_empty: bool,
    /// Only notes that the work since this git revision made stale
    #[arg(long, value_name = "REV")]
    base: Option<String>,
}

impl Stale {
    pub(super) fn run(self, session: &Session) -> Result<ExitCode> {
        if self.check {
            if !session.call().has_store() && !session.call().has_note_files() {
                let message = "there is no store to check: 0 notes checked";
                return Err(Failure::unavailable(message, WHERE_ARE_THE_NOTES));
            }
            session.call().require_workspace()?;
            // A copy that has not caught up may lack the team's latest notes, or all of them.
            if let Some(copy) = session.call().memory()?.team_copy()? {
                copy.patient().pull()?;
            }
        }
        let (items, tally, warnings) = self.all_pages(session)?;
        let blind = if self.check {
            session.call().moored_notes()?.blindness(&tally, self.allow_empty)?
        } else {
            None
        };
        let text = self.render(&items, &tally);
        let is_alarmed = items.iter().any(|item| self.strict || raises_alarm(item));
        let mut result =
            json!(results::Stale { status: results::Success::Ok, items, tally, next_cursor: None });
        if !warnings.is_null() {
            result["warnings"] = warnings;
        }
        if let Some(blind) = blind {
            result["blind"] = json!(blind);
        }
        session.show(&result, |_| text)?;
        if let Some((cause, hint)) = blind.map(explain) {
            terminal::tell("error", &format!("the check is blind: {cause}"));
            terminal::tell("hint", hint);
        }
        Ok(ExitCode::from(u8::from(blind.is_some() || (self.check && is_alarmed))))
    }

    fn all_pages(&self, session: &Session) -> Result<(Vec<Item>, Tally, Value)> {
        let tiers = self.check.then_some(["durable"]);
        let (mut items, mut tally, mut cursor) = (Vec::new(), Tally::default(), None);
        loop {
            let arguments =
                json!({ "base": self.base, "tier_filter": tiers, "limit": 200, "cursor": cursor });
            let mut result = session.run("stale_notes", arguments)?;
            let page: results::Stale = typed(&result)?;
            items.extend(page.items);
            tally.add(page.tally);
            cursor = page.next_cursor;
            if cursor.is_none() {
                items.sort_by_key(|item| Reverse(item.freshness().map(|it| it.severity)));
                return Ok((items, tally, result["warnings"].take()));
            }
        }
    }

    fn render(&self, items: &[Item], tally: &Tally) -> String {
        let mut lines = Vec::from_iter((!items.is_empty()).then(|| render_list(items, "")));
        lines.extend(tally.unreadable.iter().map(|it| {
            one_line(&format!("Cannot check {} at {}: {}", it.item_id, it.reference, it.reason))
        }));
        let since = self.base.as_ref().map(|base| format!(" through the work since {base}"));
        let rest = (tally.unchecked > 0)
            .then(|| format!("; {} more could not be checked", tally.unchecked));
        let quiet = items.iter().filter(|item| !raises_alarm(item)).count();
        let quiet = (quiet > 0).then(|| format!(", {quiet} of them only incidentally"));
        lines.push(format!(
            "Checked {}: {} stale{}{}{}.",
            counted(tally.checked, "anchored note"),
            items.len(),
            since.unwrap_or_default(),
            quiet.unwrap_or_default(),
            rest.unwrap_or_default()
        ));
        lines.join("\n")
    }
}

fn raises_alarm(item: &Item) -> bool {
    item.freshness().is_some_and(Freshness::raises_alarm)
}

/// The cause, and the next step.
fn explain(blind: Blind) -> (&'static str, &'static str) {
    match blind {
        Blind::UnknownProject => {
            ("the store or the team's server does not know this project", WHERE_ARE_THE_NOTES)
        }
        Blind::NoNotes => (
            "this project has no durable note whose code can be checked",
            "If that is expected, add --allow-empty.",
        ),
        Blind::UnreadableNoteFile => {
            ("some note files could not be read", "Mend the files that are named.")
        }
        Blind::UnreadableCode => (
            "the code of some notes could not be read",
            "Mend or check out the files that are named, or give those notes other anchors.",
        ),
    }
}

#[derive(Args)]
pub(super) struct Confirm {
    /// The ids that `stale` or a search gave
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
    /// Fail if a note's code has changed again since `--json` gave this `code_state`
    #[arg(long, value_name = "STATE", value_delimiter = ',')]
    if_code_state: Vec<String>,
    /// Take the last confirmation back
    #[arg(long, conflicts_with = "if_code_state")]
    undo: bool,
}

impl Confirm {
    pub(super) fn run(self, session: &Session) -> Result<ExitCode> {
        let (one, several) = match &self.ids[..] {
            [id] => (Some(id), None),
            ids => (None, Some(ids)),
        };
        let arguments = json!({
            "note_id": one, "note_ids": several, "if_code_state": self.if_code_state, "undo": self.undo,
        });
        let confirmed = session.present("confirm_note", arguments, |it| self.render(it))?;
        Ok(ExitCode::from(u8::from(matches!(confirmed, Confirmed::Several { failed: 1.., .. }))))
    }

    fn render(&self, confirmed: &Confirmed) -> String {
        let done = if self.undo { "No longer confirmed" } else { "Confirmed" };
        let line = |Settled { note_id, outcome }: &Settled| {
            one_line(&match outcome {
                Outcome::Done { warnings, .. } => {
                    format!("{done} {note_id}. {}", warnings.join(" "))
                }
                Outcome::Refused { message, .. } => format!("Refused {note_id}: {message}"),
            })
            .trim_end()
            .to_owned()
        };
        match confirmed {
            Confirmed::One(changed) => {
                one_line(&format!("{done} {}: {}", changed.item.item_id, changed.item.title))
            }
            Confirmed::Several { results, .. } => {
                results.iter().map(line).collect::<Vec<_>>().join("\n")
            }
        }
    }
}
