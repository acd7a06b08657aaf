//! Past sessions. A caller on a team's server sees none.

use moorline_memory::Mode;
use moorline_memory::episodes::Doomed;
use moorline_tools::{Call, Code, Error, Result};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
pub(super) struct Wanted {
    /// Without any, the newest come first.
    #[serde(default)]
    words: String,
    #[serde(default)]
    skip: u16,
    limit: u8,
}

pub(super) fn list(call: &Call, wanted: &Wanted) -> Result<Value> {
    let (memory, skip) = (call.memory()?, usize::from(wanted.skip));
    let end = skip + usize::from(wanted.limit);
    let found = if wanted.words.trim().is_empty() {
        memory.episodes().latest(end + 1)?
    } else {
        let query = memory.query(&wanted.words, Mode::Keyword, end + 1);
        memory.episodes().search(&query)?.into_iter().map(|it| it.0).collect()
    };
    let page: Vec<_> = found.iter().take(end).skip(skip).collect();
    Ok(json!({ "episodes": page, "next": (found.len() > end).then_some(end) }))
}

#[derive(Deserialize)]
pub(super) struct Erasing {
    /// An episode's, or a whole session's.
    id: String,
    /// Only ask whether the gate is open.
    #[serde(default)]
    dry_run: bool,
}

pub(super) fn erase(call: &Call, Erasing { id, dry_run }: Erasing) -> Result<Value> {
    if !call.caller.is_local() {
        return Err(Error::new(Code::Forbidden, "sessions stay on the machine that had them"));
    }
    if !call.service.gate_is_open(&call.deadline)? {
        return Err(Error::new(Code::DestructiveGated, "erasing is switched off"));
    }
    if dry_run {
        return Ok(json!({ "dry_run": true }));
    }
    let (deleted, warning) = call.memory()?.episodes().erase(Doomed::Named(&[id]))?;
    Ok(json!({ "deleted": deleted, "warnings": Vec::from_iter(warning) }))
}
