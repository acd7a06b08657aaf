//! What is probably amiss among a project's notes.

use std::collections::{HashMap, HashSet};

use moorline_index::{Filter, Source};
use moorline_store::{Time, dump, notes};

use super::{Listing, Note, ReadScope, Status, Tier, indexing};
use crate::links::Link;
use crate::{Notes, Result};

/// Work in progress that is this old has probably ended.
const EPISODE_DAYS: i64 = 14;
const DAY_MICROS: i64 = 86_400_000_000;
/// The likeness from which two notes repeat or contradict each other.
const TWINS: f32 = 0.8;
const PAGE: usize = 500;

/// A note's id and title.
#[derive(Debug, Clone)]
pub struct Label {
    /// Its id.
    pub id: String,
    /// Its title.
    pub title: String,
}

/// The active notes of the caller's project, and the global ones, that want a look.
#[derive(Debug, Default)]
pub struct Doubts {
    /// Episodic notes that have outlived their work, each with its age in days.
    pub old_episodes: Vec<(Label, i64)>,
    /// Notes that say the same, or different things of one subject, with their likeness.
    pub twins: Vec<([Label; 2], f32)>,
    /// Links to or from a note that does not exist, each with that end.
    pub broken_links: Vec<(Link, String)>,
}

impl Notes<'_> {
    /// Looks over every active note once.
    pub fn doubts(&self) -> Result<Doubts> {
        let (mut doubts, now) = (Doubts::default(), Time::now());
        let mut first_to_say: HashMap<blake3::Hash, Label> = HashMap::new();
        let active = Listing { statuses: vec![Status::Active], ..Listing::default() };
        self.scan(ReadScope::Hybrid, active, usize::MAX, |_, note| {
            let days = now.0.saturating_sub(note.updated_at.0) / DAY_MICROS;
            if note.text.tier == Tier::Episodic {
                if days >= EPISODE_DAYS && !note.pinned {
                    doubts.old_episodes.push((label(&note), days));
                }
            } else {
                // A repeat is found by its words, so also without a model.
                let first = first_to_say.entry(wording(&note)).or_insert_with(|| label(&note));
                if first.id != note.id {
                    doubts.twins.push(([first.clone(), label(&note)], 1.0));
                }
            }
            Ok(None::<()>)
        })?;
        doubts.old_episodes.reverse();

        let reach = self.reach(ReadScope::Hybrid)?;
        let repeated: HashSet<String> =
            doubts.twins.iter().flat_map(|(pair, _)| pair).map(|it| it.id.clone()).collect();
        // One session's handoff is much like the next one's, and that is no fault.
        let lasting = [Tier::Durable, Tier::Reference].map(|tier| indexing::facet("tier", tier));
        let filter = Filter { all: vec![lasting.into()], ..Filter::default() };
        let twins = |Source { index, tx, collections, filter }: Source<'_>| {
            let mut twins = Vec::new();
            for pair in index.near_duplicates(tx, &collections, &filter, TWINS)? {
                if let [one, other] = &notes::get_many(tx, &pair.keys)?[..]
                    && !pair.keys.iter().all(|id| repeated.contains(id))
                {
                    twins.push(([label(one), label(other)], pair.similarity));
                }
            }
            Ok::<_, moorline_sql::Error>(twins)
        };
        if let Some(copy) = self.files_in(&reach) {
            doubts
                .twins
                .extend(copy.read(&self.deadline, |it| Ok(twins(it.source(filter.clone()))?))?);
        }
        self.read(|tx| {
            let (index, collections) = (&self.store.index, indexing::collections(&reach));
            let filter = Filter { except: reach.hidden.clone(), ..filter };
            doubts.twins.extend(twins(Source { index, tx, collections, filter })?);
            let mut page = dump::links(tx, None, PAGE)?;
            while let Some(last) = page.last().cloned() {
                page.retain(|(project, _)| project.is_empty() || reach.projects.contains(project));
                let ids: Vec<String> =
                    page.iter().flat_map(|(_, link)| note_ends(link)).map(Into::into).collect();
                let known: HashSet<String> = notes::get_many(tx, &ids)?
                    .into_iter()
                    .map(|it| it.id)
                    .chain(reach.hidden.clone())
                    .collect();
                for (_, link) in page {
                    if let Some(id) = note_ends(&link).find(|id| !known.contains(*id)) {
                        doubts.broken_links.push((link.clone(), format!("note://{id}")));
                    }
                }
                page = dump::links(tx, Some(&last), PAGE)?;
            }
            Ok(())
        })?;
        Ok(doubts)
    }
}

fn label(note: &Note) -> Label {
    Label { id: note.id.clone(), title: note.text.title.clone() }
}

/// The same for contents that differ only in case and spacing.
fn wording(note: &Note) -> blake3::Hash {
    let lower = note.text.content.to_lowercase();
    blake3::hash(lower.split_whitespace().collect::<Vec<_>>().join(" ").as_bytes())
}

fn note_ends(link: &Link) -> impl Iterator<Item = &str> {
    [&link.source, &link.target].into_iter().filter_map(|uri| uri.strip_prefix("note://"))
}
