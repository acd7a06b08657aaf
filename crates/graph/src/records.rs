//! A file's parse: made once for each content, and found again by its hash.

use std::panic::catch_unwind;
use std::sync::Arc;

use moorline_db::{Result, Tx};
use moorline_syntax::{FileRecord, Language, is_test_path};
use moorline_tree::packing::{decode, encode};
use moorline_tree::{Cache, ContentHash};
use parking_lot::Mutex;

use crate::store::{Entry, Part, Source};

/// A syntax tree takes up to 200 times its text, so files above this are parsed one at a time.
const LARGE_TEXT: usize = 256 << 10;

/// The key of the record that a file with this content gives at this path.
pub(crate) fn key(path: &str, language: Language, content: ContentHash) -> ContentHash {
    let how = format!("{} {language:?} {}", crate::revision(), is_test_path(path));
    ContentHash::of([how.as_bytes(), &content.0])
}

impl crate::Graph {
    /// The record of a text, whose bytes hash to `content`, as the file at `path`. It changes no
    /// claim, but is spared the parsing if an index has had that content.
    pub fn parse(&self, path: &str, content: ContentHash, text: &str) -> Option<FileRecord> {
        let key = key(path, Language::of_path(path)?, content);
        let known = self.exists().then(|| cached(self.tree().cache(), key)).flatten();
        known.or_else(|| extract(path, text).ok())
    }
}

/// Parses a text, or says why not.
pub(crate) fn extract(path: &str, text: &str) -> Result<FileRecord, String> {
    static LARGE: Mutex<()> = Mutex::new(());
    let _turn = (text.len() > LARGE_TEXT).then(|| LARGE.lock());
    // A fault on one odd file must not keep all the others from being indexed.
    let extracted = catch_unwind(|| moorline_syntax::extract(path, text));
    extracted.map_err(|_| "the parser failed on it".to_owned())?.map_err(|skip| skip.to_string())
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
