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
        "What `tools/list` shows: `core`, `coding`, `all`, or names of tools. Unlisted tools can still be called.";
    REDACT = "redact", Kind::Flag(true),
        "Whether credentials of well-known shapes are masked in notes and chat before they are stored.";
    CHAT_CAPTURE = "chat.capture", Kind::Flag(false),
        "Whether `hook session-end` keeps each Claude Code session's transcript as chat.";
    EPISODES_CAPTURE = "episodes.capture", Kind::Flag(false),
        "Whether the hooks keep episodes from agents' transcripts, on this machine. `setup` asks once.";
    ASK_TO_SAVE = "hooks.ask_to_save", Kind::Flag(true),
        "Whether an agent that was corrected, or won a hard fix, and saved nothing is asked once to save the lesson.";
    INDEX_EXCLUDE = "index.exclude", Kind::List(&[]),
        "Patterns, written as in `.gitignore`, that are never indexed.";
    INDEX_CLIENTS = "index.client_memory", Kind::Flag(true),
        "Whether what Claude Code and Codex remember of the project is searched and checked.";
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
    OIDC_ISSUER = "oidc.issuer", Kind::Text(None),
        "The OpenID provider whose access tokens `serve --http` accepts, spelt as its tokens spell it.";
    OIDC_PUBLIC_URL = "oidc.public_url", Kind::Text(None),
        "Where clients reach this server. Needed with `oidc.issuer`.";
    OIDC_AUDIENCES = "oidc.audiences", Kind::List(&[]),
        "The audiences that mean this server, if not `oidc.public_url` with or without `/mcp`.";
    OIDC_SCOPES = "oidc.scopes", Kind::List(&[]),
        "The scopes that clients should ask the provider for.";
    OIDC_GROUPS_CLAIM = "oidc.groups_claim", Kind::Text(Some("groups")),
        "The claim that lists a person's groups. Dots lead into objects.";
    OIDC_CONSOLE_CLIENT = "oidc.console_client_id", Kind::Text(None),
        "The console's client id at the provider, which lets people sign in there.";
    OIDC_CONSOLE_SECRET = "oidc.console_client_secret", Kind::Secret,
        "That client's secret, unless it is a public client.";
    OIDC_ADMINS = "oidc.orgs.NAME.admins", Kind::List(&[]),
        "An organisation's admins, each `sub:SUBJECT` or `group:NAME`. Takes effect without a restart.";
    OIDC_MEMBERS = "oidc.orgs.NAME.members", Kind::List(&[]), "The same for its members.";
    OIDC_VIEWERS = "oidc.orgs.NAME.viewers", Kind::List(&[]), "The same for its viewers.";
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
