//! Prints every symbol of the given files, for the benchmarks: path, key, its fingerprint and its context's.
//! A file with syntax errors gives one row that says so.

use std::io::{BufWriter, Write};

fn main() -> std::io::Result<()> {
    let mut out = BufWriter::new(std::io::stdout().lock());
    for path in std::env::args().skip(1) {
        match moorline_syntax::extract(&path, &String::from_utf8_lossy(&std::fs::read(&path)?)) {
            Ok(record) if !record.has_errors => {
                for symbol in &record.symbols {
                    let (own, context) = (symbol.fingerprints.whole, symbol.context.fingerprint);
                    writeln!(out, "{path}\t{}\t{own}{context}", symbol.key)?;
                }
            }
            _ => writeln!(out, "{path}\tunparsed\t")?,
        }
    }
    out.flush()
}
