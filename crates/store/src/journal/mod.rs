//! The order in which a team's tasks, links, chat and entries changed, and its tokens and partner
//! links were revoked. Members follow it, so that they can refill a server that was restored.
//!
//! A store that has no members keeps none of it but the revocations.

pub mod kept;

use moorline_sql::{Result, Row, Tx, Value, params};
use serde::{Deserialize, Serialize};

use crate::links::Link;
use crate::{Time, json, marks};

const HAS_MEMBERS: &str = "journal.on";
/// The journal's place in `replaced_changes`, which holds the last number of each write.
const NUMBERS: &str = "journal";

/// Which record.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "each is named for its record")]
pub enum Key {
    Task(String),
    Turn(String),
    Link { is_global: bool, source: String, target: String, relation: String },
    Entry { namespace: String, id: String },
    Token(String),
    PartnerLink(String),
}

impl Key {
    /// That of a link of a project, or with an empty one, of a global link.
    pub fn link(project: &str, link: &Link) -> Self {
        let Link { source, target, relation, .. } = link.clone();
        Self::Link { is_global: project.is_empty(), source, target, relation }
    }

    /// That of an entry.
    pub fn entry(namespace: &str, id: &str) -> Self {
        Self::Entry { namespace: namespace.to_owned(), id: id.to_owned() }
    }

    /// A digest, which is all that outlasts the record's erasure.
    pub fn id(&self) -> String {
        blake3::hash(serde_json::json!(self).to_string().as_bytes()).to_hex()[..32].to_owned()
    }
}

/// Who keeps a copy of a change.
#[derive(Debug, Clone, Copy)]
pub enum Keeper<'a> {
    /// Every member who can read it.
    Everyone,
    /// The member who wrote it, if one did. Everyone does once two have written the record.
    Writer(Option<&'a str>),
}

/// The latest change of one record.
#[derive(Debug, Clone)]
pub struct Line {
    /// Empty for what belongs to the whole organisation.
    pub project: String,
    /// See [`Key::id`].
    pub id: String,
    /// Its place in the order.
    pub number: i64,
    /// When it was first made, on this server or an earlier one.
    pub made_at: Time,
    /// None once it is erased.
    pub key: Option<Key>,
    /// What came with it, if a member sent it back.
    pub erasure_keys: Option<Vec<String>>,
}

/// Whether changes are recorded.
pub fn is_on(tx: &Tx<'_>) -> Result<bool> {
    Ok(marks::get(tx, HAS_MEMBERS)?.is_some())
}

/// Records changes from now on.
pub fn switch_on(tx: &Tx<'_>) -> Result<()> {
    marks::set(tx, HAS_MEMBERS, "")
}

/// Numbers the writing of records.
pub fn written(
    tx: &Tx<'_>,
    project: &str,
    keys: impl IntoIterator<Item = Key>,
    keeper: Keeper<'_>,
) -> Result<()> {
    if !is_on(tx)? {
        return Ok(());
    }
    let lines = keys.into_iter().map(|key| Ok((key.id(), Some(json::encode(&key)?))));
    put(tx, project, &lines.collect::<Result<Vec<_>>>()?, keeper)
}

/// Numbers the erasure of records.
pub fn erased(tx: &Tx<'_>, project: &str, keys: impl IntoIterator<Item = Key>) -> Result<()> {
    if !is_on(tx)? {
        return Ok(());
    }
    let lines: Vec<_> = keys.into_iter().map(|key| (key.id(), None)).collect();
    put(tx, project, &lines, Keeper::Everyone)
}

/// Numbers one erasure or revocation, by its [`Key::id`], even before there are members.
pub fn ended(tx: &Tx<'_>, project: &str, id: String) -> Result<()> {
    put(tx, project, &[(id, None)], Keeper::Everyone)
}

