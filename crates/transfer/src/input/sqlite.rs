//! Someone else's SQLite file, read without leaving a trace beside it.

use std::path::{Path, PathBuf};

use moorline_memory::{Error, Result};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, OpenFlags};
use serde_json::Value;

use crate::files::{beside, unreadable};

pub(crate) const MAGIC: &[u8] = b"SQLite format 3\0";

pub(crate) struct Foreign {
    connection: Connection,
    path: PathBuf,
    _copy: Option<tempfile::TempDir>,
}

impl Foreign {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let fail = |error: std::io::Error| unreadable(path, error);
        let mut file = moorline_tree::canonical(path).map_err(fail)?;
        // Even a read-only connection creates the log and its index if they are missing.
        let mut copy = None;
        let options = match (beside(&file, "-wal").exists(), beside(&file, "-shm").exists()) {
            (false, _) => "immutable=1",
            (true, true) => "readonly_shm=1",
            (true, false) => {
                let copied = copy.insert(tempfile::tempdir().map_err(fail)?).path().join("copy");
                for ending in ["", "-wal"] {
                    std::fs::copy(beside(&file, ending), beside(&copied, ending)).map_err(fail)?;
                }
                file = copied;
                "mode=ro"
            }
        };
        let address = url::Url::from_file_path(&file)
            .map_err(|()| unreadable(path, "its path cannot be given to SQLite"))?;
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let connection = Connection::open_with_flags(format!("{address}?{options}"), flags)
            .map_err(|error| explain(path, &error))?;
        Ok(Self { connection, path: path.to_owned(), _copy: copy })
    }

    pub(crate) fn number(&self, sql: &str) -> Result<i64> {
        (self.connection.query_row(sql, [], |row| row.get(0)))
            .map_err(|error| explain(&self.path, &error))
    }

    pub(crate) fn has_table(&self, table: &str) -> Result<bool> {
        Ok(self.number(&format!("SELECT count(*) FROM sqlite_schema WHERE name = '{table}'"))? > 0)
    }

    /// Visits each row of a table, if there is one, as an object.
    pub(crate) fn rows(
        &self,
        table: &str,
        visit: &mut dyn FnMut(Value) -> Result<()>,
    ) -> Result<()> {
        if !self.has_table(table)? {
            return Ok(());
        }
        let fail = |error: rusqlite::Error| explain(&self.path, &error);
        let mut statement =
            self.connection.prepare(&format!("SELECT * FROM {table}")).map_err(fail)?;
        let names: Vec<String> = statement.column_names().map(Into::into).collect();
        let mut rows = statement.query([]).map_err(fail)?;
        while let Some(row) = rows.next().map_err(fail)? {
            let cells = names.iter().enumerate().filter_map(|(column, name)| {
                let value = match row.get_ref(column).ok()? {
                    ValueRef::Null => return None,
                    ValueRef::Integer(number) => number.into(),
                    ValueRef::Real(number) => number.into(),
                    ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
                        String::from_utf8_lossy(bytes).into()
                    }
                };
                Some((name.clone(), value))
            });
            visit(Value::Object(cells.collect()))?;
        }
        Ok(())
    }

    /// Writes a consistent copy to a new file.
    pub(crate) fn copy_to(&self, target: &Path) -> Result<()> {
        let copied = self.connection.execute("VACUUM INTO ?1", [target.to_string_lossy()]);
        copied.map(drop).map_err(|error| explain(&self.path, &error))
    }
}

fn explain(path: &Path, error: &rusqlite::Error) -> Error {
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
            unreadable(path, format!("the database is truncated or damaged ({error})"))
        }
        _ => unreadable(path, error),
    }
}
