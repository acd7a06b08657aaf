//! `index`.

use std::fmt::Write;
use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};

use crate::failure::Result;
use crate::session::Session;
use crate::terminal::{counted, line, list};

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
}

impl Index {
    pub(super) fn run(self, session: &Session) -> Result<()> {
        // The tool's paths start at the project's root, and a person's at the current folder.
        let absolute = |path: &PathBuf| std::path::absolute(path).unwrap_or_else(|_| path.clone());
        let paths: Vec<_> =
            self.paths.iter().map(|path| absolute(path).to_string_lossy().into_owned()).collect();
        let mode = if self.full { "full" } else { "incremental" };
        let mut result = session.run("index_paths", json!({ "paths": paths, "mode": mode }))?;
        result["code"] = session.run("tmf_warm", json!({ "mode": mode }))?;

        let call = session.call();
        if !self.no_embed {
            match session.await_model() {
                Ok(()) => {
                    if self.full {
                        call.requeue_refused()?;
                    }
                    if !call.catch_up()? {
                        result["degraded"] = call.memory()?.why_unembedded().into();
                    }
                }
                Err(error) => result["degraded"] = json!([format!("by keyword only: {error}")]),
            }
        }
        result["pending_embeddings"] = call.pending_embeddings()?.into();
        result["code"]["pending_embeddings"] =
            call.pending_embeddings()?.saturating_sub(call.pending_texts()?).into();
        drop(call);
        session.show(&result, render)
    }
}

fn render(result: &Value) -> String {
    let code = &result["code"];
    let mut text = format!(
        "Markdown: {} with {}{}\nCode: {} with {}{}",
        count(&result["indexed_files"], "file"),
        count(&result["block_count"], "section"),
        work_done(result),
        count(&code["files"], "file"),
        count(&code["claims"], "claim"),
        work_done(code),
    );
    for path in list(&code["syntax_errors"]) {
        let _ = write!(text, "\n  syntax errors in {}", line(path));
    }
    if result["pending_embeddings"] != 0 {
        let _ = write!(
            text,
            "\n{} texts are found by keyword only, until their vectors follow.",
            result["pending_embeddings"]
        );
    }
    text
}

fn count(number: &Value, noun: &str) -> String {
    counted(number.as_u64().unwrap_or(0), noun)
}

fn work_done(counts: &Value) -> String {
    let mut text = format!(
        " ({} changed, {} deleted, {} skipped)",
        counts["changed_files"], counts["deleted_files"], counts["skipped_files"]
    );
    for skipped in list(&counts["skipped"]) {
        let _ =
            write!(text, "\n  skipped {}: {}", line(&skipped["path"]), line(&skipped["reason"]));
    }
    text
}
