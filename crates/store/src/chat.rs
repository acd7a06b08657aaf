//! The turns of conversations.

use moorline_sql::{Result, Row, Tx, Value, params};
use serde::{Deserialize, Serialize};

use crate::entries::Metadata;
use crate::words::words;
use crate::{Time, masking};

words! {
    /// The part that a turn's speaker plays.
    Role {
        /// A person.
        User = "user",
        /// A model.
        Assistant = "assistant",
        /// The instructions around them.
        System = "system",
        /// A tool's output.
        Tool = "tool",
    }
}

/// One thing said.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    /// Unique in its project.
    pub id: String,
    /// Empty outside any project.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub project: String,
    /// The conversation that it is part of.
    pub conversation_id: String,
    /// The speaker's part.
    pub role: Role,
    /// The speaker's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub speaker: Option<String>,
    /// What was said.
    pub content: String,
    /// When.
    pub created_at: Time,
    /// Orders turns of the same time.
    pub arrival: i64,
    /// The person whose data it is, for export and erasure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user_id: Option<String>,
    /// Whatever else its writer attached.
    #[serde(default, skip_serializing_if = "Metadata::is_empty")]
    pub metadata: Metadata,
}

/// A conversation, in brief.
#[derive(Debug, Clone, Serialize)]
pub struct Conversation {
    /// Its id.
    pub conversation_id: String,
    /// Its number of turns.
    pub turns: u64,
    /// The time of its first turn.
    pub first_at: Time,
    /// The time of its last turn.
    pub last_at: Time,
}

fn turn(row: Row<'_>) -> Result<Turn> {
    masking::decode(row.get(0)?)
}

/// Adds turns. One whose id is there is left as it is.
pub fn add(tx: &Tx<'_>, turns: &[&Turn]) -> Result<()> {
    let sql =
        "INSERT INTO chat_turns (org, project, id, conversation, time, arrival, user_id, body)
               VALUES (:org, ?1, ?2, ?3, ?4, ?5, ?6, ?7)
               ON CONFLICT (org, project, id) DO UPDATE SET time = chat_turns.time";
    let bodies: Vec<String> = turns.iter().copied().map(masking::encode).collect::<Result<_>>()?;
    let rows: Vec<_> = (turns.iter().zip(&bodies))
        .map(|(turn, body)| {
            [
                Value::Text(&turn.project),
                Value::Text(&turn.id),
                Value::Text(&turn.conversation_id),
                Value::Int(turn.created_at.0),
                Value::Int(turn.arrival),
                turn.user_id.as_deref().map_or(Value::Null, Value::Text),
                Value::Text(body),
            ]
        })
        .collect();
    tx.execute_many(sql, &rows).map(drop)
}

/// Those of `ids` that a project has.
pub fn known(tx: &Tx<'_>, project: &str, ids: &[String]) -> Result<Vec<String>> {
    let sql = "SELECT id FROM chat_turns WHERE org = :org AND project = ?1 AND id = ANY(?2)";
    tx.query(sql, params![project, ids], |row| row.get(0))
}

/// The turns with these ids, in no order.
pub fn get(tx: &Tx<'_>, projects: &[String], ids: &[String]) -> Result<Vec<Turn>> {
    let sql = "SELECT body FROM chat_turns WHERE org = :org AND project = ANY(?1) AND id = ANY(?2)";
    tx.query(sql, params![projects, ids], turn)
}

/// Up to `count` turns before one in its conversation, and as many after it, each in order.
pub fn around(tx: &Tx<'_>, middle: &Turn, count: usize) -> Result<(Vec<Turn>, Vec<Turn>)> {
    let side = |comparison: &str, direction: &str| {
        let sql = format!(
            "SELECT body FROM chat_turns WHERE org = :org AND project = ?1 AND conversation = ?2
             AND (time, arrival) {comparison} (?3, ?4)
             ORDER BY time {direction}, arrival {direction} LIMIT ?5"
        );
        let Turn { project, conversation_id, created_at, arrival, .. } = middle;
        tx.query(&sql, params![project, conversation_id, created_at, arrival, count], turn)
    };
    let mut before = side("<", "DESC")?;
    before.reverse();
    Ok((before, side(">", "ASC")?))
}

/// Up to `limit` turns of a period, of one conversation or of all, in order.
pub fn in_period(
    tx: &Tx<'_>,
    projects: &[String],
    conversation: Option<&str>,
    (since, until): (Time, Time),
    limit: usize,
) -> Result<Vec<Turn>> {
    let id = conversation.unwrap_or("");
    let values = params![projects, id, since, until, limit];
    tx.query(&period_sql(conversation, "ASC"), values, turn)
}

/// Visits the last `limit` of the same turns, newest first.
pub fn visit_latest(
    tx: &Tx<'_>,
    projects: &[String],
    conversation: Option<&str>,
    (since, until): (Time, Time),
    limit: usize,
    mut visit: impl FnMut(Turn),
) -> Result<()> {
    let id = conversation.unwrap_or("");
    let values = params![projects, id, since, until, limit];
    tx.for_each(&period_sql(conversation, "DESC"), values, |row| turn(row).map(&mut visit))
}

fn period_sql(conversation: Option<&str>, direction: &str) -> String {
    let which = if conversation.is_some() { "conversation = ?2" } else { "?2 = ''" };
    format!(
        "SELECT body FROM chat_turns WHERE org = :org AND project = ANY(?1) AND {which}
         AND time BETWEEN ?3 AND ?4 ORDER BY time {direction}, arrival {direction} LIMIT ?5"
    )
}

/// Up to `limit` conversations after the first `skip`, the most recently active first.
pub fn conversations(
    tx: &Tx<'_>,
    projects: &[String],
    skip: usize,
    limit: usize,
) -> Result<Vec<Conversation>> {
    let sql = "SELECT conversation, count(*), min(time), max(time) FROM chat_turns
               WHERE org = :org AND project = ANY(?1) GROUP BY conversation
               ORDER BY 4 DESC, 1 LIMIT ?2 OFFSET ?3";
    tx.query(sql, params![projects, limit, skip], |row| {
        let (conversation_id, turns) = (row.get(0)?, row.get(1)?);
        Ok(Conversation { conversation_id, turns, first_at: row.get(2)?, last_at: row.get(3)? })
    })
}

/// Every turn held under a user.
pub fn of_user(tx: &Tx<'_>, user_id: &str) -> Result<Vec<Turn>> {
    let sql =
        "SELECT body FROM chat_turns WHERE org = :org AND user_id = ?1 ORDER BY time, arrival";
    tx.query(sql, params![user_id], turn)
}

/// Deletes turns of a project.
pub fn delete(tx: &Tx<'_>, project: &str, ids: &[String]) -> Result<u64> {
    let sql = "DELETE FROM chat_turns WHERE org = :org AND project = ?1 AND id = ANY(?2)";
    tx.execute(sql, params![project, ids])
}
