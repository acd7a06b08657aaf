//! The tools for notes.

mod filters;
mod history;
pub(crate) mod hydrate;
mod life_cycle;
pub(crate) mod recent;
pub(crate) mod remember;
pub(crate) mod search;
pub(crate) mod view;

pub use life_cycle::Changed;
pub(crate) use remember::store;

use crate::Entry;

pub(crate) fn tools() -> Vec<Entry> {
    vec![
        Entry::of::<remember::RememberNote>(),
        Entry::of::<search::SemanticSearch>(),
        Entry::of::<hydrate::Hydrate>(),
        Entry::of::<recent::RecentContext>(),
        Entry::of::<life_cycle::UpdateNote>(),
        Entry::of::<life_cycle::DeprecateNote>(),
        Entry::of::<life_cycle::PromoteNote>(),
        Entry::of::<life_cycle::RestoreNote>(),
        Entry::of::<life_cycle::PinNote>(),
        Entry::of::<life_cycle::DeleteNote>(),
        Entry::of::<history::NoteHistory>(),
        Entry::of::<history::ListNotes>(),
    ]
}
