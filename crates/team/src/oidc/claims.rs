//! The person whom a checked token speaks of.

use moorline_store::Time;
use serde_json::Value;

use super::Refusal;

const MOST_NAME_CHARS: usize = 256;

/// Someone whom the provider vouches for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Person {
    /// The provider's lasting id for them.
    pub subject: String,
    /// What their notes record as the author.
    pub name: String,
    /// Their groups at the provider.
    pub groups: Vec<String>,
    /// When the token ends.
    pub expires_at: Time,
}

impl Person {
    pub(super) fn of(claims: &Value, groups_claim: &str) -> Result<Self, Refusal> {
        let text = |name: &str| claims[name].as_str().filter(|it| !it.trim().is_empty());
        let subject = text("sub").ok_or(Refusal::Invalid("it names no subject"))?;
        let email = text("email").filter(|_| claims["email_verified"] != false);
        let name = email.or_else(|| text("preferred_username")).unwrap_or(subject);
        // Some providers name the claim by a URL, dots and all.
        let nested = || groups_claim.split('.').fold(claims, |within, part| &within[part]);
        let groups = match claims.get(groups_claim).unwrap_or_else(nested) {
            Value::Array(groups) => {
                groups.iter().filter_map(Value::as_str).map(str::to_owned).collect()
            }
            one => one.as_str().map(str::to_owned).into_iter().collect(),
        };
        Ok(Self {
            subject: subject.to_owned(),
            name: name.trim().chars().filter(|it| !it.is_control()).take(MOST_NAME_CHARS).collect(),
            groups,
            expires_at: Time((claims["exp"].as_f64().unwrap_or(0.0) * 1e6) as i64),
        })
    }
}
