//! Patches: the format of `apply_patch`, and the hunks of a unified diff.

use super::{FileChange, Hunk};

/// What a patch between `*** Begin Patch` and `*** End Patch` does to each file.
pub(super) fn changes(text: &str) -> Vec<FileChange> {
    let Some((_, body)) = text.split_once("*** Begin Patch") else { return Vec::new() };
    let mut changes: Vec<FileChange> = Vec::new();
    for line in body.lines().take_while(|line| !line.starts_with("*** End Patch")) {
        let directive = line.strip_prefix("*** ").and_then(|rest| rest.split_once(": "));
        match (directive.map(|(verb, path)| (verb, path.trim().to_owned())), changes.last_mut()) {
            (Some(("Move to", path)), Some(change)) => {
                let left = FileChange {
                    path: std::mem::replace(&mut change.path, path),
                    ..FileChange::default()
                };
                changes.insert(changes.len() - 1, left);
            }
            (Some((verb, path)), _) => {
                let content = (verb == "Add File").then(String::new);
                changes.push(FileChange { path, content, ..FileChange::default() });
            }
            (None, Some(FileChange { content: Some(content), .. })) => {
                content.extend([line.strip_prefix('+').unwrap_or(line), "\n"]);
            }
            (None, Some(change)) => add_line(&mut change.hunks, line),
            (None, None) => {}
        }
    }
    changes
}

pub(crate) fn hunks_of_diff(diff: &str) -> Vec<Hunk> {
    let mut hunks = Vec::new();
    diff.lines().skip_while(|line| !line.starts_with("@@")).for_each(|it| add_line(&mut hunks, it));
    hunks
}

fn add_line(hunks: &mut Vec<Hunk>, line: &str) {
    if let Some(heading) = line.strip_prefix("@@") {
        let heading = heading.rsplit("@@").next().unwrap_or_default().trim().to_owned();
        hunks.pop_if(|last| last.old.is_empty() && last.new.is_empty());
        hunks.push(Hunk { heading, ..Hunk::default() });
        return;
    }
    if hunks.is_empty() {
        hunks.push(Hunk::default());
    }
    let (Some(hunk), (sign, text)) =
        (hunks.last_mut(), line.split_at_checked(1).unwrap_or((" ", line)))
    else {
        return;
    };
    if matches!(sign, " " | "-") {
        hunk.old.extend([text, "\n"]);
    }
    if matches!(sign, " " | "+") {
        hunk.new.extend([text, "\n"]);
    }
}
