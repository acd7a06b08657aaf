//! A file's claims, stored so that one can be read without the others.

use std::ops::Range;
use std::sync::Arc;

use moorline_sql::Result;
use moorline_syntax::{FileRecord, Fingerprint, Fingerprints, SymbolKind};
use serde::{Deserialize, Serialize};

use crate::id::FileKey;
use crate::{Claim, ClaimId};
use moorline_tree::file_name;
use moorline_tree::packing::{damaged, encode};

/// The claims of one file, the file's own first.
#[derive(Serialize, Deserialize)]
pub(crate) struct Outline {
    pub(crate) path: Arc<str>,
    pub(crate) imports: Vec<Fingerprint>,
    slots: Vec<Slot>,
    #[serde(skip)]
    bytes: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
struct Slot {
    #[serde(with = "postcard::fixint::le")]
    symbol: u64,
    /// Where the claim starts in `bytes`.
    offset: u32,
}

#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    kind: SymbolKind,
    name: &'a str,
    qualname: &'a str,
    /// Absent if it equals `qualname`, as it mostly does.
    key: Option<&'a str>,
    parent: Option<u32>,
    lines: (u32, u32),
    bytes: Range<u32>,
    signature: &'a str,
    doc: &'a str,
    is_test: bool,
    fingerprints: Fingerprints,
}

impl Outline {
    pub(crate) fn encode(path: &Arc<str>, record: &FileRecord) -> Result<Vec<u8>> {
        let (file, mut slots, mut bytes) = (FileKey::of(path), Vec::new(), Vec::new());
        for symbol in &record.symbols {
            slots.push(Slot {
                symbol: ClaimId::within(file, &symbol.key).symbol,
                offset: bytes.len() as u32,
            });
            let stored = Stored {
                kind: symbol.kind,
                name: &symbol.name,
                qualname: &symbol.qualname,
                key: (symbol.key != symbol.qualname).then_some(&symbol.key),
                parent: symbol.parent.map(|parent| parent.0),
                lines: (symbol.line_start, symbol.line_end),
                bytes: symbol.bytes.clone(),
                signature: &symbol.signature,
                doc: &symbol.doc,
                is_test: symbol.is_test,
                fingerprints: symbol.fingerprints,
            };
            bytes = postcard::to_extend(&stored, bytes).map_err(damaged)?;
        }
        let imports = record.imports.iter().map(|import| import.fingerprint).collect();
        Ok([encode(&Self { path: Arc::clone(path), imports, slots, bytes: Vec::new() })?, bytes]
            .concat())
    }

    pub(crate) fn decode(bytes: &[u8]) -> Result<Self> {
        let (outline, rest) = postcard::take_from_bytes::<Self>(bytes).map_err(damaged)?;
        Ok(Self { bytes: rest.to_vec(), ..outline })
    }

    pub(crate) fn claim(&self, id: ClaimId) -> Result<Option<Claim>> {
        self.slots
            .iter()
            .find(|slot| slot.symbol == id.symbol)
            .map(|slot| self.read(slot))
            .transpose()
    }

    /// The claims that `keep` accepts, given the qualified name (empty for the file) and the hashes.
    pub(crate) fn claims_where(
        &self,
        keep: impl Fn(&str, &Fingerprints) -> bool,
    ) -> Result<Vec<Claim>> {
        let mut claims = Vec::new();
        for slot in &self.slots {
            let stored = self.stored(slot)?;
            if keep(stored.qualname, &stored.fingerprints) {
                claims.push(self.read(slot)?);
            }
        }
        Ok(claims)
    }

    pub(crate) fn claims(&self) -> Result<Vec<Claim>> {
        self.slots.iter().map(|slot| self.read(slot)).collect()
    }

    /// The innermost claim around a line.
    pub(crate) fn id_at(&self, line: u32) -> Result<ClaimId> {
        let mut symbol = self.slots.first().map_or(0, |file| file.symbol);
        for slot in &self.slots {
            let (first, last) = self.stored(slot)?.lines;
            if (first..=last).contains(&line) {
                symbol = slot.symbol;
            }
        }
        Ok(ClaimId { file: FileKey::of(&self.path), symbol })
    }

    fn stored(&self, slot: &Slot) -> Result<Stored<'_>> {
        postcard::from_bytes(self.bytes.get(slot.offset as usize..).unwrap_or_default())
            .map_err(damaged)
    }

    fn read(&self, slot: &Slot) -> Result<Claim> {
        let (stored, file) = (self.stored(slot)?, FileKey::of(&self.path));
        let is_file = stored.kind == SymbolKind::File;
        let parent = stored.parent.and_then(|parent| self.slots.get(parent as usize));
        Ok(Claim {
            id: ClaimId { file, symbol: slot.symbol },
            path: Arc::clone(&self.path),
            scope: stored.kind.scope(),
            kind: Some(stored.kind),
            name: if is_file { file_name(&self.path) } else { stored.name }.into(),
            qualname: if is_file { &self.path } else { stored.qualname }.to_owned(),
            key: stored.key.unwrap_or(stored.qualname).to_owned(),
            parent: parent.map(|parent| ClaimId { file, symbol: parent.symbol }),
            line_start: stored.lines.0,
            line_end: stored.lines.1,
            bytes: stored.bytes,
            signature: stored.signature.to_owned(),
            doc: stored.doc.to_owned(),
            is_test: stored.is_test,
            fingerprints: stored.fingerprints,
        })
    }
}
