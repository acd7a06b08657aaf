//! M3's everyday calls. A memory is a note, whose metadata keeps M3's own columns.

mod change;
mod graph;
mod others;
mod read;
mod record;
mod search;
mod write;

pub(crate) use change::MemoryDelete;
pub(super) use graph::link;
pub(crate) use read::MemoryGet;
pub(crate) use search::MemorySearch;

use crate::Entry;

/// The three that share their names with the tools of namespaces are registered beside those.
pub(super) fn tools() -> Vec<Entry> {
    vec![
        Entry::of::<write::MemoryWrite>(),
        Entry::of::<write::MemorySupersede>(),
        Entry::of::<change::MemoryUpdate>(),
        Entry::of::<change::MemoryPin>(),
        Entry::of::<change::MemoryUnpin>(),
        Entry::of::<read::MemoryHistory>(),
        Entry::of::<read::MemoryExport>(),
        Entry::of::<graph::MemoryLink>(),
        Entry::of::<graph::MemoryGraph>(),
        Entry::of::<others::TaskDelete>(),
        Entry::of::<others::TaskSetResult>(),
        Entry::of::<others::FilesCorpusList>(),
        Entry::of::<others::HelpCapabilities>(),
    ]
}
