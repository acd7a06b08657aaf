//! From a person to an organisation and a role. Whoever is not mapped gets nothing.

use std::collections::BTreeMap;

use moorline_memory::{Code, Error, Result, quote};
use moorline_store::Time;

use super::Person;
use crate::{Role, Token, secret};

/// Those who hold one role in one organisation.
#[derive(Debug, Clone)]
pub struct Membership {
    /// The organisation's name.
    pub org: String,
    /// What they may do there.
    pub role: Role,
    /// Each is `sub:SUBJECT` or `group:NAME`.
    pub holders: Vec<String>,
}

impl Membership {
    /// Refuses a holder that could match nobody.
    pub fn check_holder(holder: &str) -> Result<()> {
        match holder.split_once(':') {
            Some(("sub" | "group", name)) if !name.is_empty() => Ok(()),
            _ => {
                Err(Error::invalid(format!("{} must be sub:SUBJECT or group:NAME", quote(holder))))
            }
        }
    }

    fn holds(&self, person: &Person) -> bool {
        self.holders.iter().any(|holder| match holder.split_once(':') {
            Some(("sub", subject)) => subject == person.subject,
            Some(("group", group)) => person.groups.iter().any(|it| it == group),
            _ => false,
        })
    }
}

impl Person {
    /// What they may do, in the form of a token. Someone in several organisations must say which.
    pub fn admit(&self, memberships: &[Membership], wanted: Option<&str>) -> Result<Token> {
        let mut roles = BTreeMap::new();
        for Membership { org, role, .. } in memberships.iter().filter(|it| it.holds(self)) {
            let highest = roles.entry(org.as_str()).or_insert(*role);
            *highest = (*role).max(*highest);
        }
        roles.retain(|org, _| wanted.is_none_or(|it| it == *org));
        let refuse =
            |message: String, hint: &str| Err(Error::new(Code::Forbidden, message).with_hint(hint));
        match Vec::from_iter(roles)[..] {
            [(org, role)] => Ok(Token {
                token_id: format!("oidc:{}", &secret::digest(&self.subject)[..16]),
                org: org.to_owned(),
                role,
                name: self.name.clone(),
                created_at: Time::now(),
                expires_at: Some(self.expires_at),
                revoked_at: None,
            }),
            [] => refuse(
                format!("the subject {} has no role here", quote(&self.subject)),
                "The operator gives one with the settings `oidc.orgs`.",
            ),
            ref several => {
                let names: Vec<_> = several.iter().map(|(org, _)| *org).collect();
                refuse(
                    format!("you belong to several organisations: {}", names.join(", ")),
                    "Add `?org=NAME` to the server's URL.",
                )
            }
        }
    }
}
