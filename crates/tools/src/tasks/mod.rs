//! The tools by which agents divide work: tasks, and handoffs to each other.

mod board;
mod handoffs;

pub(crate) use board::One;

use crate::Entry;

pub(crate) fn tools() -> Vec<Entry> {
    vec![
        Entry::of::<board::TaskCreate>(),
        Entry::of::<board::TaskGet>(),
        Entry::of::<board::TaskList>(),
        Entry::of::<board::TaskUpdate>(),
        Entry::of::<board::TaskAssign>(),
        Entry::of::<board::TaskClaim>(),
        Entry::of::<board::TaskTree>(),
        Entry::of::<handoffs::MemoryHandoff>(),
        Entry::of::<handoffs::MemoryInbox>(),
        Entry::of::<handoffs::MemoryInboxAck>(),
    ]
}
