//! `recent_context`.

use std::fmt::Write;

use moorline_memory::notes::{Kind, ReadScope, Tier};
use moorline_moored::briefing::handoff_text;
use moorline_moored::{Agenda, Freshness, Judged, MooredNotes};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::view::{self, Item};
use crate::arguments::{Count, Labels, Phrase};
use crate::results::Success;
use crate::{Call, Result, Spec, Tool};

/// Resume work: this worktree's last handoff, pinned notes, global preferences, then the newest notes.
/// For a topic use semantic_search.
#[derive(Deserialize, JsonSchema)]
pub(super) struct RecentContext {
    /// hybrid: project and global
    scope: Option<ReadScope>,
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
    room: view::Budget,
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
    Json(RecentNotes),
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

#[derive(Serialize, Deserialize)]
pub struct RecentNotes {
    pub status: Success,
    pub mode: String,
    pub scope: ReadScope,
    pub result_count: usize,
    pub items: Vec<Item>,
    #[serde(flatten)]
    pub agenda: Agenda,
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
        let moored = call.moored_notes()?;
        let memory = moored.memory();
        let tiers = self.tier_filter.unwrap_or_default();
        let paths = self.paths.into_strings();
        let notes = if paths.is_empty() {
            let notes = memory.notes().recent(self.scope, &tiers, self.limit.0)?;
            notes.into_iter().map(|note| moored.judged(note)).collect()
        } else {
            moored_in(&moored, &paths, &tiers, self.limit.0)?
        };
        let listed = notes.iter().map(|Judged { note, freshness }| {
            let freshness = freshness.clone().map(Freshness::brief);
            let mut item = Item::of_note(note).with_freshness(freshness);
            if let Some(keys) = &mut item.note {
                keys.other_worktree = memory.notes().is_anothers_handoff(note);
            }
            (item, note.text.content.clone())
        });
        let mut items = view::summarise(listed.collect(), "", self.room);
        if let (Some(item), Some(Judged { note, .. })) = (items.first_mut(), notes.first())
            && note.text.kind == Kind::Handoff
            && note.here.file.is_none()
            && !memory.notes().is_anothers_handoff(note)
        {
            item.compressed_summary = Some(handoff_text(&note.text.content));
        }
        let agenda = if paths.is_empty() { Agenda::of(memory)? } else { Agenda::default() };
        let (status, result_count) = (Success::Ok, items.len());
        Ok(match self.format.unwrap_or(Format::Json) {
            Format::Json => Recent::Json(RecentNotes {
                status,
                mode: Self::SPEC.name.to_owned(),
                scope: self.scope.unwrap_or_default(),
                result_count,
                items,
                agenda,
            }),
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
    moored: &MooredNotes,
    paths: &[String],
    tiers: &[Tier],
    limit: usize,
) -> Result<Vec<Judged>> {
    let is_wanted = |it: &Judged| tiers.is_empty() || tiers.contains(&it.note.text.tier);
    Ok(moored.in_paths(paths, true)?.into_iter().filter(is_wanted).take(limit).collect())
}

fn as_text(items: &[Item], agenda: &Agenda) -> String {
    let mut text = format!("Recent notes ({}); `hydrate` gives one in full:", items.len());
    for (item, keys) in items.iter().filter_map(|item| Some((item, item.note.as_ref()?))) {
        let pinned = if keys.pinned { ", pinned" } else { "" };
        let foreign = if keys.other_worktree { ", another worktree's" } else { "" };
        let origin = match (keys.shared, &keys.earlier_form) {
            (true, _) => ", from the repository",
            (_, Some(_)) => ", earlier form",
            _ => "",
        };
        let state = item.freshness().map(|it| format!(", {}", it.label())).unwrap_or_default();
        let title = item.title.replace(char::is_control, " ");
        let (id, day) = (&item.item_id, item.updated_at.timestamp().strftime("%Y-%m-%d"));
        let summary = item.compressed_summary.as_deref().unwrap_or_default();
        let _ = write!(
            text,
            "\n- [{}{pinned}{foreign}{origin}{state}] {title} ({id}, {day})\n  {summary}",
            keys.note_kind
        );
        if let Some(Freshness { anchors, conflicts, hint: Some(hint), .. }) = item.freshness() {
            let place = anchors.first().map(|it| it.reference.replace(char::is_control, " "));
            let conflict = conflicts.first().map(|it| format!(": {it}")).unwrap_or_default();
            let _ = write!(text, "\n  Stale at {}{conflict}. {hint}", place.unwrap_or_default());
        }
    }
    text.extend(agenda.lines().iter().flat_map(|line| ["\n", line]));
    text
}
