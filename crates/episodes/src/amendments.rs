//! Later talk that changes what an episode settled. It seldom names the code again, so it is known
//! by saying that something has changed, in the words of the earlier one.

use std::collections::HashSet;

use moorline_index::{Mode, QueryTerms};
use moorline_memory::episodes::Episode;
use moorline_memory::{Memory, Result};
use moorline_scoring::analysis::{Kind, Term};

use crate::text::words;

/// Each is the beginning of a word, or of several.
const CHANGES_OF_MIND: &str = "\
    amend|any more|anymore|change of plan|change the rule|changed my mind|changed our mind|\
    earlier decision|from now on|going forward|new policy|new rule|no longer|old rule|overrul|\
    overturn|previous decision|reversing|revised|revising|scrap that|scrap the|scratch that|supersed";
const EPISODES_CONSIDERED: usize = 8;
/// Two talks are on one subject if they share this many words, and this part of the shorter one's.
const LEAST_WORDS: usize = 5;
const LEAST_SHARE: f32 = 0.2;
/// How many amendments of amendments are followed.
const MOST_STEPS: usize = 4;

/// The last episode that seems to amend this one.
pub fn amendment_of(memory: &Memory, episode: &Episode) -> Result<Option<Episode>> {
    let mut last = None;
    for _ in 0..MOST_STEPS {
        match next_amendment(memory, last.as_ref().unwrap_or(episode))? {
            Some(next) => last = Some(next),
            None => break,
        }
    }
    Ok(last)
}

fn next_amendment(memory: &Memory, earlier: &Episode) -> Result<Option<Episode>> {
    let mut candidates = closest(memory, earlier)?;
    candidates.retain(|it| {
        it.started_at > earlier.started_at && changes_mind(it) && share_subject(earlier, it)
    });
    candidates.sort_by_key(|it| std::cmp::Reverse(it.started_at));
    for later in candidates {
        // The index knows which words are rare. Another episode may be the one that was meant.
        let mut before = closest(memory, &later)?.into_iter();
        if before.find(|it| it.started_at < later.started_at).is_some_and(|it| it.id == earlier.id)
        {
            return Ok(Some(later));
        }
    }
    Ok(None)
}

/// By keyword, since a hook cannot wait for a model.
fn closest(memory: &Memory, episode: &Episode) -> Result<Vec<Episode>> {
    let terms = QueryTerms::weighted(subject(episode).into_iter().map(|it| (it, 1.0)));
    let query = memory.query("", Mode::Keyword, EPISODES_CONSIDERED).with_terms(terms);
    Ok(memory.episodes().search(&query)?.into_iter().map(|it| it.0).collect())
}

/// What a subagent is told is no decision of the user's.
fn changes_mind(episode: &Episode) -> bool {
    let said = talk(episode).to_lowercase();
    let said: String = words(&said).flat_map(|word| [" ", word]).collect();
    !episode.is_delegated && CHANGES_OF_MIND.split('|').any(|it| said.contains(&format!(" {it}")))
}

fn share_subject(one: &Episode, other: &Episode) -> bool {
    let share_file = one.edits.iter().any(|own| other.edits.iter().any(|it| it.path == own.path));
    let [ours, theirs] = [one, other].map(|it| HashSet::<Term>::from_iter(subject(it)));
    let shared = ours.intersection(&theirs).count();
    (share_file || one.edits.is_empty() || other.edits.is_empty())
        && shared >= LEAST_WORDS
        && shared as f32 >= LEAST_SHARE * ours.len().min(theirs.len()) as f32
}

/// The stems of what was said, less the commonest words.
fn subject(episode: &Episode) -> Vec<Term> {
    let terms = QueryTerms::new(&talk(episode));
    terms.as_slice().iter().filter(|it| it.kind != Kind::Prefix).map(|it| it.forms[0]).collect()
}

/// Where the user had the last word, the agent's summary is no closing message.
fn talk(episode: &Episode) -> String {
    episode.said() + "\n" + episode.last_words.as_deref().unwrap_or_default()
}
