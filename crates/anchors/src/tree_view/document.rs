//! One file's content, parsed no further than a question needs.

use std::sync::{Arc, OnceLock};

use moorline_graph::{Claim, Graph, SOURCE_BYTES};
use moorline_store::notes::{CodeSnapshot, Hash};
use moorline_syntax::{Edition, FileRecord, Language, Symbol, SymbolId, TextBlocks};
use moorline_tree::{ContentHash, File, Skip, Version};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::Units;
use super::invalid_bytes::InvalidLines;
use super::words::{self, Words};
use crate::FILE_BYTES;

/// The text that a process keeps between answers.
const KEPT_BYTES: u64 = 4 << 20;

pub(crate) struct Document {
    pub(crate) path: Arc<str>,
    content: ContentHash,
    text: Result<String, Skip>,
    /// Its text with credentials masked.
    pub(super) masked: OnceLock<String>,
    graph: Graph,
    edition: Edition,
    pub(super) invalid: InvalidLines,
    in_first_edition: OnceLock<Arc<Self>>,
    blocks: OnceLock<TextBlocks>,
    record: OnceLock<Option<Arc<FileRecord>>>,
    line_starts: OnceLock<Vec<usize>>,
    symbol_words: OnceLock<Vec<Words>>,
    tokens: OnceLock<Option<Units>>,
    lines: OnceLock<Option<Units>>,
}

impl Document {
    fn new(graph: &Graph, path: &str, content: ContentHash, text: Result<String, Skip>) -> Self {
        let (masked, record, line_starts, symbol_words, tokens, lines) = Default::default();
        let (path, graph) = (path.into(), graph.clone());
        let (edition, (invalid, in_first_edition, blocks)) = (Edition::Current, Default::default());
        Self {
            path,
            content,
            text,
            masked,
            graph,
            edition,
            invalid,
            in_first_edition,
            blocks,
            record,
            line_starts,
            symbol_words,
            tokens,
            lines,
        }
    }

    /// The same content, read by the rules that `seen` was made under.
    pub(crate) fn as_for(self: &Arc<Self>, seen: &CodeSnapshot) -> Arc<Self> {
        let first = || {
            let current = Self::new(&self.graph, &self.path, self.content, self.text.clone());
            Arc::new(Self { edition: Edition::First, invalid: self.invalid.clone(), ..current })
        };
        Arc::clone(if seen.edition == 0 { self.in_first_edition.get_or_init(first) } else { self })
    }

    pub(crate) fn is_first_edition(&self) -> bool {
        self.edition == Edition::First
    }

    pub(crate) fn of_bytes(graph: &Graph, path: &str, bytes: &[u8]) -> Self {
        let text: Result<String, _> =
            moorline_formats::decode(bytes).map(Into::into).map_err(|_| Skip::Binary);
        let invalid = InvalidLines::of(bytes, text.as_deref().unwrap_or_default());
        Self { invalid, ..Self::new(graph, path, ContentHash::of([bytes]), text) }
    }

    pub(crate) fn text(&self) -> Option<&str> {
        self.text.as_deref().ok()
    }

    /// Why not even its bytes can be had.
    pub(crate) fn obstacle(&self) -> Option<&Skip> {
        self.text.as_ref().err().filter(|skip| **skip != Skip::Binary)
    }

    /// The hash of its bytes.
    pub(crate) fn hash(&self) -> Hash {
        Hash(u128::from_le_bytes(self.content.0) as u64)
    }

    /// Whether its bytes are known, and have this hash.
    pub(crate) fn is_exactly(&self, hash: Hash) -> bool {
        self.obstacle().is_none() && self.hash() == hash
    }

    fn parsable(&self) -> Option<&str> {
        self.text().filter(|text| text.len() as u64 <= SOURCE_BYTES)
    }

    pub(crate) fn record(&self) -> Option<&Arc<FileRecord>> {
        let parse = || match self.edition {
            Edition::Current => self.graph.parse(&self.path, self.content, self.parsable()?),
            Edition::First => self.edition.extract(&self.path, self.parsable()?).ok().map(Arc::new),
        };
        self.record.get_or_init(parse).as_ref()
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.record().is_some_and(|record| record.has_errors)
    }

    /// How many conflicts a merge has left in it.
    pub(crate) fn conflicts(&self) -> u32 {
        let text = self.text().filter(|text| text.contains("<<<<<<<")).unwrap_or_default();
        let mut is_open = false;
        let ends_one = |line: &&str| {
            is_open |= line.starts_with("<<<<<<<");
            line.starts_with(">>>>>>>") && std::mem::take(&mut is_open)
        };
        text.lines().filter(ends_one).count() as u32
    }

