//! The tools for links between entities.

use moorline_memory::links::{Link, check_ends, check_uri};
use moorline_memory::notes::{ReadScope, Scope};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::arguments::{Name, Phrase};
use crate::results::Success;
use crate::{Call, Entry, Join, Result, RunsOn, Spec, Tool};

pub(crate) fn tools() -> Vec<Entry> {
    vec![
        Entry::of::<LinkEntities>(),
        Entry::of::<UnlinkEntities>(),
        Entry::of::<GetRelatedEntities>(),
    ]
}

/// Link two entities, such as a note and a ticket. Links show on search hits and do not affect
/// rank. The ends need not exist.
#[derive(Deserialize, JsonSchema)]
struct LinkEntities {
    /// scheme:rest, such as note://ID or file://src/cart.py
    source_uri: Phrase,
    /// scheme:rest
    target_uri: Phrase,
    /// Free text, such as fixes
    relation_type: Name,
    /// Default project
    scope: Option<Scope>,
}

#[derive(Serialize)]
struct Linked {
    status: Success,
    action: &'static str,
    relation: Link,
    scope: Scope,
}

impl Tool for LinkEntities {
    const SPEC: Spec = Spec::writes("link_entities").runs_on(RunsOn::Server);
    type Output = Linked;

    fn check(&self, _: &Call) -> Result<()> {
        check_uri("source_uri", &self.source_uri)?;
        check_uri("target_uri", &self.target_uri)?;
        check_ends(&self.source_uri, &self.target_uri, &self.relation_type)
    }

    fn run(self, call: &Call) -> Result<Linked> {
        let scope = self.scope.unwrap_or(Scope::Project);
        let relation = call.memory()?.links().add(
            &self.source_uri,
            &self.target_uri,
            &self.relation_type,
            scope,
        )?;
        Ok(Linked { status: Success::Ok, action: "linked", relation, scope })
    }
}

/// Remove the links from one entity to another. The entities themselves are untouched.
#[derive(Deserialize, JsonSchema)]
struct UnlinkEntities {
    /// Where the link starts
    source_uri: Phrase,
    /// Where it ends
    target_uri: Phrase,
    /// Only links of this type
    relation_type: Option<Name>,
    /// Default project
    scope: Option<Scope>,
}

#[derive(Serialize)]
struct Unlinked {
    status: Success,
    action: &'static str,
    changed: bool,
    scope: Scope,
}

impl Tool for UnlinkEntities {
    const SPEC: Spec = Spec::writes("unlink_entities").runs_on(RunsOn::Both(Join::Sum));
    type Output = Unlinked;

    fn run(self, call: &Call) -> Result<Unlinked> {
        let scope = self.scope.unwrap_or(Scope::Project);
        let ends = (&*self.source_uri, &*self.target_uri);
        let changed = call.memory()?.links().remove(ends, self.relation_type.as_deref(), scope)?;
        Ok(Unlinked { status: Success::Ok, action: "unlinked", changed, scope })
    }
}

/// The links around an entity, in either direction, nearest first. For calls between functions
/// use tmf_fragment.
#[derive(Deserialize, JsonSchema)]
struct GetRelatedEntities {
    /// scheme:rest, such as note://ID
    uri: Phrase,
    /// Only links of this type
    relation_type: Option<Name>,
    /// Default hybrid: project and global
    scope: Option<ReadScope>,
    /// Steps to follow; default 1
    #[schemars(range(min = 1, max = 3))]
    depth: Option<u32>,
}

#[derive(Serialize)]
struct Related {
    status: Success,
    uri: String,
    relations: Vec<Reached>,
    scope: ReadScope,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
}

#[derive(Serialize)]
struct Reached {
    #[serde(flatten)]
    link: Link,
    depth: u32,
}

impl Tool for GetRelatedEntities {
    const SPEC: Spec = Spec::reads("get_related_entities").runs_on(RunsOn::list(
        "relations",
        &["source", "target", "type"],
        &["depth"],
    ));
    type Output = Related;

    fn check(&self, _: &Call) -> Result<()> {
        check_uri("uri", &self.uri)
    }

    fn run(self, call: &Call) -> Result<Related> {
        let (scope, depth) = (self.scope.unwrap_or(ReadScope::Hybrid), self.depth.unwrap_or(1));
        let related = call.memory()?.links().related(
            &self.uri,
            self.relation_type.as_deref(),
            scope,
            depth,
        )?;
        let relations =
            related.links.into_iter().map(|(link, depth)| Reached { link, depth }).collect();
        let (status, truncated) = (Success::Ok, related.truncated);
        Ok(Related { status, uri: self.uri.into(), relations, scope, truncated })
    }
}
