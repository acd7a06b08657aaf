//! TOML. Its parser bounds the nesting.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Keys;
use crate::Skip;

pub(super) fn read(text: &str, keys: &mut Keys) -> Result<(), Skip> {
    let (root, errors) = DeTable::parse_recoverable(text);
    keys.record.has_errors = !errors.is_empty();
    table(text, root.get_ref(), 0, keys)
}

fn table(text: &str, entries: &DeTable<'_>, end: usize, keys: &mut Keys) -> Result<(), Skip> {
    keys.open(false)?;
    for (key, item) in entries {
        // Recovery makes keys of stray words, which may be pieces of a value.
        let follows =
            text.get(key.span().end..).unwrap_or_default().trim_start_matches([' ', '\t']);
        if follows.starts_with(['=', '.', ']']) {
            keys.key(key.get_ref(), key.span().start)?;
            value(text, item, keys)?;
        }
    }
    keys.close(end);
    Ok(())
}

fn value(text: &str, item: &Spanned<DeValue<'_>>, keys: &mut Keys) -> Result<(), Skip> {
    let end = item.span().end;
    match item.get_ref() {
        DeValue::Table(entries) => table(text, entries, end, keys)?,
        DeValue::Array(items) => {
            keys.open(true)?;
            items.iter().try_for_each(|item| value(text, item, keys))?;
            keys.close(end);
        }
        DeValue::String(string) => drop(keys.scalar("string", string, end)),
        _ => drop(keys.scalar("", text.get(item.span()).unwrap_or_default(), end)),
    }
    Ok(())
}
