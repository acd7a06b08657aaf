//! The short list for a coding agent, which `serve --tools coding` shows.

use crate::{Effect, Entry, catalog};

/// The word that selects it in `tools.list`.
pub(crate) const WORD: &str = "coding";

/// Each tool, with the arguments that are listed. Its others still work.
const TOOLS: &[(&str, &[&str])] = &[
    ("explore", &["question", "max_chars", "ids"]),
    ("why", &["target", "question"]),
    ("change_impact", &["base"]),
    ("recent_context", &["paths"]),
    ("semantic_search", &["query", "source_filter"]),
    ("hydrate", &["item_id"]),
    ("remember_note", &["title", "content", "kind", "anchors", "supersedes"]),
    ("update_note", &["note_id", "content"]),
    ("confirm_note", &["note_id", "if_code_state"]),
    ("deprecate_note", &["note_id", "reason"]),
    ("m3_call", &["tool", "args"]),
];

/// The tools that an agent should have before it thinks of looking for one.
pub const UP_FRONT: [&str; 3] = ["explore", "semantic_search", "remember_note"];

/// Its tools that only read, and only this project, so that a client need not ask before a call.
pub fn harmless() -> impl Iterator<Item = &'static str> {
    let specs = TOOLS.iter().filter_map(|(name, _)| catalog::find(name).ok());
    let reading = specs
        .filter(|it| it.spec.effect == Effect::Reads && !it.may_erase() && !it.spec.open_world);
    reading.map(|it| it.spec.name)
}

/// Whether these words of `tools.list` ask for it, and for no longer list.
pub fn is_selected(words: &[String]) -> bool {
    words.iter().any(|it| it == WORD) && !words.iter().any(|it| it == "core" || it == "all")
}

/// The arguments that it shows of a tool, if it has the tool.
pub fn arguments(tool: &str) -> Option<&'static [&'static str]> {
    TOOLS.iter().find(|(name, _)| *name == tool).map(|(_, arguments)| *arguments)
}

/// A tool's description, less the later sentences that speak of what the list leaves out.
pub fn description(entry: &Entry, listed: &[&Entry]) -> String {
    let (signature, shown) = (entry.signature(), arguments(entry.spec.name).unwrap_or_default());
    let names_hidden = |sentence: &str| {
        let mut hidden = signature.fields.iter().filter(|it| !shown.contains(&it.name.as_str()));
        hidden.any(|it| sentence.contains(&format!("{}:", it.name)))
            || catalog::how_to_reach(sentence, listed).is_some()
    };
    let sentences = signature.description.split_inclusive(". ").enumerate();
    let kept: String =
        sentences.filter(|(at, it)| *at == 0 || !names_hidden(it)).map(|it| it.1).collect();
    kept.trim_end().to_owned()
}
