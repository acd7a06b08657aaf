//! A summary of every file, held in memory.

use std::sync::Arc;

use moorline_resolve::Relation;
use moorline_sql::{Result, Tx, params};
use moorline_syntax::{Language, is_test_path};
use moorline_tree::{ContentHash, Ledger};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::id::{FileKey, Mention, Mentions};
use moorline_tree::packing::{damaged, pack, unpack};

/// What a file's own text says.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Summary {
    pub(crate) path: Arc<str>,
    /// Its language and the cache key of its record, unless it has none.
    pub(crate) record: Option<(Language, ContentHash)>,
    /// The lines that did not parse.
    pub(crate) error_lines: Vec<std::ops::Range<u32>>,
    /// It is source code, parsed or not.
    pub(crate) is_program: bool,
    pub(crate) lines: u32,
    /// If it is not read as code, the words by which it may name some.
    pub(crate) words: Mentions,
    /// Not even its words are known.
    pub(crate) is_unsearched: bool,
    pub(crate) claims: u32,
    pub(crate) declared: Mentions,
}

/// What resolving a file gave.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct LinkSummary {
    pub(crate) edges: [u32; Relation::ALL.len()],
    pub(crate) unresolved: u32,
    /// The resolver gave up on it.
    pub(crate) has_failed: bool,
    pub(crate) mentioned: Mentions,
}

pub(crate) struct Entry {
    pub(crate) key: FileKey,
    revision: i64,
    pub(crate) summary: Summary,
    pub(crate) links: LinkSummary,
}

/// Every file of one generation of the index.
#[derive(Default)]
pub(crate) struct Catalog {
    generation: Option<i64>,
    /// In order of path.
    pub(crate) entries: Vec<Arc<Entry>>,
    /// The files whose edges are missing or may be out of date.
    pub(crate) unlinked: Vec<Arc<Entry>>,
    /// Whether changes wait to be passed on.
    pub(crate) is_disturbed: bool,
}

#[derive(Default)]
pub(crate) struct CatalogCache(Mutex<Arc<Catalog>>);

impl CatalogCache {
    /// The catalog that `tx` sees. Only the rows that were written since the last one are read.
    pub(crate) fn get(&self, tx: &Tx<'_>) -> Result<Arc<Catalog>> {
        let generation = Some(Ledger::generation(tx)?);
        let mut held = self.0.lock();
        if held.generation != generation {
            let known: FxHashMap<_, _> =
                held.entries.iter().map(|entry| (entry.key, entry)).collect();
            let is_disturbed =
                tx.count("SELECT count(*) FROM graph_disturbances WHERE org = :org", &[])? > 0;
            let mut catalog = Catalog { generation, is_disturbed, ..Catalog::default() };
            let sql = "SELECT id, revision, is_linked FROM graph_files WHERE org = :org";
            for (key, revision, is_linked) in tx.query(sql, &[], |row| {
                Ok((FileKey(row.get(0)?), row.get::<i64>(1)?, row.get::<bool>(2)?))
            })? {
                let entry = match known.get(&key).filter(|entry| entry.revision == revision) {
                    Some(entry) => Arc::clone(entry),
                    None => {
                        Entry::read(tx, key)?.ok_or_else(|| damaged("a file has no row"))?.into()
                    }
                };
                catalog.unlinked.extend((!is_linked).then(|| Arc::clone(&entry)));
                catalog.entries.push(entry);
            }
            for list in [&mut catalog.entries, &mut catalog.unlinked] {
                list.sort_unstable_by(|one, other| one.summary.path.cmp(&other.summary.path));
            }
            *held = Arc::new(catalog);
        }
        Ok(Arc::clone(&held))
    }
}

impl Catalog {
    pub(crate) fn is_complete(&self) -> bool {
        self.unlinked.is_empty() && !self.is_disturbed
    }

    pub(crate) fn entry(&self, path: &str) -> Option<&Entry> {
        let position =
            self.entries.binary_search_by(|entry| (*entry.summary.path).cmp(path)).ok()?;
        Some(&self.entries[position])
    }

    pub(crate) fn declaring(&self, mention: Mention) -> impl Iterator<Item = FileKey> {
        self.entries
            .iter()
            .filter(move |entry| entry.summary.declared.contains(mention))
            .map(|entry| entry.key)
    }

    /// In order of path, but with tests last, so that they are what a limit cuts off.
    pub(crate) fn mentioning(&self, mentions: &[Mention]) -> Vec<FileKey> {
        let mentions_any = |entry: &&Arc<Entry>| {
            mentions.iter().any(|mention| entry.links.mentioned.contains(*mention))
        };
        let mut entries: Vec<_> = self.entries.iter().filter(mentions_any).collect();
        entries.sort_by_cached_key(|entry| is_test_path(&entry.summary.path));
        entries.into_iter().map(|entry| entry.key).collect()
    }
}

impl Entry {
    /// Whether it is listed for more than its words.
    pub(crate) fn is_source(&self) -> bool {
        let path = &self.summary.path;
        self.summary.record.is_some()
            || Language::of_path(path).is_some()
            || moorline_resolve::is_manifest(path)
            // A folder that cannot be read.
            || path.ends_with('/')
    }

    pub(crate) fn read(tx: &Tx<'_>, key: FileKey) -> Result<Option<Self>> {
        let sql = "SELECT revision, summary, links FROM graph_files WHERE org = :org AND id = ?1";
        tx.query_one(sql, params![key.0], |row| {
            let links = row.get::<Option<&[u8]>>(2)?.map(unpack).transpose()?.unwrap_or_default();
            Ok(Self { key, revision: row.get(0)?, summary: unpack(row.get(1)?)?, links })
        })
    }

    /// Stores a file that has no edges yet.
    pub(crate) fn put(tx: &Tx<'_>, key: FileKey, summary: &Summary) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO graph_files VALUES (?1, :org, random(), ?2, ?3, NULL)";
        tx.execute(sql, params![key.0, summary.record.is_none(), pack(summary)?]).map(drop)
    }

    pub(crate) fn put_links(tx: &Tx<'_>, key: FileKey, links: &LinkSummary) -> Result<()> {
        let sql = "UPDATE graph_files SET revision = random(), is_linked = 1, links = ?2 WHERE org = :org AND id = ?1";
        tx.execute(sql, params![key.0, pack(links)?]).map(drop)
    }

    /// Keeps the file's edges for now, but has them made again.
    pub(crate) fn unlink(tx: &Tx<'_>, key: FileKey) -> Result<()> {
        tx.execute(
            "UPDATE graph_files SET is_linked = 0 WHERE org = :org AND id = ?1",
            params![key.0],
        )
        .map(drop)
    }

    pub(crate) fn delete(tx: &Tx<'_>, key: FileKey) -> Result<()> {
        tx.execute("DELETE FROM graph_files WHERE org = :org AND id = ?1", params![key.0]).map(drop)
    }
}
