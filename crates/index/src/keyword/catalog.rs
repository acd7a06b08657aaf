//! A collection's segments at one revision: which documents live, and where their postings are.

use std::sync::Arc;

use moorline_scoring::analysis::Term;
use moorline_sql::{Result, Tx, params};
use rustc_hash::{FxHashMap, FxHashSet};

use super::header::{Entry, Header};
use super::postings::{self, Posting, bucket_of};
use super::segment::Segment;
use crate::codec::verify_checksum;
use crate::collection::Collection;
use crate::doc_set::{DocId, DocSet};

pub(crate) struct Catalog {
    segments: Vec<Arc<Loaded>>,
    pub(crate) live: DocSet,
    /// The total length of the living documents.
    pub(crate) words: u64,
}

struct Loaded {
    segment: Segment,
    header: Arc<Header>,
    live: DocSet,
    words: u64,
}

impl Catalog {
    /// Reads only the segments that `known` lacks.
    pub(crate) fn load(tx: &Tx<'_>, collection: &Collection, known: Option<&Self>) -> Result<Self> {
        let known = known.map_or(&[][..], |known| &known.segments);
        let mut segments = Vec::new();
        for segment in Segment::list(tx, collection)? {
            segments.push(match known.iter().find(|loaded| loaded.segment.id == segment.id) {
                Some(loaded) if loaded.segment.dead == segment.dead => Arc::clone(loaded),
                Some(loaded) => Loaded::new(Arc::clone(&loaded.header), segment)?,
                None => Loaded::new(Arc::new(segment.header(tx, collection)?), segment)?,
            });
        }
        let mut live = DocSet::default();
        for loaded in &segments {
            live.add_all(&loaded.live);
        }
        Ok(Self { words: segments.iter().map(|loaded| loaded.words).sum(), segments, live })
    }

    /// The living documents, in order.
    pub(crate) fn entries(&self) -> impl Iterator<Item = Entry> {
        let all = self.segments.iter().flat_map(|loaded| loaded.header.entries());
        all.filter(|entry| self.live.contains(entry.id))
    }

    /// The living turns of these threads.
    pub(crate) fn turns(&self, threads: &FxHashSet<u64>) -> Vec<Entry> {
        let all = self.segments.iter().flat_map(|loaded| loaded.header.turns(threads));
        all.filter(|entry| self.live.contains(entry.id)).collect()
    }

    pub(crate) fn entry(&self, id: DocId) -> Option<Entry> {
        let after = self.segments.partition_point(|loaded| loaded.segment.first_document <= id);
        self.segments[..after].last()?.header.find(id)
    }

    /// Whether each segment has all of its rows.
    pub(crate) fn has_all_postings(&self, tx: &Tx<'_>, collection: &Collection) -> Result<bool> {
        for Loaded { segment, .. } in self.segments.iter().map(Arc::as_ref) {
            if segment.measure(tx, collection)? != segment.bytes {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// For each group of terms, the living documents that hold any of them, in order. One statement
    /// reads them all.
    pub(crate) fn postings(
        &self,
        tx: &Tx<'_>,
        collection: &Collection,
        groups: &[&[Term]],
    ) -> Result<Vec<Vec<Posting>>> {
        // For each row to read: the position of its segment, and which group wants which term.
        let mut wanted = FxHashMap::<i64, (usize, Vec<(Term, usize)>)>::default();
        for (position, Loaded { segment, .. }) in self.segments.iter().map(Arc::as_ref).enumerate()
        {
            for (group, terms) in groups.iter().enumerate() {
                for &term in *terms {
                    let part = segment.id + bucket_of(term, segment.bucket_bits);
                    wanted.entry(part).or_insert((position, Vec::new())).1.push((term, group));
                }
            }
        }
        let mut found = Vec::new();
        tx.for_each(
            "SELECT part, data FROM index_postings WHERE org = :org AND collection = ?1 AND part = ANY(?2)",
            params![collection.id, wanted.keys().copied().collect::<Vec<i64>>()],
            |row| {
                let Some((position, terms)) = wanted.get(&row.get(0)?) else { return Ok(()) };
                postings::lists(verify_checksum(row.get(1)?)?, |term, list| {
                    let takers = terms.iter().filter(|(wanted, _)| *wanted == term);
                    found.extend(takers.map(|(_, group)| (*group, term, *position, list.to_vec())));
                    Ok(())
                })
            },
        )?;
        found.sort_unstable_by_key(|(group, term, position, _)| (*group, *term, *position));
        let mut lists = vec![Vec::new(); groups.len()];
        for of_one_group in found.chunk_by(|a, b| a.0 == b.0) {
            let list = &mut lists[of_one_group[0].0];
            for (.., encoded) in of_one_group {
                postings::decode(encoded, |id| self.live.contains(id), list)?;
            }
            if of_one_group[0].1 != of_one_group[of_one_group.len() - 1].1 {
                merge_postings(list);
            }
        }
        Ok(lists)
    }
}

/// Makes one list of the lists of several terms.
fn merge_postings(postings: &mut Vec<Posting>) {
    postings.sort_by_key(|posting| posting.id);
    postings.dedup_by(|later, kept| {
        let same = later.id == kept.id;
        kept.count = kept.count.saturating_add(if same { later.count } else { 0 });
        same
    });
}

impl Loaded {
    fn new(header: Arc<Header>, segment: Segment) -> Result<Arc<Self>> {
        let dead: DocSet = segment.dead()?.into_iter().collect();
        let (mut live, mut words) = (DocSet::default(), 0);
        for entry in header.entries().filter(|entry| !dead.contains(entry.id)) {
            live.insert(entry.id);
            words += u64::from(entry.length);
        }
        Ok(Arc::new(Self { segment, header, live, words }))
    }
}
