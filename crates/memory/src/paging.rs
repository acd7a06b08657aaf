//! Lists that continue in a later call.

use crate::{Error, Result, quote};

/// Part of a list.
#[derive(Debug)]
pub struct Page<T> {
    /// This part.
    pub items: Vec<T>,
    /// Where the next part begins, if there is one.
    pub next_cursor: Option<String>,
}

impl<T> Page<T> {
    /// Cuts `items`, read with one to spare, at `limit`. `position` says where an item stands.
    pub fn cut(mut items: Vec<T>, limit: usize, position: impl Fn(&T) -> String) -> Self {
        let more = items.len() > limit;
        items.truncate(limit);
        let next_cursor = items.last().filter(|_| more).map(|last| cursor(&position(last)));
        Self { items, next_cursor }
    }

    /// A page of a list that is continued by counting. `read` takes how many to skip and to give.
    pub(crate) fn counted(
        (limit, cursor): (usize, Option<&str>),
        read: impl FnOnce(usize, usize) -> Result<Vec<T>>,
    ) -> Result<Self> {
        let skip = cursor.map(|it| resume(it, |count| count.parse().ok())).transpose()?;
        let skip: usize = skip.unwrap_or(0);
        Ok(Self::cut(read(skip, limit + 1)?, limit, |_| skip.saturating_add(limit).to_string()))
    }
}

/// The cursor that holds a position.
pub fn cursor(position: &str) -> String {
    hex::encode(position)
}

/// Reads the position that a cursor holds.
pub fn resume<T>(cursor: &str, read: impl FnOnce(&str) -> Option<T>) -> Result<T> {
    let position = hex::decode(cursor).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    position.filter(|text| !text.contains('\0')).and_then(|text| read(&text)).ok_or_else(|| {
        Error::invalid(format!("`cursor` {} is not a `next_cursor` of this list", quote(cursor)))
    })
}
