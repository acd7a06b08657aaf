//! Notes with the stamps of what was shown, and changes that hold only while those do.

use moorline_memory::notes::{Kind, Note, Seen};
use moorline_moored::advice::one_line;
use moorline_moored::review::Tally;
use moorline_moored::{Freshness, Judged};
use moorline_store::Time;
use moorline_tools::{Call, Code, Error, Result};
use moorline_tree::ContentHash;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::one_answer;

const SUMMARY_CHARS: usize = 240;
const STAMP_BYTES: usize = 8;
const MOST_IN_A_PAGE: usize = 200;

/// Names a note's state, and that of its code.
#[derive(Serialize, Deserialize)]
pub(super) struct Stamps {
    note: String,
    /// Left out by a change that does not vouch for the code.
    code: Option<String>,
}

impl Stamps {
    fn of(stored: &Note, freshness: Option<&Freshness>) -> Self {
        let verdicts = freshness.iter().flat_map(|it| &it.anchors);
        let code = verdicts.map(|it| {
            let today = it.changed_to.map(String::from).unwrap_or_default();
            format!("{} {today} {}", it.state.as_str(), it.moved_to.as_deref().unwrap_or_default())
        });
        Self { note: Seen::of(stored).stamp, code: Some(ContentHash::of(code).hex(STAMP_BYTES)) }
    }

    fn read(call: &Call, id: &str) -> Result<(Note, Self)> {
        let moored = one_answer(call).moored_notes()?;
        let notes = moored.memory().notes();
        let (stored, shown) = (notes.get(id)?, moored.judged(notes.get_as_shown(id)?));
        let stamps = Self::of(&stored, shown.freshness.as_ref());
        Ok((stored, stamps))
    }
}

/// A note in a list, under the keys that the tools give one.
#[derive(Serialize)]
struct Row {
    item_id: String,
    title: String,
    compressed_summary: String,
    note_kind: Kind,
    updated_at: Time,
    stamps: Stamps,
    freshness: Option<Freshness>,
}

impl From<Judged> for Row {
    fn from(Judged { note, freshness }: Judged) -> Self {
        Self {
            stamps: Stamps::of(&note, freshness.as_ref()),
            freshness: freshness.map(Freshness::brief),
            compressed_summary: one_line(&note.text.content, SUMMARY_CHARS),
            note_kind: note.text.kind,
            updated_at: note.updated_at,
            title: note.text.title,
            item_id: note.id,
        }
    }
}

#[derive(Serialize)]
pub(super) struct Queue {
    items: Vec<Row>,
    #[serde(flatten)]
    tally: Tally,
    degraded: Vec<String>,
}

/// Every stale note, so that the worst is first among all and not only within a page.
pub(super) fn queue(call: &Call) -> Result<Queue> {
    let mut degraded = call.catch_up_with_team()?;
    let review = call.moored_notes()?.all_stale()?;
    degraded.extend(call.note_file_warnings());
    let items = review.stale.into_iter().map(Row::from).collect();
    Ok(Queue { items, tally: review.tally, degraded })
}

#[derive(Deserialize)]
pub(super) struct Paging {
    limit: usize,
    cursor: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Unmoored {
    items: Vec<Row>,
    next_cursor: Option<String>,
    degraded: Vec<String>,
}

pub(super) fn unmoored(call: &Call, paging: &Paging) -> Result<Unmoored> {
    let degraded = call.catch_up_with_team()?;
    let limit = paging.limit.clamp(1, MOST_IN_A_PAGE);
    let page = call.memory()?.notes().unmoored((limit, paging.cursor.as_deref()))?;
    let items = page.items.into_iter().map(|note| Judged { note, freshness: None }.into());
    Ok(Unmoored { items: items.collect(), next_cursor: page.next_cursor, degraded })
}

/// `hydrate`'s answer, with stamps. They are taken first, so they are never newer than it.
pub(super) fn show(call: &Call, id: &str) -> Result<Value> {
    call.catch_up_with_team()?;
    let (_, stamps) = Stamps::read(call, id)?;
    let mut shown = call.execute("hydrate", json!({ "item_id": id }), false)?;
    shown["stamps"] = json!(stamps);
    Ok(shown)
}

#[derive(Deserialize)]
pub(super) struct Change {
    id: String,
    stamps: Stamps,
    tool: String,
    args: Map<String, Value>,
}

/// Calls a tool on a note, unless the note or its code is no longer what was shown. The answer
/// has the stamps for taking the change back, unless another has followed it already.
pub(super) fn change(call: &Call, Change { id, stamps, tool, mut args }: Change) -> Result<Value> {
    call.catch_up_with_team()?;
    let (note, today) = Stamps::read(call, &id)?;
    let seen = Seen { id: note.id.clone(), stamp: stamps.note };
    seen.require(&note)?;
    if stamps.code.is_some() && stamps.code != today.code {
        return Err(Error::new(Code::Conflict, "the note's code has changed since it was shown"));
    }
    let mut guarded = call.clone();
    guarded.seen = Some(seen);
    args.insert("note_id".to_owned(), note.id.into());
    let mut result = guarded.execute(&tool, args.into(), false)?;
    if let Ok((after, stamps)) = Stamps::read(call, &id)
        && after.revision <= note.revision + 1
        && result["item"]["version"] == after.version
    {
        result["stamps"] = json!(stamps);
    }
    Ok(result)
}
