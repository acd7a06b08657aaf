//! What the code of one file uses, resolved from the files and not from the index.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use moorline_resolve::{
    FileId, FileList, Project, Reason, Relation, Resolution, Resolver, Target, Unresolved,
};
use moorline_syntax::{FileRecord, Language, SymbolId};

use super::{Survey, once};
use crate::Result;

/// What the code of one file uses.
#[derive(Default)]
pub(crate) struct Links {
    pub(crate) uses: Vec<Link>,
    /// Functions that are handed on as values, which are known by name only.
    pub(crate) passed: Vec<Unresolved>,
}

/// A use of a symbol of any file.
pub(crate) struct Link {
    pub(crate) from: SymbolId,
    pub(crate) relation: Relation,
    pub(crate) path: Arc<str>,
    pub(crate) to: SymbolId,
    pub(crate) lines: Vec<u32>,
}

impl Survey {
    pub(crate) fn links(&self, path: &Arc<str>) -> Result<Arc<Links>> {
        if let Some(known) = self.links.lock().get(path) {
            return Ok(Arc::clone(known));
        }
        let list = once(&self.file_list, || self.list_files())?;
        let links =
            Arc::new(list.id(path).map(|file| self.resolve(list, file)).unwrap_or_default());
        // After the deadline, records were withheld from the resolver.
        self.deadline.check()?;
        self.links.lock().insert(Arc::clone(path), Arc::clone(&links));
        Ok(links)
    }

    /// The source files on disk, with those that are supposed to be there and without the others.
    fn list_files(&self) -> Result<FileList> {
        let (listed, seen) = (self.source_files()?, self.seen.lock());
        let supposed = seen.keys().map(String::as_str).filter(|it| Language::of_path(it).is_some());
        let paths = listed.keys().map(|it| &**it).chain(supposed);
        Ok(FileList::new(paths.filter(|it| !matches!(seen.get(*it), Some(None)))))
    }

    fn resolve(&self, list: &FileList, file: FileId) -> Links {
        let resolution = catch_unwind(AssertUnwindSafe(|| Resolver::new(list, self).resolve(file)));
        let Resolution { edges, mut unresolved, .. } = resolution.unwrap_or_default();
        let uses = edges.into_iter().filter_map(|edge| {
            let Target::Symbol(target) = edge.target else { return None };
            (edge.source.file == file).then(|| Link {
                from: edge.source.symbol,
                relation: edge.relation,
                path: list.path(target.file).into(),
                to: target.symbol,
                lines: edge.lines,
            })
        });
        unresolved.retain(|it| it.reason == Reason::Passed);
        Links { uses: uses.collect(), passed: unresolved }
    }
}

impl Project for Survey {
    fn record(&self, path: &str) -> Option<Arc<FileRecord>> {
        self.deadline.check().ok()?;
        self.document(path)?.record().cloned()
    }

    fn manifest(&self, path: &str) -> Option<String> {
        self.document(path)?.text().map(str::to_owned)
    }
}
