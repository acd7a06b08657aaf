//! Blocks, the searchable sections of a file, and their table.

use moorline_formats::markdown;
use moorline_index::Document;
use moorline_sql::{Result, Tx, params};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::packing::{pack, unpack};
use crate::{ContentHash, file_name};

pub(super) const SCHEMA: &str = "
    CREATE TABLE blocks (
        org TEXT NOT NULL, id TEXT NOT NULL, path TEXT NOT NULL, position BIGINT NOT NULL,
        updated_at BIGINT NOT NULL, digest BLOB NOT NULL, block BLOB NOT NULL
    );
    CREATE UNIQUE INDEX blocks_by_id ON blocks (org, id);
    CREATE INDEX blocks_by_path ON blocks (org, path, position);";

const ID_PREFIX: &str = "mdblk-";

/// A section of a Markdown file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Block {
    /// Stays the same while the file's path and the headings above the block do.
    pub id: String,
    /// The file, from the tree's root.
    pub path: String,
    /// The nearest heading, or else the file's title or name.
    pub title: String,
    /// The headings above it, outermost first.
    pub heading_path: Vec<String>,
    /// The file's own text, below the header of any table that it continues.
    pub text: String,
    /// Its first line, counted from 1.
    pub line_start: u32,
    /// Its last line.
    pub line_end: u32,
    /// When the file was saved with this text, in microseconds since the epoch.
    pub updated_at: i64,
}

/// Whether `id` has the form of a block's, and so is no note's.
pub fn is_block_id(id: &str) -> bool {
    id.starts_with(ID_PREFIX)
}

/// A block with what is searched for it.
pub(super) struct Draft {
    pub(super) block: Block,
    /// The file's title and the headings, which say what the text is about.
    context: String,
    pub(super) digest: ContentHash,
}

impl Draft {
    pub(super) fn all(path: &str, document: markdown::Document, updated_at: i64) -> Vec<Self> {
        let file_title = document.title.unwrap_or_else(|| file_name(path).to_owned());
        let mut seen: FxHashMap<Vec<String>, u32> = FxHashMap::default();
        let drafts = document.sections.into_iter().map(|section| {
            let ordinal = *seen
                .entry(section.heading_path.clone())
                .and_modify(|count| *count += 1)
                .or_default();
            let headings = section.heading_path.join("\n");
            let below_title =
                section.heading_path.iter().skip_while(|heading| **heading == file_title);
            let context = [&file_title]
                .into_iter()
                .chain(below_title)
                .cloned()
                .collect::<Vec<_>>()
                .join(" > ");
            let block = Block {
                id: format!(
                    "{ID_PREFIX}{}",
                    ContentHash::of([path, &headings, &ordinal.to_string()]).hex(10)
                ),
                path: path.to_owned(),
                title: section.heading_path.last().unwrap_or(&file_title).clone(),
                text: section.text_with_header(),
                heading_path: section.heading_path,
                line_start: section.line_start,
                line_end: section.line_end,
                updated_at,
            };
            Self { digest: ContentHash::of([&context, &block.text]), context, block }
        });
        drafts.collect()
    }

    pub(super) fn document(&self) -> Document {
        let Block { id, updated_at, .. } = &self.block;
        Document {
            key: id.clone(),
            title: self.context.clone(),
            text: self.block.body().to_owned(),
            time: *updated_at,
            ..Document::default()
        }
    }
}

impl Block {
    /// Its text without a first line that only repeats the title.
    pub fn body(&self) -> &str {
        match self.text.split_once('\n') {
            Some((first, rest))
                if first.starts_with('#')
                    && first.replace('`', "").trim_matches(['#', ' ']) == self.title =>
            {
                rest.trim_start_matches('\n')
            }
            _ => &self.text,
        }
    }
}

/// The digest and time of each block of `path`, by id.
pub(super) fn digests(tx: &Tx<'_>, path: &str) -> Result<FxHashMap<String, (Vec<u8>, i64)>> {
    let sql = "SELECT id, digest, updated_at FROM blocks WHERE org = :org AND path = ?1";
    Ok(tx
        .query(sql, params![path], |row| Ok((row.get(0)?, (row.get(1)?, row.get(2)?))))?
        .into_iter()
        .collect())
}

/// Deletes the blocks of `path`, and gives their ids.
pub(super) fn delete(tx: &Tx<'_>, path: &str) -> Result<Vec<String>> {
    tx.query(
        "DELETE FROM blocks WHERE org = :org AND path = ?1 RETURNING id",
        params![path],
        |row| row.get(0),
    )
}

pub(super) fn insert(tx: &Tx<'_>, drafts: &[Draft]) -> Result<()> {
    for (position, Draft { block, digest, .. }) in drafts.iter().enumerate() {
        let Block { id, path, updated_at, .. } = block;
        tx.execute(
            "INSERT INTO blocks VALUES (:org, ?1, ?2, ?3, ?4, ?5, ?6)",
            params![id, path, position, updated_at, &digest.0[..], pack(block)?],
        )?;
    }
    Ok(())
}

pub(super) fn count(tx: &Tx<'_>, include: impl Fn(&str) -> bool) -> Result<u64> {
    let sql = "SELECT path, count(*) FROM blocks WHERE org = :org GROUP BY path";
    Ok(tx
        .query(sql, &[], |row| if include(row.get(0)?) { row.get(1) } else { Ok(0_u64) })?
        .into_iter()
        .sum())
}

/// The block `id` with up to `count` blocks of its file on each side, in order.
pub(super) fn around(tx: &Tx<'_>, id: &str, count: usize) -> Result<Vec<Block>> {
    tx.query(
        "SELECT b.block
         FROM blocks a JOIN blocks b ON b.org = :org AND b.path = a.path
             AND b.position BETWEEN a.position - ?2 AND a.position + ?2
         WHERE a.org = :org AND a.id = ?1 ORDER BY b.position",
        params![id, count],
        |row| unpack(row.get(0)?),
    )
}
