//! The parts of a [`Memory`], one for each kind of thing that it keeps.

use std::ops::Deref;

use crate::Memory;

/// Declares each part, and the method of `Memory` that gives it. Its rules are in its own module.
macro_rules! parts {
    ($($(#[$doc:meta])* $method:ident: $part:ident;)+) => {$(
        $(#[$doc])*
        pub struct $part<'a>(&'a Memory);

        impl Deref for $part<'_> {
            type Target = Memory;

            fn deref(&self) -> &Memory {
                &self.0
            }
        }

        impl Memory {
            $(#[$doc])*
            pub fn $method(&self) -> $part<'_> {
                $part(self)
            }
        }
    )+};
}

parts! {
    /// What agents learned, with every version and change of status.
    notes: Notes;
    /// Handoffs that are addressed to an agent.
    handoffs: Handoffs;
    /// The notes that a server holds for its members.
    team_host: TeamHost;
    /// Links between notes, files and other things.
    links: Links;
    /// An application's own collections.
    namespaces: Namespaces;
    /// Conversations.
    chat: Chat;
    /// What agents did, as their transcripts tell.
    episodes: Episodes;
    /// Ingested files, in corpora.
    files: Files;
    /// The task board.
    tasks: Tasks;
    /// Notes and namespaces as a partner may be shown them.
    domains: Domains;
    /// The projects themselves: what each is known by, and how two become one.
    registry: Registry;
    /// All that is held about one person.
    personal_data: PersonalData;
}
