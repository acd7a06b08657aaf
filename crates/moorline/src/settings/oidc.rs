//! The settings of single sign-on.

use moorline_team::oidc::{Config, Membership, Provider};
use moorline_team::{Address, Role};
use moorline_tools::Error;

use super::{Settings, keys};
use crate::failure::{Failure, Result};

impl Settings {
    /// The provider that the operator has named, if any.
    pub(crate) fn provider(&self) -> Result<Option<Provider>> {
        let Some(issuer) = self.text(&keys::OIDC_ISSUER) else { return Ok(None) };
        let at = |key: &str| {
            let key = key.to_owned();
            move |error: Error| {
                Failure::Usage(Error { message: format!("`{key}`: {error}"), ..error })
            }
        };
        let public_url = self.text(&keys::OIDC_PUBLIC_URL).ok_or_else(|| {
            Failure::usage(
                "`oidc.issuer` needs `oidc.public_url`",
                "Set it to the address that clients use.",
            )
        })?;
        for holder in self.memberships().iter().flat_map(|it| &it.holders) {
            Membership::check_holder(holder).map_err(at("oidc.orgs"))?;
        }
        let config = Config {
            issuer: issuer.trim().to_owned(),
            public_url: Address::parse(&public_url).map_err(at(keys::OIDC_PUBLIC_URL.name))?,
            audiences: self.list(&keys::OIDC_AUDIENCES),
            scopes: self.list(&keys::OIDC_SCOPES),
            groups_claim: self.text(&keys::OIDC_GROUPS_CLAIM).unwrap_or_default(),
            console_client: self.text(&keys::OIDC_CONSOLE_CLIENT),
            console_secret: self.text(&keys::OIDC_CONSOLE_SECRET),
        };
        Provider::new(config).map(Some).map_err(at(keys::OIDC_ISSUER.name))
    }

    pub(crate) fn memberships(&self) -> Vec<Membership> {
        let all = self.values.iter().filter_map(|(name, value)| {
            let (org, part) = name.strip_prefix("oidc.orgs.")?.split_once('.')?;
            let role = match part {
                "admins" => Role::Admin,
                "members" => Role::Member,
                _ => Role::Viewer,
            };
            Some(Membership {
                org: org.to_owned(),
                role,
                holders: serde_json::from_value(value.clone()).ok()?,
            })
        });
        all.collect()
    }
}
