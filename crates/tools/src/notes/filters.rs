//! Arguments that several note tools share.

use moorline_memory::notes::{self, NoteFilter};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::arguments::{Labels, Moment};
use crate::{Error, Result};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Filters {
    /// Any of these tiers
    #[schemars(length(min = 1))]
    tier_filter: Option<Vec<notes::Tier>>,
    /// All of these tags
    #[serde(default)]
    tags: Labels,
    /// Any of these kinds
    #[serde(default)]
    kinds: Vec<notes::Kind>,
    /// Updated from
    since: Option<Moment>,
    /// Updated up to
    until: Option<Moment>,
    /// As believed at this time
    as_of: Option<Moment>,
}

impl Filters {
    pub(super) fn check(&self) -> Result<()> {
        match (self.since, self.until) {
            (Some(Moment(since)), Some(Moment(until))) if since.start > until.end => {
                Err(Error::invalid(format!(
                    "`since` {} is later than `until` {}",
                    since.start, until.end
                )))
            }
            _ => Ok(()),
        }
    }

    /// Commits are the project's, and have only a time.
    pub(super) fn check_for_commits(&self, scope: notes::ReadScope) -> Result<()> {
        let given = [
            ("`tier_filter`", self.tier_filter.is_some()),
            ("`tags`", !self.tags.is_empty()),
            ("`kinds`", !self.kinds.is_empty()),
            ("`scope` \"global\"", scope == notes::ReadScope::Global),
        ];
        given.iter().find(|it| it.1).map_or(Ok(()), |(argument, _)| {
            Err(Error::invalid(format!("{argument} is for notes, and does not apply to history")))
        })
    }

    pub(super) fn into_filter(self) -> NoteFilter {
        NoteFilter {
            tiers: self.tier_filter.unwrap_or_default(),
            kinds: self.kinds,
            tags: self.tags.into_strings(),
            since: self.since.map(|since| since.0.start),
            until: self.until.map(|until| until.0.end),
            as_of: self.as_of.map(|as_of| as_of.0.as_of()),
        }
    }
}
