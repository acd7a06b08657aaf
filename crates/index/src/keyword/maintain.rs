//! Appending, burying and merging.

use moorline_sql::{Result, Tx};

use super::header::Entry;
use super::postings::{self, Posting, Writer};
use super::segment::Segment;
use crate::Prepared;
use crate::collection::Collection;
use crate::doc_set::{DocId, DocSet};
use crate::merge_policy::tail_to_merge;

/// Bounds how long a merge holds the write lock.
const MAX_SEGMENT_BYTES: u64 = 16 << 20;

/// Adds `prepared`, numbered from `first`.
pub(crate) fn append(
    tx: &Tx<'_>,
    collection: &Collection,
    first: DocId,
    prepared: &Prepared,
) -> Result<()> {
    let entries = prepared
        .documents
        .iter()
        .map(|document| Entry { id: first + document.entry.id, ..document.entry });
    let entries: Vec<Entry> = entries.collect();
    let mut writer = Writer::default();
    for list in prepared.postings.chunk_by(|a, b| a.0 == b.0) {
        let postings = list.iter().map(|&(_, position, count)| {
            let Entry { id, length, .. } = entries[position as usize];
            Posting { id, count, length }
        });
        writer.add(list[0].0, postings);
    }
    Segment::create(tx, collection, &entries, &writer)?;

    let segments = Segment::list(tx, collection)?;
    let sizes: Vec<u64> = segments.iter().map(|segment| segment.bytes).collect();
    match tail_to_merge(&sizes, MAX_SEGMENT_BYTES) {
        Some(count) => merge(tx, collection, &segments[segments.len() - count..]),
        None => Ok(()),
    }
}

/// Marks documents as removed, and rewrites a segment that is half dead.
pub(crate) fn mark_deleted(
    tx: &Tx<'_>,
    collection: &Collection,
    mut ids: Vec<DocId>,
) -> Result<()> {
    ids.sort_unstable();
    for mut segment in Segment::list(tx, collection)?.into_iter().rev() {
        let mut dead = ids.split_off(ids.partition_point(|&id| id < segment.first_document));
        if dead.is_empty() {
            continue;
        }
        dead.extend(segment.dead()?);
        dead.sort_unstable();
        segment.set_dead(tx, collection, &dead)?;
        if dead.len() * 2 >= segment.documents {
            merge(tx, collection, &[segment])?;
        }
    }
    Ok(())
}

/// Rewrites each segment that holds a removed document.
pub(crate) fn purge(tx: &Tx<'_>, collection: &Collection) -> Result<()> {
    let mut haunted =
        Segment::list(tx, collection)?.into_iter().filter(|segment| !segment.dead.is_empty());
    haunted.try_for_each(|segment| merge(tx, collection, &[segment]))
}

/// Replaces neighbouring segments with one that holds their living documents.
fn merge(tx: &Tx<'_>, collection: &Collection, segments: &[Segment]) -> Result<()> {
    let mut dead = DocSet::default();
    let (mut entries, mut contents) = (Vec::new(), Vec::new());
    for segment in segments {
        dead.extend(segment.dead()?);
        let (header, buckets) = segment.take(tx, collection)?;
        entries.extend(header.entries().filter(|entry| !dead.contains(entry.id)));
        contents.push(buckets);
    }
    let mut lists = Vec::new();
    for buckets in &contents {
        postings::lists(buckets, |term, list| {
            lists.push((term, list));
            Ok(())
        })?;
    }
    // Stable, so that each term's lists stay in order of document.
    lists.sort_by_key(|(term, _)| *term);
    let (mut writer, mut living) = (Writer::default(), Vec::new());
    for of_one_term in lists.chunk_by(|a, b| a.0 == b.0) {
        for (_, list) in of_one_term {
            postings::decode(list, |id| !dead.contains(id), &mut living)?;
        }
        writer.add(of_one_term[0].0, living.drain(..));
    }
    Segment::create(tx, collection, &entries, &writer)
}
