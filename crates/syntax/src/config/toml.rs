//! TOML. Its parser bounds the nesting.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Keys;
use super::manifests::requirements;
use crate::Skip;

pub(super) fn read(text: &str, keys: &mut Keys<'_, '_>) -> Result<(), Skip> {
    let (root, errors) = DeTable::parse_recoverable(text);
    for error in errors {
        keys.outline.mark_unparsed(error.span().unwrap_or(0..text.len()));
    }
    table(text, root.get_ref(), 0, keys)
}

fn table(
    text: &str,
    entries: &DeTable<'_>,
    end: usize,
    keys: &mut Keys<'_, '_>,
) -> Result<(), Skip> {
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

fn value(text: &str, item: &Spanned<DeValue<'_>>, keys: &mut Keys<'_, '_>) -> Result<(), Skip> {
    let end = item.span().end;
    match item.get_ref() {
        DeValue::Table(entries) => table(text, entries, end, keys)?,
        DeValue::Array(items) => {
            let holds_requirements =
                !keys.is_first_edition() && requirements::is_list(key_path(keys));
            keys.open(true)?;
            for item in items {
                if let (DeValue::String(string), true) = (item.get_ref(), holds_requirements) {
                    keys.requirement(string, item.span())?;
                }
                value(text, item, keys)?;
            }
            keys.close(end);
        }
        DeValue::String(string) => {
            // Gradle's catalogs name their versions so.
            if key_path(keys).ends_with(".version.ref") {
                keys.outline.variables.note_use(&format!("versions.{string}"), item.span().start);
            }
            keys.scalar("string", string, end);
        }
        _ => {
            let spelling = text.get(item.span()).unwrap_or_default();
            let separator = if keys.is_first_edition() { "_" } else { "" };
            keys.scalar("", &spelling.replace('_', separator), end);
        }
    }
    Ok(())
}

fn key_path<'k>(keys: &'k Keys<'_, '_>) -> &'k str {
    keys.path().last().map_or("", |key| &keys.outline.record[*key].qualname)
}
