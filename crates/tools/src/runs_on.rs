//! Where a tool runs while its project is logged in to a team's server.

/// A tool's place under a login. Without one, every tool runs on this machine.
#[derive(Debug, Clone, Copy)]
pub enum RunsOn {
    /// Here, with no need of the team.
    Machine,
    /// Here, once the copy of the team's notes has caught up.
    Copy,
    /// The same, but it answers whatever is wrong with the login, and describes that.
    CopyWithStatus,
    /// Wherever its note is kept, whose gate decides.
    Holder,
    /// On the team's server.
    Server,
    /// There, or here if only this machine has its record.
    ServerElseMachine,
    /// In both places, so that what was stored before the login stays in sight.
    Both(Join),
}

/// How the answers of the server and of this machine become one.
#[derive(Debug, Clone, Copy)]
pub enum Join {
    /// Their items are merged in order. If the server fails, this machine's are given.
    List(List),
    /// Their counts are added. If the server fails, this machine does its part and says so.
    Sum,
    /// The same, but if the server fails, nothing is done.
    Whole,
}

/// The list in a tool's answer.
#[derive(Debug, Clone, Copy)]
pub struct List {
    /// Its key.
    pub key: &'static str,
    /// The keys that tell one item from another.
    pub id: &'static [&'static str],
    /// The keys by which its items are sorted, each descending if it begins with `-`.
    pub order: &'static [&'static str],
    /// Whether it continues at a `next_cursor`.
    pub is_paged: bool,
}

impl RunsOn {
    /// In both places, for a tool that answers with one list.
    pub const fn list(
        key: &'static str,
        id: &'static [&'static str],
        order: &'static [&'static str],
    ) -> Self {
        Self::Both(Join::List(List { key, id, order, is_paged: false }))
    }

    /// In both places, for a tool that answers with a page of a list.
    pub const fn pages(
        key: &'static str,
        id: &'static [&'static str],
        order: &'static [&'static str],
    ) -> Self {
        Self::Both(Join::List(List { key, id, order, is_paged: true }))
    }
}
