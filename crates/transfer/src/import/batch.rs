//! Records on their way into the store, one transaction for many.

use std::collections::{BTreeMap, HashMap, HashSet};

use moorline_index::Embed;
use moorline_memory::chat::Turn;
use moorline_memory::files::{IngestedFile, Passage};
use moorline_memory::links::Link;
use moorline_memory::namespaces::Entry;
use moorline_memory::notes::{Adoption, Life};
use moorline_memory::tasks::Task;
use moorline_memory::{Memory, Result};
use moorline_store::{Tx, chat, dump, entries, files, links, tasks};

use super::Report;
use super::sieve::Sieve;
use crate::record::Record;

/// Large enough to spread the cost of a commit, and small enough that other writers barely wait.
const MOST_RECORDS: usize = 4000;
const MOST_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(super) struct Batch {
    notes: Vec<Life>,
    links: Vec<(String, Link)>,
    entries: BTreeMap<String, Vec<Entry>>,
    turns: BTreeMap<String, Vec<Turn>>,
    tasks: Vec<Task>,
    files: BTreeMap<String, Vec<(IngestedFile, Vec<Passage>)>>,
    keys: HashSet<String>,
    bytes: usize,
}

impl Batch {
    /// Adds a record, or gives it back if the batch must be stored first.
    pub(super) fn push(&mut self, record: Record) -> Option<Record> {
        let (key, bytes) = match &record {
            Record::Note(life) => {
                (life.note.uri(), life.states().map(|it| it.text.content.len()).sum())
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
            Record::Note(life) => self.notes.push(*life),
            Record::Link { project, link } => self.links.push((project, link)),
            Record::Entry { namespace, entry } => {
                self.entries.entry(namespace).or_default().push(entry);
            }
            Record::Turn(turn) => self.turns.entry(turn.project.clone()).or_default().push(*turn),
            Record::Task(task) => self.tasks.push(*task),
            Record::File { file, passages } => {
                self.files.entry(file.corpus.clone()).or_default().push((*file, passages));
            }
            Record::Header { .. } | Record::End { .. } | Record::Project(_) => {}
        }
        None
    }

    /// With `overwrite`, an entry replaces the store's even if that is newer.
    pub(super) fn store(self, memory: &Memory, overwrite: bool, report: &mut Report) -> Result<()> {
        if !self.notes.is_empty() {
            for outcome in memory.adopt_notes(&self.notes, report.dry_run)? {
                report.count("notes", outcome);
            }
        }
        store_links(memory, self.links, report)?;
        for (namespace, entries) in self.entries {
            store_entries(memory, &namespace, entries, overwrite, report)?;
        }
        for (project, turns) in self.turns {
            store_turns(memory, &project, turns, report)?;
        }
        store_tasks(memory, self.tasks, report)?;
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
            if dump::has_link(tx, &project, &link)? {
                report.count("links", Adoption::Unchanged);
            } else {
                report.count("links", Adoption::Added);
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
    overwrite: bool,
    report: &mut Report,
) -> Result<()> {
    report.name_namespace(namespace);
    let judge = |tx: &Tx<'_>, incoming: &[Entry]| {
        let ids: Vec<String> = incoming.iter().map(|entry| entry.id.clone()).collect();
        let held = entries::get(tx, namespace, &ids)?;
        let held: HashMap<&str, &Entry> = held.iter().map(|entry| (&*entry.id, entry)).collect();
        let outcome = |entry: &Entry| match held.get(&*entry.id) {
            None => Adoption::Added,
            Some(ours) if ours.text == entry.text && ours.metadata == entry.metadata => {
                Adoption::Unchanged
            }
            Some(ours) if !overwrite && ours.updated_at > entry.updated_at => Adoption::Outdated,
            Some(_) => Adoption::Updated,
        };
        Ok(incoming.iter().map(outcome).collect())
    };
    let mut sieve = Sieve { kind: "entries", report, judge };
    if !memory.read(|tx| sieve.preview(tx, &mut incoming))? {
        return Ok(());
    }
    memory.upsert_sifted(namespace, incoming, Embed::Later, |tx, rest| sieve.decide(tx, rest))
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
        report.count("turns", if is_new { Adoption::Added } else { Adoption::Unchanged });
        is_new
    });
    if !report.dry_run && !incoming.is_empty() {
        report.warnings.extend(memory.write_turns_to(project, incoming, Embed::Later)?.warnings);
    }
    Ok(())
}

fn store_tasks(memory: &Memory, incoming: Vec<Task>, report: &mut Report) -> Result<()> {
    let (dry_run, is_empty) = (report.dry_run, incoming.is_empty());
    let merge = |tx: &Tx<'_>| {
        for mut task in incoming {
            let outcome = tasks::get(tx, &task.id)?.map_or(Adoption::Added, |ours| {
                task.project.clone_from(&ours.project);
                match task.updated_at > ours.updated_at {
                    _ if task == ours => Adoption::Unchanged,
                    true => Adoption::Updated,
                    false => Adoption::Outdated,
                }
            });
            report.count("tasks", outcome);
            if !dry_run && matches!(outcome, Adoption::Added | Adoption::Updated) {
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
            Ok(match files::get(tx, &file.id)? {
                None => Adoption::Added,
                Some(ours) if ours.ingested_at == file.ingested_at => Adoption::Unchanged,
                Some(ours) if ours.ingested_at < file.ingested_at && ours.corpus == corpus => {
                    Adoption::Updated
                }
                Some(_) => Adoption::Outdated,
            })
        };
        incoming.iter().map(outcome).collect()
    };
    let mut sieve = Sieve { kind: "files", report, judge };
    if !memory.read(|tx| sieve.preview(tx, &mut incoming))? {
        return Ok(());
    }
    memory.put_files(corpus, incoming, |tx, rest| sieve.decide(tx, rest))
}
