//! The files as they are now, beside what the index holds of them.

use std::collections::VecDeque;
use std::sync::Arc;

use moorline_syntax::{FileRecord, Language};
use moorline_tree::{ContentHash, File, Ledger, Plan, Result};
use parking_lot::Mutex;

use super::{Judged, Reader, Staleness};
use crate::id::FileKey;
use crate::{Claim, SOURCE_BYTES, records};

/// How many edited files a process keeps parsed.
const RECENT_PARSES: usize = 64;

/// A file now, compared with the index.
#[derive(Clone)]
pub(super) enum Today {
    Same,
    Edited(Arc<Parse>),
    Lost(Staleness),
}

pub(super) struct Parse {
    key: ContentHash,
    pub(super) record: FileRecord,
    text: String,
}

/// Edited files are judged again and again until the next refresh.
#[derive(Default)]
pub(crate) struct RecentParses(Mutex<VecDeque<Arc<Parse>>>);

impl RecentParses {
    fn parse(&self, file: &File) -> Option<Arc<Parse>> {
        let (version, text) = file.read();
        let key = records::key(file.path(), Language::of_path(file.path())?, version.hash);
        if let Some(known) = self.0.lock().iter().find(|parse| parse.key == key) {
            return Some(Arc::clone(known));
        }
        let text = text.ok()?;
        let parse =
            Arc::new(Parse { key, record: records::extract(file.path(), &text).ok()?, text });
        let mut recent = self.0.lock();
        recent.truncate(RECENT_PARSES - 1);
        recent.push_front(Arc::clone(&parse));
        Some(parse)
    }
}

impl Reader<'_> {
    /// The whole lines of a claim that [`Reader::judge`] gave, as they are today. Nothing if it is
    /// gone, and never a configuration value.
    pub fn source(&self, judged: &Judged) -> Result<Option<String>> {
        let Judged { claim, stale } = judged;
        let is_code = Language::of_path(&claim.path).is_some_and(|language| !language.is_config());
        if !is_code || claim.id.is_shared() || !matches!(stale, None | Some(Staleness::Changed)) {
            return Ok(None);
        }
        Ok(match self.today(claim.id.file)? {
            Today::Same => {
                self.indexed_text(&claim.path)?.map(|text| claim.lines_in(&text).to_owned())
            }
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
        let Some(parse) = self.graph.0.recent.parse(file) else { return Vec::new() };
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
            Ok(self
                .graph
                .0
                .recent
                .parse(&file)
                .map_or(Today::Lost(Staleness::Unreadable), Today::Edited))
        })
    }
}
