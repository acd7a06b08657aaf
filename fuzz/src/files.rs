//! Several files in one input. Each starts at a line `=== path`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// The files of `input`, without those whose path could lead out of a folder.
pub(crate) fn split(input: &[u8]) -> BTreeMap<&str, Vec<u8>> {
    let mut files = BTreeMap::<_, Vec<u8>>::new();
    let mut current = None;
    for line in input.split_inclusive(|byte| *byte == b'\n') {
        if let Some(path) = line.strip_prefix(b"=== ") {
            current = str::from_utf8(path.trim_ascii()).ok().filter(|path| is_plain(path));
        } else if let Some(path) = current {
            files.entry(path).or_default().extend(line);
        }
    }
    files
}

fn is_plain(path: &str) -> bool {
    path.len() < 100
        && path.split('/').all(|part| !["", ".", "..", ".git"].contains(&part))
        && path.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._-".contains(&byte))
}

/// Makes the files of `input` all that `folder` holds.
pub(crate) fn write(input: &[u8], folder: &Path) {
    if folder.exists() {
        fs::remove_dir_all(folder).unwrap();
    }
    fs::create_dir(folder).unwrap();
    for (path, content) in split(input) {
        let path = folder.join(path);
        // This fails where an earlier file has taken the folder's name.
        if fs::create_dir_all(path.parent().unwrap()).is_ok() {
            fs::write(path, content).unwrap();
        }
    }
}
