//! A member's client of its team's server.

use std::time::Duration;

use moorline_memory::notes::Note;
use moorline_memory::notes::team::{
    Changes, Delivery, Erasures, JournalPage, Offer, Position, Receipt, Revision, TeamServer,
    Unerased,
};
use moorline_memory::paging::Page;
use moorline_memory::project::Identity;
use moorline_memory::tasks::{OPEN, Task};
use moorline_memory::{Code, Error, Result};
use moorline_store::Deadline;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::client::Post;
use crate::{Address, Role, Token};

/// Where a server tells what it knows of the caller's token.
pub const TOKEN_PATH: &str = "/v1/token";
/// Where a copy catches up.
pub const CHANGES_PATH: &str = "/v1/notes/changes";
/// Where a member's new note goes.
pub const ADD_PATH: &str = "/v1/notes/add";
/// Where a note's next state goes.
pub const REVISE_PATH: &str = "/v1/notes/revise";
/// Where a member repeats erasures.
pub const ERASURES_PATH: &str = "/v1/notes/erasures";
/// Where a member follows the changes to anything but notes.
pub const JOURNAL_PATH: &str = "/v1/journal/changes";
/// Where it sends those back.
pub const REFILL_PATH: &str = "/v1/journal/refill";
/// What a server says of a token that was revoked. Any other that it refuses can be renewed.
pub const REVOKED: &str = "the token has been revoked";

/// How long the server may be silent. The start of a session waits for the open tasks.
const AGENDA_LIMIT: Duration = Duration::from_secs(1);
const PULL_LIMIT: Duration = Duration::from_secs(3);
const QUEUED_WRITE_LIMIT: Duration = Duration::from_secs(5);
const WRITE_LIMIT: Duration = Duration::from_secs(15);
const TOOL_LIMIT: Duration = Duration::from_mins(2);
/// How much longer a large request or reply may be on its way.
const TRANSFER_LIMIT: Duration = Duration::from_secs(20);
const MOST_REPLY_BYTES: u64 = 256 << 20;

/// A project's place on a team's server.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Login {
    /// The server.
    pub url: String,
    /// The member's token.
    pub token: String,
    /// The project's name or origin there.
    pub project: String,
    /// Whether `project` is only the checkout's origin or folder, and no person's choice.
    #[serde(default)]
    pub is_derived: bool,
    /// Whether the repository was begun on this machine, and is no clone.
    #[serde(default)]
    pub is_original: bool,
    /// The checkout's remote and history, by which the server tells its project from a namesake.
    #[serde(skip)]
    pub repository: Identity,
    /// The token's organisation, if it has been asked for.
    pub org: Option<String>,
    /// The token's name, if it has been asked for.
    pub author: Option<String>,
}

/// A failure as a tool or as the dispatcher words it.
#[derive(Deserialize)]
struct Failure {
    error: Code,
    #[serde(alias = "detail")]
    message: String,
    hint: String,
}

/// Why a request failed.
enum Refusal {
    /// The token has expired, or the server was restored or made anew since it was created.
    Lapsed(Error),
    Other(Error),
}

