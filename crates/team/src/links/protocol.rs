//! Version 1 of the server-to-server protocol, which `docs/partner-links.md` describes.

use moorline_store::Time;
use moorline_store::partners::{Standing, State};
use serde::{Deserialize, Serialize};

/// Where a provider listens. A change that an older peer could misread gets another path.
pub const PATH: &str = "/partner/v1";
/// The most hits of one search.
pub const MOST_HITS: usize = 50;

/// What a reader sends, with its secret as the bearer token.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Request {
    /// The provider's organisation.
    pub org: String,
    /// The link.
    pub link_id: String,
    #[serde(flatten)]
    pub(super) action: Action,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub(super) enum Action {
    /// Spends the invite, agrees to the terms, and names the secret of all later requests.
    Redeem {
        reader: String,
        secret: String,
    },
    Status,
    Accept {
        version: u32,
    },
    Suspend,
    Resume,
    Revoke,
    Search {
        sentence: String,
        top_n: usize,
        domain: Option<String>,
    },
    Content {
        event_id: String,
        offset: usize,
    },
}

/// What either side can do to a link.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// The provider accepts the reader; the reader, amended terms.
    Accept,
    /// Pauses it.
    Suspend,
    /// Lifts one's own suspension.
    Resume,
    /// Ends it for good.
    Revoke,
}

/// What a provider answers.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "reply", rename_all = "snake_case")]
pub enum Reply {
    /// To everything but a read.
    Standing(Standing),
    /// To a search.
    Hits {
        /// Nearest first.
        hits: Vec<Hit>,
        /// Whether the search was less than complete.
        #[serde(default)]
        degraded: bool,
    },
    /// To a request for content.
    Content(Content),
    /// To anything that the link does not allow.
    Refused(Refusal),
}

/// A note or an entry that matched.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Hit {
    /// Its id.
    pub event_id: String,
    /// Its project or namespace.
    pub domain: String,
    /// Its title and the passage that matched.
    pub summary: String,
    /// When it was last written.
    pub timestamp: Time,
    /// One less its score.
    pub distance: f64,
}

/// A page of a note or an entry.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Content {
    /// `false` alike for what is missing and what is not shared.
    pub found: bool,
    /// A note's title.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<String>,
    /// Where the next page starts, in characters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<usize>,
}

/// Why a link gave nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "`hint` says what each means")]
pub enum Reason {
    NoLinks,
    LinkNotFound,
    LinkNotActive,
    LinkExpired,
    ContractVersionTooOld,
    DomainNotShared,
    BudgetExceeded,
    RemoteFailure,
    Busy,
}

impl Reason {
    /// Why a link in this state cannot be read, if it cannot.
    pub fn of(state: State) -> Option<Self> {
        match state {
            State::Active => None,
            State::Amended => Some(Self::ContractVersionTooOld),
            State::Expired => Some(Self::LinkExpired),
            State::Invited | State::Pending | State::Suspended | State::Revoked => {
                Some(Self::LinkNotActive)
            }
        }
    }

    /// The next step.
    pub fn hint(self) -> &'static str {
        match self {
            Self::NoLinks => {
                "A person must redeem a partner's invite. `search_memory` reads your own."
            }
            Self::LinkNotFound => "`list_partner_links` gives each `link_id`.",
            Self::LinkNotActive => {
                "Do not retry: a person must accept, resume or replace the link."
            }
            Self::LinkExpired => "Do not retry: the partner must amend the link or invite again.",
            Self::ContractVersionTooOld => {
                "A person must agree again, with `moorline link accept`."
            }
            Self::DomainNotShared => "Leave `domain` out, or take one from `list_partner_links`.",
            Self::BudgetExceeded => "The budget starts again at midnight UTC.",
            Self::RemoteFailure => "Try again later. Your own memory is not affected.",
            Self::Busy => "Nothing was run. Try again, one link call at a time.",
        }
    }
}

/// A reason, with its particulars.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Refusal {
    /// What programs go by.
    pub reason: Reason,
    /// What people read.
    pub detail: String,
}

impl Refusal {
    pub(super) fn new(reason: Reason, detail: impl Into<String>) -> Self {
        Self { reason, detail: detail.into() }
    }

    /// The same for an unknown organisation, an unknown link and a wrong secret.
    pub fn unknown_link() -> Self {
        Self::new(Reason::LinkNotFound, "the provider has no such link, or its invite is spent")
    }

    /// Why a link in this state cannot be read, if it cannot.
    pub(super) fn of(state: State) -> Option<Self> {
        let detail = match state {
            State::Active => return None,
            State::Invited | State::Pending => "the link is pending: the provider has not accepted",
            State::Amended => "the provider has changed the terms, and the reader has not agreed",
            State::Suspended => "the link is suspended",
            State::Revoked => "the link is revoked",
            State::Expired => "the link or its invite has expired",
        };
        Some(Self::new(Reason::of(state)?, detail))
    }
}
