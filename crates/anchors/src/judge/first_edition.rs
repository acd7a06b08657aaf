//! Anchors that 0.1.0 stored. Their fingerprints are compared under its rules, and they have no
//! context; git's history often still has the file that they were made from, and so their context.

use std::sync::Arc;

use moorline_store::notes::{AnchorKind, CodeSnapshot, Hash};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::CodeSpan;
use crate::tree_view::{Document, TreeView};

/// How far back the history is searched, and how many versions of a file are read.
const COMMITS: &str = "--skip=500";
const VERSIONS: &str = "--max-count=12";
const MOST_KEPT: usize = 64;

/// A file's path, and the hash of its bytes.
type Version = (String, u64);

/// The earlier versions of files that have been sought.
#[derive(Default)]
pub(crate) struct EarlierFiles(Mutex<FxHashMap<Version, Option<Arc<Document>>>>);

impl TreeView {
    /// The span as today's rules see it.
    pub(super) fn in_current_edition(&self, kind: AnchorKind, span: CodeSpan) -> CodeSpan {
        let document =
            self.document(&span.document.path).filter(|_| span.document.is_first_edition());
        let current =
            document.and_then(|it| CodeSpan::at(&it, kind, &span.key, &span.qualname, span.lines));
        current.unwrap_or(span)
    }

    /// The code of a first-edition snapshot as today's rules would have seen it then.
    pub(super) fn as_it_was(&self, kind: AnchorKind, seen: &CodeSnapshot) -> Option<CodeSpan> {
        let (kept, key) = (&self.cache.earlier_files.0, (seen.path.clone(), seen.file.0));
        let known = kept.lock().get(&key).cloned();
        let document = known.unwrap_or_else(|| {
            let document = self.committed_version(&seen.path, seen.file);
            if self.deadline.check().is_ok() {
                let mut kept = kept.lock();
                if kept.len() >= MOST_KEPT {
                    kept.retain(|_, it| it.is_none());
                }
                kept.insert(key, document.clone());
            }
            document
        })?;
        CodeSpan::at(&document, kind, &seen.key, &seen.qualname, seen.lines)
    }

    fn committed_version(&self, path: &str, hash: Hash) -> Option<Arc<Document>> {
        let version_at = |commit: &str| {
            let then = self.at(commit, &[path.to_owned()]).ok()?;
            then.document(path).filter(|it| it.is_exactly(hash))
        };
        self.cache.graph.tree().checkout().is_git().then_some(())?;
        version_at("HEAD").or_else(|| {
            let oldest =
                self.ask_git(&["rev-list", "--max-count=1", "--first-parent", COMMITS, "HEAD"])?;
            let range = if oldest.is_empty() {
                "HEAD".to_owned()
            } else {
                format!("{}..HEAD", oldest.trim())
            };
            let commits =
                self.ask_git(&["--literal-pathspecs", "rev-list", VERSIONS, &range, "--", path])?;
            commits.lines().chain(oldest.lines()).find_map(version_at)
        })
    }
}
