//! `backup`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use crate::failure::{Failure, Result};
use crate::session::Session;
use crate::terminal::line;

#[derive(Args)]
pub(crate) struct Backup {
    /// The file to write
    file: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

impl Backup {
    pub(crate) fn run(self, session: &Session) -> Result<()> {
        let call = session.call();
        if !call.store_location().exists() {
            let message = "there is no store to back up yet";
            return Err(Failure::unavailable(message, "Check MOORLINE_HOME."));
        }
        let bytes = moorline_transfer::backup(&call.memory()?, &self.file, self.force)?;
        let result = json!({ "status": "ok", "path": self.file.to_string_lossy(), "bytes": bytes });
        session.show(&result, |result| {
            format!("Copied the store to {} ({bytes} bytes)", line(&result["path"]))
        })
    }
}
