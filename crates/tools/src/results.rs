//! The parts that the results of several domains have in common.

use moorline_tree::FileProblem;
use serde::Serialize;

/// The most files that a result names; its counts cover all.
const MOST_NAMED: usize = 50;

/// The `status` of every result that has one.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Success {
    Ok,
}

/// The result of a tool that erases many things.
#[derive(Serialize)]
pub(crate) struct Erased {
    deleted: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

impl From<(u64, Option<String>)> for Erased {
    fn from((deleted, warning): (u64, Option<String>)) -> Self {
        Self { deleted, warnings: Vec::from_iter(warning) }
    }
}

/// The files that were skipped, or read in spite of a fault.
#[derive(Serialize)]
pub(crate) struct Problems {
    skipped: Vec<Skipped>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
}

impl Problems {
    pub(crate) fn new(skipped: Vec<FileProblem>, warnings: Vec<FileProblem>) -> Self {
        let named = |FileProblem { path, reason }| Skipped { path, reason };
        let worded = |FileProblem { path, reason }| format!("{path}: {reason}");
        Self {
            truncated: skipped.len().max(warnings.len()) > MOST_NAMED,
            skipped: skipped.into_iter().take(MOST_NAMED).map(named).collect(),
            warnings: warnings.into_iter().take(MOST_NAMED).map(worded).collect(),
        }
    }
}

#[derive(Serialize)]
struct Skipped {
    path: String,
    reason: String,
}

/// Three decimals tell hits apart, and more would only cost tokens.
pub(crate) fn rounded(score: f32) -> f64 {
    (f64::from(score) * 1000.0).round() / 1000.0
}
