//! Every tool, by domain.

use std::sync::LazyLock;

use moorline_memory::quote;

use crate::{Code, Entry, Error, Result, nearest};

type Domain = (&'static str, fn() -> Vec<Entry>);

/// A new family of tools is one row here.
const DOMAINS: &[Domain] = &[
    ("notes", crate::notes::tools),
    ("anchors", crate::anchors::tools),
    ("documents", crate::documents::tools),
    ("graph", crate::graph::tools),
    ("links", crate::links::tools),
    ("namespaces", crate::namespaces::tools),
    ("chat", crate::chat::tools),
    ("files", crate::files::tools),
    ("tasks", crate::tasks::tools),
    ("partners", crate::partners::tools),
    ("privacy", crate::privacy::tools),
    ("upkeep", crate::lint::tools),
    ("diagnostics", crate::diagnostics::tools),
    ("meta", crate::dispatcher::tools),
];

static CATALOG: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let mut catalog = Vec::new();
    for (domain, tools) in DOMAINS {
        for mut entry in tools() {
            entry.domain = domain;
            catalog.push(entry);
        }
    }
    catalog
});

/// Every tool, in a stable order.
pub fn all() -> &'static [Entry] {
    &CATALOG
}

/// The names of the domains.
pub fn domains() -> impl Iterator<Item = &'static str> {
    DOMAINS.iter().map(|(name, _)| *name)
}

/// The tool of this name.
pub fn find(name: &str) -> Result<&'static Entry> {
    all().iter().find(|entry| entry.spec.name == name).ok_or_else(|| {
        let guess = similar(name).first().map(|name| format!("; did you mean `{name}`?"));
        let message = format!("no tool is named {}{}", quote(name), guess.unwrap_or_default());
        Error::new(Code::UnknownTool, message)
    })
}

/// The tools that an unknown name may have meant.
pub fn similar(name: &str) -> Vec<&'static str> {
    nearest(name, all().iter().map(|entry| entry.spec.name))
}

/// The tools that setting `tools.list` selects: each word is `core`, `all` or a tool's name.
pub fn select(words: &[String]) -> Result<Vec<&'static Entry>> {
    let has = |word: &str| words.iter().any(|it| it == word);
    for name in words.iter().filter(|word| !["core", "all"].contains(&word.as_str())) {
        find(name)?;
    }
    let wanted =
        |entry: &&Entry| has("all") || has(entry.spec.name) || (has("core") && entry.spec.listed);
    Ok(all().iter().filter(wanted).collect())
}
