//! Measures masking.
//!
//! `measure LIST` counts the spellings of a list like `tests/spellings/masked.txt` that lose every
//! value tried and nothing else. `measure CLONE…` prints each line that is masked in the tracked
//! files of git repositories, to be read.

#![allow(clippy::print_stdout, reason = "it is a report")]

#[path = "../tests/it/spellings.rs"]
mod spellings;

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs, io};

use moorline_secrets::{Syntax, find};

fn main() -> io::Result<()> {
    for path in env::args().skip(1) {
        let path = Path::new(&path);
        if path.is_dir() { repository(path)? } else { list(&fs::read_to_string(path)?) }
    }
    Ok(())
}

fn list(list: &str) {
    let cases = || spellings::cases(list).zip(1000..);
    let faults: Vec<_> =
        cases().filter_map(|((path, text), seed)| spellings::fault(path, &text, seed)).collect();
    for fault in &faults {
        println!("missed: {fault:?}");
    }
    println!("{} of {} spellings masked", cases().count() - faults.len(), cases().count());
}

fn repository(root: &Path) -> io::Result<()> {
    let listed = Command::new("git").args(["ls-files", "-z"]).current_dir(root).output()?.stdout;
    let (mut lines, mut bytes, mut masked, mut time) = (0, 0, 0, Duration::ZERO);
    for path in String::from_utf8_lossy(&listed).split('\0') {
        let Ok(text) = fs::read_to_string(root.join(path)) else { continue };
        let start = Instant::now();
        let secrets = find(&text, Syntax::of_path(path));
        time += start.elapsed();
        (lines, bytes, masked) =
            (lines + text.lines().count(), bytes + text.len(), masked + secrets.len());
        for range in secrets.into_iter().map(|secret| secret.range) {
            let before = text[..range.start].rsplit('\n').next().unwrap_or_default().trim_start();
            let before = &before[before.ceil_char_boundary(before.len().saturating_sub(50))..];
            let after = text[range.end..].lines().next().unwrap_or_default();
            println!("{path}\t{before}⟦{:.60}⟧{after:.20}", text[range].replace('\n', "⏎"));
        }
    }
    println!("# {}: {masked} masks in {lines} lines, {bytes} bytes, {time:.1?}", root.display());
    Ok(())
}