impl Refusal {
    fn error(self) -> Error {
        let (Self::Lapsed(error) | Self::Other(error)) = self;
        error
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl Login {
    /// What the server knows of the token.
    pub fn identify(&self, deadline: &Deadline) -> Result<Token> {
        self.post(TOKEN_PATH, &json!({}), deadline.cap(WRITE_LIMIT))
    }

    /// The token's role, or `unavailable` while a write would wait in the outbox.
    pub fn role(&self, deadline: &Deadline) -> Result<Role> {
        self.post_or_fall_back(TOKEN_PATH, &json!({}), PULL_LIMIT, deadline)
            .map(|it: Token| it.role)
    }

    /// Runs a tool on the server, whose gate and roles decide.
    pub fn call(
        &self,
        tool: &str,
        args: &Map<String, Value>,
        dry_run: bool,
        deadline: &Deadline,
    ) -> Result<Value> {
        #[derive(Deserialize)]
        struct Envelope {
            result: Value,
        }

        let limit = deadline.remaining().unwrap_or(TOOL_LIMIT);
        let call = json!({ "tool": tool, "args": args, "dry_run": dry_run, "timeout": limit.as_secs_f64() });
        self.post("/v1/tools/m3_call", &call, limit).map(|envelope: Envelope| envelope.result)
    }

    /// A request that nothing can stand in for.
    pub(crate) fn post<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &impl Serialize,
        time_limit: Duration,
    ) -> Result<T> {
        self.request(path, body, time_limit, Some(time_limit)).map_err(Refusal::error)
    }

    fn request<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &impl Serialize,
        silence_limit: Duration,
        time_left: Option<Duration>,
    ) -> Result<T, Refusal> {
        let time_limit =
            time_left.unwrap_or(Duration::MAX).min(silence_limit.saturating_add(TRANSFER_LIMIT));
        let address = &Address::parse(&self.url)?;
        let query = url::form_urlencoded::Serializer::new(String::new())
            .append_pair("project", &self.project)
            .extend_pairs(self.is_derived.then_some(("derived", "true")))
            .extend_pairs(self.is_original.then_some(("original", "true")))
            .extend_pairs(self.repository.origins.iter().map(|it| ("origin", it)))
            .extend_pairs(self.repository.first_commits.iter().map(|it| ("first_commit", it)))
            .finish();
        let (path, bearer) = (&format!("{path}?{query}"), &self.token);
        let request = Post {
            address,
            path,
            bearer,
            time_limit,
            silence_limit,
            most_reply_bytes: MOST_REPLY_BYTES,
        };
        let (status, reply) = request.send(body).map_err(|cause| self.away(&cause))?;
        if status == 200 {
            let unreadable = |error| self.away(&format!("its reply is not understood: {error}"));
            return Ok(serde_json::from_slice(&reply).map_err(unreadable)?);
        }
        Err(Refusal::Other(match (status, serde_json::from_slice(&reply)) {
            (401, Ok(Failure { message, .. })) if message == REVOKED => {
                Error::new(Code::Forbidden, format!("{address} refuses the token: it was revoked"))
                    .with_hint("Run `moorline login` with a new token, or `moorline logout` to work alone.")
            }
            (401, _) => {
                let message = format!(
                    "{address} refuses the token, which has expired or is unknown there; renew it \
                     with `moorline login {address}`"
                );
                let hint = "`moorline token create` on the server makes a new one.";
                return Err(Refusal::Lapsed(Error::new(Code::Forbidden, message).with_hint(hint)));
            }
            (429 | 503, Ok(Failure { message, .. })) => self.away(&message),
            (_, Ok(Failure { error: Code::DestructiveGated, message, .. })) => {
                Error::new(Code::DestructiveGated, message).with_hint(
                    "A person must run `moorline config set mcp.allow_destructive true` on the team's server.",
                )
            }
            (_, Ok(Failure { error: code, message, hint })) => Error { code, message, hint },
            // A proxy's limit, which this request will never pass.
            (413, Err(_)) => Error::new(Code::LimitExceeded, format!("it is too large for {address}")),
            (_, Err(_)) => self.away(&format!("it answered HTTP {status}")),
        }))
    }

    /// For requests that the copy or the outbox can stand in for. They leave the caller half of
    /// its time to do that, and a token that wants renewing is no more than a server that is away.
    fn post_or_fall_back<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &impl Serialize,
        silence_limit: Duration,
        deadline: &Deadline,
    ) -> Result<T> {
        let half = deadline.remaining().map(|left| left / 2);
        self.request(path, body, silence_limit, half).map_err(|refusal| match refusal {
            Refusal::Lapsed(error) => Error { code: Code::Unavailable, ..error },
            Refusal::Other(error) => error,
        })
    }

    fn away(&self, cause: &str) -> Error {
        if cause.contains("invalid peer certificate") {
            let message = format!("the team's server {} is not trusted ({cause})", self.url);
            return Error::new(Code::Unavailable, message).with_hint(
                "Check its certificate. On Linux, SSL_CERT_FILE names a private authority.",
            );
        }
        Error::new(Code::Unavailable, format!("the team's server {} is away ({cause})", self.url))
            .with_hint(
                "Try again when it is back. Searches of notes, and new notes, work meanwhile.",
            )
    }
}

impl TeamServer for Login {
    fn url(&self) -> &str {
        &self.url
    }

    fn project(&self) -> &str {
        &self.project
    }

    fn is_named(&self) -> bool {
        !self.is_derived
    }

    fn changes(&self, since: &Position, deadline: &Deadline) -> Result<Changes> {
        self.post_or_fall_back(CHANGES_PATH, since, PULL_LIMIT, deadline)
    }

    fn add(&self, delivery: &Delivery, deadline: &Deadline) -> Result<Receipt> {
        self.post_or_fall_back(ADD_PATH, delivery, QUEUED_WRITE_LIMIT, deadline)
    }

    fn revise(&self, revision: &Revision, deadline: &Deadline) -> Result<Note> {
        self.post(REVISE_PATH, revision, deadline.cap(WRITE_LIMIT))
    }

    fn repeat_erasures(&self, erasures: &Erasures, deadline: &Deadline) -> Result<Unerased> {
        self.post_or_fall_back(ERASURES_PATH, erasures, WRITE_LIMIT, deadline)
    }

    fn exchange(&self, offer: &Offer, deadline: &Deadline) -> Result<JournalPage> {
        if offer.changes.is_empty() {
            self.post_or_fall_back(JOURNAL_PATH, offer, PULL_LIMIT, deadline)
        } else {
            self.post_or_fall_back(REFILL_PATH, offer, WRITE_LIMIT, deadline)
        }
    }

    fn open_tasks(&self, limit: usize, deadline: &Deadline) -> Result<Page<Task>> {
        #[derive(Deserialize)]
        struct Listed {
            tasks: Vec<Task>,
            next_cursor: Option<String>,
        }

        let wanted = json!({ "state": OPEN, "limit": limit });
        let Listed { tasks, next_cursor } =
            self.post_or_fall_back("/v1/tools/task_list", &wanted, AGENDA_LIMIT, deadline)?;
        Ok(Page { items: tasks, next_cursor })
    }
}
