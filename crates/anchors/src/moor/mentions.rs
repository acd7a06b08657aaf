//! Anchors for a note that was given none.

use moorline_store::notes::{Anchor, NoteText};

use super::Target;
use crate::survey::Survey;
use crate::{Error, Result};

/// A note that names more is an inventory, and each name costs a search.
const MOST_MENTIONS: usize = 64;
const MOST_NAME_BYTES: usize = 300;

impl Survey {
    /// Anchors to those of a note's references and names in backticks that match exactly one thing.
    pub fn moor_mentions(&self, text: &NoteText) -> Result<Vec<Anchor>> {
        let references = text.source_refs.iter().map(String::as_str);
        let references = references.filter(|it| !it.contains("://") || it.starts_with("file://"));
        let names = [&text.title, &text.content].into_iter().flat_map(|it| code_spans(it));
        let is_reference = |spelling: &str| text.source_refs.iter().any(|it| it == spelling);
        let mut tried: Vec<&str> = Vec::new();
        let mut anchors: Vec<Anchor> = Vec::new();
        for spelling in references.chain(names.filter(|it| it.len() <= MOST_NAME_BYTES)) {
            if tried.len() == MOST_MENTIONS {
                break;
            }
            if tried.contains(&spelling) {
                continue;
            }
            tried.push(spelling);
            match self.find(spelling, false) {
                // Build output and the like differ from one checkout to the next.
                Ok(target) if !is_reference(spelling) && self.is_ignored(&target)? => {}
                Ok(target) => {
                    let anchor = self.anchor(&target, true)?;
                    if !anchors.iter().any(|other| other.covers(&anchor)) {
                        anchors.push(anchor);
                    }
                }
                Err(Error::BadAnchor { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(anchors)
    }

    fn is_ignored(&self, target: &Target) -> Result<bool> {
        Ok(match target {
            Target::Code(_, spot) => {
                !self.files_like(&spot.document.path)?.contains_key(&spot.document.path)
            }
            Target::Folder(path) => !self.all_files()?.keys().any(|file| file.starts_with(path)),
        })
    }
}

/// What stands between backticks in Markdown, outside fenced blocks.
pub(crate) fn code_spans(text: &str) -> impl Iterator<Item = &str> {
    let mut is_fenced = false;
    let prose = text.lines().filter(move |line| {
        let fence = line.trim_start().strip_prefix("```");
        let is_fence = fence.is_some_and(|rest| !rest.trim_start_matches('`').contains('`'));
        is_fenced ^= is_fence;
        !is_fenced && !is_fence
    });
    prose.flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let opened = rest.split_once('`')?.1.trim_start_matches('`');
            let (span, after) = opened.split_once('`')?;
            rest = after.trim_start_matches('`');
            Some(span.trim())
        })
    })
}
