//! Other products' names for operations that Moorline has, and an answer for the names that it lacks.
//!
//! Each tool here only translates arguments and results. None is listed.

mod absent;
mod aiakiv;
pub(crate) mod m3;

pub(crate) use absent::advice;

use crate::{Entry, Error, Result};

pub(crate) fn tools() -> Vec<Entry> {
    m3::tools().into_iter().chain([Entry::of::<aiakiv::SaveMemory>()]).collect()
}

/// Refuses another product's argument that would change the result, if it is given.
pub(crate) fn refuse_if(is_given: bool, argument: &str, why: &str) -> Result<()> {
    if is_given {
        return Err(Error::invalid(format!("{argument} cannot be honoured: {why}"))
            .with_hint("Leave it out."));
    }
    Ok(())
}
