//! Corpora: documents from any folder, copied into the store passage by passage.
//!
//! Source files are only ever read.

mod examine;
mod ingest;
mod review;
mod walk;

use std::path::Path;

pub use ingest::{Ingest, IngestReport};
use moorline_formats::document::Format;
pub use moorline_formats::document::Passage;
use moorline_index::{Document, Embed, Filter, Query, Ranking, Source};
pub use moorline_store::files::CorpusSize;
use moorline_store::{Tx, files};
use moorline_tree::Version;
pub use review::{OnDisk, Review, on_disk};

use self::walk::format_of;
use crate::{Code, Error, Files, Result, quote};

/// A file as it was when it was last read.
pub type IngestedFile = files::IngestedFile<Version>;

/// A passage and the file that it is from.
#[derive(Debug)]
pub struct Leaf {
    /// The file.
    pub file: IngestedFile,
    /// Its place among the file's passages, from 0.
    pub position: u32,
    /// The passage.
    pub passage: Passage,
}

/// The id of a file's passage.
pub fn leaf_id(file: &str, position: u32) -> String {
    format!("{file}-{position}")
}

/// The file and the position that an id names; a file's own id names no position.
pub fn split_id(id: &str) -> (&str, Option<u32>) {
    let leaf =
        id.split_once('-').and_then(|(file, position)| Some((file, Some(position.parse().ok()?))));
    leaf.unwrap_or((id, None))
}

fn collection(corpus: &str) -> String {
    format!("corpus/{corpus}")
}

fn format_facet(format: Format) -> String {
    format!("type:{format:?}").to_lowercase()
}

/// The facet that a caller means by a format's name, or by any of its endings.
fn type_facet(name_or_ending: &str) -> String {
    let word = name_or_ending.trim_start_matches('.').to_lowercase();
    format_of(&format!("file.{word}")).map_or_else(|| format!("type:{word}"), format_facet)
}

fn documents<'a>(
    file: &'a IngestedFile,
    passages: &'a [Passage],
) -> impl Iterator<Item = Document> + 'a {
    let name = Path::new(&file.path).file_name().unwrap_or_default().to_string_lossy();
    (0..).zip(passages).map(move |(position, passage)| Document {
        key: leaf_id(&file.id, position),
        title: if passage.heading_path.is_empty() {
            file.title.clone().unwrap_or_else(|| name.to_string())
        } else {
            passage.heading_path.join(" > ")
        },
        text: passage.text.clone(),
        facets: Vec::from_iter(format_of(&name).map(format_facet)),
        time: file.version.modified(),
        ..Document::default()
    })
}

impl Files<'_> {
    /// Stores files of one corpus with their passages, replacing what they held, all or none.
    /// `sift` may take some out, once it sees the store under the lock.
    pub fn put(
        &self,
        corpus: &str,
        mut read: Vec<(IngestedFile, Vec<Passage>)>,
        sift: impl FnOnce(&Tx<'_>, &mut Vec<(IngestedFile, Vec<Passage>)>) -> Result<()>,
    ) -> Result<()> {
        let prepare = |read: &[(IngestedFile, Vec<Passage>)]| {
            let all = read.iter().flat_map(|(file, passages)| documents(file, passages));
            self.prepare(all.collect(), Embed::Later)
        };
        let (mut prepared, offered) = (prepare(&read), read.len());
        self.write(|tx| {
            sift(tx, &mut read)?;
            if read.len() < offered {
                prepared = prepare(&read);
            }
            let ids: Vec<String> = read.iter().map(|(file, _)| file.id.clone()).collect();
            // Passages that keep their key and text keep their vectors, so only the surplus goes.
            let count = |id: &str| {
                read.iter().find(|(file, _)| file.id == id).map_or(0, |(file, _)| file.passages)
            };
            self.remove_files(tx, corpus, &ids, count)?;
            for (file, passages) in &read {
                files::put(tx, file)?;
                files::add_passages(tx, &file.id, passages)?;
            }
            Ok(self.store.index.put(tx, &collection(corpus), &prepared)?)
        })
    }

    /// Deletes files, and takes their passages from position `kept` on out of the index.
    fn remove_files(
        &self,
        tx: &Tx<'_>,
        corpus: &str,
        ids: &[String],
        kept: impl Fn(&str) -> u32,
    ) -> Result<()> {
        let removed = files::delete(tx, ids)?;
        let leaves = removed
            .iter()
            .flat_map(|(id, count)| (kept(id)..*count).map(move |at| leaf_id(id, at)));
        self.store.index.remove(tx, &collection(corpus), &leaves.collect::<Vec<_>>())?;
        Ok(())
    }

    /// Ranks the passages of some corpora, or with none named of all. [`Self::leaves`] reads them.
    pub fn rank_leaves(
        &self,
        query: &Query,
        corpora: &[String],
        file_type: Option<&str>,
    ) -> Result<Ranking> {
        self.read(|tx| {
            let names = if corpora.is_empty() {
                files::corpora(tx)?.into_iter().map(|corpus| corpus.name).collect()
            } else {
                corpora.to_vec()
            };
            let collections = names.iter().map(|name| collection(name)).collect();
            let filter = Filter {
                all: Vec::from_iter(file_type.map(|it| vec![type_facet(it)])),
                ..Filter::default()
            };
            Ok(moorline_index::search(
                query,
                &[Source { index: &self.store.index, tx, collections, filter }],
            )?)
        })
    }

    /// Up to `limit` passages from the one that `id` names, or from the start of the file that it names.
    pub fn leaves(&self, id: &str, limit: usize) -> Result<Vec<Leaf>> {
        let (file_id, first) = (split_id(id).0, split_id(id).1.unwrap_or(0));
        let (file, mut passages) = self.read(|tx| {
            Ok((files::get(tx, file_id)?, files::passages(tx, file_id, first, limit)?))
        })?;
        self.mask(&mut passages);
        let file = file.filter(|_| !passages.is_empty()).ok_or_else(|| {
            Error::new(
                Code::NotFound,
                format!("no ingested file or passage has the id {}", quote(id)),
            )
            .with_hint("`files_search` gives each passage's `leaf_uuid`.")
        })?;
        let leaf = |(passage, position)| Leaf { file: file.clone(), position, passage };
        Ok(passages.into_iter().zip(first..).map(leaf).collect())
    }

    /// Masks passages on their way out, since release 0.1.0 stored them as they were.
    pub fn mask(&self, passages: &mut [Passage]) {
        let mut redactor = moorline_secrets::Redactor::new(self.redact);
        for passage in passages {
            redactor.mask(&mut passage.text);
        }
    }

    /// Every corpus, by name.
    pub fn corpora(&self) -> Result<Vec<CorpusSize>> {
        self.read(|tx| Ok(files::corpora(tx)?))
    }

    /// Erases a corpus from the store. Gives its number of files, and a warning if a file
    /// still has the bytes.
    pub fn delete_corpus(&self, corpus: &str) -> Result<(usize, Option<String>)> {
        self.erase(|tx| {
            let ids: Vec<String> =
                files::in_corpus::<Version>(tx, corpus)?.into_iter().map(|file| file.id).collect();
            self.store.index.drop_collection(tx, &collection(corpus))?;
            Ok(files::delete(tx, &ids)?.len())
        })
    }
}
