//! The bytes of postings. A bucket holds the lists of all terms whose hashes begin alike, so that a
//! short document is one row and a look-up in a large segment reads about a page.

use moorline_scoring::analysis::Term;
use moorline_sql::Result;

use crate::codec::{Reader, put_varint};
use crate::doc_set::DocId;

const BUCKET_BYTES: usize = 1800;
pub(super) const MAX_BUCKET_BITS: u32 = 19;

/// One term in one document. It carries the document's length, so that scoring looks nothing up.
#[derive(Clone, Copy)]
pub(crate) struct Posting {
    pub(crate) id: DocId,
    pub(crate) count: u32,
    pub(crate) length: u32,
}

pub(super) fn bucket_of(term: Term, bits: u32) -> i64 {
    (term.0 >> 1 >> (63 - bits.min(MAX_BUCKET_BITS))).cast_signed()
}

/// Gathers lists in order of term.
#[derive(Default)]
pub(super) struct Writer {
    bytes: Vec<u8>,
    /// Each term, and where its bytes end.
    ends: Vec<(Term, usize)>,
    list: Vec<u8>,
}

impl Writer {
    /// Adds a list that is in order of document, unless it is empty.
    pub(super) fn add(&mut self, term: Term, postings: impl Iterator<Item = Posting>) {
        self.list.clear();
        let mut previous = 0;
        for Posting { id, count, length } in postings {
            put_varint(&mut self.list, id.wrapping_sub(previous).into());
            put_varint(&mut self.list, u64::from(length) << 1 | u64::from(count > 1));
            if count > 1 {
                put_varint(&mut self.list, count.into());
            }
            previous = id;
        }
        if !self.list.is_empty() {
            self.bytes.extend(term.0.to_le_bytes());
            put_varint(&mut self.bytes, self.list.len() as u64);
            self.bytes.extend(&self.list);
            self.ends.push((term, self.bytes.len()));
        }
    }

    pub(super) fn size(&self) -> usize {
        self.bytes.len()
    }

    pub(super) fn bucket_bits(&self) -> u32 {
        (self.size() / BUCKET_BYTES).next_power_of_two().ilog2().min(MAX_BUCKET_BITS)
    }

    /// Each bucket's number and bytes.
    pub(super) fn buckets(&self) -> impl Iterator<Item = (i64, &[u8])> {
        let (bits, mut start) = (self.bucket_bits(), 0);
        self.ends.chunk_by(move |a, b| bucket_of(a.0, bits) == bucket_of(b.0, bits)).map(
            move |terms| {
                let (term, end) = terms[terms.len() - 1];
                (bucket_of(term, bits), &self.bytes[std::mem::replace(&mut start, end)..end])
            },
        )
    }
}

/// Visits each term of a bucket, with its encoded list.
pub(super) fn lists<'a>(
    bucket: &'a [u8],
    mut visit: impl FnMut(Term, &'a [u8]) -> Result<()>,
) -> Result<()> {
    let mut reader = Reader(bucket);
    while !reader.0.is_empty() {
        visit(Term(reader.fixed()?), reader.sized()?)?;
    }
    Ok(())
}

/// Appends the postings of an encoded list whose documents pass `keep`.
pub(super) fn decode(
    list: &[u8],
    keep: impl Fn(DocId) -> bool,
    postings: &mut Vec<Posting>,
) -> Result<()> {
    let (mut reader, mut id) = (Reader(list), 0_u32);
    postings.reserve(list.len() / 2);
    while !reader.0.is_empty() {
        id = id.wrapping_add(reader.varint()? as u32);
        let packed = reader.varint()?;
        let count = if packed & 1 == 1 { reader.varint()? as u32 } else { 1 };
        if keep(id) {
            postings.push(Posting { id, count, length: (packed >> 1) as u32 });
        }
    }
    Ok(())
}
