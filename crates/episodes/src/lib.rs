//! Episodes: the pieces of work in coding agents' transcripts.
//!
//! A [`transcript`] of any client becomes neutral steps, and a `Draft` folds those into episodes.
//! [`Capture`] does so from where it last stopped. All is found by rule and quoted as it stands: no
//! model is asked, and nothing is summarised. Hooks name tools as transcripts do, so they share
//! [`action`].

pub mod action;
pub mod past;
pub mod transcript;

mod amendments;
mod capture;
mod command;
mod draft;
mod failure;
mod fixes;
mod handoff;
mod lesson;
mod names;
mod places;
mod reminders;
mod speech;
mod text;

pub use amendments::amendment_of;
pub use capture::{Capture, Taken, episodes_of, is_followed};
pub use command::Command;
pub use failure::FailedCommand;
pub use handoff::{after_compaction, after_crash};
pub use lesson::{ASKING, Review, review};
pub use places::{Survival, survival};
pub use reminders::{Reminder, correction_on, earlier_fix, quote};
pub use speech::{Moment, Speech};
