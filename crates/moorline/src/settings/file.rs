//! The settings file on disk.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use moorline_tools::Error;
use toml_edit::{DocumentMut, Item, TableLike};

use crate::failure::{Failure, Result};
use crate::text_file::TextFile;

pub(super) fn path(home: &Path) -> PathBuf {
    home.join("config.toml")
}

pub(super) fn read(home: &Path) -> Result<DocumentMut> {
    Ok(open(&path(home))?.1)
}

/// Changes the file under a lock and replaces it in one step, so that no reader sees half of it.
pub(super) fn edit(home: &Path, change: impl FnOnce(&mut DocumentMut) -> Result<()>) -> Result<()> {
    let path = path(home);
    let unwritable = |error: std::io::Error| {
        let message = format!("{} cannot be written: {error}", path.display());
        Failure::unavailable(message, "Check its permissions and the free space.")
    };
    let _lock = moorline_atomic_file::lock(&path).map_err(unwritable)?;
    let (file, mut document) = open(&path)?;
    change(&mut document)?;
    file.replace_with(&document.to_string()).map_err(unwritable)
}

fn open(path: &Path) -> Result<(TextFile, DocumentMut)> {
    let unreadable = |cause: &dyn Display| {
        let message =
            format!("{} cannot be read: {}", path.display(), cause.to_string().trim_end());
        Failure::unavailable(message, "Correct the file, or move it away to use the defaults.")
    };
    let file = TextFile::read(path).map_err(|error| unreadable(&error))?;
    let document = file.text.parse().map_err(|error| unreadable(&error))?;
    Ok((file, document))
}

/// Sets or removes the value at a dotted name, keeping the comments around it.
pub(crate) fn place(
    document: &mut DocumentMut,
    name: &str,
    item: Option<Item>,
) -> Result<(), Error> {
    let (parents, leaf) = name.rsplit_once('.').unwrap_or(("", name));
    let mut table: &mut dyn TableLike = document.as_table_mut();
    for part in parents.split('.').filter(|part| !part.is_empty()) {
        let mut implicit = toml_edit::Table::new();
        implicit.set_implicit(true);
        table = (table.entry(part).or_insert(Item::Table(implicit)).as_table_like_mut())
            .ok_or_else(|| Error::invalid(format!("`{part}` in the file is not a table")))?;
    }
    match (item, table.get_mut(leaf)) {
        (Some(mut new), Some(old)) => {
            // The comment at the end of the line belongs to the value.
            if let (Some(new), Some(old)) = (new.as_value_mut(), old.as_value()) {
                *new.decor_mut() = old.decor().clone();
            }
            *old = new;
        }
        (Some(new), None) => drop(table.insert(leaf, new)),
        (None, _) => drop(table.remove(leaf)),
    }
    Ok(())
}
