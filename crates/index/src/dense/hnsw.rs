//! PostgreSQL's HNSW graphs: which collections have one, and their upkeep.

use moorline_sql::{Deadline, Dialect, Org, Result, Tx, params};

use crate::Index;
use crate::embedding::StoredModel;

/// Up to this many documents, an exact scan is about as quick as a graph.
pub(super) const EXACT_UP_TO: usize = 5000;
/// The widest `halfvec` that HNSW takes.
const WIDEST_IN_GRAPH: usize = 4000;
const GRAPH_PREFIX: &str = "index_graph_";

/// A collection's HNSW index. Collections have random numbers, so one number names one's rows.
pub(super) struct Graph {
    name: String,
    pub(super) column: String,
    pub(super) rows: String,
}

impl Graph {
    pub(super) fn new(org: &Org, collection: i64, width: usize) -> Self {
        Self {
            name: format!("{}{collection:016x}_{width}", Self::prefix(org)),
            column: format!("(CAST(embedding AS halfvec({width})))"),
            rows: format!("collection = {collection} AND vector_dims(embedding) = {width}"),
        }
    }

    fn prefix(org: &Org) -> String {
        format!("{GRAPH_PREFIX}{:016x}_", xxhash_rust::xxh3::xxh3_64(org.as_str().as_bytes()))
    }

    pub(super) fn is_ready(&self, tx: &Tx<'_>) -> Result<bool> {
        let sql =
            "SELECT count(*), :org FROM pg_index WHERE indexrelid = to_regclass(?1) AND indisvalid";
        Ok(tx.count(sql, params![self.name])? > 0)
    }
}

impl Index {
    /// On PostgreSQL, builds the graphs of collections that have grown large and drops those of
    /// collections that are gone or being embedded anew. Writes and searches go on meanwhile.
    pub fn build_hnsw(&self, org: &Org) -> Result<()> {
        if self.database.dialect() != Dialect::Postgres {
            return Ok(());
        }
        let statements = self.database.read(org, &Deadline::none(), plan_graphs)?;
        if statements.is_empty() { Ok(()) } else { self.database.maintain(&statements).map(drop) }
    }
}

fn plan_graphs(tx: &Tx<'_>) -> Result<Vec<String>> {
    let sql = "SELECT c.relname, i.indisvalid, :org FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
               WHERE i.indrelid = to_regclass('index_chunks') AND starts_with(c.relname, ?1)";
    let built: Vec<(String, bool)> =
        tx.query(sql, params![Graph::prefix(tx.org())], |row| Ok((row.get(0)?, row.get(1)?)))?;
    let width = StoredModel::read(tx)?.map_or(0, |stored| stored.dimensions);
    let sql = "SELECT collection, pending FROM index_collections WHERE org = :org AND documents - pending > ?1";
    let mut large = tx.query(sql, params![EXACT_UP_TO], |row| {
        Ok((Graph::new(tx.org(), row.get(0)?, width), row.get::<u64>(1)?))
    })?;
    large.retain(|_| width <= WIDEST_IN_GRAPH);

    let is_wanted = |name: &str| large.iter().any(|(graph, _)| graph.name == name);
    let useless = built.iter().filter(|(name, valid)| !valid || !is_wanted(name));
    let mut statements: Vec<String> =
        useless.map(|(name, _)| format!("DROP INDEX CONCURRENTLY IF EXISTS {name}")).collect();
    // Building a graph at once is many times quicker than growing it, so a backlog goes first.
    for (Graph { name, column, rows }, _) in large
        .iter()
        .filter(|(graph, pending)| *pending == 0 && !built.contains(&(graph.name.clone(), true)))
    {
        statements.extend([
            "SELECT set_config('maintenance_work_mem', '1GB', false)
             WHERE pg_size_bytes(current_setting('maintenance_work_mem')) = pg_size_bytes('64MB')"
                .to_owned(),
            format!("CREATE INDEX CONCURRENTLY IF NOT EXISTS {name} ON index_chunks USING hnsw ({column} halfvec_ip_ops) WHERE {rows}"),
            "ANALYZE index_chunks".to_owned(),
        ]);
    }
    Ok(statements)
}
