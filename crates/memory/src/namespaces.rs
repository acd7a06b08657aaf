//! Namespaces: an application's own collections, stored exactly as given.

use std::collections::{HashMap, HashSet};

use moorline_index::{Confidence, Document, Embed, Filter, Hit, Prepared, Query, Source};
pub use moorline_store::entries::{Entry, Metadata};
use moorline_store::journal::{self, Keeper, Key};
pub use moorline_store::writes::{Descent, Writes};
use moorline_store::{Tx, entries};
use serde_json::Value;

use crate::paging::{self, Page};
use crate::{Code, Error, Namespaces, Result, quote};

/// The answer to a search of a namespace.
#[derive(Debug)]
pub struct Matches {
    /// Best first.
    pub matches: Vec<(Entry, Hit)>,
    /// How likely it is that the best of them answers the query.
    pub confidence: Confidence,
    /// Why the answer may be less than complete.
    pub degraded: Vec<String>,
}

/// The index collection that holds a namespace.
pub fn collection(namespace: &str) -> String {
    format!("namespace/{namespace}")
}

impl Namespaces<'_> {
    /// Writes all of `entries` or none. Of two with one id, the later stays.
    pub fn upsert(&self, namespace: &str, entries: Vec<Entry>, embed: Embed) -> Result<()> {
        self.upsert_sifted(namespace, entries, embed, |tx, entries| {
            let ids: Vec<String> = entries.iter().map(|it| it.id.clone()).collect();
            let held = entries::get(tx, namespace, &ids)?;
            let held: HashMap<&str, &Entry> = held.iter().map(|it| (&*it.id, it)).collect();
            for entry in entries {
                entry.writes = match held.get(&*entry.id) {
                    Some(old) if old.says(entry) && !old.writes.is_empty() => old.writes.clone(),
                    Some(old) => old.writes.and(entry.updated_at),
                    None => Writes::default().and(entry.updated_at),
                };
            }
            Ok(())
        })
    }

    /// Writes as they are those that `sift` leaves in, once it sees the store under the lock.
    pub fn upsert_sifted(
        &self,
        namespace: &str,
        mut entries: Vec<Entry>,
        embed: Embed,
        sift: impl FnOnce(&Tx<'_>, &mut Vec<Entry>) -> Result<()>,
    ) -> Result<()> {
        let mut ids = HashSet::new();
        entries.reverse();
        entries.retain(|entry| ids.insert(entry.id.clone()));
        entries.reverse();
        let mut prepared = self.prepare(entries.iter().map(document).collect(), embed);
        self.write(|tx| {
            sift(tx, &mut entries)?;
            if entries.len() < ids.len() {
                prepared = self.prepare(entries.iter().map(document).collect(), Embed::Later);
            }
            self.put(tx, namespace, &entries, &prepared)
        })
    }

    pub(crate) fn put(
        &self,
        tx: &Tx<'_>,
        namespace: &str,
        entries: &[Entry],
        prepared: &Prepared,
    ) -> Result<()> {
        entries::put(tx, namespace, entries)?;
        let keys = entries.iter().map(|it| Key::entry(namespace, &it.id));
        journal::written(tx, "", keys, Keeper::Writer(self.author.as_deref()))?;
        Ok(self.store.index.put(tx, &collection(namespace), prepared)?)
    }

    /// The entries that best match `query`, among those whose metadata has all of `equal`.
    pub fn search(&self, namespace: &str, query: &Query, equal: &Metadata) -> Result<Matches> {
        let all = equal.iter().map(|(key, value)| vec![facet(key, value)]).collect();
        let filter = Filter { all, ..Filter::default() };
        self.read(|tx| {
            let collections = vec![collection(namespace)];
            let source = Source { index: &self.store.index, tx, collections, filter };
            let ranking = moorline_index::search(query, &[source])?;
            let ids: Vec<String> = ranking.hits.iter().map(|hit| hit.key.clone()).collect();
            let mut found = entries::get(tx, namespace, &ids)?;
            let matches = ranking.hits.into_iter().filter_map(|hit| {
                let position = found.iter().position(|entry| entry.id == hit.key)?;
                Some((found.swap_remove(position), hit))
            });
            Ok(Matches {
                matches: matches.collect(),
                confidence: ranking.confidence,
                degraded: ranking.degraded,
            })
        })
    }

    /// One entry.
    pub fn entry(&self, namespace: &str, id: &str) -> Result<Entry> {
        self.read(|tx| Ok(entries::get(tx, namespace, &[id.to_owned()])?))?.pop().ok_or_else(|| {
            let message = format!("namespace {} has no entry {}", quote(namespace), quote(id));
            Error::new(Code::NotFound, message).with_hint("`memory_list` shows its entries.")
        })
    }

    /// A namespace's entries, by id.
    pub fn list_entries(
        &self,
        namespace: &str,
        limit: usize,
        cursor: Option<&str>,
    ) -> Result<Page<Entry>> {
        let after = cursor.map(|it| paging::resume(it, |id| Some(id.to_owned()))).transpose()?;
        let after = after.unwrap_or_default();
        let entries = self.read(|tx| Ok(entries::page(tx, namespace, &after, limit + 1)?))?;
        Ok(Page::cut(entries, limit, |entry| entry.id.clone()))
    }

    /// Each namespace and its number of entries.
    pub fn all(&self) -> Result<Vec<(String, u64)>> {
        self.read(|tx| Ok(entries::namespaces(tx)?))
    }

    /// Erases the entries with these ids, or without ids the whole namespace.
    /// Gives their number, and a warning if a file still has the bytes.
    pub fn delete_entries(
        &self,
        namespace: &str,
        ids: Option<&[String]>,
    ) -> Result<(u64, Option<String>)> {
        self.erase(|tx| {
            if let Some(ids) = ids {
                return self.erase_entries(tx, namespace, ids);
            }
            self.store.index.drop_collection(tx, &collection(namespace))?;
            Ok(entries::delete_all(tx, namespace)?)
        })
    }

    /// Deletes entries with their terms and vectors, as part of an erasure.
    pub(crate) fn erase_entries(
        &self,
        tx: &Tx<'_>,
        namespace: &str,
        ids: &[String],
    ) -> Result<u64> {
        self.store.index.remove(tx, &collection(namespace), ids)?;
        self.store.index.purge(tx, &collection(namespace))?;
        Ok(entries::delete(tx, namespace, ids)?)
    }
}

