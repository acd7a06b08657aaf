//! Chat history: turns with speaker, time and conversation, which belong to a project.

mod capture;
mod transcript;

use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::{AtomicI64, Ordering};

use moorline_index::{Document, Embed, Filter, Prepared, Query, Ranking, Source};
use moorline_secrets::Redactor;
pub use moorline_store::chat::{Conversation, Role, Turn};
use moorline_store::journal::{self, Keeper, Key};
use moorline_store::masking::Mask;
use moorline_store::{Time, Tx, chat};
pub use transcript::{Said, Transcript, user_text};

use crate::namespaces::Metadata;
use crate::paging::Page;
use crate::{Chat, Code, Error, Memory, Result, quote};

/// The members of a turn's metadata that a search can ask for.
const LABELS: [&str; 4] = ["host_agent", "provider", "model_id", "agent_id"];

/// What a search of chat is narrowed to.
#[derive(Debug, Clone, Default)]
pub struct ChatFilter {
    /// One conversation.
    pub conversation_id: Option<String>,
    /// Said at or after.
    pub since: Option<Time>,
    /// Said at or before.
    pub until: Option<Time>,
    /// Values of `host_agent`, `provider`, `model_id` or `agent_id`.
    pub labels: Metadata,
}

impl ChatFilter {
    fn period(&self) -> (Time, Time) {
        (self.since.unwrap_or(Time(i64::MIN)), self.until.unwrap_or(Time(i64::MAX)))
    }
}

/// The outcome of a write.
#[derive(Debug, Default)]
pub struct Written {
    /// How many of the turns were new.
    pub added: usize,
    /// What the writer should know.
    pub warnings: Vec<String>,
}

/// A turn with nothing attached, which arrives now: after every turn made before it.
pub fn new_turn(id: String, conversation_id: String, role: Role, content: String) -> Turn {
    static LAST_ARRIVAL: AtomicI64 = AtomicI64::new(0);
    let created_at = Time::now();
    LAST_ARRIVAL.fetch_max(created_at.0, Ordering::Relaxed);
    let arrival = LAST_ARRIVAL.fetch_add(1, Ordering::Relaxed);
    let (project, speaker, user_id, metadata) = Default::default();
    Turn {
        id,
        project,
        conversation_id,
        role,
        speaker,
        content,
        created_at,
        arrival,
        user_id,
        metadata,
    }
}

