//! Why a command failed, and how that is told.

use std::process::ExitCode;

use moorline_tools::{Code, Error, Reply};

use crate::terminal;

pub(crate) type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Debug)]
pub(crate) enum Failure {
    /// The work could not be done.
    Failed(Error),
    /// The command was not understood.
    Usage(Error),
    /// Nobody reads the output any more, as under `| head`.
    BrokenPipe,
}

impl Failure {
    pub(crate) fn usage(message: impl Into<String>, hint: &str) -> Self {
        Self::Usage(Error::invalid(message).with_hint(hint))
    }

    /// A file or a service that cannot be used.
    pub(crate) fn unavailable(message: impl std::fmt::Display, hint: &str) -> Self {
        Self::Failed(Error::new(Code::Unavailable, message.to_string()).with_hint(hint))
    }

    pub(crate) fn report(self, json: bool) -> ExitCode {
        let (error, status) = match self {
            Self::Failed(error) => (error, 1),
            Self::Usage(error) => (error, 2),
            Self::BrokenPipe => return ExitCode::SUCCESS,
        };
        if json {
            let _ = terminal::print_json(&Reply::from(Err(error)).body);
        } else {
            terminal::tell("error", &error.message);
            terminal::tell("hint", &error.hint);
        }
        ExitCode::from(status)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}
