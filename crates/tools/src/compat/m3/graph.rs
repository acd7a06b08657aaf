//! `memory_link` and `memory_graph`. Under a login the links are on the server and the notes here,
//! so these call the tools of links, which know their own way.

use moorline_memory::notes::{Note, Status};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::record::{column, is_hidden_from, m3_type};
use crate::arguments::{Count, Name};
use crate::results::Success;
use crate::{Call, Code, Error, Result, Spec, Tool};

/// Link two notes with M3's arguments. Prefer link_entities.
#[derive(Deserialize, JsonSchema)]
pub(super) struct MemoryLink {
    /// A note's id
    from_id: Name,
    /// Another's
    to_id: Name,
    /// Default related
    relationship_type: Option<Name>,
}

#[derive(Serialize)]
pub(super) struct Linked {
    status: Success,
    #[serde(flatten)]
    edge: Edge,
}

#[derive(Serialize)]
pub(in crate::compat) struct Edge {
    from_id: String,
    to_id: String,
    relationship_type: String,
}

/// Links two notes, which must exist.
pub(in crate::compat) fn link(call: &Call, from: &str, to: &str, relation: &str) -> Result<Edge> {
    let memory = call.memory()?;
    let (from, to) = (memory.notes().get(from)?, memory.notes().get(to)?);
    let arguments =
        json!({ "source_uri": from.uri(), "target_uri": to.uri(), "relation_type": relation });
    call.execute("link_entities", arguments, false)?;
    Ok(Edge { from_id: from.id, to_id: to.id, relationship_type: relation.to_owned() })
}

impl Tool for MemoryLink {
    const SPEC: Spec = Spec::writes("memory_link");
    type Output = Linked;

    fn run(self, call: &Call) -> Result<Linked> {
        let relation = self.relationship_type.as_deref().unwrap_or("related");
        Ok(Linked { status: Success::Ok, edge: link(call, &self.from_id, &self.to_id, relation)? })
    }
}

/// The active notes that are linked to one, with M3's arguments. Prefer get_related_entities.
#[derive(Deserialize, JsonSchema)]
pub(super) struct MemoryGraph {
    /// The note's id
    memory_id: Name,
    /// Steps to follow, up to 3
    #[serde(default)]
    depth: Count<1, 3>,
    /// Not needed: results are always records
    #[serde(rename = "as_records")]
    _as_records: Option<bool>,
}

#[derive(Serialize)]
pub(super) struct Graph {
    count: usize,
    items: Vec<Node>,
    edges: Vec<Edge>,
    root_id: String,
    depth: usize,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    degraded: Vec<String>,
}

#[derive(Serialize)]
struct Node {
    id: String,
    title: String,
    #[serde(rename = "type")]
    m3_type: String,
    hop: u32,
}

/// The answer of `get_related_entities`, which a team's server may have given.
#[derive(Deserialize)]
struct Related {
    relations: Vec<Relation>,
    #[serde(default)]
    truncated: bool,
    #[serde(default)]
    degraded: Vec<String>,
}

#[derive(Deserialize)]
struct Relation {
    source: String,
    target: String,
    #[serde(rename = "type")]
    relation: String,
    depth: u32,
}

impl Tool for MemoryGraph {
    const SPEC: Spec = Spec::reads("memory_graph");
    type Output = Graph;

    fn run(self, call: &Call) -> Result<Graph> {
        let memory = call.memory()?;
        let root = memory.notes().get(&self.memory_id)?;
        let related = call.execute(
            "get_related_entities",
            json!({ "uri": root.uri(), "depth": self.depth }),
            false,
        )?;
        let Related { relations, truncated, degraded } = Related::deserialize(related)
            .map_err(|error| Error::new(Code::Internal, error.to_string()))?;
        let item = |note: &Note, hop| Node {
            id: note.id.clone(),
            title: note.text.title.clone(),
            m3_type: m3_type(note),
            hop,
        };
        // As in M3, a walk stays with the person and the agent of its root.
        let is_in_sight = |note: &Note| {
            note.status == Status::Active
                && (root.origin.user_id.is_none() || root.origin.user_id == note.origin.user_id)
                && !is_hidden_from(note, column(&root, "agent_id"))
        };
        let (mut items, mut edges) = (vec![item(&root, 0)], Vec::new());
        // Nearest first, so a link that touches no note so far hangs on one that was left out.
        for Relation { source, target, relation, depth } in relations {
            let (Some(from), Some(to)) =
                (source.strip_prefix("note://"), target.strip_prefix("note://"))
            else {
                continue;
            };
            let unmet: Vec<_> =
                [from, to].into_iter().filter(|id| items.iter().all(|it| it.id != *id)).collect();
            match unmet[..] {
                [] => {}
                [id] => match memory.notes().get(id) {
                    Ok(note) if is_in_sight(&note) => items.push(item(&note, depth)),
                    Err(error) if error.code != Code::NotFound => return Err(error),
                    _ => continue,
                },
                _ => continue,
            }
            edges.push(Edge {
                from_id: from.to_owned(),
                to_id: to.to_owned(),
                relationship_type: relation,
            });
        }
        Ok(Graph {
            count: items.len(),
            items,
            edges,
            root_id: root.id,
            depth: self.depth.0,
            truncated,
            degraded,
        })
    }
}
