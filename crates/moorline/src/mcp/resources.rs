//! Resources, for clients that let a person attach one: the project's brief, and its notes.

use moorline_tools::{Call, Code, Error, Result};
use rmcp::model::{Resource, ResourceContents, ResourceTemplate};
use serde_json::{Value, json};

use crate::terminal::list;

const BRIEF: &str = "moorline://brief";
const NOTE: &str = "moorline://notes/";
const MARKDOWN: &str = "text/markdown";

pub(super) fn templates() -> Vec<ResourceTemplate> {
    let note = ResourceTemplate::new(format!("{NOTE}{{id}}"), "note").with_mime_type(MARKDOWN);
    vec![note.with_description("A note in full, with whether its code has changed")]
}

/// The brief, then the pinned and newest notes.
pub(super) fn all(call: &Call) -> Vec<Resource> {
    let brief = Resource::new(BRIEF, "brief").with_title("Project brief").with_mime_type(MARKDOWN);
    // A store that is at fault still has a brief, which says so when it is read.
    let recent = call
        .execute("recent_context", json!({ "scope": "hybrid", "limit": 20 }), false)
        .unwrap_or_default();
    let notes = list(&recent["items"]).iter().map(|item| {
        let id = text(&item["item_id"]);
        Resource::new(format!("{NOTE}{id}"), id)
            .with_title(text(&item["title"]))
            .with_mime_type(MARKDOWN)
    });
    let brief = brief
        .with_description("This worktree's handoff, the pinned and newest notes, and open tasks");
    std::iter::once(brief).chain(notes).collect()
}

pub(super) fn read(call: &Call, uri: &str) -> Result<ResourceContents> {
    let markdown = if uri == BRIEF {
        text(
            &call.execute(
                "recent_context",
                json!({ "scope": "hybrid", "format": "text" }),
                false,
            )?["text"],
        )
        .to_owned()
    } else {
        let id = uri.strip_prefix(NOTE).or_else(|| uri.strip_prefix("note://"));
        let id = id.ok_or_else(|| {
            Error::new(Code::NotFound, format!("a resource is {BRIEF} or {NOTE}ID"))
        })?;
        note(&call.execute("hydrate", json!({ "item_id": id }), false)?["item"])
    };
    Ok(ResourceContents::text(markdown, uri).with_mime_type(MARKDOWN))
}

fn note(item: &Value) -> String {
    let facts = ["note_kind", "note_status", "updated_at"].map(|key| text(&item[key])).join(", ");
    let mut parts =
        vec![format!("# {}", text(&item["title"])), facts, text(&item["content"]).to_owned()];
    for anchor in list(&item["freshness"]["anchors"]) {
        parts.push(format!("`{}` is {}.", text(&anchor["ref"]), text(&anchor["state"])));
        parts.extend(anchor["diff"].as_str().map(|diff| format!("````diff\n{diff}\n````")));
    }
    parts.join("\n\n")
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
