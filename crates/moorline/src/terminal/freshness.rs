//! A note's verdict, for a person to read.

use serde_json::Value;

use super::{dim, line, list, plain, styled};

const RED: &str = "31";
const GREEN: &str = "32";
const YELLOW: &str = "33";

/// A line for each anchor that an item reports, with its diff, and then what to do.
pub(super) fn render_freshness(item: &Value) -> Vec<String> {
    let freshness = &item["freshness"];
    let mut lines = Vec::new();
    for anchor in list(&freshness["anchors"]) {
        let mut row = format!("{} {}", paint_state(&anchor["state"]), line(&anchor["ref"]));
        row.extend(
            anchor["moved_to"].is_string().then(|| format!(", now {}", line(&anchor["moved_to"]))),
        );
        row.extend(anchor["reason"].is_string().then(|| format!(" ({})", line(&anchor["reason"]))));
        let callees: Vec<_> = list(&anchor["callees_changed"]).iter().map(line).collect();
        row.extend(
            (!callees.is_empty())
                .then(|| format!("; it calls {}, which changed", callees.join(", "))),
        );
        lines.push(row);
        lines.extend(
            paint_diff(anchor["diff"].as_str().unwrap_or_default())
                .iter()
                .map(|it| format!("  {it}")),
        );
    }
    lines.extend(
        freshness["more_anchors"].as_u64().map(|more| format!("… and {more} more anchors")),
    );
    if freshness["hint"].is_string() {
        let branch = freshness["branch"]
            .is_string()
            .then(|| format!("Written on branch {}. ", line(&freshness["branch"])));
        let id = line(&item["item_id"]);
        let step = match freshness["state"].as_str() {
            Some("changed") => format!("Still true? moorline confirm {id}"),
            _ => format!("Obsolete? moorline call deprecate_note '{{\"note_id\": \"{id}\"}}'"),
        };
        lines.push(dim(&format!("{}{step}", branch.unwrap_or_default())));
    }
    lines
}

fn paint_state(state: &Value) -> String {
    let colour = match state.as_str() {
        Some("fresh" | "moved") => GREEN,
        Some("unchecked") => YELLOW,
        _ => RED,
    };
    styled(colour, &format!("{}:", line(state)))
}

/// The lines of a diff, harmless and in colour.
pub(crate) fn paint_diff(diff: &str) -> Vec<String> {
    let paint = |line: &str| match line.chars().next() {
        Some('-') => styled(RED, line),
        Some('+') => styled(GREEN, line),
        _ => dim(line),
    };
    plain(diff).lines().map(paint).collect()
}
