//! `stale` and `confirm`.

use std::process::ExitCode;

use clap::Args;
use serde_json::{Value, json};

use crate::failure::{Failure, Result};
use crate::session::Session;
use crate::terminal::{counted, line, list, render_list};

#[derive(Args)]
pub(super) struct Stale {
    /// Exit 1 if a durable note is stale, or there is no store to check
    #[arg(long)]
    check: bool,
    /// Only notes that the work since this git revision made stale
    #[arg(long, value_name = "REV")]
    base: Option<String>,
}

impl Stale {
    pub(super) fn run(self, session: &Session) -> Result<ExitCode> {
        // A check that had nothing to look at must not pass.
        if self.check && !session.call().has_store() {
            let hint =
                "Point MOORLINE_HOME at the store, import one, or log in to the team's server.";
            return Err(Failure::unavailable("there is no store to check: 0 notes checked", hint));
        }
        if self.check {
            session.call().require_workspace()?;
            // Nor one of a copy that may lack the team's latest notes, or all of them.
            session.call().memory()?.pull()?;
        }
        let tiers = if self.check { json!(["durable"]) } else { Value::Null };
        let (mut items, mut checked, mut unchecked, mut cursor) = (Vec::new(), 0, 0, Value::Null);
        loop {
            let arguments =
                json!({ "base": self.base, "tier_filter": tiers, "limit": 200, "cursor": cursor });
            let page = session.run("stale_notes", arguments)?;
            items.extend_from_slice(list(&page["items"]));
            checked += page["checked"].as_u64().unwrap_or(0);
            unchecked += page["unchecked"].as_u64().unwrap_or(0);
            cursor = page["next_cursor"].clone();
            if cursor.is_null() {
                break;
            }
        }
        let stale = items.len();
        let result =
            json!({ "status": "ok", "items": items, "checked": checked, "unchecked": unchecked });
        session.show(&result, |result| {
            let since =
                self.base.map(|base| format!(" through the work since {base}")).unwrap_or_default();
            let rest = if unchecked > 0 {
                format!("; {unchecked} more could not be checked")
            } else {
                String::new()
            };
            let tally = format!(
                "Checked {}: {stale} stale{since}{rest}.",
                counted(checked, "anchored note")
            );
            if stale == 0 {
                tally
            } else {
                format!("{}\n{tally}", render_list(&result["items"], ""))
            }
        })?;
        Ok(if self.check && stale > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}

#[derive(Args)]
pub(super) struct Confirm {
    /// The id that `stale` or a search gave
    id: String,
}

impl Confirm {
    pub(super) fn run(self, session: &Session) -> Result<()> {
        session.show(&session.run("confirm_note", json!({ "note_id": self.id }))?, |result| {
            let item = &result["item"];
            format!("Confirmed {}: {}", line(&item["item_id"]), line(&item["title"]))
        })
    }
}
