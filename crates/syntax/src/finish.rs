//! Completes a record once its file has been walked: lines, fingerprints, unique keys, lookup order.

use rustc_hash::FxHashMap;

use crate::languages::Frontend;
use crate::parse::Parsed;
use crate::record::{FileRecord, Fingerprints, Reference, ReferenceKind, Symbol, SymbolId};
use crate::recorder::Recorder;
use crate::tokens::{of_file, within};
use crate::{Edition, Fingerprint, Skip};

pub(crate) fn finish<'a>(
    recorder: Recorder,
    frontend: &Frontend,
    parsed: &'a Parsed<'a>,
    edition: Edition,
) -> Result<FileRecord, Skip> {
    let (tokens, lines) = (of_file(parsed.root(), frontend.treat, edition), parsed.lines());
    let Recorder { mut record, bodies, mut budget, explained, .. } = recorder;
    for (symbol, body) in record.symbols.iter_mut().zip(bodies) {
        budget.take_step()?;
        let own = within(&tokens, &symbol.bytes);
        if let (Some(last), Some(_)) = (own.last(), symbol.parent) {
            let tail = last.bytes.end..symbol.bytes.end;
            symbol.bytes.end = (frontend.quirks.end_of_symbol)(parsed.text, tail);
        }
        symbol.line_start = lines.at(symbol.bytes.start);
        symbol.line_end = lines.at(symbol.bytes.end.saturating_sub(1)).max(symbol.line_start);
        let whole = Fingerprint::of_tokens(own);
        symbol.fingerprints = Fingerprints {
            whole,
            signature: Fingerprint::of_tokens(within(own, &(symbol.bytes.start..body))),
            body: if symbol.name.is_empty() {
                whole
            } else {
                Fingerprint::without(own, Some(&symbol.name))
            },
        };
    }
    number_keys(&mut record);
    if edition == Edition::Current {
        crate::context::complete(&mut record, parsed, &tokens);
    }
    sort_bindings(&mut record);
    let mut references = std::mem::take(&mut record.references);
    references.retain(|Reference { kind, expr, .. }| {
        !matches!(kind, ReferenceKind::Read | ReferenceKind::Write) || !record.is_local(*expr)
    });
    record.references = references;
    crate::occurrences::collect(&mut record, parsed, &explained);
    shrink(&mut record);
    Ok(record)
}

/// Numbers the second and later symbols that share a key.
pub(crate) fn number_keys(record: &mut FileRecord) {
    record[SymbolId::FILE].key.push_str("file:");
    // A name may itself end like a number, as the title of a test does.
    let mut last_ordinals: FxHashMap<&str, u32> =
        record.symbols.iter().map(|symbol| (symbol.key.as_str(), 0)).collect();
    let mut numbered = Vec::new();
    for (id, Symbol { key, .. }) in record.symbols() {
        let mut ordinal = last_ordinals[key.as_str()] + 1;
        if ordinal > 1 {
            while last_ordinals.contains_key(format!("{key}#{ordinal}").as_str()) {
                ordinal += 1;
            }
            numbered.push((id, format!("{key}#{ordinal}")));
        }
        last_ordinals.insert(key, ordinal);
    }
    for (id, key) in numbered {
        record[id].key = key;
    }
}

fn sort_bindings(record: &mut FileRecord) {
    let names = &record.names;
    record.bindings.sort_by(|a, b| {
        a.scope.cmp(&b.scope).then_with(|| names.order(a.name).cmp(&names.order(b.name)))
    });
    let mut start = 0;
    for run in record.bindings.chunk_by(|a, b| a.scope == b.scope) {
        let end = start + run.len() as u32;
        record.scopes[run[0].scope.0 as usize].bindings = start..end;
        start = end;
    }
}

fn shrink(record: &mut FileRecord) {
    record.symbols.shrink_to_fit();
    record.references.shrink_to_fit();
    record.scopes.shrink_to_fit();
    record.bindings.shrink_to_fit();
    record.callables.shrink_to_fit();
    record.exprs.shrink_to_fit();
    record.lists.shrink_to_fit();
}
