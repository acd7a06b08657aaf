use crate::{Access, Deadline, Dialect, Error, Org, Result, Row, Session, Value};

/// A transaction for one organisation, and the only way to run a statement.
pub struct Tx<'a> {
    pub(crate) session: &'a dyn Session,
    pub(crate) org: &'a Org,
    pub(crate) deadline: &'a Deadline,
    pub(crate) access: Access,
    pub(crate) dialect: Dialect,
}

impl Tx<'_> {
    /// The organisation that `:org` stands for.
    pub fn org(&self) -> &Org {
        self.org
    }

    /// When the work must stop.
    pub fn deadline(&self) -> &Deadline {
        self.deadline
    }

    /// Whether it writes, and so may see rows that are never committed.
    pub fn access(&self) -> Access {
        self.access
    }

    /// Which engine runs it.
    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// The database's clock, which all its clients share, in microseconds since the epoch.
    pub fn now(&self) -> Result<i64> {
        self.session.now()
    }

    /// Runs a statement and counts the rows that it changed.
    pub fn execute(&self, sql: &str, params: &[Value<'_>]) -> Result<u64> {
        self.session.run(bound_to_org(sql)?, params, &mut |_| Ok(()))
    }

    /// Runs a statement once for each row of arguments, without a round trip for each.
    pub fn execute_many<'v, R: AsRef<[Value<'v>]>>(&self, sql: &str, rows: &[R]) -> Result<u64> {
        let rows: Vec<&[Value<'v>]> = rows.iter().map(AsRef::as_ref).collect();
        self.session.run_many(bound_to_org(sql)?, &rows)
    }

    /// Visits each row without keeping it. `visit` must not run statements itself.
    pub fn for_each(
        &self,
        sql: &str,
        params: &[Value<'_>],
        mut visit: impl FnMut(Row<'_>) -> Result<()>,
    ) -> Result<()> {
        self.session.run(bound_to_org(sql)?, params, &mut |cells| visit(Row(cells))).map(drop)
    }

    /// Reads every row.
    pub fn query<T>(
        &self,
        sql: &str,
        params: &[Value<'_>],
        mut read: impl FnMut(Row<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.for_each(sql, params, |row| read(row).map(|value| rows.push(value)))?;
        Ok(rows)
    }

    /// Reads the row of a statement that gives at most one.
    pub fn query_one<T>(
        &self,
        sql: &str,
        params: &[Value<'_>],
        read: impl FnMut(Row<'_>) -> Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.query(sql, params, read)?.into_iter().next())
    }

    /// Reads the number that a `SELECT count(*)` gives.
    pub fn count(&self, sql: &str, params: &[Value<'_>]) -> Result<u64> {
        Ok(self.query_one(sql, params, |row| row.get(0))?.unwrap_or(0))
    }
}

fn bound_to_org(sql: &str) -> Result<&str> {
    if sql.contains(":org") {
        Ok(sql)
    } else {
        Err(Error::Statement(format!("it is not bound to an organisation: {sql}")))
    }
}
