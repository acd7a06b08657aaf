//! `recent_context`.

use std::fmt::Write;

use moorline_memory::notes::{Kind, ReadScope, Tier};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::view::{self, Item};
use crate::anchors::{Detail, Freshness, Judged, Surveyor};
use crate::arguments::{Count, Labels, Phrase};
use crate::results::Success;
use crate::{Agenda, Call, Result, Spec, Tool};

/// A handoff is there to be read, so more of it is shown than of any other note.
const HANDOFF_CHARS: usize = 1200;

/// Resume work: this worktree's last handoff, pinned notes, then the newest notes of every tier.
/// For a topic use semantic_search.
#[derive(Deserialize, JsonSchema)]
pub(super) struct RecentContext {
    /// hybrid: project and global
    #[serde(default)]
    scope: ReadScope,
    /// Up to 50
    #[serde(default)]
    limit: Count<10, 50>,
    /// Any of these tiers
    #[schemars(length(min = 1))]
    tier_filter: Option<Vec<Tier>>,
    /// Only notes moored in these files or folders
    #[serde(default)]
    paths: Labels<Phrase>,
    /// Default json
    format: Option<Format>,
    #[serde(flatten)]
    room: view::Room,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Format {
    Json,
    Text,
    Hook,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Recent {
    Json {
        status: Success,
        mode: &'static str,
        scope: ReadScope,
        result_count: usize,
        items: Vec<Item>,
        #[serde(flatten)]
        agenda: Agenda,
    },
    Text {
        status: Success,
        result_count: usize,
        text: String,
    },
    #[serde(rename_all = "camelCase")]
    Hook {
        hook_specific_output: HookOutput,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct HookOutput {
    hook_event_name: &'static str,
    additional_context: String,
}

impl Tool for RecentContext {
    const SPEC: Spec = Spec::reads("recent_context").listed().rooted();
    type Output = Recent;

    fn run(self, call: &Call) -> Result<Recent> {
        let surveyor = call.surveyor()?;
        let memory = &surveyor.memory;
        let tiers = self.tier_filter.unwrap_or_default();
        let paths = self.paths.into_strings();
        let notes = if paths.is_empty() {
            let notes = memory.recent_notes(self.scope, &tiers, self.limit.0)?;
            notes.into_iter().map(|note| surveyor.judge(note)).collect()
        } else {
            moored_in(&surveyor, &paths, &tiers, self.limit.0)?
        };
        let listed = notes.iter().map(|Judged { note, verdicts }| {
            let freshness = surveyor.present(note, verdicts.clone(), Detail::Brief);
            let mut item = Item::of_note(note).with_freshness(freshness);
            if let Some(keys) = &mut item.note {
                keys.other_worktree = memory.is_anothers_handoff(note);
            }
            (item, note.text.content.clone())
        });
        let mut items = view::summarise(listed.collect(), "", self.room);
        if let (Some(item), Some(Judged { note, .. })) = (items.first_mut(), notes.first())
            && note.text.kind == Kind::Handoff
            && !memory.is_anothers_handoff(note)
        {
            item.compressed_summary =
                Some(moorline_index::snippet(&note.text.content, "", HANDOFF_CHARS));
        }
        let agenda = if paths.is_empty() { Agenda::of(memory)? } else { Agenda::default() };
        let (status, result_count) = (Success::Ok, items.len());
        Ok(match self.format.unwrap_or(Format::Json) {
            Format::Json => Recent::Json {
                status,
                mode: Self::SPEC.name,
                scope: self.scope,
                result_count,
                items,
                agenda,
            },
            Format::Text => Recent::Text { status, result_count, text: as_text(&items, &agenda) },
            Format::Hook => Recent::Hook {
                hook_specific_output: HookOutput {
                    hook_event_name: "SessionStart",
                    additional_context: as_text(&items, &agenda),
                },
            },
        })
    }
}

fn moored_in(
    surveyor: &Surveyor,
    paths: &[String],
    tiers: &[Tier],
    limit: usize,
) -> Result<Vec<Judged>> {
    let is_wanted = |it: &Judged| tiers.is_empty() || tiers.contains(&it.note.text.tier);
    Ok(surveyor.notes_in(paths, true)?.into_iter().filter(is_wanted).take(limit).collect())
}

fn as_text(items: &[Item], agenda: &Agenda) -> String {
    let mut text = format!("Recent notes ({}); `hydrate` gives one in full:", items.len());
    for (item, keys) in items.iter().filter_map(|item| Some((item, item.note.as_ref()?))) {
        let pinned = if keys.pinned { ", pinned" } else { "" };
        let foreign = if keys.other_worktree { ", another worktree's" } else { "" };
        let state =
            item.freshness().map(|it| format!(", {}", it.state.as_str())).unwrap_or_default();
        let title = item.title.replace(char::is_control, " ");
        let (id, day) = (&item.item_id, item.updated_at.timestamp().strftime("%Y-%m-%d"));
        let summary = item.compressed_summary.as_deref().unwrap_or_default();
        let _ = write!(
            text,
            "\n- [{}{pinned}{foreign}{state}] {title} ({id}, {day})\n  {summary}",
            keys.note_kind
        );
        if let Some(Freshness { anchors, hint: Some(hint), .. }) = item.freshness() {
            let place = anchors.first().map(|it| it.reference.replace(char::is_control, " "));
            let _ = write!(text, "\n  Stale at {}. {hint}", place.unwrap_or_default());
        }
    }
    text.extend(agenda.lines().iter().flat_map(|line| ["\n", line]));
    text
}
