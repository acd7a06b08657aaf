//! Code that went along with its file, as after `git mv`. It is found by the file's name, with no
//! search through the words of the tree.

use std::sync::Arc;

use moorline_store::notes::{AnchorKind, CodeSnapshot};
use moorline_tree::file_name;

use super::{CodeSpan, compare};
use crate::Result;
use crate::tree_view::{Document, TreeView};

/// Of the files that have a name, those whose paths end most like the old one are tried.
const FILES_TRIED: usize = 4;

impl TreeView {
    /// The files that a file which is gone has most likely become.
    pub(super) fn heirs(&self, path: &str) -> Result<Vec<Arc<Document>>> {
        if self.document(path).is_some() {
            return Ok(Vec::new());
        }
        let shared = |other: &str| {
            let folders = other.rsplit('/').zip(path.rsplit('/'));
            let ending = folders.take_while(|(a, b)| a == b).count();
            (ending, other.split('/').zip(path.split('/')).filter(|(a, b)| a == b).count())
        };
        let mut namesakes: Vec<&Arc<str>> = self.files_named(file_name(path))?.iter().collect();
        namesakes.sort_by_cached_key(|it| std::cmp::Reverse(shared(it)));
        let documents = namesakes.into_iter().take(FILES_TRIED).filter_map(|it| self.document(it));
        Ok(documents.filter(|it| it.obstacle().is_none()).collect())
    }

    /// The code of `seen`, unchanged in such files.
    pub(super) fn carried(&self, kind: AnchorKind, seen: &CodeSnapshot) -> Result<Vec<CodeSpan>> {
        let heirs = if kind == AnchorKind::Folder { Vec::new() } else { self.heirs(&seen.path)? };
        let copies = heirs.iter().filter(|it| it.is_exactly(seen.file));
        let copies: Vec<_> = copies.map(|it| CodeSpan::as_seen(&it.as_for(seen), seen)).collect();
        // Slight code may stand in any file of that name.
        let is_telling = !seen.is_common && seen.word_hashes.len() >= crate::tree_view::SUBSTANTIAL;
        if !copies.is_empty() || !is_telling {
            return Ok(copies);
        }
        let compared = heirs.iter().map(|it| compare(kind, seen, &it.as_for(seen)));
        Ok(compared.filter_map(|(span, is_intact)| span.filter(|_| is_intact)).collect())
    }
}
