//! Every tool, by domain.

use std::sync::LazyLock;

use moorline_memory::quote;

use crate::{Code, Entry, Error, Result, coding, nearest};

type Domain = (&'static str, fn() -> Vec<Entry>);

/// A new family of tools is one row here.
const DOMAINS: &[Domain] = &[
    ("notes", crate::notes::tools),
    ("anchors", crate::anchors::tools),
    ("documents", crate::documents::tools),
    ("graph", crate::graph::tools),
    ("history", crate::history::tools),
    ("links", crate::links::tools),
    ("namespaces", crate::namespaces::tools),
    ("chat", crate::chat::tools),
    ("files", crate::files::tools),
    ("tasks", crate::tasks::tools),
    ("partners", crate::partners::tools),
    ("privacy", crate::privacy::tools),
    ("upkeep", crate::lint::tools),
    ("diagnostics", crate::diagnostics::tools),
    ("compat", crate::compat::tools),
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
        if let Some((product, advice)) = crate::compat::advice(name) {
            let message = format!("`{name}` is a tool of {product}, and not of Moorline");
            return Error::new(Code::UnknownTool, message).with_hint(advice);
        }
        let guess = similar(name).first().map(|name| format!("; did you mean `{name}`?"));
        let message = format!("no tool is named {}{}", quote(name), guess.unwrap_or_default());
        Error::new(Code::UnknownTool, message)
    })
}

/// The tools that an unknown name may have meant.
pub fn similar(name: &str) -> Vec<&'static str> {
    nearest(name, all().iter().map(|entry| entry.spec.name))
}

/// The tools that setting `tools.list` selects: each word is `core`, `coding`, `all` or a tool's name.
pub fn select(words: &[String]) -> Result<Vec<&'static Entry>> {
    let has = |word: &str| words.iter().any(|it| it == word);
    for name in words.iter().filter(|word| !["core", coding::WORD, "all"].contains(&word.as_str()))
    {
        find(name)?;
    }
    let wanted = |entry: &&Entry| {
        has("all")
            || has(entry.spec.name)
            || (has("core") && entry.spec.listed)
            || (has(coding::WORD) && coding::arguments(entry.spec.name).is_some())
    };
    Ok(all().iter().filter(wanted).collect())
}

/// How to call the tools that `text` names and that a client with only `listed` cannot see.
pub fn how_to_reach(text: &str, listed: &[&Entry]) -> Option<String> {
    let is_listed = |name: &str| listed.iter().any(|entry| entry.spec.name == name);
    let words: Vec<&str> = text.split(|it: char| !it.is_alphanumeric() && it != '_').collect();
    // A name that is also a plain word counts only where it is written as code.
    let is_named = |name: &str| {
        if name.contains('_') { words.contains(&name) } else { text.contains(&format!("`{name}`")) }
    };
    let names = all().iter().map(|entry| entry.spec.name);
    let hidden: Vec<&str> = names.filter(|name| !is_listed(name) && is_named(name)).collect();
    let route =
        if is_listed("m3_call") { "m3_call" } else { "`moorline call TOOL JSON` in a shell" };
    (!hidden.is_empty()).then(|| format!("Call {} through {route}.", hidden.join(", ")))
}
