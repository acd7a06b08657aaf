//! The findings of `moorline check` in pages: mending or accepting one, and taking that back.

use std::collections::VecDeque;
use std::io;
use std::path::{Path, PathBuf};

use moorline_atomic_file::{Access, Draft};
use moorline_pages::baseline::{self, Baseline};
use moorline_pages::fix::{Repair, repairs};
use moorline_pages::{Finding, Query, Source};
use moorline_secrets::Redactor;
use moorline_tools::{Call, Code, Error, Result};
use moorline_tree::ContentHash;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{one_answer, root_of};

const KEY_BYTES: usize = 8;
const MOST_KEPT: usize = 100;

/// The latest changes, kept here so that the page can never name what is written where.
static WRITES: Mutex<VecDeque<Written>> = Mutex::new(VecDeque::new());

/// A file before and after. It may not have existed.
struct Written {
    key: String,
    file: PathBuf,
    before: Option<Vec<u8>>,
    after: Option<Vec<u8>>,
}

#[derive(Deserialize)]
pub(super) struct Wanted {
    /// Add what is only suspect.
    #[serde(default)]
    all: bool,
}

pub(super) fn findings(call: &Call, wanted: &Wanted) -> Result<Value> {
    let root = root_of(call)?;
    let report = call.pages()?.check(Query { all: wanted.all, ..Query::default() })?;
    let mut shown = json!(report);
    for (at, finding) in report.findings.iter().enumerate() {
        let patch = repair(&root, finding).and_then(io::Result::ok).map(|it| {
            let mut patch = it.patch();
            Redactor::new(call.service.options.redact).mask(&mut patch);
            patch
        });
        let entry = &mut shown["findings"][at];
        entry["key"] = key_of(finding).into();
        entry["label"] = finding.label().into();
        entry["patch"] = patch.into();
    }
    Ok(shown)
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Remedy {
    Mend,
    Accept,
}

#[derive(Deserialize)]
pub(super) struct Settling {
    path: String,
    key: String,
    remedy: Remedy,
}

/// The page is checked again, so that only a finding that still stands as it was shown is settled.
pub(super) fn settle(call: &Call, Settling { path, key, remedy }: &Settling) -> Result<Value> {
    let mut writes = WRITES.lock();
    let (root, pages) = (root_of(call)?, one_answer(call).pages()?);
    let paths = std::slice::from_ref(path);
    let query = Query { paths, all: true, ..Query::default() };
    let open = pages.check(query)?.findings;
    let certain = pages.check(Query { all: false, ..query })?.findings;
    let finding = open.iter().chain(&certain).find(|it| key_of(it) == *key);
    let finding = finding.filter(|it| it.source != Source::Memory).ok_or_else(|| {
        Error::new(Code::Conflict, "the page or its code has changed since the finding was shown")
    })?;
    let file = root.join(match remedy {
        Remedy::Mend => finding.path.as_str(),
        Remedy::Accept => baseline::FILE,
    });
    let before = bytes_of(&file)?;
    match remedy {
        Remedy::Mend => {
            let repair = repair(&root, finding)
                .ok_or_else(|| Error::invalid("this finding has no certain mend"))?;
            repair.and_then(|it| it.apply(&root)).map_err(|it| cannot_write(&file, &it))?;
        }
        Remedy::Accept => {
            let mut accepted = pages.check(Query { without_baseline: true, ..query })?.findings;
            accepted.retain(|it| !open.contains(it));
            accepted.push(finding.clone());
            Baseline::write(&root, paths, &accepted)?;
        }
    }
    if writes.len() == MOST_KEPT {
        writes.pop_front();
    }
    writes.push_back(Written { key: key.clone(), before, after: bytes_of(&file)?, file });
    Ok(json!({ "status": "ok" }))
}

/// Puts the file back, unless it has been changed again.
pub(super) fn take_back(call: &Call, key: &str) -> Result<Value> {
    let (root, mut writes) = (root_of(call)?, WRITES.lock());
    let at = (writes.iter().rposition(|it| it.key == key && it.file.starts_with(&root)))
        .ok_or_else(|| Error::new(Code::NotFound, "this change is no longer remembered"))?;
    let Written { file, before, after, .. } = &writes[at];
    if bytes_of(file)? != *after {
        return Err(Error::new(Code::Conflict, "the file has been changed again since"));
    }
    let restored = match before {
        Some(bytes) => Draft::holding(file, Access::AsBefore, bytes).and_then(Draft::commit),
        None => std::fs::remove_file(file),
    };
    restored.map_err(|it| cannot_write(file, &it))?;
    writes.remove(at);
    Ok(json!({ "status": "ok" }))
}

fn key_of(finding: &Finding) -> String {
    ContentHash::of([json!(finding).to_string()]).hex(KEY_BYTES)
}

fn repair(root: &Path, finding: &Finding) -> Option<io::Result<Repair>> {
    repairs(root, std::slice::from_ref(finding)).pop().map(|it| it.1)
}

fn bytes_of(file: &Path) -> Result<Option<Vec<u8>>> {
    match std::fs::read(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some).map_err(|it| cannot_write(file, &it)),
    }
}

fn cannot_write(file: &Path, cause: &io::Error) -> Error {
    Error::new(Code::Unavailable, format!("{} cannot be changed: {cause}", file.display()))
}
