//! `why`.

use clap::Args;
use moorline_history::{Deed, StillThere};
use moorline_tools::results::{CommitReason, NoteReason, Reason, Reasons, SessionReason};
use serde_json::json;

use super::notes::from_here;
use crate::failure::Result;
use crate::session::Session;
use crate::terminal::{bold, counted, dim, one_line, wrap};

#[derive(Args)]
pub(super) struct Why {
    /// A symbol such as `Cart.total`, a file, `path::Name` or `path:10-20`
    #[arg(required_unless_present = "question")]
    target: Option<String>,
    /// What you want to know of it, which orders the answer
    #[arg(conflicts_with = "question")]
    words: Vec<String>,
    /// The same; without a target, all history is searched for it
    #[arg(short, long)]
    question: Option<String>,
    /// Show every commit, with its whole message
    #[arg(long)]
    all: bool,
}

impl Why {
    pub(super) fn run(self, session: &Session) -> Result<()> {
        if self.target.is_none() {
            // The search says so if it must do without.
            let _ = session.await_model();
        }
        let words = (!self.words.is_empty()).then(|| self.words.join(" "));
        let arguments = json!({
            "target": self.target.map(|it| from_here(it, session)), "question": self.question.or(words),
            "max_chars": self.all.then_some(100_000),
        });
        session.present("why", arguments, render).map(drop)
    }
}

fn render(answer: &Reasons) -> String {
    let mut parts = Vec::from_iter(answer.target.as_deref().map(|it| bold(&one_line(it))));
    for (item, number) in answer.items.iter().zip(1..) {
        let lines = match item {
            Reason::Note(note) => of_note(note),
            Reason::Commit(commit) => of_commit(commit),
            Reason::Session(session) => of_session(session),
            Reason::Revert(revert) => of_revert(revert),
        };
        parts.push(format!("{number}. {}", lines.join("\n   ")));
    }
    parts.extend(answer.items.is_empty().then(|| "Nothing is recorded about it.".to_owned()));
    let mut rest = Vec::from_iter(
        answer.uncommitted.then(|| "It has changes that are not committed.".to_owned()),
    );
    if !answer.moved_from.is_empty() {
        rest.push(one_line(&format!(
            "It was moved here from {}.",
            answer.moved_from.join(", and before that from ")
        )));
    }
    if let Some(left) = &answer.left_out {
        let sorts = [
            (left.formatting_or_moves, "of formatting, comments or moves"),
            (left.bots, "by bots"),
            (left.vendored, "of vendored code"),
        ];
        let sorts = sorts.iter().filter(|it| it.0 > 0);
        let sorts =
            sorts.map(|(count, sort)| format!("{} {sort}", counted((*count).into(), "commit")));
        rest.push(format!("Left out: {}.", sorts.collect::<Vec<_>>().join("; ")));
    }
    rest.extend((answer.more > 0).then(|| format!("{} more: add --all.", answer.more)));
    parts.push(dim(&rest.join("\n")));
    parts.join("\n\n")
}

fn of_note(note: &NoteReason) -> Vec<String> {
    let facts = [
        Some("note"),
        Some(&*note.item_id),
        note.freshness.as_deref(),
        note.origin.as_deref(),
        note.earlier_form.as_deref(),
    ];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join("  ");
    let mut lines = vec![bold(&one_line(&note.title)), dim(&one_line(&facts))];
    lines.extend(quoted(&note.text));
    lines.extend(note.conflict.as_deref().map(one_line));
    lines
}

fn of_session(session: &SessionReason) -> Vec<String> {
    let amended = session.perhaps_amended_by.as_ref().map(|it| format!("perhaps amended by {it}"));
    let facts = [
        Some(&*session.item_id),
        Some(&session.date),
        session.still_there.map(StillThere::in_words),
        amended.as_deref(),
    ];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join("  ");
    [vec![bold("An agent's session"), dim(&one_line(&facts))], quoted(&session.said)].concat()
}

fn of_commit(commit: &CommitReason) -> Vec<String> {
    let mut lines = vec![bold(&one_line(&commit.subject)), facts(commit)];
    lines.extend(quoted(&commit.because));
    lines
}

fn of_revert(revert: &CommitReason) -> Vec<String> {
    let Some(tried) = &revert.tried else { return of_commit(revert) };
    let mut lines = of_commit(tried);
    lines[0] = format!("Tried: {}", lines[0]);
    let own_words = Some(&*revert.subject).filter(|it| *it != "Revert");
    let reason = [own_words.unwrap_or_default(), &revert.because].map(quoted).concat();
    let because = if reason.is_empty() { "with no reason given." } else { "because:" };
    lines.push(one_line(&format!("Taken back in {} on {}, {because}", revert.commit, revert.date)));
    lines.extend(reason);
    lines
}

fn facts(commit: &CommitReason) -> String {
    let deed = commit.change.and_then(|it| match it {
        Deed::Added => Some("added it"),
        Deed::Renamed => Some("renamed it"),
        Deed::Removed => Some("removed it"),
        Deed::Reapplied => Some("undid a revert"),
        Deed::Changed | Deed::Reverted => None,
    });
    let facts = [
        Some(&*commit.commit),
        Some(&commit.date),
        deed,
        commit.still_there.map(StillThere::in_words),
    ];
    dim(&one_line(&facts.into_iter().flatten().collect::<Vec<_>>().join("  ")))
}

fn quoted(text: &str) -> Vec<String> {
    wrap(&one_line(text)).into_iter().map(|line| format!("> {line}")).collect()
}
