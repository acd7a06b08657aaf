//! What a note is moored to. An anchor holds all that a checkout needs to judge it.

use serde::{Deserialize, Serialize};

/// One piece of a project that a note is about.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Anchor {
    /// What sort of piece.
    pub kind: AnchorKind,
    /// Whether it was found in the note's text, and not given.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub mentioned: bool,
    /// The code when the note was written.
    pub written: Sighting,
    /// The code at each confirmation that found it different, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub confirmed: Vec<Sighting>,
}

/// The sorts of thing that a note can be moored to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AnchorKind {
    /// A folder.
    Folder,
    /// A whole file.
    File,
    /// Some lines of a file.
    Lines,
    /// A function, class, declaration or configuration key.
    Symbol,
}

/// A piece of code as it was once seen.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sighting {
    /// From the project's root, with `/`. A folder's ends in `/`.
    pub path: String,
    /// A symbol's dotted name.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub qualname: String,
    /// What names the symbol in its file; for lines, the symbol around the first.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub key: String,
    /// Its first and last line.
    pub lines: (u32, u32),
    /// The hash of its tokens.
    pub fingerprint: Hash,
    /// The same without its own name, which a rename leaves alone.
    pub body: Hash,
    /// The hash of its whole file. While that holds, nothing need be parsed.
    pub file: Hash,
    /// Its text, for a diff. Never that of a file that may hold secrets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// Whether its file had syntax errors even then.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub had_errors: bool,
    /// How many exact copies stood beside it, which must not be taken for it.
    pub copies: u32,
    /// How a range of lines is found again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<Run>,
    /// Hashes of some of its words, which tell in which files to look for it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub clues: Vec<u32>,
    /// Hashes of the places that resembled it already, and so are not where it went.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lookalikes: Vec<u32>,
    /// Whether so many files held the like of it that a resemblance proves nothing.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_common: bool,
    /// The functions that it called.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub callees: Vec<Callee>,
}

/// A range of lines as a run of tokens, or of lines where there are no tokens.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    /// Whether it is counted in tokens.
    pub of_tokens: bool,
    /// How many there are.
    pub length: u32,
    /// The hash of the few before it.
    pub before: Hash,
    /// The hash of the few after it.
    pub after: Hash,
}

/// A function that anchored code calls.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Callee {
    /// Its file.
    pub path: String,
    /// Its dotted name.
    pub qualname: String,
    /// The hash of its tokens.
    pub fingerprint: Hash,
    /// The hash of its whole file.
    pub file: Hash,
}

/// 64 bits, written in hexadecimal because many readers of JSON would round the number.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Hash(pub u64);

impl From<Hash> for String {
    fn from(hash: Hash) -> Self {
        format!("{:016x}", hash.0)
    }
}

impl TryFrom<String> for Hash {
    type Error = std::num::ParseIntError;

    fn try_from(digits: String) -> Result<Self, Self::Error> {
        u64::from_str_radix(&digits, 16).map(Self)
    }
}

impl Anchor {
    /// Every state of the code that the note is known to be true of, oldest first.
    pub fn sightings(&self) -> impl DoubleEndedIterator<Item = &Sighting> {
        std::iter::once(&self.written).chain(&self.confirmed)
    }

    /// The last of them.
    pub fn latest(&self) -> &Sighting {
        self.confirmed.last().unwrap_or(&self.written)
    }

    /// How a person writes it.
    pub fn reference(&self) -> String {
        self.latest().reference(self.kind)
    }

    /// Whether `other` names a place where this anchor has been seen.
    pub fn covers(&self, other: &Self) -> bool {
        let wanted = other.reference();
        self.sightings().any(|seen| seen.reference(self.kind) == wanted)
    }
}

impl Sighting {
    /// How a person writes an anchor of this kind to it.
    pub fn reference(&self, kind: AnchorKind) -> String {
        kind.reference(&self.path, &self.qualname, self.lines)
    }
}

impl AnchorKind {
    /// How a person writes an anchor of this kind.
    pub fn reference(self, path: &str, qualname: &str, (first, last): (u32, u32)) -> String {
        match self {
            Self::Folder | Self::File => path.to_owned(),
            Self::Lines if first == last => format!("{path}:{first}"),
            Self::Lines => format!("{path}:{first}-{last}"),
            Self::Symbol => format!("{path}::{qualname}"),
        }
    }
}
