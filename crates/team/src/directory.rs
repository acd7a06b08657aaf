//! Organisations, and the tokens that act for them.

use moorline_memory::{Code, Error, Result, quote};
use moorline_store::directory::{self, Role, Token};
use moorline_store::journal::{self, Key};
use moorline_store::notes::erasure_keys;
use moorline_store::{Deadline, Org, Store, Time, Tx, new_id};

use crate::{Expiry, secret};

const MOST_NAME_CHARS: usize = 64;

/// A store's organisations and tokens.
pub struct Directory {
    /// Where they are kept.
    pub store: Store,
    /// When the work must stop.
    pub deadline: Deadline,
}

impl Directory {
    fn read<T>(&self, work: impl FnOnce(&Tx<'_>) -> Result<T>) -> Result<T> {
        self.store.db.read(&Org::directory(), &self.deadline, work)
    }

    fn write<T>(&self, work: impl FnOnce(&Tx<'_>) -> Result<T>) -> Result<T> {
        self.store.db.write(&Org::directory(), &self.deadline, work)
    }

    /// Every organisation, `local` first.
    pub fn organisations(&self) -> Result<Vec<Org>> {
        let created = self.read(|tx| Ok(directory::organisations(tx)?))?;
        Ok([Org::local()].into_iter().chain(created.iter().map(|name| Org::new(name))).collect())
    }

    /// The organisation of this name, which must exist.
    pub fn organisation(&self, name: &str) -> Result<Org> {
        self.organisations()?.into_iter().find(|org| org.as_str() == name).ok_or_else(|| {
            Error::new(Code::NotFound, format!("no organisation is named {}", quote(name)))
                .with_hint("`moorline org list` shows them, and `moorline org create` adds one.")
        })
    }

    /// Adds an organisation.
    pub fn create_organisation(&self, name: &str) -> Result<Org> {
        check_name("an organisation's name", name)?;
        let org = Org::new(name);
        if org == Org::local() || !self.write(|tx| Ok(directory::add_organisation(tx, name)?))? {
            let message = format!("there is an organisation named {} already", quote(name));
            return Err(Error::new(Code::Conflict, message).with_hint("Choose another name."));
        }
        Ok(org)
    }

    /// Makes a token, and gives its secret, which nothing can give again.
    pub fn create_token(
        &self,
        org: &Org,
        role: Role,
        name: Option<&str>,
        expiry: Expiry,
    ) -> Result<(String, Token)> {
        name.map_or(Ok(()), |name| check_name("a token's name", name))?;
        let (secret, token_id) = (secret::generate(secret::TOKEN_PREFIX)?, new_id());
        // So that every back-up that has a token can check a proof of its revocation.
        self.store.db.write(org, &self.deadline, erasure_keys::ensure_secret)?;
        let token = self.write(|tx| {
            let created_at = Time(tx.now()?);
            let token = Token {
                name: name.unwrap_or(&token_id).to_owned(),
                token_id,
                org: org.to_string(),
                role,
                created_at,
                expires_at: expiry.instant(created_at)?,
                revoked_at: None,
            };
            directory::put_token(tx, &secret::digest(&secret), &token)?;
            Ok(token)
        })?;
        Ok((secret, token))
    }

    /// The tokens of one organisation or of all, oldest first.
    pub fn tokens(&self, org: Option<&Org>) -> Result<Vec<Token>> {
        let all = self.read(|tx| Ok(directory::tokens(tx)?))?.into_iter().map(|(_, token)| token);
        let mut tokens: Vec<_> = all.filter(|token| belongs(token, org)).collect();
        tokens.sort_by_key(|token| token.created_at);
        Ok(tokens)
    }

    /// Revokes the token with this id or secret. Revoking twice changes nothing.
    pub fn revoke_token(&self, org: Option<&Org>, id: &str) -> Result<Token> {
        let as_secret = secret::digest(id);
        let token = self.write(|tx| {
            let found = directory::tokens(tx)?.into_iter().find(|(digest, token)| {
                (token.token_id == id || *digest == as_secret) && belongs(token, org)
            });
            let (digest, mut token) = found.ok_or_else(|| {
                Error::new(Code::NotFound, "no token has that id")
                    .with_hint("`moorline token list` shows each `token_id`.")
            })?;
            token.revoked_at.get_or_insert(Time(tx.now()?));
            directory::put_token(tx, &digest, &token)?;
            Ok(token)
        })?;
        let (org, id) = (Org::new(&token.org), Key::Token(token.token_id.clone()).id());
        self.store.db.write(&org, &self.deadline, |tx| journal::ended(tx, "", id))?;
        Ok(token)
    }

    /// The token with this secret, unless it is unknown, expired or revoked.
    pub fn authenticate(&self, secret: &str) -> Result<Option<Token>> {
        self.read(|tx| {
            let now = Time(tx.now()?);
            let is_valid = |token: &Token| {
                token.revoked_at.is_none() && token.expires_at.is_none_or(|end| now < end)
            };
            Ok(directory::token(tx, &secret::digest(secret))?.filter(is_valid))
        })
    }

    /// Whether this is the secret of a token that was revoked.
    pub fn is_revoked(&self, secret: &str) -> Result<bool> {
        let token = self.read(|tx| Ok(directory::token(tx, &secret::digest(secret))?))?;
        Ok(token.is_some_and(|token| token.revoked_at.is_some()))
    }
}

fn belongs(token: &Token, org: Option<&Org>) -> bool {
    org.is_none_or(|org| token.org == org.as_str())
}

/// Refuses a name that could not be shown on one line, or told from another.
pub(crate) fn check_name(what: &str, name: &str) -> Result<()> {
    let fits = (1..=MOST_NAME_CHARS).contains(&name.chars().count());
    if fits && name.trim() == name && !name.contains(char::is_control) {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "{what} is {}, but must have 1 to {MOST_NAME_CHARS} characters, with no control \
         character and no space at either end",
        quote(name)
    )))
}
