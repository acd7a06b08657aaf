//! `hydrate`.

use moorline_memory::notes::{ReadScope, Scope};
use moorline_memory::quote;
use moorline_tree::{Block, is_block_id};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::view::{EPISODE, Item, SourceKind};
use crate::arguments::Name;
use crate::results::Success;
use crate::{Call, Code, Error, Result, Spec, Tool};

/// Read a hit in full when its summary is not enough: a note of any status, a commit, a session,
/// or a Markdown block with its neighbours.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Hydrate {
    /// From a search
    item_id: Name,
    /// Not needed: ids are unique
    #[serde(rename = "scope")]
    _scope: Option<ReadScope>,
    /// related: more neighbours
    mode: Option<Mode>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Default,
    Related,
}

#[derive(Serialize, Deserialize)]
pub struct Hydrated {
    pub status: Success,
    pub mode: Mode,
    pub scope: Scope,
    pub source_kind: SourceKind,
    pub item: Item,
    pub neighbors_before: Vec<Item>,
    pub neighbors_after: Vec<Item>,
    pub neighbor_window: Window,
}

/// How many neighbours are given on each side.
#[derive(Serialize, Deserialize)]
pub struct Window {
    pub before: usize,
    pub after: usize,
}

impl Tool for Hydrate {
    const SPEC: Spec = Spec::reads("hydrate").listed().rooted();
    type Output = Hydrated;

    fn run(self, call: &Call) -> Result<Hydrated> {
        let (item, neighbors_before, neighbors_after) = if is_block_id(&self.item_id) {
            self.block(call)?
        } else if moorline_history::is_commit_id(&self.item_id) {
            (Item::whole_commit(&call.commit(&self.item_id)?), Vec::new(), Vec::new())
        } else if self.item_id.starts_with(EPISODE) {
            let episode = call.memory()?.episodes().get(&self.item_id)?;
            (Item::whole_episode(&episode), Vec::new(), Vec::new())
        } else {
            let notes = call.moored_notes()?;
            let memory = notes.memory();
            let note = memory.notes().get_as_shown(&self.item_id)?;
            let related = memory.links().related(&note.uri(), None, ReadScope::Hybrid, 1)?;
            let links = related.links.into_iter().map(|(link, _)| link).collect();
            let freshness = notes.freshness(&note);
            (Item::whole(&note).with_links(links).with_freshness(freshness), Vec::new(), Vec::new())
        };
        Ok(Hydrated {
            status: Success::Ok,
            mode: self.mode.unwrap_or(Mode::Default),
            scope: item.scope,
            source_kind: item.source_kind,
            neighbor_window: Window {
                before: neighbors_before.len(),
                after: neighbors_after.len(),
            },
            item,
            neighbors_before,
            neighbors_after,
        })
    }
}

impl Hydrate {
    fn block(&self, call: &Call) -> Result<(Item, Vec<Item>, Vec<Item>)> {
        let gone = || {
            Error::new(
                Code::NotFound,
                format!("no Markdown block has the id {}", quote(&self.item_id)),
            )
            .with_hint("Its file may have changed. Search again.")
        };
        let pages = call.pages().map_err(|_| gone())?.for_hits();
        let whole = |block: &Block| {
            let mut shown = block.clone();
            for text in
                [&mut shown.title, &mut shown.text].into_iter().chain(&mut shown.heading_path)
            {
                call.mask_source(&block.path, text);
            }
            let mut item = Item::of_block(&shown).with_freshness(pages.freshness(block));
            item.content = Some(shown.text);
            item
        };
        let a_side = if self.mode == Some(Mode::Related) { 2 } else { 1 };
        let workspace = call.workspace().ok_or_else(gone)?;
        let (block, (before, after)) = workspace.tree.docs().read(&call.deadline, |reader| {
            Ok((reader.block(&self.item_id)?, reader.neighbours(&self.item_id, a_side)?))
        })?;
        let (before, after) =
            (before.iter().map(whole).collect(), after.iter().map(whole).collect());
        Ok((whole(&block.ok_or_else(gone)?), before, after))
    }
}
