//! Choosing the items of an answer, and how much of each.

use serde::Serialize;

use super::reason::Reason;

/// So many items are shown, however short that makes them, and the last change is one of them.
const LEADERS: usize = 3;
/// The share of the room that the text of the first items may take, and of each later one.
const SHARES: [f32; 4] = [0.36, 0.24, 0.16, 0.09];
/// A long row of bare subjects would only be skimmed.
const BYTES_AN_ITEM: usize = 240;
/// A shorter piece of a text says nothing.
const LEAST_CHARS: usize = 40;

pub(super) struct Candidate {
    pub(super) reason: Reason,
    pub(super) weight: f32,
    /// Whether it is the last commit that changed the code.
    pub(super) is_latest: bool,
}

/// An item that is there already, as a revert is when what it undid matches too, has its weights joined.
pub(super) fn add(
    found: &mut Vec<Candidate>,
    reason: Reason,
    weight: f32,
    join: fn(f32, f32) -> f32,
) {
    match found.iter_mut().find(|it| it.reason.id() == reason.id()) {
        Some(known) => known.weight = join(known.weight, weight),
        None => found.push(Candidate { reason, weight, is_latest: false }),
    }
}

/// In bytes, which is nearer to tokens than characters are.
pub(super) fn size(value: &impl Serialize) -> usize {
    serde_json::to_string(value).map_or(0, |text| text.len())
}

/// The most telling first, as many as fit into `room`.
pub(super) fn fit(mut candidates: Vec<Candidate>, question: &str, room: usize) -> Vec<Reason> {
    candidates.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    if let Some(at) = candidates.iter().position(|it| it.is_latest).filter(|at| *at >= LEADERS) {
        candidates[LEADERS - 1..=at].rotate_right(1);
    }
    let shares = shares(&candidates);
    let cut = |at: usize, scale: f32| {
        let chars = (room as f32 * scale * shares[at.min(shares.len() - 1)]) as usize;
        candidates[at].reason.cut(question, if chars < LEAST_CHARS { 0 } else { chars })
    };
    let leaders = |scale| (0..candidates.len().min(LEADERS)).map(|at| cut(at, scale)).collect();
    // A few items may have the room that others would take.
    let scales = [2.5, 1.6, 1.0, 0.8, 0.6, 0.4, 0.25].into_iter();
    let mut tries = scales.filter(|it| *it <= 1.0 || candidates.len() <= LEADERS).map(leaders);
    let mut items: Vec<Reason> = tries.find(|it| size(it) <= room).unwrap_or_else(|| leaders(0.0));
    let mut left = room.saturating_sub(size(&items));
    for at in items.len()..candidates.len().min(room / BYTES_AN_ITEM) {
        let fitting = [1.0, 0.5].into_iter().map(|scale| cut(at, scale)).find(|it| size(it) < left);
        let Some(item) = fitting else { break };
        left -= size(&item) + 1;
        items.push(item);
    }
    items
}

/// An item that weighs much less than the first gives it some of its room.
fn shares(candidates: &[Candidate]) -> [f32; 4] {
    let mut shares = SHARES;
    for (at, candidate) in candidates.iter().enumerate().take(LEADERS).skip(1) {
        let ratio = candidate.weight / candidates[0].weight.max(f32::EPSILON);
        let given = SHARES[at] * (1.0 - ratio.clamp(0.5, 1.0).powi(2));
        shares[at] -= given;
        shares[0] += given;
    }
    shares
}
