//! What answers a question that comes without a target.

use moorline_history::{Question, Search};
use moorline_index::{Confidence, Hit, Mode};
use moorline_memory::notes::{self, NoteFilter, ReadScope, Tier};
use moorline_moored::error::failure;

use super::budget::Candidate;
use super::reason::Reason;
use super::sessions;
use super::sources::{self, Gathered};
use crate::{Call, Result};

const HITS_OF_A_SOURCE: usize = 5;
/// Of the code that a question names, so many pieces are looked into.
const SUBJECTS: usize = 3;
/// The most that an item gains by belonging to such code. The best match has about 1.
const NAMED: f32 = 0.6;
/// On the scale of [`moorline_history::Trace::weights`], what gains all of it.
const TELLING: f32 = 8.0;

/// The best matches in commits, notes and sessions, and what is tied to the code that it names.
pub(super) fn of(call: &Call, query: &str) -> Result<Gathered> {
    let limit = HITS_OF_A_SOURCE;
    let commits = call.search_history(&Search { query, limit, since: None, until: None })?;
    let mut found = Vec::new();
    for commit in &commits.found {
        add(&mut found, Reason::of_hit(commit), weight(&commit.hit), f32::max);
    }
    let mut is_likely = commits.confidence > Confidence::Low;
    if let Some(moored) = call.existing_notes()? {
        let memory = moored.memory();
        let filter =
            NoteFilter { tiers: vec![Tier::Durable, Tier::Reference], ..NoteFilter::default() };
        let scope = ReadScope::Project;
        let findings = memory.notes().search(&notes::Search {
            query,
            scope,
            limit,
            filter,
            notes: true,
            docs: None,
        })?;
        for notes::Found { item, hit } in findings.found {
            if let notes::Item::Note(note, _) = item {
                add(&mut found, Reason::of_note(moored.judged(*note)), weight(&hit), f32::max);
            }
        }
        let episodes = memory.episodes().search(&memory.query(query, Mode::Hybrid, limit))?;
        // Only the other searches say how sure they are.
        is_likely |= findings.confidence > Confidence::Low || !episodes.is_empty();
        for (episode, hit) in episodes {
            add(&mut found, sessions::of_hit(call, episode), weight(&hit), f32::max);
        }
    }
    let question = Question::new(query);
    for subject in
        call.require_tree_view()?.subjects_in(query).map_err(failure)?.iter().take(SUBJECTS)
    {
        for Candidate { reason, weight, .. } in sources::about(call, subject, &question)?.candidates
        {
            is_likely = true;
            add(&mut found, reason, NAMED * (weight / TELLING).min(1.0), |one, other| one + other);
        }
    }
    let mut degraded = commits.degraded;
    degraded.extend(
        (!is_likely && !found.is_empty())
            .then(|| "low confidence: perhaps nothing recorded answers this".to_owned()),
    );
    Ok(Gathered { candidates: found, degraded, ..Gathered::default() })
}

/// An item that is there already, as a revert is when what it undid matches too, has its weights joined.
fn add(found: &mut Vec<Candidate>, reason: Reason, weight: f32, join: fn(f32, f32) -> f32) {
    match found.iter_mut().find(|it| it.reason.id() == reason.id()) {
        Some(known) => known.weight = join(known.weight, weight),
        None => found.push(Candidate { reason, weight, is_latest: false }),
    }
}

/// A score only orders the hits of one source. Closeness in meaning can be compared across them.
fn weight(hit: &Hit) -> f32 {
    hit.score * (0.3 + hit.similarity.unwrap_or(0.3).max(0.0))
}
