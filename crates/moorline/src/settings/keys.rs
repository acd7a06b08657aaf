//! Every setting, defined once.

/// What a setting holds, with its default.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Kind {
    Flag(bool),
    Text(Option<&'static str>),
    /// Text that is never listed.
    Secret,
    /// A database's URL, which is listed without its password.
    Url,
    List(&'static [&'static str]),
}

#[derive(Debug)]
pub(crate) struct Key {
    /// Dotted. `NAME` stands for any one part.
    pub(crate) name: &'static str,
    pub(crate) kind: Kind,
    pub(crate) about: &'static str,
}

macro_rules! keys {
    ($($constant:ident = $name:literal, $kind:expr, $about:literal;)+) => {
        $(pub(crate) const $constant: Key = Key { name: $name, kind: $kind, about: $about };)+
        pub(crate) const ALL: &[Key] = &[$($constant),+];
    };
}

keys! {
    ALLOW_DESTRUCTIVE = "mcp.allow_destructive", Kind::Flag(false),
        "Whether tools that erase for good may run. Takes effect without a restart.";
    TOOLS_LIST = "tools.list", Kind::List(&["core"]),
        "What `tools/list` shows: `core`, `all`, or names of tools. Unlisted tools can still be called.";
    REDACT = "redact", Kind::Flag(true),
        "Whether credentials of well-known shapes are masked in notes and chat before they are stored.";
    CHAT_CAPTURE = "chat.capture", Kind::Flag(false),
        "Whether `hook session-end` keeps each Claude Code session's transcript as chat.";
    INDEX_EXCLUDE = "index.exclude", Kind::List(&[]),
        "Patterns, written as in `.gitignore`, that are never indexed.";
    INDEX_WATCH = "index.watch", Kind::Flag(true),
        "Whether a server watches the working tree. Answers are the same without, only slower.";
    EMBEDDING_MODEL = "embedding.model", Kind::Text(Some(moorline_embed::DEFAULT_MODEL)),
        "A model's name on the Hugging Face hub, a folder, or its name at `embedding.url`.";
    EMBEDDING_URL = "embedding.url", Kind::Text(None),
        "An OpenAI-compatible endpoint that embeds instead of this process.";
    EMBEDDING_API_KEY = "embedding.api_key", Kind::Secret,
        "The key for `embedding.url`.";
    STORE_URL = "store.url", Kind::Url,
        "A postgres:// URL for the main store, in place of the SQLite file. `MOORLINE_STORE_URL` overrules it.";
    OTHER_STORE_URL = "stores.NAME.url", Kind::Url,
        "The postgres:// URL of a further store.";
    RERANK_MODEL = "rerank.model", Kind::Text(Some(moorline_embed::DEFAULT_RERANKER)),
        "The cross-encoder behind a search's `rerank`: a name on the Hugging Face hub, or a folder.";
    STORE_PATH = "stores.NAME.path", Kind::Text(None),
        "The SQLite file of a further store, which `m3_call` reaches as `store: NAME`.";
    STORE_BACKEND = "stores.NAME.backend", Kind::Text(None),
        "Optional, since a store's `path` or `url` tells: `sqlite` or `postgres`.";
}

impl Key {
    /// The key that a dotted name is an instance of.
    pub(crate) fn find(name: &str) -> Option<&'static Self> {
        ALL.iter().find(|key| {
            key.name.split('.').count() == name.split('.').count()
                && (key.name.split('.').zip(name.split('.')))
                    .all(|(known, given)| known == given || (known == "NAME" && !given.is_empty()))
        })
    }
}