impl Chat<'_> {
    /// Stores turns in the caller's project, all or none.
    pub fn write_turns(&self, turns: Vec<Turn>, embed: Embed) -> Result<Written> {
        self.write_turns_to(&self.home_project_id()?, turns, embed)
    }

    /// Stores turns in a project, all or none. A turn whose id is there is not stored again.
    pub fn write_turns_to(&self, project: &str, turns: Vec<Turn>, embed: Embed) -> Result<Written> {
        self.write_turns_and(project, turns, embed, |_| Ok(()))
    }

    /// The same, with `also` in their transaction.
    fn write_turns_and(
        &self,
        project: &str,
        mut turns: Vec<Turn>,
        embed: Embed,
        also: impl Fn(&Tx<'_>) -> Result<()>,
    ) -> Result<Written> {
        let (mut redactor, mut seen) = (Redactor::new(self.redact), HashSet::new());
        turns.retain(|turn| seen.insert(turn.id.clone()));
        for turn in &mut turns {
            project.clone_into(&mut turn.project);
            turn.mask(&mut redactor);
        }
        let ids: Vec<String> = turns.iter().map(|turn| turn.id.clone()).collect();
        let known = |tx: &Tx<'_>| Ok(HashSet::<String>::from_iter(chat::known(tx, project, &ids)?));
        loop {
            let old = self.read(known)?;
            let new: Vec<&Turn> = turns.iter().filter(|turn| !old.contains(&turn.id)).collect();
            let prepared = self.prepare(new.iter().copied().map(document).collect(), embed);
            let stored = self.write(|tx| {
                let undisturbed = known(tx)? == old;
                if undisturbed {
                    // Writing a repeat too makes its answer wait for the disk.
                    chat::add(
                        tx,
                        &turns.iter().filter(|it| old.contains(&it.id)).collect::<Vec<_>>(),
                    )?;
                    self.add(tx, project, &new, &prepared)?;
                    also(tx)?;
                }
                Ok(undisturbed)
            })?;
            if stored {
                let warnings = Vec::from_iter(redactor.warning());
                return Ok(Written { added: turns.len() - old.len(), warnings });
            }
        }
    }

    pub(crate) fn add(
        &self,
        tx: &Tx<'_>,
        project: &str,
        turns: &[&Turn],
        prepared: &Prepared,
    ) -> Result<()> {
        chat::add(tx, turns)?;
        let keys = turns.iter().map(|it| Key::Turn(it.id.clone()));
        journal::written(tx, project, keys, Keeper::Writer(self.author.as_deref()))?;
        Ok(self.store.index.put(tx, &collection(project), prepared)?)
    }

    /// Ranks the project's turns. [`Self::turns`] reads the winners.
    pub fn rank_turns(&self, query: &Query, wanted: &ChatFilter) -> Result<Ranking> {
        let collections = self.project_ids()?.iter().map(|project| collection(project)).collect();
        let all =
            facets(wanted.conversation_id.as_deref(), &wanted.labels).map(|it| vec![it]).collect();
        let (since, until) = (wanted.since.map(|it| it.0), wanted.until.map(|it| it.0));
        let filter = Filter { all, since, until, ..Filter::default() };
        self.read(|tx| {
            Ok(moorline_index::search(
                query,
                &[Source { index: &self.store.index, tx, collections, filter }],
            )?)
        })
    }

    /// The project's turns with these ids, in no order.
    pub fn turns(&self, ids: &[String]) -> Result<Vec<Turn>> {
        let projects = self.project_ids()?;
        self.read(|tx| Ok(chat::get(tx, &projects, ids)?))
    }

    /// One turn of the project.
    pub fn turn(&self, id: &str) -> Result<Turn> {
        self.turns(&[id.to_owned()])?.pop().ok_or_else(|| {
            Error::new(Code::NotFound, format!("this project has no chat turn {}", quote(id)))
                .with_hint("`chatlog_search` gives each turn's `id`.")
        })
    }

    /// Up to `count` turns before one, and as many after it.
    pub fn turns_around(&self, turn: &Turn, count: usize) -> Result<(Vec<Turn>, Vec<Turn>)> {
        self.read(|tx| Ok(chat::around(tx, turn, count)?))
    }

    /// The first `limit` turns of a conversation or a period, in order.
    pub fn list_turns(&self, wanted: &ChatFilter, limit: usize) -> Result<Vec<Turn>> {
        let (projects, period) = (self.project_ids()?, wanted.period());
        self.read(|tx| {
            Ok(chat::in_period(tx, &projects, wanted.conversation_id.as_deref(), period, limit)?)
        })
    }

    /// The last `limit` turns that pass a filter, newest first.
    pub fn latest_turns(&self, wanted: &ChatFilter, limit: usize) -> Result<Vec<Turn>> {
        let (projects, conversation) = (self.project_ids()?, wanted.conversation_id.as_deref());
        let (mut turns, labels) = (Vec::new(), &wanted.labels);
        // Labels have no columns, so with them any number of turns may have to be read.
        let to_read = if labels.is_empty() { limit } else { usize::MAX };
        self.read(|tx| {
            Ok(chat::visit_latest(tx, &projects, conversation, wanted.period(), to_read, |turn| {
                let has_labels =
                    labels.iter().all(|(name, it)| turn.metadata.get(name) == Some(it));
                if has_labels && turns.len() < limit {
                    turns.push(turn);
                }
            })?)
        })?;
        Ok(turns)
    }

    /// The project's conversations, the most recently active first.
    pub fn conversations(&self, limit: usize, cursor: Option<&str>) -> Result<Page<Conversation>> {
        let projects = self.project_ids()?;
        Page::counted((limit, cursor), |skip, limit| {
            self.read(|tx| Ok(chat::conversations(tx, &projects, skip, limit)?))
        })
    }

    /// Erases a conversation, and the episodes of the session of that id. Gives the number of turns
    /// and episodes, and a warning if a file still has the bytes.
    pub fn delete_conversation(&self, id: &str) -> Result<(u64, Option<String>)> {
        let (projects, always) = (self.project_ids()?, ChatFilter::default().period());
        let with_episodes = self.episodes().visible_projects()?;
        self.erase(|tx| {
            let turns = chat::in_period(tx, &projects, Some(id), always, usize::MAX)?;
            let episodes = moorline_store::episodes::of_session(tx, &with_episodes, id)?;
            Ok(self.erase_turns(tx, &turns)? + self.episodes().erase_episodes(tx, &episodes)?)
        })
    }

    /// Deletes turns with their terms and vectors, as part of an erasure.
    pub(crate) fn erase_turns(&self, tx: &Tx<'_>, doomed: &[Turn]) -> Result<u64> {
        let mut by_project: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for turn in doomed {
            by_project.entry(&turn.project).or_default().push(turn.id.clone());
        }
        for (project, ids) in &by_project {
            self.store.index.remove(tx, &collection(project), ids)?;
            self.store.index.purge(tx, &collection(project))?;
            chat::delete(tx, project, ids)?;
            journal::erased(tx, project, ids.iter().cloned().map(Key::Turn))?;
        }
        Ok(doomed.len() as u64)
    }
}

/// Replaces all that the index holds of these turns.
pub(crate) fn index_anew(memory: &Memory, tx: &Tx<'_>, turns: &[Turn]) -> Result<()> {
    let mut by_collection: BTreeMap<String, Vec<Document>> = BTreeMap::new();
    for turn in turns {
        by_collection.entry(collection(&turn.project)).or_default().push(document(turn));
    }
    for (collection, documents) in by_collection {
        let keys: Vec<String> = documents.iter().map(|it| it.key.clone()).collect();
        memory.store.index.remove(tx, &collection, &keys)?;
        memory.store.index.purge(tx, &collection)?;
        memory.store.index.put(tx, &collection, &memory.prepare(documents, Embed::Later))?;
    }
    Ok(())
}

pub(crate) fn collection(project: &str) -> String {
    format!("chat/{project}")
}

fn facets<'a>(
    conversation: Option<&'a str>,
    metadata: &'a Metadata,
) -> impl Iterator<Item = String> + 'a {
    let labels = LABELS.into_iter().filter_map(|name| Some((name, metadata.get(name)?.as_str()?)));
    conversation
        .map(|id| ("conversation", id))
        .into_iter()
        .chain(labels)
        .map(|(name, value)| format!("{name}:{value}"))
}

pub(crate) fn document(turn: &Turn) -> Document {
    let speaker = turn.speaker.clone().unwrap_or_else(|| turn.role.to_string());
    Document {
        key: turn.id.clone(),
        text: turn.content.clone(),
        facets: facets(Some(&turn.conversation_id), &turn.metadata).collect(),
        time: turn.created_at.0,
        turn: Some(moorline_index::Turn {
            thread: turn.conversation_id.clone(),
            order: turn.arrival,
            speaker,
        }),
        ..Document::default()
    }
}
