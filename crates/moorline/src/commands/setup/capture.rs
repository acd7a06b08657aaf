//! Whether to keep episodes, which `setup` asks once.

use moorline_tools::StoreLocation;
use serde_json::{Value, json};

use super::{Setup, can_ask};
use crate::commands::episodes;
use crate::failure::Result;
use crate::flags::Flags;
use crate::session::{Lifetime, Session};
use crate::{settings, terminal};

const CAPTURE: &str = "Keep episodes from your agents' sessions (requests, corrections, edits and \
    fixes; masked, on this machine only)?";

impl Setup {
    /// Asks whether to capture, unless that has been answered before, and offers the past sessions.
    /// `--yes` answers neither, since they read what people have typed.
    pub(super) fn settle_capture(&self, flags: &Flags) -> Result<Value> {
        let may_ask = !self.yes && !self.dry_run && can_ask(flags.json);
        let is_demanded = self.capture || self.no_capture || self.past_sessions;
        let session = match Session::start(flags, Lifetime::OneCommand) {
            // Broken settings are no reason to leave the clients unregistered.
            Err(_) if !is_demanded => return Ok(Value::Null),
            session => session?,
        };
        let (key, options) = (&settings::EPISODES_CAPTURE, &session.service.options);
        if !matches!(options.store, StoreLocation::Sqlite(_)) {
            terminal::tell(
                "note",
                "episodes stay on this machine, so none is kept while the store is on a server",
            );
            return Ok(Value::Null);
        }
        let known = session.settings.is_set(key).then(|| session.settings.flag(key));
        let answer = (self.capture || self.no_capture).then_some(self.capture);
        let answer =
            answer.or_else(|| (known.is_none() && may_ask).then(|| terminal::confirm(CAPTURE)));
        if let Some(answer) = answer.filter(|_| !self.dry_run) {
            settings::store(&options.home, key.name, &[answer.to_string()])?;
        }
        let captures = answer.or(known);
        if captures.is_none() && !flags.json {
            terminal::tell(
                "note",
                "no episodes are kept from agents' sessions; `moorline setup --capture` keeps them",
            );
        }
        let mut files = Vec::new();
        if self.past_sessions || captures == Some(true) {
            files = episodes::past_sessions(&session);
        }
        if session.call().has_store() {
            let memory = session.call().memory()?;
            files.retain(|file| !moorline_episodes::is_followed(&memory, file));
        }
        let found = terminal::counted(files.len() as u64, "transcript");
        let agrees = || {
            may_ask
                && terminal::confirm(&format!("Take in this project's past sessions ({found})?"))
        };
        let mut taken = None;
        if !files.is_empty() && !self.dry_run && (self.past_sessions || agrees()) {
            let outcome = *taken.insert(episodes::take(&session, &files)?);
            terminal::tell("episodes", &episodes::describe(files.len(), outcome));
        } else if !files.is_empty() {
            terminal::tell(
                "found",
                &format!("{found} of past sessions here; `moorline episodes take` reads them"),
            );
        }
        Ok(json!({ "capture": captures, "past_transcripts": files.len(), "taken": taken }))
    }
}
