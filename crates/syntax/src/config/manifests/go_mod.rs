//! `go.mod` and `go.work`. A module's key covers its `require`, `replace` and `exclude` lines.

use crate::config::{Outline, Part, lines_at};
use crate::record::SymbolId;
use crate::{Fingerprint, Skip};

pub(in crate::config) fn read(outline: &mut Outline<'_>) -> Result<Fingerprint, Skip> {
    let (mut block, mut entries) = (None, Vec::new());
    for (start, line) in lines_at(outline.text) {
        let code = line.split("//").next().unwrap_or_default();
        let mut words: Vec<&str> = code.split_whitespace().map(|it| it.trim_matches('"')).collect();
        match words[..] {
            [] => continue,
            [.., last] if last.ends_with('(') => {
                block = Some(words[0].trim_end_matches('('));
                continue;
            }
            [")"] => {
                block = None;
                continue;
            }
            _ => words.splice(0..0, block),
        };
        let name = match words[..] {
            ["require" | "replace" | "exclude" | "tool" | "use", module, ..] => module,
            _ => words[0],
        };
        entries.push((words[0] != "require", name, start..start + line.len(), words));
    }
    // A module's own line is its `require`, wherever that stands.
    entries.sort_by_key(|(is_other, name, ..)| (*name, *is_other));
    let hashes = entries.iter().map(|(.., words)| Fingerprint::of_parts(words.iter().copied()));
    let whole = hashes.fold(Fingerprint::default(), Fingerprint::followed_by);
    entries.sort_by_key(|(is_other, _, bytes, _)| (*is_other, bytes.start));
    for (_, name, bytes, words) in entries {
        let hash = Fingerprint::of_parts(words);
        outline.entry(SymbolId::FILE, name, Part { hash, bytes })?;
    }
    Ok(whole)
}
