//! The findings that a repository has accepted, so that it can start from where it is.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::Path;

use moorline_atomic_file::{Access, Draft};
use moorline_memory::{Code, Error, Result};
use moorline_tree::is_within;
use serde::{Deserialize, Serialize};

use crate::{Finding, Source};

/// From the project's root.
pub const FILE: &str = ".moorline/baseline.json";

/// For each page, the references that may be wrong in it. Lines would shift with each edit.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Baseline(BTreeMap<String, BTreeSet<String>>);

impl Baseline {
    /// A project's, which is empty without the file.
    pub fn of(root: &Path) -> Result<Self> {
        let refuse = |cause: &dyn std::fmt::Display| {
            Error::invalid(format!("{FILE} cannot be read: {cause}"))
                .with_hint("Mend it, or write it anew with `moorline check --write-baseline`.")
        };
        let bytes = match std::fs::read(root.join(FILE)) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Vec::new()
            }
            other => other.map_err(|it| refuse(&it))?,
        };
        let text = moorline_formats::decode(&bytes).map_err(|it| refuse(&it))?;
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        serde_json::from_str(&text).map_err(|it| refuse(&it))
    }

    pub(crate) fn accepts(&self, finding: &Finding) -> bool {
        self.0.get(&finding.path).is_some_and(|it| it.contains(&finding.reference))
    }

    /// Accepts just these findings within `paths`, or without any, in the whole project. Gives how
    /// many: a memory's are not the team's to share.
    pub fn write(root: &Path, paths: &[String], findings: &[Finding]) -> Result<usize> {
        let mut baseline = if paths.is_empty() { Self::default() } else { Self::of(root)? };
        baseline.0.retain(|page, _| !paths.iter().any(|it| is_within(page, it)));
        let shared = findings.iter().filter(|it| it.source != Source::Memory);
        for finding in shared.clone() {
            baseline.0.entry(finding.path.clone()).or_default().insert(finding.reference.clone());
        }
        let json = serde_json::to_string_pretty(&baseline).map_err(std::io::Error::other);
        json.and_then(|it| {
            Draft::holding(&root.join(FILE), Access::Usual, (it + "\n").as_bytes())?.commit()
        })
        .map_err(|it| Error::new(Code::Unavailable, format!("{FILE} cannot be written: {it}")))?;
        Ok(shared.count())
    }
}
