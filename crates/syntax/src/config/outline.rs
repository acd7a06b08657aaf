//! The keys of one file, each with all that gives it its value: its further settings, the
//! conditions around it, and the keys that it refers to.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::MAX_KEYS;
use super::references::{self, Variables};
use crate::parse::Lines;
use crate::record::{FileRecord, Fingerprints, Symbol, SymbolId, SymbolKind};
use crate::{Edition, Fingerprint, Language, Skip, TextBlocks, finish, summary};

const MAX_KEY_BYTES: usize = 200;
/// Each key lists all its namesakes, so a file of more is judged as a whole.
const MAX_NAMESAKES: usize = 100;

/// Some of the text, and what it says.
#[derive(Clone)]
pub(super) struct Part {
    pub(super) hash: Fingerprint,
    pub(super) bytes: Range<usize>,
}

pub(super) struct Outline<'t> {
    /// Without its byte-order mark.
    pub(super) text: &'t str,
    pub(super) record: FileRecord,
    pub(super) edition: Edition,
    pub(super) variables: Variables,
    /// The length of the byte-order mark.
    offset: usize,
    lines: Lines,
    declarations: usize,
    /// The keys of the document that is being read.
    by_qualname: FxHashMap<String, SymbolId>,
    /// Every place where each key is set.
    settings: Vec<Vec<Part>>,
    unparsed: Vec<Range<usize>>,
}

impl<'t> Outline<'t> {
    pub(super) fn new(language: Language, whole: &'t str, edition: Edition) -> Self {
        let text = whole.trim_start_matches('\u{feff}');
        Self {
            text,
            record: FileRecord::empty(language, text),
            edition,
            variables: Variables::default(),
            offset: whole.len() - text.len(),
            lines: Lines::new(text),
            declarations: 0,
            by_qualname: FxHashMap::default(),
            settings: vec![Vec::new()],
            unparsed: Vec::new(),
        }
    }

    /// The key of this name under `parent`: the same one, if it is set again.
    pub(super) fn declare(
        &mut self,
        parent: SymbolId,
        name: &str,
        start: usize,
    ) -> Result<SymbolId, Skip> {
        self.declarations += 1;
        if self.declarations > MAX_KEYS {
            return Err(Skip::TooManyKeys);
        }
        let name = summary::clip(name, MAX_KEY_BYTES);
        let qualname = match summary::clip(&self.record[parent].qualname, 2 * MAX_KEY_BYTES) {
            "" => name.to_owned(),
            outer => format!("{outer}.{name}"),
        };
        let id = SymbolId(self.record.symbols.len() as u32);
        if self.edition == Edition::Current {
            let known = *self.by_qualname.entry(qualname.clone()).or_insert(id);
            if known != id {
                return Ok(known);
            }
        }
        let signature = Fingerprint::of_parts([name]);
        self.record.symbols.push(Symbol {
            kind: SymbolKind::ConfigKey,
            name: name.into(),
            key: format!("config:{qualname}"),
            signature: qualname.clone(),
            qualname,
            parent: Some(parent),
            bytes: start as u32..start as u32,
            fingerprints: Fingerprints { signature, ..Fingerprints::default() },
            ..Symbol::default()
        });
        self.settings.push(Vec::new());
        Ok(id)
    }

    /// Gives a key a value, or a further one.
    pub(super) fn set(&mut self, id: SymbolId, value: Part) {
        if self.settings[id.0 as usize].is_empty() {
            let symbol = &mut self.record[id];
            symbol.bytes = value.bytes.start as u32..value.bytes.end.max(value.bytes.start) as u32;
            symbol.fingerprints.body = value.hash;
            symbol.fingerprints.whole = symbol.fingerprints.signature.followed_by(value.hash);
        } else {
            self.add_context(id, &value);
        }
        self.settings[id.0 as usize].push(value);
    }

    /// Declares a key and sets it.
    pub(super) fn entry(
        &mut self,
        parent: SymbolId,
        name: &str,
        value: Part,
    ) -> Result<SymbolId, Skip> {
        let id = self.declare(parent, name, value.bytes.start)?;
        self.set(id, value);
        Ok(id)
    }

    pub(super) fn add_context(&mut self, id: SymbolId, part: &Part) {
        let lines = self.lines_of(&part.bytes);
        self.record[id].context.add(part.hash, lines);
    }

    /// Has some text shown with a key whose value already counts it.
    pub(super) fn show_with(&mut self, id: SymbolId, bytes: &Range<usize>) {
        let lines = self.lines_of(bytes);
        self.record[id].context.lines.push(lines);
    }

    pub(super) fn settings(&self, id: SymbolId) -> &[Part] {
        &self.settings[id.0 as usize]
    }

    /// Keys from here on are others than those before, whatever their names.
    pub(super) fn start_document(&mut self) {
        self.by_qualname.clear();
    }

