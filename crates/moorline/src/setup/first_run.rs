//! Whether a client has ever run its hooks. Some skip them in silence.

use std::path::{Path, PathBuf};

use super::ClientName;

pub(crate) fn record_hook(home: &Path, client: ClientName) {
    let mark = mark(home, client);
    if !mark.exists() {
        let _ = mark.parent().map(std::fs::create_dir_all);
        let _ = std::fs::write(mark, "");
    }
}

pub(super) fn forget_hook(client: ClientName) {
    let _ = crate::environment::data_home().map(|home| std::fs::remove_file(mark(&home, client)));
}

pub(crate) fn has_run_hook(home: &Path, client: ClientName) -> bool {
    mark(home, client).exists()
}

fn mark(home: &Path, client: ClientName) -> PathBuf {
    home.join("clients").join(client.word())
}
