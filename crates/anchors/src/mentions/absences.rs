//! What a note says is not there, so that its arrival can be seen.

use moorline_statement::words::subwords;
use moorline_statement::{Denial, Shape, TermKind, TermSet};

use super::search::{NamedPath, Search};
use crate::Result;

/// The folder of an anchor on the whole project.
pub(crate) const PROJECT: &str = "./";
const MOST_ABSENCES: usize = 8;

impl Search<'_> {
    /// A symbol's own text shows what enters it. For a named file, a folder or the project, the
    /// anchor lists what is absent today.
    pub(super) fn note_absences(&mut self) -> Result<()> {
        let terms = &self.statement.terms;
        let denied = terms.select(|it| it.denial == Denial::Direct && it.kind != TermKind::Value);
        let large_classes = std::mem::take(&mut self.large_classes);
        for document in &large_classes {
            self.add_path(document.path.to_string());
        }
        let names_a_symbol = |path: &str| {
            let mut names = self
                .parts
                .iter()
                .filter(|it| &*it.span.document.path == path && !it.span.document.is_config());
            !large_classes.iter().any(|it| &*it.path == path)
                && names.any(|it| {
                    self.settled
                        .iter()
                        .any(|name| name.ends_with(crate::tree_view::own_name(&it.span.qualname)))
                })
        };
        let lacking = |path: &NamedPath| {
            let document = self
                .view
                .document(&path.path)
                .filter(|_| !denied.is_empty() && !names_a_symbol(&path.path))?;
            let held: TermSet = self.lines_of(&document).iter().map(|it| it.terms).collect();
            // If the object of the denial is there in another sense, the words around it tell.
            let around =
                terms.select(|it| it.denial == Denial::Loose && it.kind != TermKind::Value);
            Some(
                (if (denied - held).is_empty() { around } else { denied } - held)
                    .places()
                    .take(MOST_ABSENCES)
                    .map(|at| terms.get(at).text.clone())
                    .collect(),
            )
        };
        let lacks: Vec<Vec<String>> =
            self.paths.iter().map(|it| lacking(it).unwrap_or_default()).collect();
        let has_scope = lacks.iter().any(|it| !it.is_empty());
        for (path, lacks) in self.paths.iter_mut().zip(lacks) {
            path.lacks = lacks;
        }
        let is_name = |it: &moorline_statement::Mention| match it.shape {
            Shape::Word => {
                it.text.ends_with("file")
                    && subwords(&it.text).count() == 1
                    && it.text.starts_with(char::is_uppercase)
                    || it.is_marked
            }
            _ => it.is_deliberate(),
        };
        // What a function or class is said to lack may well be elsewhere in the project.
        let has_scope = has_scope || self.parts.iter().any(|it| !it.span.document.is_config());
        let names =
            self.open_mentions(|it| it.denial == Denial::Direct && is_name(it) && !has_scope);
        let folder = self
            .paths
            .iter()
            .find(|it| it.path.ends_with('/'))
            .map_or(PROJECT, |it| &it.path)
            .to_owned();
        let mut lacks = Vec::new();
        for name in names.into_iter().take(MOST_ABSENCES) {
            if self.view.find_in_folder(&folder, &name.text)?.is_none() {
                lacks.push(name.text.clone());
            }
        }
        if !lacks.is_empty() {
            self.add_path(folder.clone());
            self.paths
                .iter_mut()
                .filter(|it| it.path == folder)
                .for_each(|it| it.lacks.clone_from(&lacks));
        }
        Ok(())
    }
}
