//! Reading, writing and erasing any record that the journal lists, whatever its kind.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::slice::from_ref;

use moorline_index::Embed;
use moorline_secrets::{Redactor, without_masks};
use moorline_store::journal::Key;
use moorline_store::journal::kept::Record;
use moorline_store::masking::Mask;
use moorline_store::writes::Descent;
use moorline_store::{Tx, chat, dump, entries, links, partners, personal, tasks};

use crate::chat::Turn;
use crate::limits::{TextLimit, check_metadata};
use crate::links::{check_ends, check_uri};
use crate::namespaces::Metadata;
use crate::tasks::Task;
use crate::{Error, Memory, Result, quote};

/// A record, and the project that has it.
pub(super) struct Stored {
    pub(super) project: String,
    pub(super) record: Record,
}

pub(super) fn load(tx: &Tx<'_>, projects: &[String], key: &Key) -> Result<Option<Stored>> {
    let found = match key {
        Key::Task(id) => tasks::get(tx, id)?.map(|it| (it.project.clone(), Record::Task(it))),
        Key::Turn(id) => (chat::get(tx, projects, from_ref(id))?.pop())
            .map(|it| (it.project.clone(), Record::Turn(it))),
        Key::Entry { namespace, id } => (entries::get(tx, namespace, from_ref(id))?.pop())
            .map(|entry| (String::new(), Record::Entry { namespace: namespace.clone(), entry })),
        Key::Link { is_global, source, target, relation } => {
            let owners: Vec<_> =
                projects.iter().filter(|it| it.is_empty() == *is_global).cloned().collect();
            let found = links::get(tx, &owners, (source, target), relation)?;
            found.map(|(project, link)| (project, Record::Link(link)))
        }
        Key::Token(_) | Key::PartnerLink(_) => None,
    };
    Ok(found.map(|(project, record)| Stored { project, record }))
}

/// The project and key of each record that has one of these ids. It reads every key.
pub(super) fn find(
    tx: &Tx<'_>,
    projects: &[String],
    ids: &HashSet<&str>,
) -> Result<HashMap<String, (String, Key)>> {
    let mut found = HashMap::new();
    if !ids.is_empty() {
        dump::keys(tx, projects, |project, key| {
            let id = key.id();
            found.extend(ids.contains(&*id).then_some((id, (project, key))));
        })?;
    }
    Ok(found)
}

/// Holds a member's record to the limits of a tool's arguments, and masks it.
pub(super) fn admit(record: &mut Record, redactor: &mut Redactor) -> Result<()> {
    let check = |names: &[Option<&String>], texts: &[&String], metadata: &Metadata| {
        names.iter().flatten().try_for_each(|it| TextLimit::Name.check("a name", it))?;
        texts.iter().try_for_each(|it| TextLimit::Text.check("a text", &without_masks(it)))?;
        check_metadata("metadata", &metadata.clone().into())
    };
    match record {
        Record::Task(task) => {
            if task.parent_task_id.as_ref() == Some(&task.id) {
                return Err(Error::invalid("a task is its own parent"));
            }
            task.mask(redactor);
            let Task { id, created_by, owner_agent, updated_by, parent_task_id, .. } = &*task;
            let [owner, updater, parent] =
                [owner_agent, updated_by, parent_task_id].map(Option::as_ref);
            let names = [Some(id), Some(created_by), owner, updater, parent];
            check(&names, &[&task.title, &task.description], &task.metadata)
        }
        Record::Turn(turn) => {
            turn.mask(redactor);
            let Turn { id, conversation_id, speaker, user_id, .. } = &*turn;
            let names = [Some(id), Some(conversation_id), speaker.as_ref(), user_id.as_ref()];
            check(&names, &[&turn.content], &turn.metadata)
        }
        Record::Entry { namespace, entry } => {
            TextLimit::Text.check("text", &entry.text)?;
            check(&[Some(&*namespace), Some(&entry.id)], &[], &entry.metadata)
        }
        Record::Link(link) => {
            check(&[Some(&link.relation)], &[&link.source, &link.target], &Metadata::new())?;
            check_uri("source", &link.source)?;
            check_uri("target", &link.target)?;
            check_ends(&link.source, &link.target, &link.relation)
        }
    }
}

