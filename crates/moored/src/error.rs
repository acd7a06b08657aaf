//! Failures to moor or judge, as a caller is told of them.

use moorline_memory::{Code, Error, quote};

/// A failure that is about no one argument.
pub fn failure(error: moorline_anchors::Error) -> Error {
    match error {
        moorline_anchors::Error::Tree(error) => error.into(),
        moorline_anchors::Error::BadRevision(message) => Error::invalid(message)
            .with_hint("`base` is a branch, tag or commit that `git log` accepts, such as HEAD~1."),
        git @ moorline_anchors::Error::Git(_) => Error::new(Code::Unavailable, git.to_string())
            .with_hint(
                "Check that `git status` works in the project, as the user who runs Moorline.",
            ),
        other @ moorline_anchors::Error::BadAnchor { .. } => Error::invalid(other.to_string()),
    }
}

/// The refusal of one value of `argument`, with what may have been meant.
pub fn refusal(argument: &str, value: &str, error: moorline_anchors::Error) -> Error {
    let moorline_anchors::Error::BadAnchor { problem, candidates } = error else {
        return failure(error);
    };
    let candidates = if candidates.is_empty() {
        String::new()
    } else {
        format!("; candidates: {}", candidates.join(", "))
    };
    Error::invalid(format!("`{argument}`: {} {problem}{candidates}", quote(value)))
}
