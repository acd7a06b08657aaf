//! Completes a record once its file has been walked: lines, fingerprints, unique keys, lookup order.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use crate::Fingerprint;
use crate::parse::Lines;
use crate::record::{
    BindingKind, Expr, FileRecord, Fingerprints, Reference, ReferenceKind, ScopeKind, SymbolId,
};
use crate::recorder::Recorder;
use crate::tokens::{Token, within};

pub(crate) fn finish(
    recorder: Recorder,
    text: &str,
    tokens: &[Token<'_>],
    lines: &Lines,
) -> FileRecord {
    let Recorder { mut record, bodies, .. } = recorder;
    for (symbol, body) in record.symbols.iter_mut().zip(bodies) {
        let own = within(tokens, &symbol.bytes);
        // A Python block takes in the comments that follow it.
        if let (Some(last), Some(_)) = (own.last(), symbol.parent)
            && record.language == crate::Language::Python
        {
            symbol.bytes.end = end_of_code(text, last.bytes.end..symbol.bytes.end);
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
    sort_bindings(&mut record);
    let mut references = std::mem::take(&mut record.references);
    references.retain(|reference| !is_of_local(&record, reference));
    record.references = references;
    shrink(&mut record);
    record
}

/// Numbers the second and later symbols that share a key.
pub(crate) fn number_keys(record: &mut FileRecord) {
    record[SymbolId::FILE].key.push_str("file:");
    let mut seen = FxHashMap::default();
    let ordinals: Vec<u32> = record
        .symbols
        .iter()
        .map(|symbol| *seen.entry(&symbol.key).and_modify(|n| *n += 1).or_insert(1))
        .collect();
    for (symbol, ordinal) in record.symbols.iter_mut().zip(ordinals) {
        if ordinal > 1 {
            let _ = write!(symbol.key, "#{ordinal}");
        }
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

/// Whether it reads or writes a plain local variable, which is no edge. Most references do.
fn is_of_local(record: &FileRecord, reference: &Reference) -> bool {
    let (ReferenceKind::Read | ReferenceKind::Write, Expr::Name { name, scope, at, space }) =
        (reference.kind, record[reference.expr])
    else {
        return false;
    };
    record
        .scope_chain(scope)
        .take_while(|&scope| matches!(record[scope].kind, ScopeKind::Function | ScopeKind::Block))
        .flat_map(|scope| record.bindings_of(scope, &record[name]))
        .find(|binding| {
            binding.kind != BindingKind::Narrowed && binding.at <= at && binding.space.meets(space)
        })
        .is_some_and(|binding| binding.symbol.is_none() && binding.import.is_none())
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

/// Where the brackets that count as no token end, in a `tail` that otherwise holds only comments.
fn end_of_code(text: &str, tail: std::ops::Range<u32>) -> u32 {
    let (mut start, mut end) = (tail.start, tail.start.min(tail.end));
    for line in
        text.get(tail.start as usize..tail.end as usize).unwrap_or_default().split_inclusive('\n')
    {
        let code = line.split('#').next().unwrap_or_default().trim_end();
        if !code.is_empty() {
            end = start + code.len() as u32;
        }
        start += line.len() as u32;
    }
    end
}
