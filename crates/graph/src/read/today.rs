//! The files as they are now, beside what the index holds of them.

use std::sync::Arc;

use moorline_syntax::{FileRecord, Language};
use moorline_tree::{File, Ledger, Plan, Result};

use super::{Judged, Reader, Staleness};
use crate::id::FileKey;
use crate::{Claim, Graph, SOURCE_BYTES};

/// A file now, compared with the index.
#[derive(Clone)]
pub(super) enum Today {
    Same,
    Edited(Arc<Parse>),
    Lost(Staleness),
}

pub(super) struct Parse {
    pub(super) record: Arc<FileRecord>,
    text: String,
}

impl Parse {
    fn of(graph: &Graph, file: &File) -> Option<Arc<Self>> {
        let (version, text) = file.read();
        let text = text.ok()?;
        Some(Arc::new(Self { record: graph.parse(file.path(), version.hash, &text)?, text }))
    }
}

impl Reader<'_> {
    /// The whole lines of a claim that [`Reader::judge`] gave, as they are today. Nothing if it is
    /// gone, and never a configuration value or the text of a secret file.
    pub fn source(&self, judged: &Judged) -> Result<Option<String>> {
        let Judged { claim, stale } = judged;
        let is_code = !Language::of_path(&claim.path).is_some_and(Language::is_config);
        if !is_code || claim.id.is_shared() || !matches!(stale, None | Some(Staleness::Changed)) {
            return Ok(None);
        }
        Ok(match self.today(claim.id.file)? {
            Today::Same => {
                self.indexed_text(&claim.path)?.map(|text| claim.lines_in(&text).to_owned())
            }
            Today::Edited(parse) if crate::holds_secrets(&claim.path, &parse.record) => None,
            Today::Edited(parse) => Some(claim.lines_in(&parse.text).to_owned()),
            Today::Lost(_) => None,
        })
    }

    /// How the index differs from the tree. This looks at every file.
    pub fn backlog(&self) -> Result<Arc<Plan>> {
        if self.refreshed.is_some() {
            return Ok(Arc::default());
        }
        let files = match self.files.get() {
            Some(files) => Arc::clone(files),
            None => self.graph.files().snapshot(self.tx.deadline())?,
        };
        Ok(self.open.ledger.plan(self.tx, self.files.get_or_init(|| files))?)
    }

    /// The claims that a file on disk makes now, whether or not it is indexed.
    pub(crate) fn claims_today(&self, file: &File) -> Vec<Claim> {
        let Some(parse) = Parse::of(self.graph, file) else { return Vec::new() };
        let symbols = &parse.record.symbols;
        symbols.iter().map(|symbol| Claim::of(file.path(), symbol, symbols)).collect()
    }

    pub(super) fn today(&self, key: FileKey) -> Result<Today> {
        if self.refreshed.is_some() {
            return Ok(Today::Same);
        }
        self.today.get(key, || {
            let Some(outline) = self.outline(key)? else {
                return Ok(Today::Lost(Staleness::FileMissing));
            };
            let listed = self.files.get().and_then(|files| files.get(&outline.path).cloned());
            let find = || {
                File::find(self.graph.tree().checkout().root(), &outline.path, SOURCE_BYTES)
                    .map(Arc::new)
            };
            let Some(file) = listed.or_else(find) else {
                return Ok(Today::Lost(Staleness::FileMissing));
            };
            if Ledger::version(self.tx, &outline.path)?.is_some_and(|version| file.holds(&version))
            {
                return Ok(Today::Same);
            }
            Ok(Parse::of(self.graph, &file)
                .map_or(Today::Lost(Staleness::Unreadable), Today::Edited))
        })
    }
}
