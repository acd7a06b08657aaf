//! Prints the fingerprint of every symbol in the given files, for the benchmarks: path, key, fingerprint.
//! A file with syntax errors gives one row that says so.

use std::io::{BufWriter, Write};

fn main() -> std::io::Result<()> {
    let mut out = BufWriter::new(std::io::stdout().lock());
    for path in std::env::args().skip(1) {
        match moorline_syntax::extract(&path, &String::from_utf8_lossy(&std::fs::read(&path)?)) {
            Ok(record) if !record.has_errors => {
                for symbol in &record.symbols {
                    writeln!(out, "{path}\t{}\t{}", symbol.key, symbol.fingerprints.whole)?;
                }
            }
            _ => writeln!(out, "{path}\tunparsed\t")?,
        }
    }
    out.flush()
}
