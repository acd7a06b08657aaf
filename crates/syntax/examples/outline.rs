//! Prints the symbols of the files named on standard input, for the benchmarks: path, key, name, first line,
//! line of the name, last line, first and last byte, fingerprints, signature, doc, the names called
//! and the lines of the context.
//! The row of the file itself says whether it has syntax errors, or why it is skipped.

use std::io::{BufWriter, Write};

use moorline_syntax::{ReferenceKind, SymbolId};

fn main() -> std::io::Result<()> {
    let mut out = BufWriter::new(std::io::stdout().lock());
    for path in std::io::stdin().lines() {
        let path = path?;
        let record =
            match moorline_syntax::extract(&path, &String::from_utf8_lossy(&std::fs::read(&path)?))
            {
                Ok(record) => record,
                Err(skip) => {
                    writeln!(out, "{path}\tfile:\t{skip}")?;
                    continue;
                }
            };
        let mut calls = vec![Vec::new(); record.symbols.len()];
        for call in record.references.iter().filter(|it| it.kind == ReferenceKind::Call) {
            calls[call.from.0 as usize].extend(record.last_name(call.expr));
        }
        for ((id, it), calls) in record.symbols().zip(calls) {
            let name = if id == SymbolId::FILE && record.has_errors { "errors" } else { &it.name };
            let (lines, bytes) =
                ([it.line_start, it.name_line, it.line_end], [it.bytes.start, it.bytes.end]);
            let numbers: Vec<_> = lines.iter().chain(&bytes).map(u32::to_string).collect();
            let (key, numbers, calls) = (&it.key, numbers.join("\t"), calls.join(" "));
            let fingerprint = format!("{} {}", it.fingerprints.whole, it.context.fingerprint);
            let (signature, doc) = (&it.signature, &it.doc);
            writeln!(
                out,
                "{path}\t{key}\t{name}\t{numbers}\t{fingerprint}\t{signature}\t{doc}\t{calls}\t{:?}",
                it.context.lines
            )?;
        }
    }
    out.flush()
}
