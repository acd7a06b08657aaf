//! `moor`.

use clap::Args;
use moorline_moored::catch_up::{CatchUp, Left};
use moorline_moored::{Freshness, Judged};
use serde::Serialize;
use serde_json::json;

use crate::failure::Result;
use crate::session::Session;
use crate::terminal::{ProgressBar, counted, one_line};

/// The most notes that a terminal is shown.
const MOST_SHOWN: usize = 20;

#[derive(Args)]
pub(super) struct Moor {
    /// Report what would be moored, and write nothing
    #[arg(long)]
    dry_run: bool,
}

/// What came of mooring old notes.
#[derive(Default, Serialize)]
pub(super) struct Moored {
    #[serde(rename = "moored")]
    pub(super) count: usize,
    /// Those of them that raise an alarm today.
    stale: Vec<StaleNote>,
    #[serde(flatten)]
    left: Left,
}

#[derive(Serialize)]
struct StaleNote {
    item_id: String,
    title: String,
    freshness: Freshness,
}

impl Moor {
    pub(super) fn run(self, session: &Session) -> Result<()> {
        session.call().require_workspace()?;
        let has_store = session.call().has_store();
        let moored =
            if has_store { Moored::catch_up(session, self.dry_run)? } else { Moored::default() };
        let mut result = json!(moored);
        (result["status"], result["dry_run"]) = (json!("ok"), json!(self.dry_run));
        session.show(&result, |_| moored.render(self.dry_run))
    }
}

impl Moored {
    pub(super) fn catch_up(session: &Session, is_dry_run: bool) -> moorline_memory::Result<Self> {
        let bar = ProgressBar::counting();
        let notes = session.call().moored_notes()?;
        let CatchUp { moored, left } =
            notes.catch_up(is_dry_run, &|done, total| bar.show("Mooring", done, total))?;
        let stale_note = |Judged { note, freshness }| {
            let freshness = freshness.filter(Freshness::raises_alarm)?.brief();
            Some(StaleNote { item_id: note.id, title: note.text.title, freshness })
        };
        Ok(Self {
            count: moored.len(),
            stale: moored.into_iter().filter_map(stale_note).collect(),
            left,
        })
    }

    pub(super) fn render(&self, is_dry_run: bool) -> String {
        let verb = if is_dry_run { "Would moor" } else { "Moored" };
        let count = counted(self.count as u64, "note");
        let mut lines = vec![format!(
            "{verb} {count} to the code of the time; {} stale since.",
            self.stale.len()
        )];
        for StaleNote { item_id, title, freshness } in self.stale.iter().take(MOST_SHOWN) {
            let severity = freshness.severity.map_or("", |it| it.as_str());
            let conflict =
                freshness.conflicts.first().map(|it| format!(" ({it})")).unwrap_or_default();
            lines.push(format!(
                "  {}",
                one_line(&format!("{severity}: {item_id} {title}{conflict}"))
            ));
        }
        let causes = [
            (self.left.name_no_code, "Left, since they name no code"),
            (
                self.left.older_than_history,
                "Left, since they are older than the history here (a shallow clone needs `git fetch --unshallow`)",
            ),
        ];
        lines.extend(
            causes.iter().filter(|it| it.0 > 0).map(|(count, cause)| format!("{cause}: {count}.")),
        );
        lines.extend(
            (!self.stale.is_empty() && !is_dry_run)
                .then(|| "`moorline stale` shows what changed.".to_owned()),
        );
        lines.join("\n")
    }
}
