//! Which text may be stored or shown.

use moorline_secrets::{Secrecy, mask_file, secrecy};

use super::{Document, TreeView};
use crate::Result;
use crate::judge::CodeSpan;

impl Document {
    /// Whether it is of a sort that credentials are kept in. Other files have theirs masked.
    pub(crate) fn is_secret(&self) -> bool {
        match self.record() {
            Some(record) => moorline_graph::holds_secrets(&self.path, record),
            None => secrecy(&self.path) == Secrecy::Secret,
        }
    }
}

impl TreeView {
    /// Whether nothing of a file's content may leave this machine. What git ignores is often
    /// ignored because it is secret.
    pub(crate) fn is_private(&self, document: &Document) -> Result<bool> {
        Ok(document.is_secret() || !self.files_like(&document.path)?.contains_key(&*document.path))
    }

    /// [`Self::shown_text`] without the span's context.
    pub(crate) fn shown_own_text(&self, span: &CodeSpan) -> Option<String> {
        self.shown_text(&CodeSpan { context_lines: Vec::new(), ..span.clone() })
    }

    /// A span's text as it may be stored or shown.
    pub(crate) fn shown_text(&self, span: &CodeSpan) -> Option<String> {
        let document = &span.document;
        let text = document.text().filter(|_| !document.is_secret())?;
        if !self.cache.masks_credentials {
            return Some(span.text());
        }
        // The name that makes a value a credential may stand outside the span.
        let masked = document.masked.get_or_init(|| mask_file(&document.path, text));
        let lines = span.all_lines().into_iter().flat_map(|(first, last)| {
            masked.lines().take(last as usize).skip(first.saturating_sub(1) as usize)
        });
        Some(lines.collect::<Vec<_>>().join("\n"))
    }
}
