//! `hook`: memory that reaches an agent without being asked for.
//!
//! Every client's input becomes one [`Event`], each kind of event has a file, and a `Dialect` shapes
//! the answer. A hook only advises. Whatever goes wrong it prints nothing and exits 0, since a
//! client shows other statuses to the user, and blocks the agent on 2.

mod after_tool;
mod before_tool;
mod dialect;
mod event;
mod history;
mod rewritten;
mod scene;
mod session_end;
mod session_record;
mod session_start;
mod stop;

use std::ffi::OsString;
use std::panic::{AssertUnwindSafe, catch_unwind};

use clap::Subcommand;

use self::event::Event;
use crate::environment;
use crate::flags::Flags;
use crate::setup::{self, ClientName};

#[derive(Clone, Copy, Subcommand)]
pub(super) enum Hook {
    /// Print the last handoff, the recent notes and what went stale
    SessionStart {
        /// The client that runs it, so that `doctor` knows that its hooks work
        #[arg(long, value_name = "NAME")]
        client: Option<ClientName>,
    },
    /// Print the notes and the history that bear on an edit
    BeforeTool,
    /// Print what bears on a file that was read, an edit that was made, or a command that failed
    AfterTool,
    /// Ask the agent, once a session, to save the lesson of a correction or a hard-won fix
    Stop,
    /// Keep the session's episodes and chat, as far as the settings ask for that
    SessionEnd,
}

impl Hook {
    pub(super) fn run(self, flags: &Flags) {
        if !flags.verbose {
            std::panic::set_hook(Box::new(|_| {}));
        }
        let respond = || {
            let event = Event::read()?;
            match self {
                Self::SessionStart { client } => {
                    if let Some(client) = client {
                        setup::record_hook(&environment::data_home()?, client);
                    }
                    session_start::run(&event, flags)
                }
                Self::BeforeTool => before_tool::run(&event, flags),
                Self::AfterTool => after_tool::run(&event, flags),
                Self::Stop => stop::run(&event, flags),
                Self::SessionEnd => session_end::run(&event, flags),
            }
        };
        if let Ok(Err(failure)) = catch_unwind(AssertUnwindSafe(respond)) {
            tracing::debug!(?failure, "the hook gave up");
        }
    }
}

/// Whether a command line that was not understood is a hook's.
pub(crate) fn is_hook(arguments: impl Iterator<Item = OsString>) -> bool {
    let mut is_value = false;
    let mut words = arguments.skip(1).filter(|argument| {
        let takes_value = argument == "--project" || argument == "--org";
        !std::mem::replace(&mut is_value, takes_value)
            && !argument.as_encoded_bytes().starts_with(b"-")
    });
    words.next().is_some_and(|verb| verb == "hook")
}
