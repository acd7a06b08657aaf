//! What later statements of a script do to a table or view.

use rustc_hash::FxHashMap;

use super::Source;
use crate::record::{FileRecord, SymbolId};

/// Counts each `ALTER` and `DROP` for the object that it names, and for its columns if it names them.
pub(super) fn add_alterations(record: &mut FileRecord, source: Source<'_, '_>) {
    let ids = record.symbols().skip(1).map(|(id, it)| (it.qualname.to_lowercase(), id));
    let by_name: FxHashMap<String, SymbolId> = ids.collect();
    let (tokens, text, mut done) = (source.tokens, source.parsed.text, 0);
    for (at, first) in tokens.iter().enumerate() {
        if first.bytes.start < done || !matches!(&*first.text, "alter" | "drop") {
            continue;
        }
        let rest = text.get(first.bytes.start as usize..).unwrap_or_default();
        done = first.bytes.start + rest.find(';').unwrap_or(rest.len()) as u32;
        let words = tokens[at..].iter().take_while(|it| it.bytes.start < done);
        let mut words = words.map(|it| it.text.trim_matches(['"', '`', '[', ']']).to_lowercase());
        let (mut name, mut schema) = (String::new(), String::new());
        let object = words.by_ref().take(8).find_map(|word| {
            (schema, name) = if word == "." {
                (name.clone() + ".", word)
            } else {
                (String::new(), schema.clone() + &word)
            };
            by_name.get(&name).copied()
        });
        let columns: Vec<SymbolId> =
            words.filter_map(|it| by_name.get(&format!("{name}.{it}")).copied()).collect();
        for id in object.into_iter().chain(columns) {
            source.add(&mut record[id].context, &(first.bytes.start..done), None);
        }
    }
}
