//! Where the lines that the index holds are today.

use std::sync::Arc;

use moorline_syntax::{FileRecord, Reference, SymbolId};
use moorline_tree::Result;

use super::{Reader, Today};
use crate::id::FileKey;
use crate::store::Entry;
use crate::{UnresolvedCall, records};

impl Reader<'_> {
    /// Today's line of a call whose caller is fresh.
    pub fn line_today(&self, call: &UnresolvedCall) -> Result<u32> {
        let key = self.claim(call.from)?.map(|claim| claim.key);
        let lines = self.todays_lines(call.from.file, key.as_deref(), &[call.line], &call.name)?;
        Ok(lines.first().copied().unwrap_or(call.line))
    }

    /// Where `lines` of the index are now, given that the symbol with `key` (or else the innermost
    /// one around each) has the same tokens. `name` tells the references of one line apart.
    pub(super) fn todays_lines(
        &self,
        file: FileKey,
        key: Option<&str>,
        lines: &[u32],
        name: &str,
    ) -> Result<Vec<u32>> {
        let Today::Edited(parse) = self.today(file)? else { return Ok(lines.to_vec()) };
        let Some(before) = self.indexed_record(file)? else { return Ok(lines.to_vec()) };
        let moved = |&line| follow(&before, &parse.record, key, line, name).unwrap_or(vec![line]);
        let mut lines: Vec<u32> = lines.iter().flat_map(moved).collect();
        lines.sort_unstable();
        lines.dedup();
        Ok(lines)
    }

    fn indexed_record(&self, file: FileKey) -> Result<Option<Arc<FileRecord>>> {
        self.indexed_records.get(file, || match Entry::read(self.tx, file)? {
            Some(entry) => Ok(records::indexed(self.graph.tree().cache(), self.tx, &entry)?),
            None => Ok(None),
        })
    }
}

/// The references of a symbol whose tokens are the same correspond in order. A formatter may have
/// spread one line over several.
fn follow(
    before: &FileRecord,
    today: &FileRecord,
    key: Option<&str>,
    line: u32,
    name: &str,
) -> Option<Vec<u32>> {
    let around = before.symbols().filter(|(_, symbol)| match key {
        Some(key) => symbol.key == key,
        None => (symbol.line_start..=symbol.line_end).contains(&line),
    });
    let (old_id, old) = around.last()?;
    let (new_id, new) = today.symbols().find(|(_, symbol)| symbol.key == old.key)?;
    let pairs = references(before, old_id).zip(references(today, new_id));
    let (named, others): (Vec<_>, Vec<_>) = pairs
        .filter(|(old, _)| old.line == line)
        .partition(|(old, _)| before.last_name(old.expr) == Some(name));
    if !named.is_empty() {
        return Some(named.iter().map(|(_, new)| new.line).collect());
    }
    Some(vec![match others.first() {
        Some((_, new)) => new.line,
        None if line == old.name_line => new.name_line,
        None => (line + new.line_start)
            .saturating_sub(old.line_start)
            .clamp(new.line_start, new.line_end.max(new.line_start)),
    }])
}

fn references(record: &FileRecord, from: SymbolId) -> impl Iterator<Item = &Reference> {
    record.references.iter().filter(move |reference| reference.from == from)
}
