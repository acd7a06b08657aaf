//! M3's chat log, whose turns are rows among its memories.

use moorline_memory::Result;
use moorline_memory::chat::{Role, new_turn};
use moorline_store::Time;

use crate::input::Fields;
use crate::record::Record;

/// A turn, unless it was deleted.
pub(super) fn turn(
    id: String,
    mut row: Fields,
    appended_to: Option<String>,
    project: &str,
    fallback: Time,
) -> Result<Option<Record>> {
    if row.flag(&["is_deleted"]) {
        return Ok(None);
    }
    let mut own = Fields(row.object(&["metadata_json", "metadata"]));
    // Where the metadata has no role, the title begins with it.
    let named = own.word(&["role"]).or_else(|| row.word(&["title"])).unwrap_or_default();
    let role = named.split(|letter: char| !letter.is_alphabetic()).next().and_then(Role::parse);
    let conversation = (row.word(&["conversation_id"]).or(appended_to))
        .or_else(|| own.word(&["conversation_id"]))
        .unwrap_or_else(|| "unknown".to_owned());
    let content = row.required(&["content"])?;
    let mut turn = new_turn(id, conversation, role.unwrap_or(Role::User), content);
    project.clone_into(&mut turn.project);
    turn.created_at = row.time(&["created_at"])?.unwrap_or(fallback);
    turn.user_id = row.word(&["user_id"]);
    turn.metadata = own.rest();
    for name in ["agent_id", "model_id"] {
        turn.metadata.extend(row.take(&[name]).map(|value| (name.to_owned(), value)));
    }
    Ok(Some(Record::Turn(turn.into())))
}
