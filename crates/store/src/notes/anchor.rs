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
    pub written: CodeSnapshot,
    /// The code at each confirmation that found it different, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub confirmed: Vec<CodeSnapshot>,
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
pub struct CodeSnapshot {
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
    /// The hash of what else in its file gives it its meaning, such as other assignments to its name.
    #[serde(skip_serializing_if = "is_default")]
    pub context: Hash,
    /// The first and last line of each such thing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub context_lines: Vec<(u32, u32)>,
    /// The rules that its hashes were made under: 0 for those of 0.1.0, which knew no context.
    #[serde(skip_serializing_if = "is_default")]
    pub edition: u8,
    /// The hash of its whole file. While that holds, nothing need be parsed.
    pub file: Hash,
    /// Its text and that of its context, for a diff. Never that of a file that may hold secrets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// For one that was read from a file, and so has no `source`: a short hash of each of its lines.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sketch: Option<String>,
    /// Whether its file had syntax errors even then.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub had_errors: bool,
    /// How many merge conflicts its file held, or quoted, even then.
    #[serde(skip_serializing_if = "is_default")]
    pub conflicts: u32,
    /// How many exact copies stood beside it, which must not be taken for it.
    pub copies: u32,
    /// How many of those copies of its lines had the same neighbours as well.
    #[serde(skip_serializing_if = "is_default")]
    pub close_copies: u32,
    /// How a range of lines is found again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<Run>,
    /// Hashes of some of its words, which tell in which files to look for it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[serde(rename = "clues")]
    pub word_hashes: Vec<u32>,
    /// Hashes of the places that resembled it already, and so are not where it went.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lookalikes: Vec<u32>,
    /// Whether so many files held the like of it that a resemblance proves nothing.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_common: bool,
    /// For an ignored or secret file: the name under which its writer's machine keeps all but its
    /// place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub private: Option<Hash>,
    /// The functions that it called.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub callees: Vec<Callee>,
    /// What the note says that a file or folder lacks, and it did.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lacks: Vec<String>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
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
    pub fn snapshots(&self) -> impl DoubleEndedIterator<Item = &CodeSnapshot> {
        std::iter::once(&self.written).chain(&self.confirmed)
    }

    /// The last of them.
    pub fn latest(&self) -> &CodeSnapshot {
        self.confirmed.last().unwrap_or(&self.written)
    }

    /// Whether only its path counts. A file that is merely named changes too often to mean anything.
    pub fn is_judged_on_existence(&self) -> bool {
        self.kind == AnchorKind::Folder || (self.kind == AnchorKind::File && self.mentioned)
    }

    /// How a person writes it.
    pub fn reference(&self) -> String {
        self.latest().reference(self.kind)
    }

    /// Whether `other` names a place where this anchor has been seen.
    pub fn covers(&self, other: &Self) -> bool {
        let wanted = other.reference();
        self.snapshots().any(|seen| seen.reference(self.kind) == wanted)
    }
}

impl CodeSnapshot {
    /// The lines that its source is made of, in order.
    pub fn all_lines(&self) -> Vec<(u32, u32)> {
        let mut ranges = [&self.context_lines[..], &[self.lines]].concat();
        ranges.sort_unstable();
        let mut done = 0_u32;
        let rest = |(first, last): (u32, u32)| {
            let first = first.max(done.saturating_add(1));
            done = done.max(last);
            (first <= last).then_some((first, last))
        };
        ranges.into_iter().filter_map(rest).collect()
    }

    /// Its source without that of its context.
    pub fn own_source(&self) -> Option<String> {
        let source = self.source.as_ref()?;
        if self.context_lines.is_empty() {
            return Some(source.clone());
        }
        let numbers = self.all_lines().into_iter().flat_map(|(first, last)| first..=last);
        let own = source
            .lines()
            .zip(numbers)
            .filter(|(_, at)| (self.lines.0..=self.lines.1).contains(at));
        Some(own.map(|(line, _)| line).collect::<Vec<_>>().join("\n"))
    }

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
