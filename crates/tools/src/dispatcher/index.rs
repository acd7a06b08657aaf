//! `m3_index`: the catalog, for an agent to look things up in.

use moorline_memory::quote;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::arguments::{Field, Name, Phrase};
use crate::{Call, Effect, Entry, Error, Result, RunsOn, Spec, Tool, catalog};

/// Find tools for m3_call: note history, chat, files, tasks and more. With `tool`, gives its whole
/// description and schema.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct M3Index {
    /// Only this domain
    pub(crate) domain: Option<Name>,
    /// Words to look for
    pub(crate) query: Option<Phrase>,
    /// One tool, in full
    pub(crate) tool: Option<Name>,
}

#[derive(Serialize, Deserialize)]
pub struct ToolList {
    pub count: usize,
    pub tools: Vec<Row>,
}

#[derive(Serialize, Deserialize)]
pub struct Row {
    pub name: String,
    pub domain: String,
    pub summary: String,
    pub destructive: bool,
    pub args: Vec<Argument>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input_schema: Option<Map<String, Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub without_namespace: Option<Box<Row>>,
}

#[derive(Serialize, Deserialize)]
pub struct Argument {
    pub name: String,
    #[serde(rename = "type")]
    pub type_name: String,
    pub required: bool,
}

impl Tool for M3Index {
    const SPEC: Spec = Spec::reads("m3_index").runs_on(RunsOn::Machine).listed();
    type Output = ToolList;

    fn check(&self, _: &Call) -> Result<()> {
        if let Some(tool) = &self.tool {
            catalog::find(tool).map_err(|error| Error { code: crate::Code::NotFound, ..error })?;
        }
        match &self.domain {
            Some(domain) if !catalog::domains().any(|known| is_in(known, domain)) => {
                let known = catalog::domains().collect::<Vec<_>>().join(", ");
                Err(Error::invalid(format!(
                    "`domain` is {}, but must be one of {known}",
                    quote(domain)
                )))
            }
            _ => Ok(()),
        }
    }

    fn run(self, call: &Call) -> Result<ToolList> {
        let local = call.caller.is_local();
        let tools: Vec<Row> =
            self.entries(call).into_iter().map(|it| row(it, local, self.tool.is_some())).collect();
        Ok(ToolList { count: tools.len(), tools })
    }
}

impl M3Index {
    /// The tools that it asks for, the most relevant first.
    pub(crate) fn entries(&self, call: &Call) -> Vec<&'static Entry> {
        let local = call.caller.is_local();
        let mut entries: Vec<&Entry> = (catalog::all().iter())
            .filter(|entry| local || !entry.spec.local_only)
            .filter(|entry| self.tool.as_deref().is_none_or(|name| entry.spec.name == name))
            .filter(|entry| self.domain.as_deref().is_none_or(|it| is_in(m3_domain(entry, it), it)))
            .collect();
        entries.sort_by_key(|entry| (entry.domain, entry.spec.name));
        if let Some(query) = &self.query {
            entries.retain(|entry| relevance(entry, query) > 0);
            entries.sort_by_cached_key(|entry| std::cmp::Reverse(relevance(entry, query)));
        }
        entries
    }
}

/// M3's own tools are also found in the domains that M3 gives them.
fn m3_domain(entry: &Entry, wanted: &str) -> &'static str {
    match entry.spec.name.split('_').next() {
        _ if entry.domain != "compat" || wanted == "compat" => entry.domain,
        Some("memory") => "notes",
        Some("task") => "tasks",
        Some("files") => "files",
        _ => entry.domain,
    }
}

/// Also answers to M3's names for its domains.
fn is_in(domain: &str, wanted: &str) -> bool {
    match wanted.to_lowercase().as_str() {
        "memory" => matches!(domain, "notes" | "namespaces"),
        "chatlog" | "conversations" => domain == "chat",
        "admin" => domain == "privacy",
        "entity" => domain == "links",
        wanted => domain == wanted,
    }
}

fn relevance(entry: &Entry, query: &str) -> usize {
    let description = entry.signature().description.to_lowercase();
    let query = query.to_lowercase();
    let words = query.split(|letter: char| !letter.is_alphanumeric()).filter(|word| word.len() > 2);
    let stems = words.map(|word| word.strip_suffix('s').unwrap_or(word));
    let score = |stem: &str| {
        3 * usize::from(entry.spec.name.contains(stem))
            + usize::from(entry.domain.contains(stem) || description.contains(stem))
    };
    stems.map(score).sum::<usize>() + 10 * usize::from(entry.spec.name == query)
}

fn row(entry: &'static Entry, local: bool, in_full: bool) -> Row {
    let signature = entry.signature();
    let offered = |field: &Field| local || !field.shape.is_local();
    let args = (signature.fields.iter())
        .filter(|field| offered(field) && (in_full || !field.unlisted))
        .map(|it| Argument {
            name: it.name.clone(),
            type_name: it.shape.type_name().to_owned(),
            required: it.required,
        });
    Row {
        name: entry.spec.name.to_owned(),
        domain: entry.domain.to_owned(),
        summary: signature.summary().to_owned(),
        destructive: entry.spec.effect == Effect::Erases,
        args: args.collect(),
        description: in_full.then(|| signature.description.clone()),
        input_schema: in_full.then(|| signature.schema(offered)),
        without_namespace: (entry.without_namespace.as_deref().filter(|_| in_full))
            .map(|other| Box::new(Row { domain: "compat".to_owned(), ..row(other, local, true) })),
    }
}
