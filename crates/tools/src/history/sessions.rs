//! The episodes of past sessions that explain some code.

use moorline_anchors::Subject;
use moorline_episodes::{Survival, amendment_of, survival};
use moorline_history::{Question, StillThere, Trace};
use moorline_memory::episodes::{Episode, Handle, path_endings};
use moorline_tree::File;

use super::budget::{Candidate, add};
use super::reason::Reason;
use crate::{Call, Result};

const EPISODES_CONSIDERED: usize = 100;
const FILE_BYTES: u64 = 4 << 20;
/// On the scale of [`Trace::weights`]. What the user said outweighs what any commit says.
const CORRECTED: f32 = 4.5;
const EDITED: f32 = 2.2;
const SPOKEN_OF: f32 = 1.5;
/// Each newer episode takes this much from an older one, which it may have overturned.
const AGE: f32 = 0.25;
/// Amendments are sought for so many of the weightiest episodes, each of which keeps this share.
const LEADING_EPISODES: usize = 4;
const AMENDED: f32 = 0.9;

/// Those that edited the code, under any of its names and paths, or spoke of it.
pub(super) fn about(
    call: &Call,
    subject: &Subject,
    trace: &Trace,
    question: &Question,
) -> Result<Vec<Candidate>> {
    if !call.has_store() {
        return Ok(Vec::new());
    }
    let (path, is_file) = (&subject.place.path, subject.place.lines.is_none());
    let paths: Vec<&String> = [path].into_iter().chain(&trace.former_paths).collect();
    let symbols: Vec<&str> =
        subject.symbols.iter().chain(&trace.former_names).map(String::as_str).collect();
    let names = symbols.iter().filter_map(|it| it.rsplit('.').next()).chain(path_endings(path));
    let handles: Vec<_> =
        paths.iter().map(|it| Handle::File(it)).chain(names.map(Handle::Name)).collect();
    let mut found = call.memory()?.episodes().with_handles(&handles, EPISODES_CONSIDERED)?;
    found.retain(|it| {
        paths.iter().any(|path| it.concerns(path, &symbols) || is_file && it.concerns(path, &[]))
    });
    let today = if found.is_empty() { None } else { text_of(call, path) };
    let candidate = |(age, mut episode): (usize, Episode)| {
        let is_own = |symbol: Option<&str>| {
            let is_in = |outer: &&str| {
                symbol
                    .and_then(|it| it.strip_prefix(outer))
                    .is_some_and(|it| it.is_empty() || it.starts_with('.'))
            };
            is_file || symbols.iter().any(is_in) || symbols.is_empty() && symbol.is_none()
        };
        episode.edits.retain(|it| paths.contains(&&it.path) && is_own(it.symbol.as_deref()));
        let still_there = still_there(&episode, |_| today.clone());
        let own = match (episode.corrections().next(), episode.edits.is_empty()) {
            (Some(_), _) => CORRECTED,
            (None, false) => EDITED,
            (None, true) => SPOKEN_OF,
        };
        let standing = still_there.map_or(1.0, StillThere::weight);
        let weight = own * standing / (1.0 + AGE * age as f32) + question.bonus(&episode.said());
        Candidate { reason: Reason::of_episode(episode, still_there), weight, is_latest: false }
    };
    Ok(found.into_iter().enumerate().map(candidate).collect())
}

/// An episode that a search found, judged by all that it wrote.
pub(super) fn of_hit(call: &Call, episode: Episode) -> Reason {
    let still_there = still_there(&episode, |path| text_of(call, path));
    Reason::of_episode(episode, still_there)
}

/// Puts what amends an episode before it, so that an overturned decision never stands alone.
pub(super) fn add_amendments(call: &Call, candidates: &mut Vec<Candidate>) -> Result<()> {
    candidates.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let mut amendments = Vec::new();
    let sessions = candidates.iter_mut().filter_map(|it| match &mut it.reason {
        Reason::Session(session) => Some((session, &mut it.weight)),
        _ => None,
    });
    for (session, weight) in sessions.take(LEADING_EPISODES) {
        if let Some(later) = amendment_of(&call.memory()?, &session.episode)? {
            let reason = of_hit(call, later);
            session.perhaps_amended_by = Some(reason.id().to_owned());
            amendments.push((reason, *weight));
            *weight *= AMENDED;
        }
    }
    for (reason, weight) in amendments {
        add(candidates, reason, weight, f32::max);
    }
    Ok(())
}

fn text_of(call: &Call, path: &str) -> Option<String> {
    File::find(call.checkout()?.root(), path, FILE_BYTES)?.read().1.ok()
}

/// `None` if it wrote nothing that can be looked for.
fn still_there(episode: &Episode, today: impl Fn(&str) -> Option<String>) -> Option<StillThere> {
    let mut paths: Vec<&str> = episode.edits.iter().map(|it| &*it.path).collect();
    paths.sort_unstable();
    paths.dedup();
    let judge = |path| match survival(episode, path, &today(path)?) {
        Survival::Whole => Some(StillThere::Yes),
        Survival::Part => Some(StillThere::Partly),
        Survival::Gone => Some(StillThere::No),
        Survival::Unknown => None,
    };
    paths.into_iter().filter_map(judge).reduce(StillThere::and)
}
