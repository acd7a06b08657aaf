//! Every source that can be imported, and how it is recognised.

use std::fs;
use std::path::{Path, PathBuf};

use moorline_memory::Memory;
use moorline_transfer::{Options, Report, Selection, export_lines};

use crate::files;
use crate::scratch::{Scratch, unless_refused};

thread_local! {
    static EMPTY: (Memory, Scratch) = {
        let scratch = Scratch::new();
        (scratch.memory(), scratch)
    };
}

/// Imports a file, or a folder of files, as a dry run.
pub fn import(input: &[u8]) {
    dry_run(input);
}

/// Imports it in earnest, which is far slower. A repeat adds nothing, and whatever was stored
/// comes through an export into another store whole.
pub fn round_trip(input: &[u8]) {
    if dry_run(input).is_none_or(|report| report.counts.is_empty()) {
        return;
    }
    let (scratch, other) = (Scratch::new(), Scratch::new());
    let (memory, source) = (scratch.memory(), save(input, &scratch));
    run(&memory, &source, false).expect("the dry run passed");
    let repeat = run(&memory, &source, false).unwrap();
    assert!(repeat.counts.values().all(|tally| tally.added == 0), "repeated: {repeat:?}");

    let (exported, copy) = (export(&memory), other.memory());
    let report = run(&copy, &save(exported.as_bytes(), &other), false).unwrap();
    assert_eq!(report.problems, [], "in {exported}");
    assert_eq!(export(&copy), exported);
}

fn dry_run(input: &[u8]) -> Option<Report> {
    EMPTY.with(|(memory, scratch)| run(memory, &save(input, scratch), true))
}

fn save(input: &[u8], scratch: &Scratch) -> PathBuf {
    let is_folder = input.starts_with(b"=== ");
    let path = scratch.path(if is_folder { "folder" } else { "file" });
    if is_folder {
        files::write(input, &path);
    } else {
        fs::write(&path, input).unwrap();
    }
    path
}

fn run(memory: &Memory, path: &Path, dry_run: bool) -> Option<Report> {
    let options = Options { dry_run, ..Options::default() };
    unless_refused(moorline_transfer::import(memory, path, &options, &|_, _| {}))
}

fn export(memory: &Memory) -> String {
    let mut lines = Vec::new();
    export_lines(memory, &Selection::Everything, &mut lines, &|_, _| {}).unwrap();
    String::from_utf8(lines).unwrap()
}
