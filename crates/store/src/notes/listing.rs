//! Notes in order of time, without a query.

use std::cmp::Reverse;

use moorline_sql::{Result, ToValue, Tx, Value, params};

use super::by_anchor::CORRECTED;
use super::{Kind, Note, Status, Tier, note};
use crate::Time;
use crate::words::or_all;

/// Whose notes a read covers.
#[derive(Debug, Clone, Default)]
pub struct Reach {
    /// Notes written in these projects, promoted or not.
    pub projects: Vec<String>,
    /// Global notes too.
    pub global: bool,
    /// Other projects, each with the ids of the only notes of it that are covered.
    pub borrowed: Vec<(String, Vec<String>)>,
    /// Whether the caller's note files are read beside the store.
    pub has_files: bool,
    /// The notes that are left out, since a file speaks for each.
    pub hidden: Vec<String>,
}

/// Which notes to list. An empty list of words admits all.
#[derive(Debug, Clone, Default)]
pub struct Listing {
    /// Only these statuses.
    pub statuses: Vec<Status>,
    /// Only these kinds.
    pub kinds: Vec<Kind>,
    /// Only these tiers.
    pub tiers: Vec<Tier>,
    /// Only pinned notes.
    pub pinned_only: bool,
    /// Only active notes that have anchors, and those that have an earlier form.
    pub anchored_only: bool,
    /// Whatever their status, the notes that have an earlier form too.
    pub with_corrected: bool,
    /// Stop before this [`Note::position`], and so only before notes that were updated earlier.
    pub since: Option<Time>,
    /// Continue after the note with this position and id.
    pub after: Option<(Time, String)>,
}

const HAS_ANCHORS: &str =
    "AND EXISTS (SELECT 1 FROM note_anchors a WHERE a.org = :org AND a.note = notes.id)";

/// Up to `limit` notes, most recently updated first.
pub fn list(tx: &Tx<'_>, reach: &Reach, listing: &Listing, limit: usize) -> Result<Vec<Note>> {
    // Literal conditions let the planner use the partial indexes.
    let pinned = if listing.pinned_only { "AND pinned = 1" } else { "" };
    let handoffs = if listing.kinds == [Kind::Handoff] { "AND kind = 'handoff'" } else { "" };
    let anchored = if listing.anchored_only { HAS_ANCHORS } else { "" };
    let corrected = if listing.with_corrected {
        format!(
            "OR EXISTS (SELECT 1 FROM note_anchors c WHERE c.org = :org AND c.project = notes.project
                        AND c.handle = '{CORRECTED}' AND c.note = notes.id)"
        )
    } else {
        String::new()
    };
    let statuses = or_all(&listing.statuses, Status::ALL);
    let (kinds, tiers) = (or_all(&listing.kinds, Kind::ALL), or_all(&listing.tiers, Tier::ALL));
    let since = listing.since.unwrap_or(Time(i64::MIN));
    let (last_time, last_id) = listing.after.clone().unwrap_or((Time(i64::MAX), String::new()));

    let projects = reach.projects.iter().map(|id| ("project = ?1", id.to_value()));
    let global = reach.global.then_some(("scope = 'global' AND ?1 = ''", Value::Text("")));
    let borrowed = reach.borrowed.iter().map(|(_, ids)| ("id = ANY(?1)", ids.to_value()));
    let mut notes = Vec::new();
    for (owner, project) in projects.chain(global).chain(borrowed) {
        let sql = format!(
            "SELECT body FROM notes WHERE org = :org AND {owner} {pinned} {handoffs} {anchored}
             AND (status = ANY(?2) {corrected}) AND kind = ANY(?3) AND tier = ANY(?4) AND NOT (id = ANY(?9))
             AND updated_at BETWEEN ?5 AND ?6 AND (updated_at < ?6 OR id < ?7)
             ORDER BY updated_at DESC, id DESC LIMIT ?8"
        );
        let values = params![
            project,
            statuses,
            kinds,
            tiers,
            since,
            last_time,
            last_id,
            limit,
            reach.hidden
        ];
        notes.extend(tx.query(&sql, values, note)?);
    }
    notes.sort_by_cached_key(|note| Reverse((note.position(), note.id.clone())));
    notes.dedup_by(|one, other| one.id == other.id);
    notes.truncate(limit);
    Ok(notes)
}

/// The notes that were active at an instant: each id, with the version then held unless that
/// version is the active one today.
pub fn believed_at(tx: &Tx<'_>, reach: &Reach, at: Time) -> Result<Vec<(String, Option<u32>)>> {
    let sql = "SELECT n.id, CASE WHEN n.status <> 'active' OR h.version <> n.version
                                 THEN h.version END
               FROM notes n LEFT JOIN note_history h ON h.org = n.org AND h.note = n.id
                    AND h.changed_at <= ?3 AND h.replaced_at > ?3
               WHERE n.org = :org AND (n.project = ANY(?1) OR n.scope = ?2)
               AND (h.status = 'active' OR (n.status = 'active' AND n.changed_at <= ?3))";
    let scope = if reach.global { "global" } else { "" };
    tx.query(sql, params![reach.projects, scope, at], |row| Ok((row.get(0)?, row.get(1)?)))
}

/// The number of active notes.
pub fn count_active(tx: &Tx<'_>, reach: &Reach) -> Result<u64> {
    // Each condition has an index of its own, which an `OR` of them could not use.
    let count = |owner: &str| {
        let sql = format!(
            "SELECT count(*) FROM notes
             WHERE org = :org AND status = 'active' AND {owner} AND NOT (id = ANY(?2))"
        );
        tx.count(&sql, params![reach.projects, reach.hidden])
    };
    let global = reach.global.then(|| count("scope = 'global' AND NOT (project = ANY(?1))"));
    Ok(count("project = ANY(?1)")? + global.transpose()?.unwrap_or(0))
}
