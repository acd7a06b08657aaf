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
    let cut = |at: usize, scale: f32| {
        let chars = (room as f32 * scale * SHARES[at.min(SHARES.len() - 1)]) as usize;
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
