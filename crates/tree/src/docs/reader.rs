use moorline_index::{Filter, Source};
use moorline_sql::Tx;

use super::{Block, COLLECTION, blocks};
use crate::{Ledger, OpenIndex, Result, Snapshot};

/// One snapshot of the Markdown index.
pub struct DocsReader<'a> {
    pub(super) open: &'a OpenIndex,
    pub(super) tx: &'a Tx<'a>,
    pub(super) files: &'a Snapshot,
    pub(super) waiting: usize,
    pub(super) failure: Option<String>,
}

impl<'a> DocsReader<'a> {
    /// The blocks as a source for a search. A hit's key is a block's id.
    pub fn source(&self, filter: Filter) -> Source<'a> {
        Source {
            index: &self.open.search,
            tx: self.tx,
            collections: vec![COLLECTION.to_owned()],
            filter,
        }
    }

    /// Why some Markdown cannot be found yet, if that is so.
    pub fn degraded(&self) -> Option<String> {
        let (left, all) = (self.waiting, self.files.len());
        (left > 0).then(|| match &self.failure {
            None => format!("indexing under way: {left} of {all} Markdown files are not searchable yet"),
            Some(cause) => format!("{left} of {all} Markdown files are not searchable, because indexing failed: {cause}"),
        })
    }

    /// The Markdown files that belong in the index.
    pub fn files(&self) -> &Snapshot {
        self.files
    }

    /// A block, unless its file no longer holds it.
    pub fn block(&self, id: &str) -> Result<Option<Block>> {
        Ok(self.current_around(id, 0)?.pop())
    }

    /// Up to `count` blocks before `id` in its file, and as many after it.
    pub fn neighbours(&self, id: &str, count: usize) -> Result<(Vec<Block>, Vec<Block>)> {
        let mut blocks = self.current_around(id, count)?.into_iter();
        let before = blocks.by_ref().take_while(|block| block.id != id).collect();
        Ok((before, blocks.collect()))
    }

    /// Another process may have stored an older text since this one caught up.
    fn current_around(&self, id: &str, count: usize) -> Result<Vec<Block>> {
        let blocks = blocks::around(self.tx, id, count)?;
        let Some(file) = blocks.first().and_then(|block| self.files.get(block.path.as_str()))
        else {
            return Ok(Vec::new());
        };
        let is_current =
            Ledger::version(self.tx, file.path())?.is_some_and(|version| file.holds(&version));
        Ok(if is_current { blocks } else { Vec::new() })
    }
}
