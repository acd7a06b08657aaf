//! The binary as a program: its protocol, commands, set-up and reference.

mod command_line;
mod output;
mod protocol;
pub(crate) mod reference;
mod setup;
mod transfer;
