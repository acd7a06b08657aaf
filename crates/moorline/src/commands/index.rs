//! `index`.

use std::fmt::Write;
use std::path::PathBuf;

use clap::Args;
use moorline_tools::results::{Counts, Indexed, Skipped};
use serde::Serialize;
use serde_json::json;

use crate::failure::Result;
use crate::session::{Session, typed};
use crate::terminal::{counted, one_line};

#[derive(Args)]
pub(super) struct Index {
    /// Markdown files or folders to index and keep indexed, even if ignored [default: the project]
    paths: Vec<PathBuf>,
    /// Read every file again, and offer an embedding server again what it has refused
    #[arg(long)]
    full: bool,
    /// Return once keywords work, and leave the vectors to the next server or `index`
    #[arg(long)]
    no_embed: bool,
    /// Embed every commit too; a search of history embeds only the newest 2,000
    #[arg(long, conflicts_with = "no_embed")]
    history: bool,
}

#[derive(Serialize)]
struct Outcome {
    #[serde(flatten)]
    documents: Indexed,
    code: Counts,
    #[serde(skip_serializing_if = "Option::is_none")]
    commits: Option<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    degraded: Vec<String>,
}

impl Index {
    pub(super) fn run(self, session: &Session) -> Result<()> {
        // The tool's paths start at the project's root, and a person's at the current folder.
        let absolute = |path: &PathBuf| std::path::absolute(path).unwrap_or_else(|_| path.clone());
        let paths: Vec<_> =
            self.paths.iter().map(|path| absolute(path).to_string_lossy().into_owned()).collect();
        let mode = if self.full { "full" } else { "incremental" };
        let mut outcome = Outcome {
            documents: typed(
                &session.run("index_paths", json!({ "paths": paths, "mode": mode }))?,
            )?,
            code: typed(&session.run("tmf_warm", json!({ "mode": mode }))?)?,
            commits: None,
            degraded: Vec::new(),
        };

        let call = session.call();
        if !self.no_embed {
            match session.await_model() {
                Ok(()) => {
                    if self.full {
                        call.requeue_refused()?;
                    }
                    if !call.catch_up()? {
                        outcome.degraded = call.memory()?.why_unembedded();
                    }
                }
                Err(error) => outcome.degraded.push(format!("by keyword only: {error}")),
            }
        }
        if self.history {
            let (workspace, progress) =
                (call.require_workspace()?, call.reporter("Indexing history"));
            let indexed = workspace.history.index_all(&call.deadline, &progress);
            let (commits, stalled) = indexed.map_err(moorline_tools::history_failure)?;
            outcome.commits = Some(commits);
            outcome.degraded.extend(stalled);
        }
        let pending = call.pending_embeddings()?;
        outcome.documents.pending_embeddings = pending;
        outcome.code.pending_embeddings = pending.saturating_sub(call.pending_texts()?);
        drop(call);
        session.show(&json!(outcome), |_| render(&outcome))
    }
}

fn render(Outcome { documents, code, commits, .. }: &Outcome) -> String {
    let (changed, deleted) = code.work.as_ref().map_or((0, 0), |it| (it.changed, it.deleted));
    let mut text = format!(
        "Markdown: {} with {}{}\nCode: {} with {}{}",
        counted(documents.indexed_files, "file"),
        counted(documents.block_count, "section"),
        work_done(
            [documents.changed_files, documents.deleted_files, documents.skipped_files],
            &documents.problems.skipped
        ),
        counted(code.files, "file"),
        counted(code.claims, "claim"),
        work_done([changed, deleted, code.skipped_files as u64], &code.skipped),
    );
    for path in &code.syntax_errors {
        let _ = write!(text, "\n  syntax errors in {}", one_line(path));
    }
    text.extend(commits.map(|it| format!("\nHistory: {}", counted(it, "commit"))));
    if let pending @ 1.. = documents.pending_embeddings {
        let _ = write!(
            text,
            "\n{pending} texts are found by keyword only, until their vectors follow."
        );
    }
    text
}

fn work_done([changed, deleted, skipped]: [u64; 3], named: &[Skipped]) -> String {
    let mut text = format!(" ({changed} changed, {deleted} deleted, {skipped} skipped)");
    for Skipped { path, reason } in named {
        let _ = write!(text, "\n  skipped {}: {}", one_line(path), one_line(reason));
    }
    text
}
