//! A link as the command line and the console show it.

use moorline_memory::domains;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Provided, Side, Standing, State, Subscribed, Terms};

/// A link from either side.
#[derive(Serialize)]
pub struct Overview {
    link_id: String,
    side: Side,
    state: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    remote_org: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
    #[serde(flatten)]
    terms: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    invite: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

impl Overview {
    /// The same, with the invite that has just been made.
    pub fn with_invite(self, invite: String) -> Self {
        Self { invite: Some(invite), ..self }
    }

    fn new(link_id: String, side: Side, remote_org: Option<String>, standing: &Standing) -> Self {
        let (state, terms) = (standing.state, spelled_out(&standing.terms));
        Self { link_id, side, state, remote_org, url: None, terms, invite: None, warnings: vec![] }
    }
}

impl From<Provided> for Overview {
    fn from(link: Provided) -> Self {
        Self::new(link.link_id, Side::Provider, link.reader, &link.standing)
    }
}

impl From<Subscribed> for Overview {
    fn from(link: Subscribed) -> Self {
        let view = Self::new(link.link_id, Side::Reader, Some(link.provider), &link.standing);
        Self {
            url: link.url,
            warnings: Vec::from_iter(link.unreachable.map(|it| it.detail)),
            ..view
        }
    }
}

/// Terms with their domains as people write them.
pub fn spelled_out(terms: &Terms) -> Value {
    let mut shown = json!(terms);
    shown["domains"] = terms.domains.iter().map(|it| domains::label(it, &terms.domains)).collect();
    shown
}
