//! Records on their way into the store, one transaction for many.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::slice::from_ref;

use moorline_index::Embed;
use moorline_memory::chat::Turn;
use moorline_memory::episodes::Episode;
use moorline_memory::files::{IngestedFile, Passage};
use moorline_memory::links::Link;
use moorline_memory::namespaces::{Descent, Entry};
use moorline_memory::notes::{Histories, ImportOutcome, NoteWithHistory};
use moorline_memory::tasks::Task;
use moorline_memory::{Memory, Result};
use moorline_store::{Tx, chat, entries, files, links, tasks};
use moorline_tree::Version;

use super::Report;
use super::skip_unchanged::SkipUnchanged;
use crate::record::Record;

/// Large enough to spread the cost of a commit, and small enough that other writers barely wait.
const MOST_RECORDS: usize = 4000;
const MOST_BYTES: usize = 4 << 20;

/// When a task or entry takes the place of the store's, which leaves no history.
#[derive(Clone, Copy)]
pub(super) struct Replacing {
    pub(super) is_table: bool,
    pub(super) is_forced: bool,
}

impl Replacing {
    fn outcome(self, theirs: Descent) -> ImportOutcome {
        match theirs {
            Descent::Ahead => ImportOutcome::Updated,
            _ if self.is_forced => ImportOutcome::Updated,
            Descent::Behind => ImportOutcome::Outdated,
            Descent::Apart => ImportOutcome::Conflict,
        }
    }
}

#[derive(Default)]
pub(super) struct Batch {
    notes: Vec<NoteWithHistory>,
    links: Vec<(String, Link)>,
    entries: BTreeMap<String, Vec<Entry>>,
    turns: BTreeMap<String, Vec<Turn>>,
    episodes: BTreeMap<String, Vec<Episode>>,
    tasks: Vec<Task>,
    files: BTreeMap<String, Vec<(IngestedFile, Vec<Passage>)>>,
    keys: HashSet<String>,
    bytes: usize,
}

impl Batch {
    /// Adds a record, or gives it back if the batch must be stored first.
    pub(super) fn push(&mut self, record: Record) -> Option<Record> {
        let (key, bytes) = match &record {
            Record::Note(note) => {
                (note.note.uri(), note.states().map(|it| it.text.content.len()).sum())
            }
            Record::Link { project, link } => {
                ([&**project, &link.source, &link.target, &link.relation].join("\0"), 0)
            }
            Record::Entry { namespace, entry } => {
                (format!("{namespace}\0{}", entry.id), entry.text.len())
            }
            Record::Turn(turn) => {
                (format!("turn\0{}\0{}", turn.project, turn.id), turn.content.len())
            }
            Record::Episode(it) => (format!("episode\0{}\0{}", it.project, it.id), 8 << 10),
            Record::Task(task) => (format!("task://{}", task.id), task.description.len()),
            Record::File { file, passages } => {
                (format!("file://{}", file.id), passages.iter().map(|it| it.text.len()).sum())
            }
            Record::Header { .. } | Record::End { .. } | Record::Project(_) => return None,
        };
        // Of two records with one key, the second must meet the first in the store.
        if self.keys.len() >= MOST_RECORDS || self.bytes >= MOST_BYTES || !self.keys.insert(key) {
            return Some(record);
        }
        self.bytes += bytes;
        match record {
            Record::Note(note) => self.notes.push(*note),
            Record::Link { project, link } => self.links.push((project, link)),
            Record::Entry { namespace, entry } => {
                self.entries.entry(namespace).or_default().push(entry);
            }
            Record::Turn(turn) => self.turns.entry(turn.project.clone()).or_default().push(*turn),
            Record::Episode(it) => self.episodes.entry(it.project.clone()).or_default().push(*it),
            Record::Task(task) => self.tasks.push(*task),
            Record::File { file, passages } => {
                self.files.entry(file.corpus.clone()).or_default().push((*file, passages));
            }
            Record::Header { .. } | Record::End { .. } | Record::Project(_) => {}
        }
        None
    }

    pub(super) fn store(
        self,
        memory: &Memory,
        replacing: Replacing,
        histories: Histories,
        report: &mut Report,
    ) -> Result<()> {
        if !self.notes.is_empty() {
            let outcomes = memory.notes().import(&self.notes, histories, report.dry_run)?;
            for (outcome, theirs) in outcomes.into_iter().zip(&self.notes) {
                report.count("notes", outcome);
                if outcome == ImportOutcome::Conflict {
                    report.name_conflict(&theirs.note);
                }
            }
        }
        store_links(memory, self.links, report)?;
        for (namespace, entries) in self.entries {
            store_entries(memory, &namespace, entries, replacing, report)?;
        }
        for (project, turns) in self.turns {
            store_turns(memory, &project, turns, report)?;
        }
        for (project, episodes) in self.episodes {
            for outcome in memory.episodes().import(&project, episodes, report.dry_run)? {
                report.count("episodes", outcome);
            }
        }
        store_tasks(memory, self.tasks, replacing, report)?;
        for (corpus, files) in self.files {
            store_files(memory, &corpus, files, report)?;
        }
        Ok(())
    }
}