    /// Forgets all that has been read.
    pub(super) fn start_again(&mut self) {
        self.record.symbols.truncate(1);
        self.settings.truncate(1);
        self.declarations = 0;
        self.variables = Variables::default();
    }

    pub(super) fn mark_unparsed(&mut self, bytes: Range<usize>) {
        self.record.has_errors = true;
        self.unparsed.push(bytes);
    }

    /// Gives each of these keys the settings of the others as its context.
    pub(super) fn link(&mut self, namesakes: &[SymbolId]) {
        let all = self.as_text(0..self.text.len());
        for id in namesakes {
            let others = namesakes.iter().filter(|other| *other != id);
            let parts: Vec<Part> = if namesakes.len() > MAX_NAMESAKES {
                vec![all.clone()]
            } else {
                others.flat_map(|other| self.settings(*other)).cloned().collect()
            };
            for part in &parts {
                self.add_context(*id, part);
            }
        }
    }

    /// Some text as a value: its lines that are not blank.
    pub(super) fn as_text(&self, bytes: Range<usize>) -> Part {
        Part { hash: Fingerprint::of_text(self.text.get(bytes.clone()).unwrap_or_default()), bytes }
    }

    fn lines_of(&self, bytes: &Range<usize>) -> (u32, u32) {
        self.lines.spanned(&(bytes.start as u32..bytes.end as u32))
    }

    /// `whole` is the hash of all that was read.
    pub(super) fn finish(mut self, whole: Fingerprint) -> FileRecord {
        for symbol in &mut self.record.symbols {
            (symbol.line_start, symbol.line_end) = self.lines.spanned(&symbol.bytes);
            symbol.name_line = symbol.line_start;
        }
        // What did not parse may hold the change, so all of the text counts.
        let whole = match (self.record.has_errors, self.edition) {
            (false, _) => whole,
            (true, Edition::First) => Fingerprint::of_parts(self.text.split_whitespace()),
            (true, Edition::Current) => Fingerprint::of_text(self.text),
        };
        self.record[SymbolId::FILE].fingerprints =
            Fingerprints { whole, body: whole, ..Fingerprints::default() };
        if self.edition == Edition::Current {
            self.add_text_around();
            references::follow(&mut self);
        }
        let (mut record, offset) = (self.record, self.offset as u32);
        record[SymbolId::FILE].bytes.end += offset;
        for symbol in &mut record.symbols[1..] {
            symbol.bytes = symbol.bytes.start + offset..symbol.bytes.end + offset;
            symbol.context.tidy((symbol.line_start, symbol.line_end));
        }
        finish::number_keys(&mut record);
        record
    }

    /// Adds the conditions around each setting, and the unparsed text that may belong to it.
    fn add_text_around(&mut self) {
        let has_conditions = match self.record.language {
            Language::Make => true,
            _ => self.text.contains("{{") || self.text.contains("{%"),
        };
        if !has_conditions && self.unparsed.is_empty() {
            return;
        }
        let blocks = TextBlocks::new(self.text);
        let texts: Vec<&str> = self.text.lines().collect();
        let mut unparsed: Vec<u32> = Vec::new();
        self.unparsed.sort_by_key(|bytes| bytes.start);
        for (first, last) in self.unparsed.iter().map(|bytes| self.lines_of(bytes)) {
            unparsed.extend(unparsed.last().map_or(first, |done| first.max(done + 1))..=last);
        }
        let mut by_first_word: FxHashMap<&str, Vec<u32>> = FxHashMap::default();
        for line in &unparsed {
            let text = texts.get(*line as usize - 1).unwrap_or(&"").trim_start_matches("export ");
            let mut words = text.split(|it: char| it.is_whitespace() || "\"'=:".contains(it));
            by_first_word
                .entry(words.find(|it| !it.is_empty()).unwrap_or(""))
                .or_default()
                .push(*line);
        }
        for id in (1..self.settings.len() as u32).map(SymbolId) {
            let mut lines: Vec<u32> = Vec::new();
            for setting in self.settings(id) {
                let (first, last) = self.lines_of(&setting.bytes);
                lines.extend(blocks.conditions(first).take(super::MAX_NESTING));
                let from = &unparsed[unparsed.partition_point(|line| *line < first)..];
                if !from.is_empty() {
                    let last = last.max(blocks.end(first));
                    lines.extend(from.iter().take_while(|line| **line <= last));
                }
            }
            let mut counted: FxHashSet<u32> = lines.iter().copied().collect();
            let again = by_first_word.get(self.record[id].name.as_str()).into_iter().flatten();
            lines.extend(again.filter(|line| counted.insert(**line)));
            for line in lines {
                self.record[id].context.add(blocks.hash(line), (line, line));
            }
        }
    }
}
