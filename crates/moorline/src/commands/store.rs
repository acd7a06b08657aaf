//! `store`.

use std::fmt::Write;
use std::path::Path;

use clap::Subcommand;
use moorline_store::PostgresAddress;
use moorline_tools::{Error, StoreLocation};
use serde_json::json;

use crate::environment;
use crate::failure::{Failure, Result};
use crate::session::Session;
use crate::settings;
use crate::terminal::{ProgressBar, line};

#[derive(Subcommand)]
pub(super) enum Store {
    /// Copy everything, vectors, tokens and links included, from one store to another
    Copy {
        /// `main`, a store of the settings, a SQLite file or a postgres:// URL
        from: String,
        /// The same; it must hold nothing of the organisations that are copied
        to: String,
        /// First erase what the target holds of those organisations
        #[arg(long)]
        replace: bool,
    },
}

impl Store {
    pub(super) fn run(self, session: &Session) -> Result<()> {
        let Self::Copy { from, to, replace } = self;
        let (from, to) = (locate(session, &from)?, locate(session, &to)?);
        if !from.exists() || from == to {
            let fault = if from == to { "is its own target" } else { "does not exist" };
            return Err(Failure::usage(format!("the store {from} {fault}"), "Nothing was copied."));
        }
        let open = |location| session.service.store(location).map_err(Error::from);
        let bar = ProgressBar::counting();
        let copied =
            moorline_memory::copy_store(&open(&from)?, &open(&to)?, replace, &|done, total| {
                bar.show("Copying", done, total);
            })?;
        drop(bar);
        let result = json!({
            "status": "ok", "from": from.to_string(), "to": to.to_string(), "verified": true,
            "rows": copied.values().sum::<u64>(), "tables": copied,
        });
        session.show(&result, |result| {
            let mut text =
                format!("Copied and counted {} rows into {}", result["rows"], line(&result["to"]));
            for (table, rows) in copied.iter().filter(|(_, rows)| **rows > 0) {
                let _ = write!(text, "\n  {rows:>10}  {table}");
            }
            text
        })
    }
}

fn locate(session: &Session, word: &str) -> Result<StoreLocation> {
    if PostgresAddress::is_url(word) {
        return Ok(settings::server_at(word.to_owned()));
    }
    session.service.named_store(word).or_else(|unknown| {
        // A bare word is far likelier a mistyped name than a file.
        let file = environment::expand(Path::new(word.trim_start_matches("sqlite://")));
        let is_file = file.exists() || word.contains(['.', '/', '\\']);
        let file = moorline_tree::canonical(&file).or_else(|_| std::path::absolute(&file)).ok();
        file.filter(|_| is_file).map(StoreLocation::Sqlite).ok_or(Failure::Usage(unknown))
    })
}
