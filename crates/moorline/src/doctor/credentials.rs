//! Credentials that an earlier version stored in clear.

use moorline_memory::credentials::{self, Holders};

use super::Check;
use crate::failure::Result;
use crate::session::Session;
use crate::terminal::counted;

const IDS_SHOWN: usize = 10;

pub(super) fn check(name: &'static str, session: &Session, erase: bool) -> Result<Check> {
    let memory = session.call().memory()?;
    if erase {
        let (erased, warning) = credentials::erase(&memory)?;
        let found = describe(&erased, "erased from", "moved to private files:");
        let detail = found.map_or("there were none to erase".to_owned(), |found| {
            format!("{found}; back-ups and earlier exports still have them")
        });
        return Ok(match warning {
            Some(warning) => Check::warning(name, detail, warning),
            None => Check::ok(name, detail),
        });
    }
    if !memory.redact {
        return Ok(Check::ok(name, "not looked for, since `redact` is off"));
    }
    let in_clear = "masked in every answer, but stored in clear in";
    Ok(match describe(&credentials::find(&memory)?, in_clear, "the store has") {
        None => Check::ok(name, "none is stored in clear"),
        Some(found) => Check::warning(
            name,
            found,
            "Run `moorline doctor --erase-credentials`, and have their issuers replace them.",
        ),
    })
}

/// The holders of credentials and those of fingerprints, each after its own opening words.
fn describe(holders: &Holders, of_credentials: &str, of_fingerprints: &str) -> Option<String> {
    let kinds = [
        listed("note", &Vec::from_iter(&holders.notes)),
        listed("chat turn", &Vec::from_iter(&holders.turns)),
        listed("task", &Vec::from_iter(&holders.tasks)),
    ];
    let records = kinds.into_iter().flatten().reduce(|one, other| format!("{one} and {other}"));
    let parts = [
        records.map(|records| format!("{of_credentials} {records}")),
        listed("note", &Vec::from_iter(&holders.fingerprinted)).map(|notes| {
            format!("{of_fingerprints} the fingerprints of secret or ignored files in {notes}")
        }),
    ];
    parts.into_iter().flatten().reduce(|one, other| format!("{one}; {other}"))
}

fn listed(noun: &str, ids: &[&String]) -> Option<String> {
    let shown: Vec<&str> = ids.iter().take(IDS_SHOWN).map(|id| id.as_str()).collect();
    let more = if ids.len() > IDS_SHOWN { ", …" } else { "" };
    (!ids.is_empty())
        .then(|| format!("{} ({}{more})", counted(ids.len() as u64, noun), shown.join(", ")))
}
