//! Running out of space while a file is replaced, and seeing what is left.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Runs a command that can write no file beyond 64 or 128 KiB, as the shell counts. The write that
/// would go further fails, or if `kills` ends the process there.
#[cfg(unix)]
pub(crate) fn run_short_of_space(
    sandbox: &super::Sandbox,
    arguments: &[&str],
    kills: bool,
) -> std::process::Output {
    let survive = if kills { "" } else { "trap '' XFSZ;" };
    let script = format!(r#"{survive} ulimit -c 0; ulimit -f 128; exec "$0" "$@""#);
    let mut shell = sandbox.program("/bin/sh");
    shell.args(["-c", &script, super::binary()]).args(arguments).output().unwrap()
}

/// Each file at or below a path, with its content.
pub(crate) fn files_under(path: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => [(path.to_owned(), std::fs::read(path).unwrap())].into(),
    }
}
