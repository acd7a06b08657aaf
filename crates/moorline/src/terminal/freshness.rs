//! A note's verdict, for a person to read.

use moorline_moored::{Commit, Severity, State, Verdict, raises_alarm};
use moorline_tools::results::Item;

use super::{dim, one_line, plain, styled};

const RED: &str = "31";
const GREEN: &str = "32";
const YELLOW: &str = "33";

/// A line for each anchor that an item reports, with its diff, and then what to do.
pub(super) fn render_freshness(item: &Item) -> Vec<String> {
    let Some(freshness) = item.freshness() else { return Vec::new() };
    let conflict = |it| format!("{} {}", styled(RED, "contradicted:"), one_line(&format!("{it}")));
    let mut lines: Vec<String> = freshness.conflicts.iter().map(conflict).collect();
    for anchor in &freshness.anchors {
        lines.push(format!("{} {}", paint_state(anchor), one_line(&describe(anchor))));
        let diff = paint_diff(anchor.diff.as_deref().unwrap_or_default());
        lines.extend(diff.iter().map(|it| format!("  {it}")));
        lines.extend(anchor.changed_by.iter().map(|Commit { commit, subject, date }| {
            format!("  {}", dim(&one_line(&format!("changed by {commit} on {date}: {subject}"))))
        }));
    }
    lines.extend(freshness.more_anchors.map(|more| format!("… and {more} more anchors")));
    if freshness.hint.is_some() {
        let branch = freshness.branch.as_ref().map(|it| format!("Written on branch {it}. "));
        let id = &item.item_id;
        let step = match freshness.state {
            State::Missing => {
                format!("Obsolete? moorline call deprecate_note '{{\"note_id\": \"{id}\"}}'")
            }
            _ => format!("Still true? moorline confirm {id}"),
        };
        lines.push(dim(&one_line(&format!("{}{step}", branch.unwrap_or_default()))));
    }
    lines
}

fn describe(anchor: &Verdict) -> String {
    let mut row = anchor.reference.clone();
    row.extend(anchor.moved_to.iter().map(|place| format!(", now {place}")));
    row.extend(anchor.reason.iter().map(|reason| format!(" ({reason})")));
    let callees = anchor.callees_changed.join(", ");
    row.extend((!callees.is_empty()).then(|| format!("; it calls {callees}, which changed")));
    row
}

fn paint_state(anchor: &Verdict) -> String {
    let is_incidental = anchor.severity == Some(Severity::Incidental);
    let colour = match anchor.state {
        _ if raises_alarm(anchor) => RED,
        State::Fresh | State::Moved => GREEN,
        _ => YELLOW,
    };
    let severity = if is_incidental { " (incidental)" } else { "" };
    styled(colour, &format!("{}{severity}:", anchor.state.as_str()))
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
