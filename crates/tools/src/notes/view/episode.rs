//! How an episode looks when it is opened.

use moorline_memory::episodes::Episode;
use moorline_memory::notes::{Scope, Tier};

use super::{Item, SourceKind};

/// What begins an episode's `item_id`.
pub(crate) const EPISODE: &str = "episode://";
const TITLE_CHARS: usize = 100;
const MOST_CHARS: usize = 32_000;

impl Item {
    /// All that is quoted of an episode.
    pub(crate) fn whole_episode(episode: &Episode) -> Self {
        let edits: Vec<String> =
            episode.edits.iter().map(|it| format!("\nEdited: {}", it.place())).collect();
        Self {
            item_id: format!("{EPISODE}{}", episode.id),
            source_kind: SourceKind::Episode,
            scope: Scope::Project,
            title: moorline_index::snippet(&episode.asked, "", TITLE_CHARS),
            compressed_summary: None,
            content: Some(moorline_episodes::quote(episode, None, MOST_CHARS) + &edits.concat()),
            score: None,
            tier: Tier::Episodic,
            updated_at: episode.ended_at,
            note: None,
            block: None,
            commit: None,
            explain: None,
        }
    }
}
