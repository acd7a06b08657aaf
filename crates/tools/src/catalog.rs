//! Every tool, by domain.

use std::sync::LazyLock;

use moorline_memory::quote;

use crate::{Code, Entry, Error, Result, nearest};

/// Who holds a domain's data while the project is logged in to a team's server.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keeper {
    /// This machine alone.
    Machine,
    /// The server, with a mirror here that is brought up to date before each call.
    Mirror,
    /// The server alone, so calls are forwarded.
    Server,
}

type Domain = (&'static str, Keeper, fn() -> Vec<Entry>);

/// A new family of tools is one row here.
const DOMAINS: &[Domain] = &[
    ("notes", Keeper::Mirror, crate::notes::tools),
    ("anchors", Keeper::Mirror, crate::anchors::tools),
    ("documents", Keeper::Machine, crate::documents::tools),
    ("graph", Keeper::Machine, crate::graph::tools),
    ("links", Keeper::Server, crate::links::tools),
    ("namespaces", Keeper::Server, crate::namespaces::tools),
    ("chat", Keeper::Server, crate::chat::tools),
    ("files", Keeper::Machine, crate::files::tools),
    ("tasks", Keeper::Server, crate::tasks::tools),
    ("partners", Keeper::Server, crate::partners::tools),
    ("privacy", Keeper::Server, crate::privacy::tools),
    ("upkeep", Keeper::Mirror, crate::lint::tools),
    ("diagnostics", Keeper::Mirror, crate::diagnostics::tools),
    ("meta", Keeper::Machine, crate::dispatcher::tools),
];

static CATALOG: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let mut catalog = Vec::new();
    for (domain, keeper, tools) in DOMAINS {
        for mut entry in tools() {
            (entry.domain, entry.keeper) = (domain, *keeper);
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
    DOMAINS.iter().map(|(name, ..)| *name)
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
