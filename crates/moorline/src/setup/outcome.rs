//! What `setup` would do or has done to one file, and how that is told.

use serde::Serialize;

use super::Edit;
use crate::terminal::{bold, plain};

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Action {
    Unchanged,
    WouldChange,
    Changed,
    LeftAlone,
}

#[derive(Serialize)]
pub(crate) struct Outcome {
    client: &'static str,
    part: &'static str,
    path: String,
    pub(crate) action: Action,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    backup: Option<String>,
    /// Why the file was left alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    /// What to paste into it by hand.
    #[serde(skip_serializing_if = "Option::is_none")]
    snippet: Option<String>,
}

impl Outcome {
    pub(crate) fn foresee(edit: &Edit<'_>) -> Self {
        let (client, part, path) =
            (edit.client.title, edit.part.what(), edit.path.display().to_string());
        let mut outcome = Self {
            client,
            part,
            path,
            action: Action::Unchanged,
            diff: None,
            backup: None,
            reason: None,
            snippet: None,
        };
        match edit.preview() {
            Ok(None) => {}
            Ok(Some((before, after))) => {
                (outcome.action, outcome.diff) =
                    (Action::WouldChange, Some(changed_lines(&before, &after)));
            }
            Err(reason) => outcome.leave_alone(edit, reason),
        }
        outcome
    }

    pub(crate) fn commit_plan(&mut self, edit: &Edit<'_>, backs_up: bool) {
        match edit.apply(backs_up) {
            Ok(backup) => {
                (self.action, self.backup) =
                    (Action::Changed, backup.map(|it| it.display().to_string()));
            }
            Err(reason) => self.leave_alone(edit, reason),
        }
    }

    pub(crate) fn leave_alone(&mut self, edit: &Edit<'_>, reason: String) {
        (self.action, self.reason) = (Action::LeftAlone, Some(reason));
        self.snippet = edit.launch.map(|_| edit.snippet());
    }

    /// What would be done to the file, for a person to agree to.
    pub(crate) fn describe(&self) -> String {
        let verdict = match (&self.reason, &self.snippet) {
            (Some(reason), Some(_)) => format!(" is left alone: {reason}\n  Add this by hand:"),
            (Some(reason), None) => format!(" is left alone: {reason}"),
            _ if self.action == Action::Unchanged => " needs no change".to_owned(),
            _ => String::new(),
        };
        let mut text = format!(", {}: {}{verdict}\n", self.part, self.path);
        for line in self.diff.iter().chain(&self.snippet).flat_map(|lines| lines.lines()) {
            text.extend(["    ", line, "\n"]);
        }
        bold(self.client) + &plain(&text)
    }

    pub(crate) fn result_line(&self) -> String {
        plain(&match (&self.reason, &self.backup) {
            (Some(reason), _) => match &self.snippet {
                Some(snippet) => {
                    format!("{} was left alone: {reason}\nAdd this by hand:\n{snippet}", self.path)
                }
                None => format!("{} was left alone: {reason}", self.path),
            },
            (None, Some(backup)) => format!("Changed {}; it was saved as {backup}", self.path),
            (None, None) => format!("Changed {}", self.path),
        })
    }
}

/// Without the lines around them, which in these files are often other servers' keys.
fn changed_lines(before: &str, after: &str) -> String {
    let diff = similar::TextDiff::from_lines(before, after);
    let changes: Vec<_> =
        diff.iter_all_changes().filter(|it| it.tag() != similar::ChangeTag::Equal).collect();
    let bare = |line: &str| line.trim_end().trim_end_matches(',').to_owned();
    let only_gained_a_comma = |it: &&similar::Change<&str>| {
        changes
            .iter()
            .any(|other| other.tag() != it.tag() && bare(other.value()) == bare(it.value()))
            && bare(it.value()).contains(':')
    };
    let shown = changes.iter().filter(|it| !only_gained_a_comma(it)).map(|change| {
        let mut line = format!("{} {}", change.tag(), change.value().trim_end());
        moorline_secrets::Redactor::new(true).mask(&mut line);
        moorline_memory::notes::shorten(&mut line, 200);
        line
    });
    shown.collect::<Vec<_>>().join("\n")
}
