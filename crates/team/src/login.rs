//! A member's client of its team's server.

use std::time::{Duration, Instant};

use moorline_memory::notes::team::{Changes, Delivery, Position, TeamServer};
use moorline_memory::notes::{Note, Remembered};
use moorline_memory::paging::Page;
use moorline_memory::tasks::{OPEN, Task};
use moorline_memory::{Code, Error, Result};
use moorline_store::Deadline;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::client::Post;
use crate::{Address, Token};

/// Where a server tells what it knows of the caller's token.
pub const TOKEN_PATH: &str = "/v1/token";
/// Where a mirror catches up.
pub const CHANGES_PATH: &str = "/v1/notes/changes";
/// Where a member's new note goes.
pub const ADD_PATH: &str = "/v1/notes/add";
/// Where a note's next state goes.
pub const REVISE_PATH: &str = "/v1/notes/revise";

const PULL_LIMIT: Duration = Duration::from_secs(5);
/// The start of a session waits for the open tasks.
const AGENDA_LIMIT: Duration = Duration::from_secs(1);
const WRITE_LIMIT: Duration = Duration::from_secs(15);
const TOOL_LIMIT: Duration = Duration::from_mins(2);
const MOST_REPLY_BYTES: u64 = 256 << 20;
/// A failure that took this long is not tried again for [`REST`] where the mirror can serve.
const SLOW_FAILURE: Duration = Duration::from_secs(2);
const REST: Duration = Duration::from_secs(10);

/// A process works in one project, and so with one server.
static LAST_SLOW_FAILURE: Mutex<Option<Instant>> = Mutex::new(None);

/// A project's place on a team's server.
#[derive(Clone, Serialize, Deserialize)]
pub struct Login {
    /// The server.
    pub url: String,
    /// The member's token.
    pub token: String,
    /// The project's name or origin there.
    pub project: String,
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

impl Login {
    /// What the server knows of the token.
    pub fn identify(&self, deadline: &Deadline) -> Result<Token> {
        self.post(TOKEN_PATH, &json!({}), deadline.cap(PULL_LIMIT))
    }

    /// Runs a tool on the server, whose gate and roles decide.
    pub fn call(
        &self,
        tool: &str,
        args: &Value,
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

    fn post<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &impl Serialize,
        time_limit: Duration,
    ) -> Result<T> {
        let address = &Address::parse(&self.url)?;
        let project: String =
            url::form_urlencoded::byte_serialize(self.project.as_bytes()).collect();
        let (path, bearer) = (&format!("{path}?project={project}"), &self.token);
        let request =
            Post { address, path, bearer, time_limit, most_reply_bytes: MOST_REPLY_BYTES };
        let (status, reply) = request.send(body).map_err(|cause| self.away(&cause))?;
        if status == 200 {
            let unreadable = |error| self.away(&format!("its reply is not understood: {error}"));
            return serde_json::from_slice(&reply).map_err(unreadable);
        }
        Err(match (status, serde_json::from_slice(&reply)) {
            (401, _) => Error::new(Code::Forbidden, format!("{address} refuses the token: it is wrong, expired or revoked"))
                .with_hint("Run `moorline login` with a new token, or `moorline logout`."),
            (429 | 503, Ok(Failure { message, .. })) => self.away(&message),
            (_, Ok(Failure { error: Code::DestructiveGated, message, .. })) => {
                Error::new(Code::DestructiveGated, message).with_hint(
                    "A person must run `moorline config set mcp.allow_destructive true` on the team's server.",
                )
            }
            (_, Ok(Failure { error: code, message, hint })) => Error { code, message, hint },
            (_, Err(_)) => self.away(&format!("it answered HTTP {status}")),
        })
    }

    /// For requests that the mirror or the outbox can stand in for. They leave the caller half of
    /// its time to do that, and do not wait for a silent server on every call.
    fn post_or_fall_back<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &impl Serialize,
        limit: Duration,
        deadline: &Deadline,
    ) -> Result<T> {
        if LAST_SLOW_FAILURE.lock().is_some_and(|at| at.elapsed() < REST) {
            return Err(self.away("it did not answer a moment ago"));
        }
        let started = Instant::now();
        self.post(path, body, deadline.cap(limit * 2) / 2).inspect_err(|error| {
            if error.code == Code::Unavailable && started.elapsed() >= SLOW_FAILURE {
                *LAST_SLOW_FAILURE.lock() = Some(Instant::now());
            }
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
    fn changes(&self, since: &Position, deadline: &Deadline) -> Result<Changes> {
        self.post_or_fall_back(CHANGES_PATH, since, PULL_LIMIT, deadline)
    }

    fn add(&self, delivery: &Delivery, deadline: &Deadline) -> Result<Remembered> {
        self.post_or_fall_back(ADD_PATH, delivery, WRITE_LIMIT, deadline)
    }

    fn revise(&self, next: &Note, deadline: &Deadline) -> Result<Note> {
        self.post(REVISE_PATH, next, deadline.cap(WRITE_LIMIT))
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
