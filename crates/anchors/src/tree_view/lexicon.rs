//! Which files hold a word, for a caller that asks it of thousands.

use std::sync::Arc;

use moorline_tree::Snapshot;

use super::{TreeView, Vocabulary, words};
use crate::Result;
use crate::mentions::is_searched;

/// The words of a tree's code and configuration.
pub struct Lexicon {
    files: Vec<Arc<Vocabulary>>,
    /// Each word that seems to be declared, with its file, in order.
    declared: Vec<(u32, u32)>,
}

impl TreeView {
    /// Every file that is not ignored.
    pub fn files(&self) -> Result<&Snapshot> {
        self.all_files()
    }

    /// The words of the files that names are looked for in, and that are `wanted`.
    pub fn lexicon(&self, wanted: impl Fn(&str) -> bool) -> Result<Lexicon> {
        let listed = self.all_files()?.values();
        let files =
            self.vocabularies(listed.filter(|it| is_searched(it.path()) && wanted(it.path())))?;
        let declared =
            files.iter().zip(0..).flat_map(|(it, at)| it.declared().map(move |it| (it, at)));
        let mut declared: Vec<_> = declared.collect();
        declared.sort_unstable();
        Ok(Lexicon { files, declared })
    }
}

impl Lexicon {
    /// The files that hold an identifier, or words joined by hyphens.
    pub fn holding(&self, word: &str) -> impl Iterator<Item = &str> + use<'_> {
        let word = words::hash(word);
        self.files.iter().filter(move |it| it.has(word)).map(|it| &*it.path)
    }

    /// Those that seem to declare it.
    pub fn declaring(&self, word: &str) -> impl Iterator<Item = &str> + use<'_> {
        let word = words::hash(word);
        let rest = &self.declared[self.declared.partition_point(|it| it.0 < word)..];
        rest.iter().take_while(move |it| it.0 == word).map(|it| &*self.files[it.1 as usize].path)
    }
}
