//! Partner links: what an organisation lets others read, and what it may read of theirs.

mod record;

use std::time::Duration;

use moorline_sql::{Result, Row, Tx, params};
pub use record::{AuditEvent, Domain, Grant, Side, Standing, State, Subscription, Terms};
use serde::de::DeserializeOwned;

use crate::journal::{self, Key};
use crate::{Time, json};

fn body<T: DeserializeOwned>(row: Row<'_>) -> Result<T> {
    json::decode(row.get(0)?)
}

/// A link that this organisation provides.
pub fn grant(tx: &Tx<'_>, id: &str) -> Result<Option<Grant>> {
    tx.query_one("SELECT body FROM link_grants WHERE org = :org AND id = ?1", params![id], body)
}

/// Every link that it provides, by id.
pub fn grants(tx: &Tx<'_>) -> Result<Vec<Grant>> {
    tx.query("SELECT body FROM link_grants WHERE org = :org ORDER BY id", params![], body)
}

/// Writes a link that it provides.
pub fn put_grant(tx: &Tx<'_>, grant: &Grant) -> Result<()> {
    let sql = "INSERT INTO link_grants (org, id, body) VALUES (:org, ?1, ?2)
               ON CONFLICT (org, id) DO UPDATE SET body = excluded.body";
    tx.execute(sql, params![grant.id, json::encode(grant)?])?;
    if grant.revoked {
        journal::ended(tx, "", Key::PartnerLink(grant.id.clone()).id())?;
    }
    Ok(())
}

/// Every link that it reads, by id.
pub fn subscriptions(tx: &Tx<'_>) -> Result<Vec<Subscription>> {
    tx.query("SELECT body FROM link_subscriptions WHERE org = :org ORDER BY id", params![], body)
}

/// Writes a link that it reads.
pub fn put_subscription(tx: &Tx<'_>, link: &Subscription) -> Result<()> {
    let sql = "INSERT INTO link_subscriptions (org, id, body) VALUES (:org, ?1, ?2)
               ON CONFLICT (org, id) DO UPDATE SET body = excluded.body";
    tx.execute(sql, params![link.id, json::encode(link)?]).map(drop)
}

/// Appends to a link's audit.
pub fn add_audit(tx: &Tx<'_>, event: &AuditEvent) -> Result<()> {
    let last = "SELECT number FROM link_audit WHERE org = :org AND link = ?1
                ORDER BY number DESC LIMIT 1";
    let number = tx.count(last, params![event.link_id])? + 1;
    let sql = "INSERT INTO link_audit (org, link, number, body) VALUES (:org, ?1, ?2, ?3)";
    tx.execute(sql, params![event.link_id, number, json::encode(event)?]).map(drop)
}

/// The latest `limit` lines of a link's audit, oldest first.
pub fn audit(tx: &Tx<'_>, link: &str, limit: usize) -> Result<Vec<AuditEvent>> {
    let sql = "SELECT body FROM link_audit WHERE org = :org AND link = ?1
               ORDER BY number DESC LIMIT ?2";
    let mut events = tx.query(sql, params![link, limit], body)?;
    events.reverse();
    Ok(events)
}

/// Whether a link call of this organisation is in flight, by the store's clock.
pub fn is_leased(tx: &Tx<'_>, term: Duration) -> Result<bool> {
    let sql = "SELECT expires_at FROM link_leases WHERE org = :org";
    let Some(end) = tx.query_one(sql, params![], |row| row.get::<Time>(0))? else {
        return Ok(false);
    };
    Ok(end.is_pending(Time(tx.now()?), term))
}

/// Takes the lease for `term`; `false` if another holds it.
pub fn take_lease(tx: &Tx<'_>, holder: &str, term: Duration) -> Result<bool> {
    if is_leased(tx, term)? {
        return Ok(false);
    }
    let sql = "INSERT INTO link_leases (org, holder, expires_at) VALUES (:org, ?1, ?2)
               ON CONFLICT (org) DO UPDATE SET holder = ?1, expires_at = ?2";
    tx.execute(sql, params![holder, Time(tx.now()?).plus(term)]).map(|_| true)
}

/// Gives the lease back, unless it has passed to another.
pub fn release_lease(tx: &Tx<'_>, holder: &str) -> Result<()> {
    let sql = "DELETE FROM link_leases WHERE org = :org AND holder = ?1";
    tx.execute(sql, params![holder]).map(drop)
}
