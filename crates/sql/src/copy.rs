//! Copying rows between databases of one schema, whatever their engines.

use crate::{Database, Deadline, Error, Org, Result, Schema, Tx, Value};

const ROWS_PER_STEP: usize = 1000;
const BYTES_PER_STEP: usize = 8 << 20;

/// A table that both engines have.
#[derive(Debug, Clone)]
pub struct Table {
    /// Its name.
    pub name: String,
    /// Its columns other than `org`.
    columns: Vec<String>,
    /// What a row must satisfy to be counted and copied, from its `AND` on.
    condition: String,
}

impl Schema {
    /// Its portable tables, found by building them in memory.
    pub fn tables(&self) -> Result<Vec<Table>> {
        let describe = || -> rusqlite::Result<Vec<Table>> {
            let scratch = rusqlite::Connection::open_in_memory()?;
            self.scripts_after(0).try_for_each(|script| scratch.execute_batch(script))?;
            let sql = "SELECT t.name, group_concat(c.name) FROM sqlite_schema t, pragma_table_info(t.name) c
                       WHERE t.type = 'table' AND c.name <> 'org' GROUP BY t.name";
            let mut statement = scratch.prepare(sql)?;
            let tables = statement.query_map([], |row| {
                let columns = row.get::<_, Option<String>>(1)?.unwrap_or_default();
                Ok(Table {
                    name: row.get(0)?,
                    columns: columns.split(',').map(str::to_owned).collect(),
                    condition: String::new(),
                })
            })?;
            tables.collect()
        };
        describe().map_err(|error| Error::Statement(error.to_string()))
    }
}

impl Database {
    /// Every organisation that has a row in one of `tables`.
    pub fn organisations(&self, tables: &[Table], deadline: &Deadline) -> Result<Vec<Org>> {
        // The one statement that spans organisations, and it reads nothing but their names.
        let each = tables
            .iter()
            .map(|table| format!("SELECT DISTINCT org FROM {} WHERE org >= :org", table.name));
        let sql = format!("{} ORDER BY 1", each.collect::<Vec<_>>().join(" UNION "));
        self.read(&Org::directory(), deadline, |tx| {
            tx.query(&sql, &[], |row| row.get(0).map(Org::new))
        })
    }
}

/// A cell that outlives its row.
enum Owned {
    Plain(Value<'static>),
    Text(String),
    Blob(Vec<u8>),
}

impl Table {
    /// Whether it has a column of this name.
    pub fn has_column(&self, name: &str) -> bool {
        self.columns.iter().any(|it| it == name)
    }

    /// From now on only the rows that satisfy `condition` are counted and copied.
    pub fn narrow(&mut self, condition: &str) {
        self.condition = format!(" AND {condition}");
    }

    /// How many rows the transaction's organisation has.
    pub fn count(&self, tx: &Tx<'_>) -> Result<u64> {
        let Self { name, condition, .. } = self;
        tx.count(&format!("SELECT count(*) FROM {name} WHERE org = :org{condition}"), &[])
    }

    /// Deletes the organisation's rows.
    pub fn clear(&self, tx: &Tx<'_>) -> Result<()> {
        tx.execute(&format!("DELETE FROM {} WHERE org = :org", self.name), &[]).map(drop)
    }

    /// Streams the organisation's rows from one database into another, telling `progress` of each step.
    pub fn copy(&self, from: &Tx<'_>, to: &Tx<'_>, mut progress: impl FnMut(u64)) -> Result<()> {
        let (name, columns, width) = (&self.name, self.columns.join(", "), self.columns.len());
        let places: Vec<String> = (1..=width).map(|position| format!("?{position}")).collect();
        let insert =
            format!("INSERT INTO {name} (org, {columns}) VALUES (:org, {})", places.join(", "));
        let mut flush = |cells: &mut Vec<Owned>| -> Result<()> {
            let values: Vec<Value<'_>> = cells.iter().map(Owned::borrow).collect();
            progress(to.execute_many(&insert, &values.chunks(width).collect::<Vec<_>>())?);
            cells.clear();
            Ok(())
        };
        let (mut cells, mut bytes) = (Vec::new(), 0);
        let select = format!("SELECT {columns} FROM {name} WHERE org = :org{}", self.condition);
        from.for_each(&select, &[], |row| {
            for index in 0..width {
                let (cell, size) = Owned::of(row.get(index)?);
                cells.push(cell);
                bytes += size;
            }
            if cells.len() >= ROWS_PER_STEP * width || bytes >= BYTES_PER_STEP {
                bytes = 0;
                flush(&mut cells)?;
            }
            Ok(())
        })?;
        flush(&mut cells)
    }
}

impl Owned {
    fn of(value: Value<'_>) -> (Self, usize) {
        match value {
            Value::Text(text) => (Self::Text(text.to_owned()), text.len()),
            Value::Blob(bytes) => (Self::Blob(bytes.to_vec()), bytes.len()),
            Value::Int(number) => (Self::Plain(Value::Int(number)), 8),
            Value::Real(number) => (Self::Plain(Value::Real(number)), 8),
            Value::Null | Value::Ints(_) | Value::Texts(_) => (Self::Plain(Value::Null), 0),
        }
    }

    fn borrow(&self) -> Value<'_> {
        match self {
            Self::Plain(value) => *value,
            Self::Text(text) => Value::Text(text),
            Self::Blob(bytes) => Value::Blob(bytes),
        }
    }
}
