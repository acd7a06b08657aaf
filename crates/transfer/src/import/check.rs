//! Holding imported records to the rules of every other write.

use moorline_memory::chat::Turn;
use moorline_memory::files::{IngestedFile, Passage};
use moorline_memory::limits::{LABELS, TextLimit, check_metadata, check_size};
use moorline_memory::links::check_uri;
use moorline_memory::namespaces::Metadata;
use moorline_memory::notes::{Note, NoteWithHistory, Scope, shorten};
use moorline_memory::tasks::Task;
use moorline_memory::{Error, Result};
use moorline_secrets::{Redactor, without_masks};
use moorline_store::masking::Mask;
use serde_json::Value;

use super::Report;
use crate::record::Record;

pub(crate) const NUL_REPLACED: &str = "U+0000 cannot be stored, and was replaced with U+FFFD.";

/// Masks and trims what can be mended, and refuses the rest.
pub(super) fn check(
    record: &mut Record,
    redactor: &mut Redactor,
    report: &mut Report,
) -> Result<()> {
    match record {
        Record::Header { .. } | Record::End { .. } => Ok(()),
        Record::Project(project) => {
            name("id", &project.id)?;
            name("name", &project.name)?;
            let mut aliases = project
                .origins
                .iter()
                .chain(&project.folders)
                .chain(&project.root_commits)
                .chain(&project.birthmarks)
                .chain(&project.inherits);
            aliases.try_for_each(|alias| TextLimit::Query.check("alias", alias))
        }
        Record::Note(life) => {
            check_order(life)?;
            life.states_mut().try_for_each(|state| check_note(state, redactor, report))
        }
        Record::Link { project, link } => {
            TextLimit::Name.check("project", project)?;
            for (argument, uri) in [("source", &mut link.source), ("target", &mut link.target)] {
                masked(TextLimit::Query, argument, uri)?;
                check_uri(argument, uri)?;
                redactor.mask(uri);
            }
            name("type", &link.relation)
        }
        Record::Entry { namespace, entry } => {
            name("namespace", namespace)?;
            name("id", &entry.id)?;
            TextLimit::Text.check("text", &entry.text)?;
            metadata(&entry.metadata)
        }
        Record::Turn(turn) => check_turn(turn),
        Record::Episode(episode) => {
            name("id", &episode.id)?;
            name("session", &episode.session)?;
            TextLimit::Name.check("project", &episode.project)?;
            TextLimit::Text.check("episode", &serde_json::to_string(episode).unwrap_or_default())
        }
        Record::Task(task) => check_task(task, redactor),
        Record::File { file, passages } => check_file(file, passages),
    }
}

fn check_order(life: &NoteWithHistory) -> Result<()> {
    let in_order = life.states().zip(life.states().skip(1)).all(|(before, after)| {
        before.id == after.id
            && before.revision < after.revision
            && before.version <= after.version
            && before.change.at <= after.change.at
    });
    // Erasure visits every version number, and an edit adds one to the revision.
    let plausible = |it: &Note| (1..=it.revision).contains(&it.version) && it.revision < 1 << 20;
    if in_order && life.states().all(plausible) {
        Ok(())
    } else {
        Err(Error::invalid("the ids, versions, revisions or times of its history are out of order"))
    }
}

fn check_note(note: &mut Note, redactor: &mut Redactor, report: &mut Report) -> Result<()> {
    name("id", &note.id)?;
    if note.id.trim() != note.id || note.id.starts_with("note://") {
        return Err(Error::invalid("its `id` has space around it, or is a URI"));
    }
    TextLimit::Name.check("project", &note.project)?;
    if note.project.is_empty() {
        note.scope = Scope::Global;
    }
    let origin = &note.origin;
    for (argument, value) in [("user_id", &origin.user_id), ("superseded_by", &note.superseded_by)]
    {
        value.iter().try_for_each(|value| TextLimit::Name.check(argument, value))?;
    }
    let text = &mut note.text;
    masked(TextLimit::Text, "content", &text.content)?;
    check_size("tags", text.tags.len(), LABELS, "items")?;
    check_size("source_refs", text.source_refs.len(), LABELS, "items")?;
    text.tags.iter().try_for_each(|tag| masked(TextLimit::Name, "tags", tag))?;
    text.source_refs.iter().try_for_each(|it| masked(TextLimit::Query, "source_refs", it))?;
    metadata(&text.metadata)?;
    note.mask(redactor);
    let text = &mut note.text;
    if without_masks(&text.title).chars().count() > 500 {
        shorten(&mut text.title, 500);
        report.warn(format!("The title of note {} was cut to 500 characters.", note.id));
    }
    masked(TextLimit::Title, "title", &text.title)
}

/// Storing a turn masks it.
fn check_turn(turn: &Turn) -> Result<()> {
    name("id", &turn.id)?;
    name("conversation_id", &turn.conversation_id)?;
    TextLimit::Name.check("project", &turn.project)?;
    turn.speaker.iter().try_for_each(|it| TextLimit::Name.check("speaker", it))?;
    turn.user_id.iter().try_for_each(|it| TextLimit::Name.check("user_id", it))?;
    masked(TextLimit::Text, "content", &turn.content)?;
    metadata(&turn.metadata)
}

fn check_task(task: &mut Task, redactor: &mut Redactor) -> Result<()> {
    name("id", &task.id)?;
    TextLimit::Name.check("project", &task.project)?;
    masked(TextLimit::Text, "description", &task.description)?;
    metadata(&task.metadata)?;
    if task.parent_task_id.as_ref() == Some(&task.id) {
        return Err(Error::invalid("it is its own parent"));
    }
    task.mask(redactor);
    TextLimit::Text.check("title", &task.title)
}

fn check_file(file: &IngestedFile, passages: &[Passage]) -> Result<()> {
    name("id", &file.id)?;
    name("corpus", &file.corpus)?;
    if file.passages as usize != passages.len() {
        let message = format!("it has {} of its {} passages", passages.len(), file.passages);
        return Err(Error::invalid(message));
    }
    passages.iter().try_for_each(|passage| TextLimit::Text.check("text", &passage.text))
}

fn name(argument: &str, value: &str) -> Result<()> {
    if value.is_empty() {
        return Err(Error::invalid(format!("its `{argument}` is empty")));
    }
    TextLimit::Name.check(argument, value)
}

fn metadata(metadata: &Metadata) -> Result<()> {
    if metadata.is_empty() {
        return Ok(());
    }
    let metadata = Value::from(metadata.clone());
    check_metadata("metadata", &metadata).or_else(|error| {
        let bare = serde_json::from_str(&without_masks(&metadata.to_string())).ok();
        bare.and_then(|bare| check_metadata("metadata", &bare).ok()).ok_or(error)
    })
}

/// A write is checked and then masked, so a store can hold a text that masks took over its limit.
fn masked(limit: TextLimit, argument: &str, value: &str) -> Result<()> {
    let fits_without_masks = || limit.check(argument, &without_masks(value)).is_ok();
    limit.check(argument, value).or_else(|error| fits_without_masks().then_some(()).ok_or(error))
}

/// Replaces U+0000 throughout, and says whether there was any. The parser has bounded the depth.
pub(super) fn replace_nul(value: &mut Value) -> bool {
    let any = |found, next: &mut Value| replace_nul(next) | found;
    match value {
        Value::String(text) if text.contains('\0') => {
            *text = text.replace('\0', "\u{FFFD}");
            true
        }
        Value::Array(items) => items.iter_mut().fold(false, any),
        Value::Object(members) => members.values_mut().fold(false, any),
        _ => false,
    }
}
