//! `share`.

use clap::{ArgGroup, Args};
use moorline_memory::notes::shared::{Shared, Sharing};
use serde::Serialize;
use serde_json::json;

use crate::failure::Result;
use crate::session::Session;
use crate::terminal::{counted, one_line};

/// The most files that a terminal is shown.
const MOST_SHOWN: usize = 20;

#[derive(Args)]
#[command(group(ArgGroup::new("what").required(true).multiple(true)))]
#[allow(clippy::struct_excessive_bools, reason = "each is a flag")]
pub(super) struct Share {
    /// The ids that a search or `recent` gave
    #[arg(value_name = "ID", group = "what", conflicts_with = "all")]
    ids: Vec<String>,
    /// All the project's active notes, except handoffs, global notes and those with a user id
    #[arg(long, group = "what")]
    all: bool,
    /// From now on, share this project's new durable notes, with the same exceptions
    #[arg(long, group = "what")]
    always: bool,
    /// Take `--always` back
    #[arg(long, group = "what", conflicts_with = "always")]
    on_request: bool,
}

#[derive(Serialize)]
struct File {
    item_id: String,
    title: String,
    path: String,
    /// `shared` or `unchanged`.
    action: &'static str,
}

impl Share {
    pub(super) fn run(self, session: &Session) -> Result<()> {
        let call = session.call().pinned();
        call.require_workspace()?;
        let memory = call.memory()?;
        let notes = memory.notes();
        let is_about_notes = self.all || !self.ids.is_empty();
        let Sharing { shared, left_out, mut warnings } = match (self.all, is_about_notes) {
            (true, _) => notes.share_all()?,
            (_, true) => notes.share(&self.ids)?,
            _ => Sharing::default(),
        };
        let settings = (self.always || self.on_request)
            .then(|| notes.share_always(self.always))
            .transpose()?;
        warnings.extend(call.note_file_warnings());

        let mut lines = if is_about_notes { self.render(&shared, left_out) } else { Vec::new() };
        lines.extend(settings.map(|file| {
            if self.always {
                format!("New durable notes will be shared; {file} says so. `moorline share --all` shares the earlier ones.")
            } else {
                "New notes will be shared only on request.".to_owned()
            }
        }));
        if self.always || shared.iter().any(|it| it.is_written) {
            lines
                .push("Moorline commits nothing: `git add .moorline` with your change.".to_owned());
        }
        let file = |Shared { note, is_written }| File {
            item_id: note.id,
            title: note.text.title,
            path: note.here.file.unwrap_or_default(),
            action: if is_written { "shared" } else { "unchanged" },
        };
        let files: Vec<File> = shared.into_iter().map(file).collect();
        let mut result =
            json!({ "status": "ok", "notes": files, "left_out": left_out, "warnings": warnings });
        if settings.is_some() {
            result["always"] = self.always.into();
        }
        session.show(&result, |_| lines.join("\n"))
    }

    fn render(&self, shared: &[Shared], left_out: usize) -> Vec<String> {
        let written = shared.iter().filter(|it| it.is_written).count();
        let before = (shared.len() > written)
            .then(|| format!("; {} shared already", shared.len() - written));
        let mut lines = vec![format!(
            "Shared {}{}.",
            counted(written as u64, "note"),
            before.unwrap_or_default()
        )];
        let named = shared
            .iter()
            .filter(|it| it.is_written || !self.all)
            .filter_map(|it| it.note.here.file.as_ref());
        lines.extend(named.take(MOST_SHOWN).map(|path| format!("  {}", one_line(path))));
        lines.extend(
            (written > MOST_SHOWN).then(|| format!("  … and {} more", written - MOST_SHOWN)),
        );
        lines.extend((left_out > 0).then(|| {
            format!("Left out, as handoffs, global notes or one person's data: {left_out}. Give an id to share one.")
        }));
        lines
    }
}
