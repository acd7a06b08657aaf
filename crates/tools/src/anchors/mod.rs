//! The tools for notes that are moored to code.

pub(crate) mod check;
pub(crate) mod impact;
pub(crate) mod review;

use crate::Entry;

pub(crate) fn tools() -> Vec<Entry> {
    vec![
        Entry::of::<impact::ChangeImpact>(),
        Entry::of::<check::CheckDocs>(),
        Entry::of::<review::StaleNotes>(),
        Entry::of::<review::ConfirmNote>(),
    ]
}
