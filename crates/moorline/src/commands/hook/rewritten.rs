//! The files with notes that a command may have changed without naming them, such as a formatter.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::before_tool::MOST_FILES;
use super::scene::Scene;
use super::session_record::SessionRecord;
use crate::failure::Result;

/// In a context's record: when the files were last looked at, in milliseconds.
const LOOKED: &str = "looked";
/// A file system's clock runs a little behind.
const SLACK: Duration = Duration::from_millis(20);

/// From now on, changes are this context's news.
pub(super) fn start_looking(told: &mut SessionRecord) {
    told.set_number(
        LOOKED,
        UNIX_EPOCH.elapsed().unwrap_or_default().saturating_sub(SLACK).as_millis() as u64,
    );
}

/// Those that have been written or removed since the last look.
pub(super) fn since_last_look(scene: &Scene<'_>) -> Result<Vec<PathBuf>> {
    let (Some(notes), Some(checkout)) = (scene.notes()?, scene.call.checkout()) else {
        return Ok(Vec::new());
    };
    let mut told = scene.told();
    let since = told.number(LOOKED);
    start_looking(&mut told);
    if since == 0 {
        return Ok(Vec::new());
    }
    let paths = notes.memory().notes().moored_paths()?.into_iter().filter(|it| !it.ends_with('/'));
    let is_new =
        |file: &PathBuf| changed_at(file) >= UNIX_EPOCH.checked_add(Duration::from_millis(since));
    Ok(paths.map(|it| checkout.root().join(it)).filter(is_new).take(MOST_FILES).collect())
}

/// A file that is gone has changed its folder.
fn changed_at(file: &Path) -> Option<SystemTime> {
    file.ancestors().find_map(|it| it.metadata().ok()?.modified().ok())
}