fn store_links(memory: &Memory, incoming: Vec<(String, Link)>, report: &mut Report) -> Result<()> {
    let mut new = Vec::new();
    memory.read(|tx| {
        for (project, link) in incoming {
            if links::get(tx, from_ref(&project), (&link.source, &link.target), &link.relation)?
                .is_some()
            {
                report.count("links", ImportOutcome::Unchanged);
            } else {
                report.count("links", ImportOutcome::Added);
                new.push((project, link));
            }
        }
        Ok(())
    })?;
    if report.dry_run || new.is_empty() {
        return Ok(());
    }
    memory.write(|tx| {
        Ok(new.iter().try_for_each(|(project, link)| links::add(tx, project, link).map(drop))?)
    })
}

fn store_entries(
    memory: &Memory,
    namespace: &str,
    mut incoming: Vec<Entry>,
    replacing: Replacing,
    report: &mut Report,
) -> Result<()> {
    report.name_namespace(namespace);
    let kept = RefCell::new(Vec::new());
    let judge = |tx: &Tx<'_>, incoming: &[Entry]| {
        let ids: Vec<String> = incoming.iter().map(|entry| entry.id.clone()).collect();
        let held = entries::get(tx, namespace, &ids)?;
        let held: HashMap<&str, &Entry> = held.iter().map(|entry| (&*entry.id, entry)).collect();
        let outcome = |entry: &Entry| match held.get(&*entry.id) {
            None => ImportOutcome::Added,
            Some(ours) if ours.says(entry) => ImportOutcome::Unchanged,
            Some(ours) => {
                let at = if replacing.is_table { ours.updated_at } else { entry.updated_at };
                let outcome =
                    replacing.outcome(entry.writes.descent(at, &ours.writes, ours.updated_at));
                if outcome == ImportOutcome::Conflict {
                    kept.borrow_mut().push(entry.id.clone());
                    return ImportOutcome::Outdated;
                }
                outcome
            }
        };
        Ok(incoming.iter().map(outcome).collect())
    };
    let mut unchanged = SkipUnchanged { kind: "entries", report, judge };
    if memory.read(|tx| unchanged.preview(tx, &mut incoming))? {
        let decide = |tx: &Tx<'_>, rest: &mut _| unchanged.decide(tx, rest);
        memory.namespaces().upsert_sifted(namespace, incoming, Embed::Later, decide)?;
    }
    kept.take().iter().for_each(|id| report.name_kept("Entry", id));
    Ok(())
}

fn store_turns(
    memory: &Memory,
    project: &str,
    mut incoming: Vec<Turn>,
    report: &mut Report,
) -> Result<()> {
    let ids: Vec<String> = incoming.iter().map(|turn| turn.id.clone()).collect();
    let known: HashSet<String> =
        memory.read(|tx| Ok(chat::known(tx, project, &ids)?))?.into_iter().collect();
    incoming.retain(|turn| {
        let is_new = !known.contains(&turn.id);
        report.count("turns", if is_new { ImportOutcome::Added } else { ImportOutcome::Unchanged });
        is_new
    });
    if !report.dry_run && !incoming.is_empty() {
        report
            .warnings
            .extend(memory.chat().write_turns_to(project, incoming, Embed::Later)?.warnings);
    }
    Ok(())
}

fn store_tasks(
    memory: &Memory,
    incoming: Vec<Task>,
    replacing: Replacing,
    report: &mut Report,
) -> Result<()> {
    let (dry_run, is_empty) = (report.dry_run, incoming.is_empty());
    let merge = |tx: &Tx<'_>| {
        for mut task in incoming {
            let mut outcome = tasks::get(tx, &task.id)?.map_or(ImportOutcome::Added, |ours| {
                task.project.clone_from(&ours.project);
                if task == ours {
                    return ImportOutcome::Unchanged;
                }
                replacing.outcome(task.writes.descent(
                    task.updated_at,
                    &ours.writes,
                    ours.updated_at,
                ))
            });
            if outcome == ImportOutcome::Conflict {
                report.name_kept("Task", &task.id);
                outcome = ImportOutcome::Outdated;
            }
            report.count("tasks", outcome);
            if !dry_run && matches!(outcome, ImportOutcome::Added | ImportOutcome::Updated) {
                tasks::put(tx, &task)?;
            }
        }
        Ok(())
    };
    if dry_run || is_empty { memory.read(merge) } else { memory.write(merge) }
}

fn store_files(
    memory: &Memory,
    corpus: &str,
    mut incoming: Vec<(IngestedFile, Vec<Passage>)>,
    report: &mut Report,
) -> Result<()> {
    let judge = |tx: &Tx<'_>, incoming: &[(IngestedFile, Vec<Passage>)]| {
        let outcome = |(file, _): &(IngestedFile, _)| {
            Ok(match files::get::<Version>(tx, &file.id)? {
                None => ImportOutcome::Added,
                Some(ours) if ours.ingested_at == file.ingested_at => ImportOutcome::Unchanged,
                Some(ours) if ours.ingested_at < file.ingested_at && ours.corpus == corpus => {
                    ImportOutcome::Updated
                }
                Some(_) => ImportOutcome::Outdated,
            })
        };
        incoming.iter().map(outcome).collect()
    };
    let mut unchanged = SkipUnchanged { kind: "files", report, judge };
    if !memory.read(|tx| unchanged.preview(tx, &mut incoming))? {
        return Ok(());
    }
    memory.files().put(corpus, incoming, |tx, rest| unchanged.decide(tx, rest))
}
