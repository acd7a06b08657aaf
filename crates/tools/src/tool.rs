//! What a tool is.

use std::sync::OnceLock;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::arguments::{self, Signature};
use crate::{Call, Code, Error, Reply, Result, Role, RunsOn};

/// A tool: its arguments are the fields of `Self`, and its description is `Self`'s doc comment.
pub trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    /// Its name and conduct.
    const SPEC: Spec;

    /// Its result, which must serialise as an object.
    type Output: Serialize;

    /// Checks what the arguments' types cannot. A dry run ends here, so this creates nothing.
    fn check(&self, _call: &Call) -> Result<()> {
        Ok(())
    }

    /// Under a login, whether these arguments concern only what this machine holds alone.
    fn is_local(&self, _call: &Call) -> Result<bool> {
        Ok(false)
    }

    /// The most items in its answer, if that is a list that [`RunsOn::Both`] joins.
    fn limit(&self) -> usize {
        usize::MAX
    }

    /// Does the work.
    fn run(self, call: &Call) -> Result<Self::Output>;
}

/// What a tool does to what is stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// Nothing, though it may refresh an index.
    Reads,
    /// Adds or changes, keeping what was there recoverable.
    Writes,
    /// Erases for good.
    Erases,
}

/// A tool's name and conduct.
#[derive(Debug, Clone, Copy)]
pub struct Spec {
    /// What callers call it.
    pub name: &'static str,
    /// What it does to what is stored.
    pub effect: Effect,
    /// Where it runs under a login.
    pub runs_on: RunsOn,
    /// Whether `tools/list` shows it by default.
    pub listed: bool,
    /// Whether a second identical call changes nothing more.
    pub idempotent: bool,
    /// Whether it reaches beyond this installation.
    pub open_world: bool,
    /// Whether it takes `root`, another worktree to read.
    pub rooted: bool,
    /// Whether it is useless without this machine's disk, and so not offered to remote callers.
    pub local_only: bool,
    /// Whether it works better with the embedding model.
    pub uses_model: bool,
    /// Whether its result is `{text}`, which MCP sends as it stands.
    pub plain_text: bool,
}

macro_rules! traits {
    ($($(#[$doc:meta])* $method:ident: $field:ident = $value:expr;)+) => {$(
        $(#[$doc])*
        pub const fn $method(self) -> Self {
            Self { $field: $value, ..self }
        }
    )+};
}

impl Spec {
    /// A tool that only reads.
    pub const fn reads(name: &'static str) -> Self {
        Self {
            name,
            effect: Effect::Reads,
            runs_on: RunsOn::Copy,
            listed: false,
            idempotent: true,
            open_world: false,
            rooted: false,
            local_only: false,
            uses_model: false,
            plain_text: false,
        }
    }

    /// A tool that adds or changes.
    pub const fn writes(name: &'static str) -> Self {
        Self { effect: Effect::Writes, ..Self::reads(name) }
    }

    /// A tool that erases for good, and so stands behind the gate.
    pub const fn erases(name: &'static str) -> Self {
        Self { effect: Effect::Erases, ..Self::reads(name) }
    }

    traits! {
        /// `tools/list` shows it by default.
        listed: listed = true;
        /// Each call has its own effect.
        not_idempotent: idempotent = false;
        /// It reaches beyond this installation.
        open_world: open_world = true;
        /// It takes `root`.
        rooted: rooted = true;
        /// It needs this machine's disk.
        local_only: local_only = true;
        /// It works better with the embedding model.
        uses_model: uses_model = true;
        /// It answers in plain text.
        plain_text: plain_text = true;
    }

    /// Under a login it runs there, and not on the copy of the team's notes.
    pub const fn runs_on(self, runs_on: RunsOn) -> Self {
        Self { runs_on, ..self }
    }

    /// The least role that may call it.
    pub fn role(&self) -> Role {
        match self.effect {
            Effect::Reads => Role::Viewer,
            Effect::Writes => Role::Member,
            Effect::Erases => Role::Admin,
        }
    }
}

/// A tool with its arguments read.
pub(crate) trait Invocation: Send {
    fn check(&self, call: &Call) -> Result<()>;
    fn is_local(&self, call: &Call) -> Result<bool>;
    fn limit(&self) -> usize;
    fn run(self: Box<Self>, call: &Call) -> Result<Value>;
}

impl<T: Tool> Invocation for T {
    fn check(&self, call: &Call) -> Result<()> {
        Tool::check(self, call)
    }

    fn is_local(&self, call: &Call) -> Result<bool> {
        Tool::is_local(self, call)
    }

    fn limit(&self) -> usize {
        Tool::limit(self)
    }

    fn run(self: Box<Self>, call: &Call) -> Result<Value> {
        serde_json::to_value(Tool::run(*self, call)?)
            .map_err(|error| Error::new(Code::Internal, error.to_string()))
    }
}

pub(crate) type Binder = fn(Map<String, Value>) -> Result<Box<dyn Invocation>>;

/// How the call path hands a call to a tool.
#[derive(Clone, Copy)]
pub(crate) enum Handler {
    /// Through parsing, authorising and the gate.
    Tool(Binder),
    /// As it came: the dispatcher sends each of its calls down the path itself.
    Dispatcher(fn(&Call, Value) -> Reply),
}

/// A row of the catalog.
pub struct Entry {
    /// The tool's name and conduct.
    pub spec: Spec,
    /// The family that it belongs to.
    pub domain: &'static str,
    /// The tool that has this name when a call gives no `namespace`.
    pub without_namespace: Option<Box<Entry>>,
    pub(crate) handler: Handler,
    describe: fn() -> Signature,
    /// Built on first use, so that a process pays only for the tools that it touches.
    signature: OnceLock<Signature>,
}

impl Entry {
    pub(crate) fn of<T: Tool>() -> Self {
        let bind: Binder = |fields| Ok(Box::new(arguments::deserialize::<T>(fields)?));
        Self::new::<T>(T::SPEC, Handler::Tool(bind))
    }

    pub(crate) fn new<Arguments: JsonSchema>(spec: Spec, handler: Handler) -> Self {
        let describe = Signature::of::<Arguments>;
        // The catalog fills in the domain.
        Self {
            spec,
            domain: "",
            without_namespace: None,
            handler,
            describe,
            signature: OnceLock::new(),
        }
    }

    /// `T` answers the calls that give no `namespace`.
    pub(crate) fn or_without_namespace<T: Tool>(self) -> Self {
        Self { without_namespace: Some(Box::new(Self::of::<T>())), ..self }
    }

    /// Its description and arguments.
    pub fn signature(&self) -> &Signature {
        self.signature.get_or_init(|| (self.describe)().with_call_options(self.spec.rooted))
    }

    /// Whether it can erase: by itself, or as the dispatcher of a tool that does.
    pub fn may_erase(&self) -> bool {
        self.spec.effect == Effect::Erases || matches!(self.handler, Handler::Dispatcher(_))
    }
}
