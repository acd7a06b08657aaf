//! The one path of every call, whatever its route: parse, authorise, gate, run.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::{Map, Value, json};

use super::member::put_first;
use crate::arguments::{self, CallOptions, Reader};
use crate::suggest::nearest;
use crate::tool::{Binder, Handler, Invocation};
use crate::{Call, Code, Effect, Entry, Error, Result, RunsOn, Spec, catalog};

const WITHOUT_NAMESPACE: &str = "Without `namespace` it acts on notes, with M3's arguments. For a namespace's entries, give one.";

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

/// A tool and its arguments, which may go to a team's server, be run here, or both.
#[derive(Clone)]
pub(super) struct Request {
    pub(super) spec: Spec,
    pub(super) fields: Map<String, Value>,
    pub(super) dry_run: bool,
    binder: Binder,
}

impl Request {
    pub(super) fn bind(&self) -> Result<Box<dyn Invocation>> {
        (self.binder)(self.fields.clone())
    }
}

/// A misspelt `namespace` counts, so that the error can suggest the right word.
fn names_a_namespace(arguments: &Value) -> bool {
    let mut given = arguments.as_object().into_iter().flatten().filter(|it| !it.1.is_null());
    given.any(|(name, _)| !nearest(name, ["namespace"]).is_empty())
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
        let (named, arguments) = (catalog::find(tool)?, arguments::unwrap_json(arguments));
        let other = named.without_namespace.as_deref().filter(|_| !names_a_namespace(&arguments));
        let entry = other.unwrap_or(named);
        let Handler::Tool(binder) = entry.handler else {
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
        let (fields, options) = self.parse(entry, arguments).map_err(|error| match other {
            Some(_) if error.code == Code::InvalidArgs => error.with_hint(WITHOUT_NAMESPACE),
            _ => error,
        })?;
        let call = self.with_options(&options)?;
        let request = Request { spec, fields, dry_run, binder };
        let login = if matches!(spec.runs_on, RunsOn::Machine) { None } else { call.login()? };
        match login {
            Some(login) => call.run_logged_in(&login, &request),
            None => call.run_here(&request),
        }
    }

    pub(super) fn run_here(&self, request: &Request) -> Result<Value> {
        let (spec, invocation) = (request.spec, request.bind()?);
        self.authorise(&spec)?;
        self.pass_gate(&spec)?;
        if spec.effect == Effect::Reads && !request.dry_run && self.names_unmade_store() {
            let empty = Self(self.0.clone().on_store(self.service.empty_store()).pinned());
            let mut result = empty.run(&spec, invocation, false)?;
            let unmade = self.store_location();
            result["warnings"] = json!([format!("There is no store at {unmade} yet.")]);
            return Ok(result);
        }
        self.run(&spec, invocation, request.dry_run)
    }

    fn parse(&self, entry: &Entry, arguments: Value) -> Result<(Map<String, Value>, CallOptions)> {
        let fields = &entry.signature().fields;
        let reader = Reader { local: self.caller.is_local() };
        let mut own = reader.arguments(fields, arguments)?;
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
            let mut result = invocation.run(self)?;
            // A client reads a hook's answer, and expects no other key in it.
            if result.get("hookSpecificOutput").is_none() {
                put_first(&mut result, "warnings", self.note_file_warnings());
            }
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

    fn names_unmade_store(&self) -> bool {
        *self.store_location() != self.service.options.store && !self.store_location().exists()
    }
}

fn crashed(spec: &Spec) -> Error {
    Error::new(Code::Internal, format!("`{}` crashed; the server's log has the cause", spec.name))
}
