//! The working tree: its Markdown, its code graph, and the notes that are moored to it.

pub(crate) mod anchors;
mod documents;
mod graph_cases;
mod graph_judging;
pub(crate) mod graph_lookup;
mod hooks;
mod impact;
mod saved_trees;
