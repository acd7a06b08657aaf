//! The one setting that a repository has: whether durable notes are shared unasked.
//!
//! Its file comes with a clone, so nothing else is ever read from it.

use moorline_atomic_file::Draft;

use super::NoteFiles;
use crate::{Notes, Result};

const SETTINGS: &str = ".moorline/settings.toml";
const ALWAYS: &str = "# New durable notes become files in notes/. `moorline share --on-request` ends that.\nshare = \"always\"\n";

impl NoteFiles {
    pub(super) fn shares_always(&self) -> bool {
        let text = self.find(SETTINGS).and_then(|it| it.read().1.ok());
        let settings = text.and_then(|it| it.parse::<toml::Table>().ok());
        settings.is_some_and(|it| it.get("share").and_then(toml::Value::as_str) == Some("always"))
    }
}

impl Notes<'_> {
    /// Makes sharing the project's default for durable notes, or ends that. Gives the file that says so.
    pub fn share_always(&self, is_wanted: bool) -> Result<&'static str> {
        let files = &self.require_working_copy()?.files;
        match (files.shares_always(), is_wanted) {
            (false, true) => files.write(SETTINGS, ALWAYS, Draft::commit)?,
            (true, false) => files.remove(SETTINGS)?,
            _ => {}
        }
        Ok(SETTINGS)
    }
}
