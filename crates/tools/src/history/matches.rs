//! What answers a question that comes without a target.

use moorline_history::{Question, Search};
use moorline_index::{Confidence, Hit, Mode};
use moorline_memory::notes::{self, NoteFilter, ReadScope, Tier};
use moorline_moored::error::failure;

use super::budget::{Candidate, add};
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
/// What is left of a hit that has no word of the question, and is not close in meaning.
const UNLIKELY: f32 = 0.5;

/// The best matches in commits, notes and sessions, and what is tied to the code that it names.
pub(super) fn of(call: &Call, query: &str) -> Result<Gathered> {
    let limit = HITS_OF_A_SOURCE;
    let commits = call.search_history(&Search { query, limit, since: None, until: None })?;
    let mut hits: Vec<_> = commits
        .found
        .into_iter()
        .map(|it| (Reason::of_hit(&it), doubted(it.hit, commits.confidence)))
        .collect();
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
                hits.push((
                    Reason::of_note(moored.judged(*note)),
                    doubted(hit, findings.confidence),
                ));
            }
        }
        let episodes = memory.episodes().search(&memory.query(query, Mode::Hybrid, limit))?;
        // Only the other searches say how sure they are.
        is_likely |= findings.confidence > Confidence::Low || !episodes.is_empty();
        hits.extend(episodes.into_iter().map(|(it, hit)| (sessions::of_hit(call, it), hit)));
    }
    let (mut found, question) = (weighed(hits), Question::new(query));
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

/// Every source has a best hit, even one that holds no answer.
fn doubted(mut hit: Hit, confidence: Confidence) -> Hit {
    if confidence == Confidence::Low && hit.keyword_rank.is_none() {
        hit.score *= UNLIKELY;
    }
    hit
}

/// A score only orders the hits of one source. Closeness in meaning can be compared across them.
/// What has no vector yet, as the newest episodes have not, counts as close as any.
fn weighed(hits: Vec<(Reason, Hit)>) -> Vec<Candidate> {
    let closest = hits.iter().filter_map(|it| it.1.similarity).reduce(f32::max).unwrap_or(0.3);
    let mut found = Vec::new();
    for (reason, hit) in hits {
        let weight = hit.score * (0.3 + hit.similarity.unwrap_or(closest).max(0.0));
        add(&mut found, reason, weight, f32::max);
    }
    found
}
