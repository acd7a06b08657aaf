//! Finding and erasing the credentials that were stored before their spelling was known.

use std::collections::BTreeSet;

use moorline_store::masking::Exposed;
use moorline_store::{Tx, dump};

use crate::notes::{NoteWithHistory, Withholder};
use crate::{Memory, Result, chat, notes};

const PAGE: usize = 500;

/// Which records hold credentials in clear.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Holders {
    /// The ids of notes, in any version or anchored source.
    pub notes: BTreeSet<String>,
    /// The ids of notes that hold fingerprints of secret or ignored files.
    pub fingerprinted: BTreeSet<String>,
    /// The ids of chat turns.
    pub turns: Vec<String>,
    /// The ids of tasks.
    pub tasks: Vec<String>,
}

impl Holders {
    fn of(exposed: &Exposed, fingerprinted: &Exposed) -> Self {
        let ids = |found: &Exposed| {
            found.notes.iter().chain(&found.history).map(|it| it.id.clone()).collect()
        };
        Self {
            notes: ids(exposed),
            fingerprinted: ids(fingerprinted),
            turns: exposed.turns.iter().map(|it| it.id.clone()).collect(),
            tasks: exposed.tasks.iter().map(|it| it.id.clone()).collect(),
        }
    }
}

/// The organisation's records that hold credentials in clear.
pub fn find(memory: &Memory) -> Result<Holders> {
    memory.read(|tx| {
        Ok(Holders::of(&Exposed::find(tx)?, &fingerprinted(&mut Withholder::new(memory), tx)?))
    })
}

/// The states of notes that hold fingerprints of secret or ignored files, as they are stored.
fn fingerprinted(withholder: &mut Withholder<'_>, tx: &Tx<'_>) -> Result<Exposed> {
    let (mut found, mut page) = (Exposed::default(), dump::notes(tx, "", PAGE)?);
    while let Some(last) = page.last().map(|note| note.id.clone()) {
        for note in page {
            let NoteWithHistory { note, history } = NoteWithHistory::load(tx, note)?;
            found.history.extend(history.into_iter().filter(|it| withholder.is_exposed(it)));
            found.notes.extend(Some(note).filter(|it| withholder.is_exposed(it)));
        }
        page = dump::notes(tx, &last, PAGE)?;
    }
    Ok(found)
}

/// Puts masks in their place for good, in the search index too, and moves the fingerprints to
/// private files. Also gives a warning if a file still has the bytes.
pub fn erase(memory: &Memory) -> Result<(Holders, Option<String>)> {
    memory.erase(|tx| {
        let exposed = Exposed::find(tx)?;
        exposed.overwrite(tx)?;
        let mut withholder = Withholder::new(memory);
        let mut moved = fingerprinted(&mut withholder, tx)?;
        for state in moved.notes.iter_mut().chain(&mut moved.history) {
            withholder.withhold_state(state)?;
        }
        moved.overwrite(tx)?;
        let holders = Holders::of(&exposed, &moved);
        notes::index_anew(memory, tx, &holders.notes.iter().cloned().collect::<Vec<_>>())?;
        chat::index_anew(memory, tx, &exposed.turns)?;
        Ok(holders)
    })
}
