use std::time::Duration;

/// The result of a database call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a database call failed. A failed write stored nothing, except for `OutcomeUnknown`.
#[derive(Debug, Clone, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum Error {
    #[error("the time limit passed; the unfinished write, if any, stored nothing")]
    TimedOut,
    #[error("the call was cancelled")]
    Cancelled,
    #[error("another process has held the write lock of {location} for over {} s", waited.as_secs())]
    Locked { location: String, waited: Duration },
    #[error(
        "{location} has format version {found}, but this Moorline reads up to version {supported}"
    )]
    TooNew { location: String, found: i64, supported: i64 },
    #[error("{location} is not a Moorline {kind}")]
    Foreign { location: String, kind: &'static str },
    #[error("{location} is damaged: {cause}")]
    Corrupt { location: String, cause: String },
    #[error("{location} cannot be used: {cause}")]
    Unavailable { location: String, cause: String },
    #[error("it is unknown whether the write was stored: {cause}")]
    OutcomeUnknown { cause: String },
    #[error("a stored value cannot be read: {0}")]
    BadValue(String),
    #[error("a statement failed: {0}")]
    Statement(String),
}
