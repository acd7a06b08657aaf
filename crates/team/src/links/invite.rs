//! The text that a provider hands to a person of the reading organisation.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use moorline_memory::limits::TextLimit;
use moorline_memory::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::directory::check_name;
use crate::secret::LINK_PREFIX;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct Invite {
    v: u32,
    pub(super) org: String,
    pub(super) link_id: String,
    pub(super) secret: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) url: Option<String>,
}

impl Invite {
    pub(super) fn new(org: String, link_id: String, secret: String, url: Option<String>) -> Self {
        Self { v: VERSION, org, link_id, secret, url }
    }

    pub(super) fn encode(&self) -> String {
        let json = serde_json::json!(self).to_string();
        format!("{LINK_PREFIX}{}", BASE64_URL_SAFE_NO_PAD.encode(json))
    }

    /// Mail programs fold long lines, so white space is ignored.
    pub(super) fn decode(text: &str) -> Result<Self> {
        let text: String = text.split_whitespace().collect();
        let invite: Self = (text.strip_prefix(LINK_PREFIX))
            .and_then(|encoded| BASE64_URL_SAFE_NO_PAD.decode(encoded).ok())
            .and_then(|json| serde_json::from_slice(&json).ok())
            .ok_or_else(|| {
                Error::invalid("that is not an invite, or only a part of one")
                    .with_hint("Copy the whole text that starts with mli_.")
            })?;
        if invite.v != VERSION {
            let message = format!("the invite has version {}, and this reads {VERSION}", invite.v);
            return Err(Error::invalid(message).with_hint("Upgrade Moorline."));
        }
        check_name("the invite's organisation", &invite.org)?;
        TextLimit::Name.check("link_id", &invite.link_id)?;
        Ok(invite)
    }
}