pub(crate) fn document(entry: &Entry) -> Document {
    let mut facets = Vec::new();
    for (key, value) in &entry.metadata {
        facets.push(facet(key, value));
        // A list also matches each of its items, which is how tags are filtered.
        facets.extend(value.as_array().into_iter().flatten().map(|item| facet(key, item)));
    }
    let (key, text) = (entry.id.clone(), entry.text.clone());
    Document { key, text, facets, time: entry.updated_at.0, ..Document::default() }
}

/// The same for equal values, however their members are ordered and their numbers written.
pub(crate) fn facet(key: &str, value: &Value) -> String {
    fn canonical(value: &mut Value) {
        match value {
            Value::Number(number) if number.is_f64() => {
                let whole = number.as_f64().filter(|it| it.fract() == 0.0 && it.abs() < 9e15);
                *number = whole.map_or_else(|| number.clone(), |whole| (whole as i64).into());
            }
            Value::Array(items) => items.iter_mut().for_each(canonical),
            Value::Object(members) => {
                members.sort_keys();
                members.values_mut().for_each(canonical);
            }
            _ => {}
        }
    }
    let mut pair = serde_json::json!([key, value]);
    canonical(&mut pair);
    blake3::hash(pair.to_string().as_bytes()).to_hex()[..24].to_owned()
}
