//! Who calls, and by which route.

use moorline_memory::project::Claim;
use moorline_store::Org;
pub use moorline_store::directory::Role;

/// How a call arrived.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Channel {
    /// From this machine's user, who may name its files.
    Local,
    /// From another machine, which must never reach this one's disk.
    Remote {
        /// What the caller says of its project.
        project: Claim,
    },
}

/// The identity behind a call.
#[derive(Debug, Clone)]
pub struct Caller {
    /// The only organisation that it can reach.
    pub org: Org,
    /// What it may do there.
    pub role: Role,
    /// The name that its notes record.
    pub author: Option<String>,
    /// How it arrived.
    pub channel: Channel,
    /// Whether a person has opened the gate for this call alone.
    pub confirmed_destructive: bool,
}

impl Caller {
    /// This machine's user, who is the administrator of every organisation in the store.
    pub fn local(org: Org) -> Self {
        let (role, channel) = (Role::Admin, Channel::Local);
        Self { org, role, author: None, channel, confirmed_destructive: false }
    }

    /// Whether it may name this machine's files.
    pub fn is_local(&self) -> bool {
        self.channel == Channel::Local
    }
}
