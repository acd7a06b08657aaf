//! The tools for corpora of ingested files.

mod ingest;
mod read;

use crate::Entry;

pub(crate) fn tools() -> Vec<Entry> {
    vec![
        Entry::of::<ingest::FilesIngest>(),
        Entry::of::<read::FilesSearch>(),
        Entry::of::<read::FilesGet>(),
        Entry::of::<read::FilesStats>(),
        Entry::of::<ingest::FilesStalenessReview>(),
        Entry::of::<ingest::FilesCorpusDelete>(),
    ]
}
