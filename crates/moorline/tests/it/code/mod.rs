//! The working tree: its Markdown, its code graph, and the notes that are moored to it.

pub(crate) mod anchors;
mod check;
mod documents;
pub(crate) mod episodes;
mod explore;
mod following;
mod graph_cases;
mod graph_judging;
pub(crate) mod graph_lookup;
mod history;
pub(crate) mod hooks;
mod impact;
mod nested;
mod saved_trees;
mod waste;
