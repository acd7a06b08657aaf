//! The names of claims and files, and the keys under which files are looked up.

use std::fmt;

use moorline_resolve::{Reason, Relation, Subject};
use moorline_syntax::{ClaimScope, Fingerprint, Word};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

const PREFIX: &str = "claim_";

/// Names a claim by its path and its name in the file, so edits and re-indexing leave it alone.
/// It is the same in every checkout.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ClaimId {
    pub(crate) file: FileKey,
    #[serde(with = "postcard::fixint::le")]
    pub(crate) symbol: u64,
}

/// 48 bits of a path's hash.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct FileKey(#[serde(with = "postcard::fixint::le")] pub(crate) u64);

impl FileKey {
    /// Stands for the file of what belongs to none: environment variables and topics.
    const SHARED: Self = Self(0);

    pub(crate) fn of(path: &str) -> Self {
        Self((xxh3_64(path.as_bytes()) >> 16).max(1))
    }
}

impl ClaimId {
    /// The id of the symbol with this [`key`](moorline_syntax::Symbol::key) in the file at `path`.
    pub fn new(path: &str, key: &str) -> Self {
        Self::within(FileKey::of(path), key)
    }

    /// Reads what [`Display`](fmt::Display) writes.
    pub fn parse(text: &str) -> Option<Self> {
        let digits = text.trim().strip_prefix(PREFIX)?;
        let is_hex = digits.len() == 22 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        let (file, symbol) = is_hex.then(|| digits.split_at(12))?;
        Some(Self {
            file: FileKey(u64::from_str_radix(file, 16).ok()?),
            symbol: u64::from_str_radix(symbol, 16).ok()?,
        })
    }

    /// Whether it is an environment variable or a topic, which no one file declares.
    pub fn is_shared(self) -> bool {
        self.file == FileKey::SHARED
    }

    /// Whether it names the file at `path`, or something in it.
    pub fn is_in(self, path: &str) -> bool {
        self.file == FileKey::of(path)
    }

    pub(crate) fn within(file: FileKey, key: &str) -> Self {
        Self { file, symbol: xxh3_64(key.as_bytes()) >> 24 }
    }

    pub(crate) fn shared(scope: ClaimScope, name: &str) -> Self {
        Self::within(FileKey::SHARED, &format!("{} {name}", scope.as_str()))
    }
}

impl fmt::Display for ClaimId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{PREFIX}{:012x}{:010x}", self.file.0, self.symbol)
    }
}

/// A short hash of something that a file holds. A match is a reason to look, not a proof.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Mention(#[serde(with = "postcard::fixint::le")] u32);

impl Mention {
    /// A symbol whose qualified name ends as `name` does.
    pub(crate) fn name(name: &str) -> Self {
        Self::hash(name.rsplit('.').next().unwrap_or(name).as_bytes(), 1)
    }

    /// A symbol with this body.
    pub(crate) fn body(body: Fingerprint) -> Self {
        Self::hash(&body.0.to_le_bytes(), 2)
    }

    /// An unresolved call of this name.
    pub(crate) fn unresolved(name: &str) -> Self {
        Self::hash(name.as_bytes(), 3)
    }

    /// An edge from a claim of another file.
    pub(crate) fn source(claim: ClaimId) -> Self {
        Self::claim(claim, 4)
    }

    /// An edge to a claim.
    pub(crate) fn target(claim: ClaimId, relation: Relation) -> Self {
        Self::claim(claim, 5 + relation as u64)
    }

    /// A word of a file that is not read as code.
    pub(crate) fn word(word: Word) -> Self {
        Self(word.0)
    }

    /// A lead to whatever has a name or path. For one to a symbol, see [`Mention::lead_to`].
    pub(crate) fn lead(subject: &Subject, strength: Strength) -> Self {
        let seed = |kind: u64| 100 * kind + strength as u64;
        match subject {
            Subject::Word(word) => Self::hash(&word.0.to_le_bytes(), seed(1)),
            Subject::Path(path) => Self::hash(path.as_bytes(), seed(2)),
            Subject::Module(name) => Self::hash(name.as_bytes(), seed(3)),
            Subject::Symbol(_) => Self(0),
        }
    }

    /// A lead to one claim.
    pub(crate) fn lead_to(claim: ClaimId, strength: Strength) -> Self {
        Self::claim(claim, 400 + strength as u64)
    }

    fn claim(claim: ClaimId, seed: u64) -> Self {
        Self::hash([claim.file.0.to_le_bytes(), claim.symbol.to_le_bytes()].as_flattened(), seed)
    }

    fn hash(bytes: &[u8], seed: u64) -> Self {
        Self(xxh3_64_with_seed(bytes, seed) as u32)
    }
}

/// How much a lead says. Each sort is looked up by itself, so a search reads only the files it needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Strength {
    Code,
    Text,
    Unparsed,
    /// It matters only to what nothing else uses.
    Faint,
}

impl Strength {
    pub(crate) fn of(reason: Reason) -> Self {
        match reason {
            Reason::InString => Self::Text,
            Reason::Unparsed => Self::Unparsed,
            Reason::Imported | Reason::WholeModule | Reason::OutsideBase => Self::Faint,
            _ => Self::Code,
        }
    }
}

/// A set of mentions.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Mentions(Vec<Mention>);

impl Mentions {
    /// Hashes are spread evenly, so a value's size says nearly where it stands.
    pub(crate) fn contains(&self, wanted: Mention) -> bool {
        let guess = ((u64::from(wanted.0) * self.0.len() as u64) >> 32) as usize;
        let (below, above) = self.0.split_at(guess);
        above.iter().find(|held| **held >= wanted) == Some(&wanted)
            || below.iter().rfind(|held| **held <= wanted) == Some(&wanted)
    }
}

impl FromIterator<Mention> for Mentions {
    fn from_iter<I: IntoIterator<Item = Mention>>(mentions: I) -> Self {
        let mut sorted: Vec<_> = mentions.into_iter().collect();
        sorted.sort_unstable();
        sorted.dedup();
        Self(sorted)
    }
}
