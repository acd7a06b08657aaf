//! The one path of every call, whatever its route: parse, authorise, gate, run.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Map, Value, json};

use super::member::Venue;
use crate::arguments::{self, CallOptions, Reader};
use crate::tool::{Handler, Invocation};
use crate::{Call, Code, Effect, Entry, Error, Result, Spec, catalog};

/// How long after its deadline a call may still report how it ended.
const GRACE: Duration = Duration::from_millis(50);

/// The answer to a call.
#[derive(Debug, Clone)]
pub struct Reply {
    /// One JSON object.
    pub body: Value,
    /// The kind of failure, if it is one.
    pub error: Option<Code>,
}

impl From<Result<Value>> for Reply {
    fn from(outcome: Result<Value>) -> Self {
        match outcome {
            Ok(body) => Self { body, error: None },
            Err(Error { code, message, hint }) => Self {
                body: json!({ "status": "error", "error": code, "message": message, "hint": hint }),
                error: Some(code),
            },
        }
    }
}

impl Reply {
    /// The result, or the failure that it tells of.
    pub fn into_result(self) -> Result<Value> {
        let Some(code) = self.error else { return Ok(self.body) };
        let text = |key: &str| self.body[key].as_str().map(str::to_owned);
        let message = text("message").or_else(|| text("detail")).unwrap_or_default();
        Err(Error { code, message, hint: text("hint").unwrap_or_default() })
    }
}

impl Call {
    /// Calls any tool of the catalog.
    pub fn invoke(&self, tool: &str, arguments: Value) -> Reply {
        match catalog::find(tool).map(|entry| entry.handler) {
            Ok(Handler::Dispatcher(dispatch)) => dispatch(self, arguments),
            _ => self.execute(tool, arguments, false).into(),
        }
    }

    /// Calls any tool but the dispatcher. A dry run makes every check and stops before the work.
    pub fn execute(&self, tool: &str, arguments: Value, dry_run: bool) -> Result<Value> {
        let entry = catalog::find(tool)?;
        let Handler::Tool(bind) = entry.handler else {
            return Err(Error::new(
                Code::NotDispatchable,
                format!("`{tool}` cannot be dispatched"),
            ));
        };
        let spec = entry.spec;
        if spec.local_only && !self.caller.is_local() {
            let message =
                format!("`{tool}` reads the server's own disk, so it is not offered here");
            return Err(
                Error::new(Code::Forbidden, message).with_hint("Run it in a local Moorline.")
            );
        }
        let (fields, options) = self.parse(entry, arguments)?;
        let call = self.with_options(&options)?;
        let venue = call.venue(entry, &fields)?;
        match &venue {
            Venue::Server(login) => return call.forward(login, entry, fields, dry_run),
            Venue::Mirror if dry_run => call.check_team_role(&spec, &fields)?,
            Venue::Mirror | Venue::Here => {}
        }
        let invocation = bind(fields)?;
        self.authorise(&spec)?;
        self.pass_gate(&spec)?;
        let work = || match call.deadline.remaining() {
            Some(limit) => call.clone().run_within(limit, spec, invocation, dry_run),
            None => call.run(&spec, invocation, dry_run),
        };
        if matches!(venue, Venue::Mirror) && !dry_run {
            call.on_mirror(entry, work)
        } else {
            work()
        }
    }

    fn parse(&self, entry: &Entry, arguments: Value) -> Result<(Map<String, Value>, CallOptions)> {
        let fields = &entry.signature().fields;
        let hint = entry.spec.hint_without.filter(|(needed, _)| arguments[needed].is_null());
        let reader = Reader { local: self.caller.is_local() };
        let mut own = reader.arguments(fields, arguments).map_err(|error| match hint {
            Some((_, hint)) if error.code == Code::InvalidArgs => error.with_hint(hint),
            _ => error,
        })?;
        let options = fields.iter().filter(|field| field.is_call_option);
        let options = options.filter_map(|field| own.remove_entry(&field.name)).collect();
        Ok((own, arguments::deserialize(options)?))
    }

    pub(super) fn authorise(&self, spec: &Spec) -> Result<()> {
        let (needed, held) = (spec.role(), self.caller.role);
        if held < needed {
            let (name, needed, held) = (spec.name, json!(needed), json!(held));
            let message = format!("`{name}` needs the role {needed}, and this token's is {held}");
            return Err(Error::new(Code::Forbidden, message));
        }
        Ok(())
    }

    fn pass_gate(&self, spec: &Spec) -> Result<()> {
        if spec.effect != Effect::Erases
            || self.caller.confirmed_destructive
            || self.service.gate_is_open(&self.deadline)?
        {
            return Ok(());
        }
        let message =
            format!("`{}` erases for good, and destructive tools are switched off", spec.name);
        Err(Error::new(Code::DestructiveGated, message))
    }

    fn run(&self, spec: &Spec, invocation: Box<dyn Invocation>, dry_run: bool) -> Result<Value> {
        let work = || {
            self.deadline.check()?;
            invocation.check(self)?;
            if dry_run {
                return Ok(json!({ "dry_run": true, "ok": true, "tool": spec.name }));
            }
            let result = invocation.run(self)?;
            let lags = ["degraded", "pending_embeddings"]
                .iter()
                .any(|key| result.get(key).is_some_and(|value| *value != 0));
            if lags || spec.effect != Effect::Reads {
                self.service.leave_chores(self);
            }
            Ok(result)
        };
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(crashed(spec)))
    }

    /// Answers at the deadline even if the work is between two of its checks.
    fn run_within(
        self,
        limit: Duration,
        spec: Spec,
        invocation: Box<dyn Invocation>,
        dry_run: bool,
    ) -> Result<Value> {
        let (sender, outcome) = mpsc::channel();
        std::thread::Builder::new()
            .stack_size(8 << 20)
            .spawn(move || sender.send(self.run(&spec, invocation, dry_run)))
            .map_err(|error| {
                Error::new(Code::Unavailable, format!("no thread to run on: {error}"))
            })?;
        outcome.recv_timeout(limit.saturating_add(GRACE)).unwrap_or_else(|_| {
            let mut message = format!("`{}` did not finish within its time limit", spec.name);
            if spec.effect != Effect::Reads && !dry_run {
                message
                    .push_str("; it is unknown whether its write was stored whole or not at all");
            }
            Err(Error::new(Code::Timeout, message))
        })
    }
}

fn crashed(spec: &Spec) -> Error {
    Error::new(Code::Internal, format!("`{}` crashed; the server's log has the cause", spec.name))
}
