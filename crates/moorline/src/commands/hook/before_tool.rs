//! Before an edit: the notes on the lines that it replaces, and one line of their history. Before a
//! call to Moorline: where the agent is, for the server.

use std::path::Path;

use moorline_episodes::action::{Action, FileChange};
use moorline_history::Touch;

use super::scene::Scene;
use super::{Event, history};
use crate::failure::Result;
use crate::flags::Flags;

/// The most files of one call that are looked at.
pub(super) const MOST_FILES: usize = 8;
const MOST_BYTES: u64 = 16 << 20;

pub(super) fn run(event: &Event, flags: &Flags) -> Result<()> {
    if let Some((call, folder)) = event.own_call.as_ref().zip(event.folder.as_ref()) {
        crate::mcp::whereabouts::announce(&crate::environment::data_home()?, call, folder);
    }
    let Action::Edit(changes) = &event.action else { return Ok(()) };
    let files = changes.iter().filter_map(|it| Some((it, event.absolute(&it.path)?)));
    let files: Vec<_> = files.filter(|it| it.1.is_file()).take(MOST_FILES).collect();
    let Some((_, first)) = files.first() else { return Ok(()) };
    let scene = Scene::at(event, flags, first.parent())?;
    let (Some(checkout), notes) = (scene.call.checkout(), scene.notes()?) else { return Ok(()) };
    let (mut advice, mut line) = (Vec::new(), None);
    for (change, file) in &files {
        let Some(path) = checkout.tree_path(&file.to_string_lossy()) else { continue };
        let lines = lines_of(change, file, false);
        if let Some(notes) = &notes {
            advice.extend(notes.advise_on_read(&path, lines)?);
        }
        if line.is_none() {
            line = history::on_code(&scene, &path, Touch::Edit(lines))?;
        }
    }
    advice.extend(line);
    scene.advise("PreToolUse", advice)
}

/// The lines that an edit replaces, or if it `is_done` has written. Failing that, all.
pub(super) fn lines_of(change: &FileChange, file: &Path, is_done: bool) -> (u32, u32) {
    text_of(file).and_then(|text| change.lines_in(&text, is_done)).unwrap_or((1, u32::MAX))
}

pub(super) fn text_of(file: &Path) -> Option<String> {
    moorline_tree::File::find(file.parent()?, file.file_name()?.to_str()?, MOST_BYTES)?
        .read()
        .1
        .ok()
}
