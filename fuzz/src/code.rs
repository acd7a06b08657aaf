//! Extraction and resolution.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use moorline_resolve::{FileList, Project, Resolver, Target, disturbed_by_edit};
use moorline_syntax::{FileRecord, Fingerprints, extract};

use crate::files;

/// Reads the files of a project, whose names give their languages, and resolves them.
pub fn code(input: &[u8]) {
    let sources = Sources::read(input);
    for (path, record) in &sources.records {
        check_spans(record, &sources.texts[path]);
        check_line_ends(path, record, &sources.texts[path]);
    }
    sources.resolve();
}

pub(crate) struct Sources<'a> {
    texts: BTreeMap<&'a str, String>,
    records: BTreeMap<&'a str, Arc<FileRecord>>,
}

impl Project for Sources<'_> {
    fn record(&self, path: &str) -> Option<Arc<FileRecord>> {
        self.records.get(path).cloned()
    }

    fn manifest(&self, path: &str) -> Option<String> {
        self.texts.get(path).cloned()
    }
}

impl<'a> Sources<'a> {
    pub(crate) fn read(input: &'a [u8]) -> Self {
        let (mut texts, mut records) = (BTreeMap::new(), BTreeMap::new());
        for (path, bytes) in files::split(input) {
            let text = String::from_utf8_lossy(&bytes).into_owned();
            records.extend(extract(path, &text).map(|record| (path, Arc::new(record))));
            texts.insert(path, text);
        }
        Self { texts, records }
    }

    pub(crate) fn are_well_formed(&self) -> bool {
        !self.records.is_empty() && self.records.values().all(|record| !record.has_errors)
    }

    /// Every edge joins symbols that exist, and a file is not disturbed by being what it was.
    pub(crate) fn resolve(&self) {
        let files = FileList::new(self.texts.keys());
        let resolver = Resolver::new(&files, self);
        for edge in files.ids().flat_map(|file| resolver.resolve(file).edges) {
            let target = if let Target::Symbol(symbol) = edge.target { Some(symbol) } else { None };
            for end in target.into_iter().chain([edge.source]) {
                let symbols = &resolver.record(end.file).unwrap().symbols;
                assert!((end.symbol.0 as usize) < symbols.len(), "{edge:?}");
            }
        }
        for (path, record) in &self.records {
            assert!(disturbed_by_edit(path, record, record).is_empty());
        }
    }
}

/// Each symbol lies within the text, after its parent, under a key of its own.
fn check_spans(record: &FileRecord, text: &str) {
    let last_line = text.split('\n').count() as u32;
    let mut keys = HashSet::new();
    for (id, symbol) in record.symbols() {
        let bytes = symbol.bytes.start as usize..symbol.bytes.end as usize;
        assert!(text.get(bytes).is_some(), "outside the text: {symbol:?}");
        let lines = [1, symbol.line_start, symbol.line_end, last_line];
        assert!(lines.is_sorted(), "outside the lines: {symbol:?}");
        assert!(symbol.parent < Some(id), "before its parent: {symbol:?}");
        assert!(keys.insert(&symbol.key), "the key is taken: {symbol:?}");
    }
}

/// A checkout on Windows makes no note stale.
fn check_line_ends(path: &str, record: &FileRecord, text: &str) {
    if record.has_errors || text.contains(['\r', '\0']) {
        return;
    }
    let outline = |record: &FileRecord| -> Vec<(String, u32, Fingerprints)> {
        record.symbols.iter().map(|it| (it.key.clone(), it.line_start, it.fingerprints)).collect()
    };
    if let Ok(windows) = extract(path, &text.replace('\n', "\r\n")) {
        assert_eq!(outline(record), outline(&windows), "with CRLF");
    }
}
