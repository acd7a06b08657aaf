//! Who may embed an organisation's queue. The lease only saves double work: two holders at once
//! would still store each vector once.

use std::time::{Duration, Instant};

use moorline_sql::{Database, Deadline, Org, Result, Tx, params};

use crate::codec::random_id;

/// How long a killed holder keeps the others waiting.
const TERM: Duration = Duration::from_secs(12);
/// Giving the lease back is a courtesy, not worth a long wait.
const RELEASE_PATIENCE: Duration = Duration::from_secs(1);

pub(super) struct Lease<'a> {
    database: &'a Database,
    org: &'a Org,
    holder: i64,
    renewed: Instant,
}

impl<'a> Lease<'a> {
    /// The lease, unless another holds it, which a read finds out.
    pub(super) fn take(
        database: &'a Database,
        org: &'a Org,
        deadline: &Deadline,
    ) -> Result<Option<Self>> {
        let held = "SELECT count(*) FROM index_state WHERE org = :org AND lease_until > ?1 AND lease_until <= ?2";
        let is_held = |tx: &Tx<'_>| {
            // A lease that ends beyond its term was taken before the clock was set back.
            let now = tx.now()?;
            tx.count(held, params![now, now + 2 * TERM.as_micros() as i64]).map(|count| count > 0)
        };
        if database.read(org, deadline, is_held)? {
            return Ok(None);
        }
        let holder = random_id();
        let taken = database.write(org, deadline, |tx| {
            if is_held(tx)? {
                return Ok(0);
            }
            tx.execute(
                "INSERT INTO index_state (org, lease_holder, lease_until) VALUES (:org, ?1, ?2) \
                 ON CONFLICT (org) DO UPDATE SET lease_holder = ?1, lease_until = ?2",
                params![holder, tx.now()? + TERM.as_micros() as i64],
            )
        })?;
        Ok((taken > 0).then(|| Self { database, org, holder, renewed: Instant::now() }))
    }

    /// Extends the lease if a third of it has passed, and says whether it is still this holder's.
    pub(super) fn keep(&mut self, deadline: &Deadline) -> Result<bool> {
        if self.renewed.elapsed() < TERM / 3 {
            return Ok(true);
        }
        let kept = self.end_in(TERM, deadline)?;
        if kept {
            self.renewed = Instant::now();
        }
        Ok(kept)
    }

    fn end_in(&self, time: Duration, deadline: &Deadline) -> Result<bool> {
        self.database.write(self.org, deadline, |tx| {
            let sql =
                "UPDATE index_state SET lease_until = ?2 WHERE org = :org AND lease_holder = ?1";
            Ok(tx.execute(sql, params![self.holder, tx.now()? + time.as_micros() as i64])? > 0)
        })
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        // If this fails, the lease ends by itself.
        let _ = self.end_in(Duration::ZERO, &Deadline::after(RELEASE_PATIENCE));
    }
}
