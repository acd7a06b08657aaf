//! `m3_call`: single calls, batches and dry runs, each in an envelope.

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::arguments::{self, CallOptions, LocalPath, Name, RawList, RawObject, Reader, Signature};
use crate::{Call, Code, Error, Reply, Result, catalog};

const MOST_IN_BATCH: usize = 100;
const DEFAULT_SECONDS: f64 = 30.0;

/// Call any tool, listed or not, or a batch. Use m3_index first for names and arguments.
/// Destructive tools are refused until a person runs
/// `moorline config set mcp.allow_destructive true`.
#[derive(Deserialize, JsonSchema)]
pub(super) struct M3Call {
    /// Tool name
    tool: Option<Name>,
    /// Its arguments
    args: Option<RawObject>,
    /// Up to 100 {tool, args}, run in order, each alone
    batch: Option<RawList>,
    /// Check only; write nothing
    dry_run: Option<bool>,
    /// Seconds for each call (30); 0 for none
    timeout: Option<f64>,
    /// Store name from the settings
    store: Option<LocalPath>,
    /// SQLite store file
    database: Option<LocalPath>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Envelope {
    Success {
        ok: bool,
        tool: String,
        result: Value,
    },
    Failure {
        ok: bool,
        error: Code,
        #[serde(skip_serializing_if = "Option::is_none")]
        tool: Option<String>,
        detail: String,
        hint: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        did_you_mean: Option<Vec<&'static str>>,
    },
}

impl Envelope {
    fn failure(tool: Option<&str>, error: Error) -> Self {
        let unknown = tool.filter(|_| error.code == Code::UnknownTool);
        Self::Failure {
            ok: false,
            error: error.code,
            tool: tool.map(|name| name.chars().take(256).collect()),
            detail: error.message,
            hint: error.hint,
            did_you_mean: unknown.map(catalog::similar),
        }
    }

    fn into_reply(self) -> Reply {
        let error = if let Self::Failure { error, .. } = self { Some(error) } else { None };
        Reply { body: json!(self), error }
    }
}

pub(super) fn dispatch(call: &Call, arguments: Value) -> Reply {
    let named = arguments["tool"].as_str().map(str::to_owned);
    let outcome = M3Call::read(call, arguments).and_then(|mut outer| {
        let shared = CallOptions { timeout: None, ..outer.options() };
        let call = call.with_options(&shared)?;
        match outer.batch.take() {
            Some(RawList(items)) => outer.run_batch(&call, items),
            None => Ok(outer.run(&call).into_reply()),
        }
    });
    outcome.unwrap_or_else(|error| Envelope::failure(named.as_deref(), error).into_reply())
}

impl M3Call {
    fn read(call: &Call, arguments: Value) -> Result<Self> {
        static SIGNATURE: LazyLock<Signature> = LazyLock::new(Signature::of::<M3Call>);
        let reader = Reader { local: call.caller.is_local() };
        arguments::deserialize(reader.arguments(&SIGNATURE.fields, arguments)?)
    }

    fn options(&self) -> CallOptions {
        let (store, database) = (self.store.clone(), self.database.clone());
        CallOptions { root: None, store, database, timeout: self.timeout.or(Some(DEFAULT_SECONDS)) }
    }

    fn run(self, call: &Call) -> Envelope {
        let Some(tool) = self.tool.as_deref() else {
            return Envelope::failure(
                None,
                Error::new(Code::MissingTool, "give `tool` or `batch`"),
            );
        };
        let mut options = self.options();
        let arguments = self.args.unwrap_or_default().0;
        // A limit inside `args` is the more specific, and may be the longer.
        if self.timeout.is_none() && !arguments["timeout"].is_null() {
            options.timeout = None;
        }
        let dry_run = self.dry_run.unwrap_or(false);
        match call.with_options(&options).and_then(|call| call.execute(tool, arguments, dry_run)) {
            Ok(result) => Envelope::Success { ok: true, tool: tool.to_owned(), result },
            Err(error) => Envelope::failure(Some(tool), error),
        }
    }

    fn run_batch(&self, call: &Call, items: Value) -> Result<Reply> {
        let Value::Array(items) = items else {
            return Err(Error::new(Code::BadBatch, "`batch` must be a list of calls"));
        };
        let total = items.len();
        if total > MOST_IN_BATCH {
            let message = format!("`batch` has {total} items; the limit is {MOST_IN_BATCH}");
            return Err(Error::new(Code::BatchTooLarge, message));
        }
        let mut envelopes = Vec::new();
        for (position, item) in items.into_iter().enumerate() {
            (call.progress)("Running the batch", position as u64, total as u64);
            let named = item["tool"].as_str().map(str::to_owned);
            envelopes.push(match self.read_item(call, item) {
                Ok(item) => item.run(call),
                Err(error) if error.code == Code::InvalidArgs => {
                    let message = format!("`batch[{position}]`: {error}");
                    Envelope::failure(named.as_deref(), Error::new(Code::BadBatchItem, message))
                }
                Err(error) => Envelope::failure(named.as_deref(), error),
            });
        }
        Ok(Reply { body: json!({ "batch": envelopes }), error: None })
    }

    fn read_item(&self, call: &Call, item: Value) -> Result<Self> {
        let mut item = Self::read(call, item)?;
        if item.tool.is_none() || item.batch.is_some() {
            return Err(Error::invalid("an item names one `tool`"));
        }
        // An item cannot opt out of a dry run of the whole batch.
        item.dry_run = item.dry_run.max(self.dry_run);
        item.timeout = item.timeout.or(self.timeout);
        Ok(item)
    }
}
