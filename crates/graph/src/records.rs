//! A file's parse: made once for each content, and found again by its hash.

use std::collections::VecDeque;
use std::panic::catch_unwind;
use std::sync::Arc;

use moorline_sql::{Result, Tx};
use moorline_syntax::{FileRecord, Language, is_test_path};
use moorline_tree::packing::{decode, encode};
use moorline_tree::{Cache, ContentHash};
use parking_lot::Mutex;

use crate::store::{Entry, Part, Source};

/// A syntax tree takes up to 200 times its text, so files above this are parsed one at a time.
const LARGE_TEXT: usize = 256 << 10;
/// How many files a process keeps parsed.
const RECENT_PARSES: usize = 64;

/// Edited files are judged again and again, by the graph and by anchors. The latest comes first.
#[derive(Default)]
pub(crate) struct RecentParses(Mutex<VecDeque<(ContentHash, Arc<FileRecord>)>>);

/// The key of the record that a file with this content gives at this path.
pub(crate) fn key(path: &str, language: Language, content: ContentHash) -> ContentHash {
    // The ending tells a component or a notebook from a plain file of its language.
    let ending = path.rsplit_once('.').map_or("", |(_, ending)| ending);
    let (is_test, secrecy) = (is_test_path(path), moorline_secrets::secrecy(path));
    let how = format!("{} {language:?} {ending} {is_test} {secrecy:?}", crate::revision());
    ContentHash::of([how.as_bytes(), &content.0])
}

impl crate::Graph {
    /// The record of a text, whose bytes hash to `content`, as the file at `path`. It changes no
    /// claim, but is spared the parsing if this process or an index has had that content.
    pub fn parse(&self, path: &str, content: ContentHash, text: &str) -> Option<Arc<FileRecord>> {
        let key = key(path, Language::of(path, text)?, content);
        let recent = &self.0.recent.0;
        if let Some((_, record)) = recent.lock().iter().find(|(known, _)| *known == key) {
            return Some(Arc::clone(record));
        }
        let known = self.exists().then(|| cached(self.tree().cache(), key)).flatten();
        let record = Arc::new(known.or_else(|| extract(path, text).ok())?);
        let mut recent = recent.lock();
        recent.truncate(RECENT_PARSES - 1);
        recent.push_front((key, Arc::clone(&record)));
        Some(record)
    }
}

/// Parses a text, or says why not.
pub(crate) fn extract(path: &str, text: &str) -> Result<FileRecord, String> {
    static LARGE: Mutex<()> = Mutex::new(());
    let _turn = (text.len() > LARGE_TEXT).then(|| LARGE.lock());
    // A fault on one odd file must not keep all the others from being indexed.
    let extracted = catch_unwind(|| moorline_syntax::extract(path, text));
    let extracted = extracted.map_err(|_| "the parser failed on it".to_owned())?;
    let mut record = extracted.map_err(|skip| skip.to_string())?;
    crate::secrets::keep_only_names(path, &mut record);
    // Signatures and docs are embedded, and printed in pull requests.
    let mut redactor = moorline_secrets::Redactor::new(!record.language.is_config());
    for symbol in &mut record.symbols {
        redactor.mask_source(path, &mut symbol.signature);
        redactor.mask(&mut symbol.doc);
    }
    Ok(record)
}

pub(crate) fn cached(cache: &Cache, key: ContentHash) -> Option<FileRecord> {
    decode(&cache.get(&[key]).pop()??).ok()
}

/// The record of a file as it was indexed, from the cache or else from what the index keeps.
pub(crate) fn indexed(
    cache: &Cache,
    tx: &Tx<'_>,
    entry: &Entry,
) -> Result<Option<Arc<FileRecord>>> {
    let Some((_, key)) = entry.summary.record else { return Ok(None) };
    if let Some(record) = cached(cache, key) {
        return Ok(Some(Arc::new(record)));
    }
    let record = match Part::Source.get(tx, entry.key)? {
        Some(Source::Text(text)) => extract(&entry.summary.path, &text).ok(),
        Some(Source::Record(bytes)) => Some(decode(&bytes)?),
        None => None,
    };
    if let Some(record) = &record {
        cache.put(&[(key, &encode(record)?)]);
    }
    Ok(record.map(Arc::new))
}
