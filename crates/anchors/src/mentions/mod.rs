//! Anchors for a note that was given none.
//!
//! The surest evidence goes first, and what it finds settles the ambiguity of what follows: paths,
//! commands, names, then values. Files are ranked by the words that they hold, so that only the few
//! that win are parsed.

mod absences;
mod coincidences;
mod dependencies;
mod descriptions;
mod file_roles;
mod helpers;
mod inventory;
mod namesakes;
mod parts;
mod paths;
mod recent;
mod search;
mod suggestions;
mod symbols;
mod tasks;
mod tooling;
mod usages;

use moorline_secrets::{Redactor, without_masks};
use moorline_statement::Statement;
use moorline_store::notes::{Anchor, NoteText};
use serde::{Deserialize, Serialize};

pub(crate) use self::absences::PROJECT;
pub use self::file_roles::is_tooling;
pub use self::file_roles::{is_aside, is_manifest, is_searched};
pub(crate) use self::inventory::Inventory;
pub use self::namesakes::block;
pub(crate) use self::namesakes::declarations;
use self::search::Search;
pub use self::tasks::task_files;
use crate::Result;
use crate::judge::CodeSpan;
use crate::tree_view::TreeView;

/// What a note's own words tie it to.
#[derive(Debug, Clone, Default)]
pub struct Mooring {
    /// In the order in which it names them.
    pub anchors: Vec<Anchor>,
    /// The names that it could not be tied to.
    pub unmoored: Vec<Unmoored>,
    /// How many of the names and values that it states are in none of that code.
    pub unlocated: usize,
}

/// A name in a note that led to no anchor.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unmoored {
    /// As the note spells it.
    pub name: String,
    /// Why.
    pub reason: Obstacle,
    /// What may have been meant, each written as an anchor, the likeliest first.
    pub candidates: Vec<String>,
}

/// Why a name led to no anchor.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    /// It fits several things equally well.
    Ambiguous,
    /// The project has no such thing.
    Unknown,
}

/// A mask's own words are none of the note's.
pub(crate) fn statement_of(title: &str, content: &str) -> Statement {
    Statement::of(&without_masks(title), &without_masks(content))
}

impl TreeView {
    /// Ties a note to the code that it names.
    pub fn moor_mentions(&self, text: &NoteText) -> Result<Mooring> {
        // A credential would else be given back as a name that is unknown.
        let [title, content] = [&text.title, &text.content].map(|part| {
            let mut part = part.clone();
            Redactor::new(self.cache.masks_credentials).mask(&mut part);
            part
        });
        let statement = statement_of(&title, &content);
        self.search_mentions(&statement, &text.source_refs)?.finish()
    }

    /// The code that a note would be moored to today.
    pub(crate) fn spoken_of(&self, statement: &Statement) -> Result<Vec<CodeSpan>> {
        Ok(self.search_mentions(statement, &[])?.parts.into_iter().map(|it| it.span).collect())
    }

    fn search_mentions<'a>(
        &'a self,
        statement: &'a Statement,
        references: &[String],
    ) -> Result<Search<'a>> {
        let mut search = Search::new(self, statement);
        search.find_references(references)?;
        search.find_paths()?;
        search.find_tasks()?;
        search.find_dependencies(true)?;
        search.find_symbols()?;
        search.find_dependencies(false)?;
        search.narrow_containers()?;
        search.follow_thin_declarations()?;
        search.follow_into_helpers()?;
        search.find_usages()?;
        search.find_values()?;
        search.find_settings()?;
        search.find_strings()?;
        search.find_topic()?;
        search.find_described()?;
        search.find_products()?;
        search.drop_coincidences();
        search.note_absences()?;
        Ok(search)
    }
}
