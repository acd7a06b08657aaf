//! Anchors on ignored and secret files.
//!
//! A fingerprint would let its reader test guesses at a value, and anchors travel to teams and
//! into exports. So such an anchor holds only a place and a random handle, and its snapshot stays
//! in a file of this machine. Everywhere else it is `unchecked`.

use std::borrow::Cow;

use moorline_store::notes::private::{PrivateSnapshot, PrivateSnapshots};
use moorline_store::notes::{Anchor, CodeSnapshot, Hash};

use crate::{Error, Result, TreeView};

/// Why such an anchor is `unchecked`.
pub(crate) const KEPT_ELSEWHERE: &str =
    "its file is ignored or secret, so it is judged only where it was written or confirmed";

/// Whether the anchor has nothing but handles.
pub(crate) fn is_withheld(anchor: &Anchor) -> bool {
    anchor.snapshots().all(|seen| seen.private.is_some())
}

impl TreeView {
    fn private_snapshots(&self) -> PrivateSnapshots {
        PrivateSnapshots::in_home(self.cache.graph.tree().home())
    }

    /// Keeps a snapshot on this machine, and gives what stands for it in an anchor.
    pub(crate) fn withhold(&self, snapshot: CodeSnapshot) -> Result<CodeSnapshot> {
        let handle = Hash::try_from(moorline_store::new_id()).unwrap_or_default();
        let (files, withheld) = (self.private_snapshots(), snapshot.withheld(handle));
        files
            .put(handle, &PrivateSnapshot { root: self.root().into(), snapshot })
            .map_err(|error| Error::from(moorline_tree::Error::data(&files.file(handle), error)))?;
        Ok(withheld)
    }

    /// The anchor with the snapshots that this machine keeps in place of their handles. It is for
    /// judging, and must not be stored.
    pub(crate) fn with_private_snapshots<'a>(&self, anchor: &'a Anchor) -> Cow<'a, Anchor> {
        if anchor.snapshots().all(|seen| seen.private.is_none()) {
            return Cow::Borrowed(anchor);
        }
        let mut known = anchor.snapshots().filter_map(|seen| {
            let Some(handle) = seen.private else { return Some(seen.clone()) };
            let kept = self.private_snapshots().get(handle)?;
            // Another worktree may never have had the file.
            (kept.root == self.root() || self.document(&seen.path).is_some())
                .then_some(kept.snapshot)
        });
        known.next().map_or(Cow::Borrowed(anchor), |written| {
            Cow::Owned(Anchor { written, confirmed: known.collect(), ..anchor.clone() })
        })
    }
}
