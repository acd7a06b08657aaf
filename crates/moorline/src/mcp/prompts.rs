//! Prompts, which clients offer as commands.

use rmcp::model::{GetPromptResult, JsonObject, Prompt, PromptArgument, PromptMessage, Role};

/// A prompt's name, description and text.
const PROMPTS: &[(&str, &str, &str)] = &[
    (
        "write_handoff",
        "Leave a handoff, so that the next session in this worktree can resume",
        "Write a handoff for whoever next works in this worktree. Call remember_note with kind \"handoff\", and say: \
         the goal; what is done and how it was verified; what remains, with the next step first; what was tried and \
         failed. Put names of files and code in backticks. If recent_context shows an earlier handoff for this task, \
         pass its id as `supersedes`. Save each lasting decision or lesson as a note of its own.",
    ),
    (
        "review_stale_notes",
        "Go through the notes whose code has changed, and confirm, correct or retire each",
        "Call stale_notes, through m3_call if it is not listed. For each note, read its diff and today's code. If it \
         is still true, call confirm_note. If it needs correcting, call update_note. If it no longer applies, call \
         deprecate_note with the reason. Never confirm a note that you have not checked. End with one line for each \
         note, saying what you did.",
    ),
];

pub(super) fn all() -> Vec<Prompt> {
    let focus = || {
        vec![
            PromptArgument::new("focus").with_description("What to attend to").with_required(false),
        ]
    };
    PROMPTS
        .iter()
        .map(|(name, description, _)| Prompt::new(*name, Some(*description), Some(focus())))
        .collect()
}

pub(super) fn get(name: &str, arguments: Option<&JsonObject>) -> Option<GetPromptResult> {
    let (_, description, text) = PROMPTS.iter().find(|(known, ..)| *known == name)?;
    let focus = arguments
        .and_then(|given| given.get("focus")?.as_str())
        .filter(|focus| !focus.trim().is_empty());
    let text =
        focus.map_or_else(|| (*text).to_owned(), |focus| format!("{text}\n\nAttend to: {focus}"));
    Some(
        GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)])
            .with_description(*description),
    )
}