    /// Whether it only stands in for a file that Git LFS has not fetched.
    pub(crate) fn is_lfs_pointer(&self) -> bool {
        self.text().is_some_and(|text| text.starts_with("version https://git-lfs.github.com/spec/"))
    }

    pub(crate) fn blocks(&self) -> &TextBlocks {
        self.blocks.get_or_init(|| TextBlocks::new(self.text().unwrap_or_default()))
    }

    pub(crate) fn is_config(&self) -> bool {
        Language::of_path(&self.path).is_some_and(Language::is_config)
    }

    /// Its symbols, the file itself first. None if it is not parsed.
    pub(crate) fn symbols(&self) -> &[Symbol] {
        self.record().map_or(&[], |record| &record.symbols)
    }

    /// The symbols that it declares.
    pub(crate) fn declared(&self) -> &[Symbol] {
        self.symbols().get(1..).unwrap_or_default()
    }

    pub(crate) fn symbol(&self, id: SymbolId) -> Option<&Symbol> {
        self.symbols().get(id.0 as usize)
    }

    pub(crate) fn symbol_by_key(&self, key: &str) -> Option<&Symbol> {
        self.record()?.symbol_by_key(key)
    }

    pub(crate) fn claim(&self, symbol: &Symbol) -> Claim {
        Claim::of(&self.path, symbol, self.symbols())
    }

    /// Each declared symbol with its words. Configuration has none, since they would be values.
    pub(crate) fn symbols_with_words(&self) -> impl Iterator<Item = (&Symbol, &Words)> {
        let of = |symbol: &Symbol| {
            let text = if self.is_config() { "" } else { self.excerpt(lines_of(symbol)) };
            words::of(text, &symbol.name)
        };
        let words = self.symbol_words.get_or_init(|| self.declared().iter().map(of).collect());
        self.declared().iter().zip(words)
    }

    /// The hash of all of it, blind to formatting as far as its language is known.
    pub(crate) fn fingerprint(&self) -> Hash {
        match (self.record(), self.units(false)) {
            (Some(record), _) => Hash(record.fingerprint().0),
            (None, Some(lines)) => lines.fingerprint(0..lines.len()),
            (None, None) => self.hash(),
        }
    }

    /// Its tokens, or its lines that are not blank.
    pub(crate) fn units(&self, of_tokens: bool) -> Option<&Units> {
        if of_tokens {
            let tokens = || self.edition.tokens(&self.path, self.parsable()?).ok();
            self.tokens.get_or_init(|| tokens().map(Units::of_tokens)).as_ref()
        } else {
            self.lines.get_or_init(|| self.text().map(Units::of_lines)).as_ref()
        }
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let lines = self.text().unwrap_or_default().split_inclusive('\n');
            lines.scan(0, |next, line| Some(std::mem::replace(next, *next + line.len()))).collect()
        })
    }

    pub(crate) fn line_count(&self) -> u32 {
        self.line_starts().len() as u32
    }

    /// These whole lines, counted from 1.
    pub(crate) fn excerpt(&self, (first, last): (u32, u32)) -> &str {
        let text = self.text().unwrap_or_default();
        let start_of =
            |index: u32| self.line_starts().get(index as usize).map_or(text.len(), |it| *it);
        text.get(start_of(first.saturating_sub(1))..start_of(last)).unwrap_or_default()
    }
}

fn lines_of(symbol: &Symbol) -> (u32, u32) {
    (symbol.line_start, symbol.line_end)
}

/// The files that were judged lately, so that an unchanged one costs one `stat`.
#[derive(Default)]
pub(crate) struct Documents(Mutex<Kept>);

#[derive(Default)]
struct Kept {
    by_path: FxHashMap<Arc<str>, (Version, Arc<Document>)>,
    bytes: u64,
}

impl Documents {
    pub(super) fn load(&self, graph: &Graph, path: &str) -> Option<Arc<Document>> {
        let file = File::find(graph.tree().checkout().root(), path, FILE_BYTES)?;
        let kept = self.0.lock().by_path.get(path).cloned();
        if let Some((_, document)) = kept.filter(|(version, _)| file.holds(version)) {
            return Some(document);
        }
        let (version, bytes) = file.read_bytes();
        let document = Arc::new(match bytes {
            Ok(bytes) => Document::of_bytes(graph, path, &bytes),
            Err(skip) => Document::new(graph, path, version.hash, Err(skip)),
        });
        let mut kept = self.0.lock();
        if kept.bytes > KEPT_BYTES {
            *kept = Kept::default();
        }
        kept.bytes += file.size();
        kept.by_path.insert(Arc::clone(&document.path), (version, Arc::clone(&document)));
        Some(document)
    }
}
