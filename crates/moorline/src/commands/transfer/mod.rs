//! `export`, `import` and `backup`.

mod backup;
mod export;
mod import;

use std::path::Path;

pub(super) use self::backup::Backup;
pub(super) use self::export::Export;
pub(super) use self::import::Import;
use crate::failure::Failure;

/// Whether it stands for standard input or output.
fn is_dash(path: &Path) -> bool {
    path == Path::new("-")
}

/// Whether it is a pipe or a device.
fn is_stream(path: &Path) -> bool {
    path == Path::new("/dev/stdout")
        || path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir())
}

fn unusable(error: &std::io::Error) -> Failure {
    Failure::unavailable(format!("the data cannot be passed on: {error}"), "Check the free space.")
}