/// How one state of a record stands to another, unless they say the same.
pub(super) fn descent(theirs: &Record, ours: &Record) -> Option<Descent> {
    let ((writes, at), (our_writes, our_at)) = match (theirs, ours) {
        (Record::Task(theirs), Record::Task(ours)) if theirs.updated_at != ours.updated_at => {
            ((&theirs.writes, theirs.updated_at), (&ours.writes, ours.updated_at))
        }
        (Record::Entry { entry: theirs, .. }, Record::Entry { entry: ours, .. })
            if !theirs.says(ours) =>
        {
            ((&theirs.writes, theirs.updated_at), (&ours.writes, ours.updated_at))
        }
        _ => return None,
    };
    Some(match writes.descent(at, our_writes, our_at) {
        // It has been written more often since the back-up than it can tell.
        Descent::Apart if writes.is_full() && at > our_at => Descent::Ahead,
        descent => descent,
    })
}

/// Gives a task or entry an id of its own. Says what it was called, and what it is now.
pub(super) fn set_beside(record: &mut Record) -> (String, String) {
    let (what, id, at) = match record {
        Record::Task(task) => ("Task", &mut task.id, task.updated_at),
        Record::Entry { entry, .. } => ("Entry", &mut entry.id, entry.updated_at),
        Record::Turn(_) | Record::Link(_) => return Default::default(),
    };
    let what = format!("{what} {}", quote(id));
    *id = format!("{}~{:x}", id.chars().take(230).collect::<String>(), at.0);
    (what, id.clone())
}

pub(super) fn store(memory: &Memory, tx: &Tx<'_>, project: &str, record: Record) -> Result<()> {
    let project = project.to_owned();
    match record {
        Record::Task(task) => Ok(tasks::put(tx, &Task { project, ..task })?),
        Record::Link(link) => Ok(links::add(tx, &project, &link).map(drop)?),
        Record::Turn(turn) => {
            let prepared = memory.prepare(vec![crate::chat::document(&turn)], Embed::Later);
            memory.chat().add(tx, &project.clone(), &[&Turn { project, ..turn }], &prepared)
        }
        Record::Entry { namespace, entry } => {
            let prepared = memory.prepare(vec![crate::namespaces::document(&entry)], Embed::Later);
            memory.namespaces().put(tx, &namespace, &[entry], &prepared)
        }
    }
}

/// Erases records, each given with its project, and revokes partner links.
pub(super) fn erase(memory: &Memory, tx: &Tx<'_>, doomed: &[(String, Key)]) -> Result<()> {
    let (mut turns, mut entries) = (Vec::new(), BTreeMap::<&str, Vec<String>>::new());
    for (project, key) in doomed {
        match key {
            Key::Task(id) => personal::delete_task(tx, id)?,
            Key::Turn(id) => turns.extend(chat::get(tx, from_ref(project), from_ref(id))?),
            Key::Entry { namespace, id } => entries.entry(namespace).or_default().push(id.clone()),
            Key::Link { source, target, relation, .. } => {
                links::remove(tx, from_ref(project), (source, target), Some(relation))?;
            }
            Key::PartnerLink(id) => {
                if let Some(grant) = partners::grant(tx, id)? {
                    partners::put_grant(tx, &partners::Grant { revoked: true, ..grant })?;
                }
            }
            Key::Token(_) => {}
        }
    }
    memory.chat().erase_turns(tx, &turns)?;
    for (namespace, ids) in entries {
        memory.namespaces().erase_entries(tx, namespace, &ids)?;
    }
    Ok(())
}
