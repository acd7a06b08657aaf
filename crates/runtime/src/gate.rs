//! Whether destructive tools may run. On a shared store the answer is kept in the store, so that
//! one command opens or closes the gate on every replica.

use moorline_memory::Result;
use moorline_store::{Deadline, Org, marks};

use crate::Service;

const MARK: &str = "mcp.allow_destructive";

impl Service {
    /// What a shared store says, if it has been told; otherwise the setting.
    pub fn gate_is_open(&self, deadline: &Deadline) -> Result<bool> {
        if self.shares_store() {
            let db = self.store(&self.options.store)?.db;
            if let Some(shared) = db.read(&Org::directory(), deadline, |tx| marks::get(tx, MARK))? {
                return Ok(shared == "true");
            }
        }
        Ok((self.options.allow_destructive)())
    }

    /// Tells every replica of a shared store that a person has opened or closed the gate.
    pub fn publish_gate(&self, open: bool) -> Result<()> {
        if self.shares_store() {
            let db = self.store(&self.options.store)?.db;
            db.write(&Org::directory(), &Deadline::none(), |tx| {
                marks::set(tx, MARK, &open.to_string())
            })?;
        }
        Ok(())
    }
}
