//! Identifying a checkout's project once for a whole answer.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use moorline_store::Org;
use moorline_store::projects::Project;

use crate::{Memory, Place, Result};

/// What checkouts were found to belong to. The default keeps nothing.
#[derive(Clone, Default)]
pub struct ProjectCache(Option<Arc<Mutex<Vec<Entry>>>>);

struct Entry {
    checkout: (Org, PathBuf),
    projects: Vec<Project>,
    /// Whether it was identified for a write, which may register more than a read does.
    for_writing: bool,
}

impl ProjectCache {
    /// A cache for one answer. Its clones share what it learns.
    pub fn enabled() -> Self {
        Self(Some(Arc::default()))
    }
}

/// The caller's projects as they were found before, or as `identify` finds them.
pub(crate) fn cached(
    memory: &Memory,
    for_writing: bool,
    identify: impl FnOnce() -> Result<Vec<Project>>,
) -> Result<Vec<Project>> {
    let (Some(entries), Place::Checkout(checkout)) = (&memory.project_cache.0, &memory.place)
    else {
        return identify();
    };
    let entries = || entries.lock().unwrap_or_else(PoisonError::into_inner);
    let checkout = (memory.org.clone(), checkout.root().to_owned());
    let serves = |it: &&Entry| it.checkout == checkout && (it.for_writing || !for_writing);
    if let Some(known) = entries().iter().rfind(serves) {
        return Ok(known.projects.clone());
    }
    let projects = identify()?;
    // A write may yet make the project.
    if !projects.is_empty() {
        entries().push(Entry { checkout, projects: projects.clone(), for_writing });
    }
    Ok(projects)
}
