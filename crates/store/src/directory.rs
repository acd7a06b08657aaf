//! Which organisations exist, and the tokens that act for them.
//!
//! These rows span organisations, so their transactions are those of [`Org::directory`].
//!
//! [`Org::directory`]: moorline_sql::Org::directory

use moorline_sql::{Result, Row, Tx, params};
use serde::{Deserialize, Serialize};

use crate::{Time, json};

/// What a caller may do in its organisation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Reads.
    Viewer,
    /// Also writes.
    Member,
    /// Also erases, if the gate is open.
    Admin,
}

/// What is known of a token. The token itself is never stored.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Token {
    /// Names it in listings and logs.
    pub token_id: String,
    /// The organisation that it acts for.
    pub org: String,
    /// What it may do there.
    pub role: Role,
    /// Who holds it: the author of what it writes.
    pub name: String,
    /// When it was made.
    pub created_at: Time,
    /// When it stops working.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Time>,
    /// When it was revoked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revoked_at: Option<Time>,
}

/// The organisations that were created, by name.
pub fn organisations(tx: &Tx<'_>) -> Result<Vec<String>> {
    let sql = "SELECT name FROM organisations WHERE org = :org ORDER BY name";
    tx.query(sql, params![], |row| row.get(0))
}

/// Adds an organisation; `false` if the name is taken.
pub fn add_organisation(tx: &Tx<'_>, name: &str) -> Result<bool> {
    let sql = "INSERT INTO organisations (org, name, created_at) VALUES (:org, ?1, ?2)
               ON CONFLICT DO NOTHING";
    Ok(tx.execute(sql, params![name, tx.now()?])? > 0)
}

/// The token with this digest.
pub fn token(tx: &Tx<'_>, digest: &str) -> Result<Option<Token>> {
    let sql = "SELECT body FROM tokens WHERE org = :org AND digest = ?1";
    tx.query_one(sql, params![digest], |row| json::decode(row.get(0)?))
}

/// Every token with its digest, in no order.
pub fn tokens(tx: &Tx<'_>) -> Result<Vec<(String, Token)>> {
    let read = |row: Row<'_>| Ok((row.get(0)?, json::decode(row.get(1)?)?));
    tx.query("SELECT digest, body FROM tokens WHERE org = :org", params![], read)
}

/// Writes the token with this digest.
pub fn put_token(tx: &Tx<'_>, digest: &str, token: &Token) -> Result<()> {
    let sql = "INSERT INTO tokens (org, digest, body) VALUES (:org, ?1, ?2)
               ON CONFLICT (org, digest) DO UPDATE SET body = excluded.body";
    tx.execute(sql, params![digest, json::encode(token)?]).map(drop)
}