fn put(
    tx: &Tx<'_>,
    project: &str,
    lines: &[(String, Option<String>)],
    keeper: Keeper<'_>,
) -> Result<()> {
    if lines.is_empty() {
        return Ok(());
    }
    let sql = "INSERT INTO journal (org, project, id, number, made_at, keeper, record_key)
               VALUES (:org, ?1, ?2, ?3, ?3, ?4, ?5) ON CONFLICT (org, project, id) DO UPDATE SET
               number = ?3, made_at = ?3, record_key = ?5, erasure_keys = NULL,
               keeper = CASE WHEN journal.keeper = excluded.keeper THEN journal.keeper END";
    let keeper = match keeper {
        Keeper::Everyone => Value::Null,
        Keeper::Writer(name) => Value::Text(name.unwrap_or_default()),
    };
    let first = tx.now()?.max(latest(tx)? + 1);
    let rows: Vec<_> = (lines.iter().zip(first..))
        .map(|((id, key), number)| {
            let key = key.as_deref().map_or(Value::Null, Value::Text);
            [Value::Text(project), Value::Text(id), Value::Int(number), keeper, key]
        })
        .collect();
    tx.execute_many(sql, &rows)?;
    let sql = "INSERT INTO replaced_changes (org, project, number) VALUES (:org, ?1, ?2)";
    let last = first + i64::try_from(lines.len()).unwrap_or_default() - 1;
    tx.execute(sql, params![NUMBERS, last]).map(drop)
}

/// Says of a record's latest change that a member sent it back, and when it was first made.
pub fn set_origin(tx: &Tx<'_>, project: &str, id: &str, at: Time, keys: &[String]) -> Result<()> {
    let sql = "UPDATE journal SET made_at = ?3, erasure_keys = ?4
               WHERE org = :org AND project = ?1 AND id = ?2";
    let keys = json::encode(&keys)?;
    tx.execute(sql, params![project, id, at, keys]).map(drop)
}

/// The number of the latest change; 0 before the first.
pub fn latest(tx: &Tx<'_>) -> Result<i64> {
    let sql = "SELECT number FROM replaced_changes WHERE org = :org AND project = ?1
               ORDER BY number DESC LIMIT 1";
    Ok(tx.query_one(sql, params![NUMBERS], |row| row.get(0))?.unwrap_or(0))
}

/// Whether [`latest`] ever gave this number. In a restored store it may not have.
pub fn is_known(tx: &Tx<'_>, number: i64) -> Result<bool> {
    crate::notes::changes::is_known(tx, NUMBERS, number)
}

const LINES: &str =
    "SELECT project, id, number, made_at, record_key, erasure_keys FROM journal WHERE org = :org";

fn line(row: Row<'_>) -> Result<Line> {
    Ok(Line {
        project: row.get(0)?,
        id: row.get(1)?,
        number: row.get(2)?,
        made_at: row.get(3)?,
        key: row.get::<Option<&str>>(4)?.map(json::decode).transpose()?,
        erasure_keys: row.get::<Option<&str>>(5)?.map(json::decode).transpose()?,
    })
}

/// Up to `limit` changes after number `after` that a member keeps.
pub fn since(
    tx: &Tx<'_>,
    projects: &[String],
    member: &str,
    after: i64,
    limit: usize,
) -> Result<Vec<Line>> {
    let sql = format!(
        "{LINES} AND number > ?3 AND project = ANY(?1) AND coalesce(keeper, ?2) = ?2
         ORDER BY number LIMIT ?4"
    );
    tx.query(&sql, params![projects, member, after, limit], line)
}

/// The latest change of a record of these projects.
pub fn get(tx: &Tx<'_>, projects: &[String], id: &str) -> Result<Option<Line>> {
    let sql = format!("{LINES} AND project = ANY(?1) AND id = ?2 ORDER BY made_at DESC LIMIT 1");
    tx.query_one(&sql, params![projects, id], line)
}

/// Gives one project the changes of another.
pub(crate) fn move_project(tx: &Tx<'_>, from: &str, into: &str) -> Result<()> {
    let sql = "UPDATE journal SET project = ?2 WHERE org = :org AND project = ?1
               AND id NOT IN (SELECT id FROM journal WHERE org = :org AND project = ?2)";
    tx.execute(sql, params![from, into])?;
    tx.execute("DELETE FROM journal WHERE org = :org AND project = ?1", params![from]).map(drop)
}
