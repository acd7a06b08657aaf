//! After a tool's call: what bears on a read, what an edit did, and what is known of a failure.

use std::path::PathBuf;
use std::time::Duration;

use moorline_episodes::action::{Action, FileChange, Status};
use moorline_episodes::{Command, FailedCommand};
use moorline_history::Touch;
use moorline_moored::advice::{Advice, FileEdit};
use moorline_pages::{Pages, removes_files};

use super::before_tool::{MOST_FILES, lines_of, text_of};
use super::scene::Scene;
use super::{Event, history, rewritten};
use crate::failure::Result;
use crate::flags::Flags;

const TIME_TO_CAPTURE: Duration = Duration::from_millis(50);

/// What a call did to a file.
enum Use<'a> {
    Shown((u32, u32)),
    Edited(&'a FileChange),
    /// A command may have done anything to it.
    Touched,
}

pub(super) fn run(event: &Event, flags: &Flags) -> Result<()> {
    let command = match &event.action {
        Action::Run { command, .. } => Some(Command::parse(command)),
        _ => None,
    };
    let mut files = files_used(event, command.as_ref());
    let is_work =
        command.as_ref().map_or(matches!(event.action, Action::Edit(_)), |it| !it.only_looks());
    let scene = match files.first() {
        Some((file, _)) => Scene::at(event, flags, file.parent())?,
        None if is_work => Scene::here(event, flags)?,
        None => return Ok(()),
    };
    if is_work && command.is_some() {
        let mut unnamed = rewritten::since_last_look(&scene)?;
        unnamed.retain(|it| files.iter().all(|(named, _)| named != it));
        files.extend(unnamed.into_iter().map(|it| (it, Use::Touched)));
    }
    let failed = command.and_then(|it| FailedCommand::of(&it, &event.outcome, scene.redacts()));
    let mut advice =
        failed.map(|it| history::on_failure(&scene, &it)).transpose()?.unwrap_or_default();
    advice.extend(on_files(&scene, &files)?);
    if matches!(&event.action, Action::Run { command, .. } if removes_files(command)) {
        advice.extend(scene.call.pages().iter().flat_map(Pages::advise_on_removal));
    }
    scene.advise("PostToolUse", advice)?;
    if is_work {
        let scene = if scene.is_away() { Scene::here(event, flags)? } else { scene };
        scene.capture(TIME_TO_CAPTURE, |capture, own| {
            own.map_or(Ok(()), |(path, id)| capture.follow(path, id, false))
        });
    }
    Ok(())
}

fn on_files(scene: &Scene<'_>, files: &[(PathBuf, Use<'_>)]) -> Result<Vec<Advice>> {
    let Some(tree) = scene.call.tree_view().filter(|_| !files.is_empty()) else {
        return Ok(Vec::new());
    };
    let (notes, mut advice, mut line) = (scene.notes()?, Vec::new(), None);
    for (file, used) in files {
        let Ok(path) = tree.tree_path(&file.to_string_lossy()) else { continue };
        if notes.is_some() {
            tree.note_visit(&path);
        }
        let on_lines =
            |lines| notes.as_ref().map_or(Ok(Vec::new()), |it| it.advise_on_read(&path, lines));
        let touch = match used {
            Use::Shown(lines) => {
                advice.extend(on_lines(*lines)?);
                Some(Touch::Read(*lines))
            }
            Use::Edited(change) => {
                let before = change.before(|| text_of(file));
                let edit = FileEdit::new(&tree, &path, before.as_deref());
                if let Some(notes) = &notes {
                    advice.extend(notes.advise_on_edit(&edit)?);
                }
                advice.extend(edit.advise_on_callers());
                advice.extend(scene.call.pages()?.advise_on_edit(&path, &edit.text_before()));
                (!scene.event.dialect.listens_before_tools())
                    .then(|| Touch::Edit(lines_of(change, file, true)))
            }
            // A stale note is news whatever the command did.
            Use::Touched => {
                advice.extend(on_lines((1, u32::MAX))?.into_iter().filter(|it| it.is_urgent));
                None
            }
        };
        if let Some(touch) = touch.filter(|_| line.is_none()) {
            line = history::on_code(scene, &path, touch)?;
        }
    }
    advice.extend(line);
    Ok(advice)
}

/// The files that a tool was given, or those that a shell command names.
fn files_used<'a>(event: &'a Event, command: Option<&Command>) -> Vec<(PathBuf, Use<'a>)> {
    let has_happened = !matches!(event.outcome.status, Status::Failed | Status::Unfinished);
    match (&event.action, command) {
        (Action::Read { path, lines }, _) if has_happened => {
            Vec::from_iter(event.absolute(path).map(|file| (file, Use::Shown(*lines))))
        }
        (Action::Edit(changes), _) if has_happened => {
            let edited = |it: &'a FileChange| Some((event.absolute(&it.path)?, Use::Edited(it)));
            changes.iter().filter_map(edited).take(MOST_FILES).collect()
        }
        (Action::Run { folder, .. }, Some(command)) => {
            let folder = PathBuf::from(folder.as_deref().unwrap_or_default());
            // Some clients report the folder after the command's `cd`, and some the one before.
            let folders = [folder.join(command.folder().unwrap_or_default()), folder];
            let named = |word| {
                folders
                    .iter()
                    .filter_map(|it| event.absolute(it.join(word)))
                    .find(|it| it.is_file())
            };
            let used = |file| (file, command.lines_shown().map_or(Use::Touched, Use::Shown));
            command
                .words()
                .take(50 * MOST_FILES)
                .filter_map(named)
                .take(MOST_FILES)
                .map(used)
                .collect()
        }
        _ => Vec::new(),
    }
}
