//! A partner link, as each of its sides holds it.

use serde::{Deserialize, Serialize};

use crate::Time;

/// A part of an organisation's memory that can be shared.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Domain {
    /// The notes of the project with this name.
    Project(String),
    /// The entries of this namespace.
    Namespace(String),
}

/// What both sides agree to.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Terms {
    /// Counts the amendments, from 1.
    pub version: u32,
    /// What may be read.
    pub domains: Vec<Domain>,
    /// If there are any, only what has one of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// When the link ends.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Time>,
    /// The most reads in one UTC day.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub budget: Option<u32>,
}

/// One of a link's two organisations.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    /// The one that is read.
    Provider,
    /// The one that reads.
    Reader,
}

/// Where a link is in its life.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// Its invite has not been redeemed.
    Invited,
    /// The provider has not accepted the reader.
    Pending,
    /// It can be read.
    Active,
    /// The reader has not agreed to its latest terms.
    Amended,
    /// A side has paused it.
    Suspended,
    /// A side has ended it for good.
    Revoked,
    /// Its time is over.
    Expired,
}

/// What both sides may know of a link.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Standing {
    /// Where it is in its life.
    pub state: State,
    /// Its latest terms.
    pub terms: Terms,
}

/// A link as its provider holds it. This copy alone decides what may be read.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    /// The same on both sides.
    pub id: String,
    /// Its latest terms.
    pub terms: Terms,
    /// The digest of the invite's secret, and after redemption of the reader's.
    pub secret_digest: String,
    /// When an unredeemed invite lapses.
    pub invite_expires_at: Time,
    /// What the reader calls itself.
    pub reader: Option<String>,
    /// The version of the terms that the reader last agreed to.
    pub agreed_version: u32,
    /// Whether the provider has accepted the reader.
    pub accepted: bool,
    /// Each side lifts only its own suspension.
    pub suspended_by: Vec<Side>,
    /// Whether it has been ended.
    pub revoked: bool,
    /// The latest day with a read, counted from the epoch, and that day's reads.
    pub spent: (i64, u32),
}

/// A link as its reader holds it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Subscription {
    /// The same on both sides.
    pub id: String,
    /// The provider's organisation.
    pub provider: String,
    /// The provider's server, unless it is in this store.
    pub url: Option<String>,
    /// Proves to the provider who asks.
    pub secret: String,
    /// What the provider last said.
    pub standing: Standing,
}

/// One line of a provider's audit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct AuditEvent {
    /// When.
    pub at: Time,
    /// Which link.
    pub link_id: String,
    /// Who acted.
    pub by: Side,
    /// What it did.
    pub action: String,
    /// The sentence or the id that was asked for, or the terms that were offered.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub asked: Option<String>,
    /// The ids that were returned.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub returned: Vec<String>,
    /// Why nothing was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refused: Option<String>,
}
