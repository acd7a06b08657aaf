//! `org` and `token`: who may use a team's server. They act on the store of this machine.

use clap::{Subcommand, ValueEnum};
use moorline_store::{Org, Time};
use moorline_team::{Expiry, Role, Token};
use serde_json::json;

use super::Flags;
use crate::failure::Result;
use crate::session::Session;
use crate::terminal::{self, line, plain};

#[derive(Subcommand)]
pub(super) enum OrgCommand {
    /// Add an organisation
    Create {
        /// Its name
        name: String,
    },
    /// List the organisations
    List,
}

impl OrgCommand {
    pub(super) fn run(self, session: &Session) -> Result<()> {
        let directory = session.directory()?;
        match self {
            Self::Create { name } => {
                let org = directory.create_organisation(&name)?;
                session.show(&json!({ "status": "ok", "org": org.as_str() }), |result| {
                    format!("Created the organisation {}.", line(&result["org"]))
                })
            }
            Self::List => {
                let all = directory.organisations()?;
                let names: Vec<_> = all.iter().map(Org::as_str).collect();
                session.show(&json!({ "orgs": names }), |_| plain(&names.join("\n")))
            }
        }
    }
}

#[derive(Subcommand)]
pub(super) enum TokenCommand {
    /// Make a token for the organisation of --org. It is shown once
    Create {
        /// What it may do
        #[arg(long, value_enum, ignore_case = true, default_value_t = RoleName::Member)]
        role: RoleName,
        /// Who holds it: the author of the notes that it writes [default: its id]
        #[arg(long)]
        name: Option<String>,
        /// A span such as 30d, a time, or `never`
        #[arg(long, value_name = "WHEN", default_value = "90d")]
        expires: Expiry,
    },
    /// List the tokens of --org, or of every organisation
    List,
    /// Stop a token from its next request on
    Revoke {
        /// Its id, or the token itself
        token_id: String,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum RoleName {
    /// Reads
    Viewer,
    /// Also writes
    Member,
    /// Also erases, if the gate is open
    Admin,
}

impl TokenCommand {
    pub(super) fn run(self, session: &Session, flags: &Flags) -> Result<()> {
        let (directory, org) = (session.directory()?, &session.caller.org);
        let named = flags.org.is_some().then_some(org);
        match self {
            Self::Create { role, name, expires } => {
                let role = match role {
                    RoleName::Viewer => Role::Viewer,
                    RoleName::Member => Role::Member,
                    RoleName::Admin => Role::Admin,
                };
                let (secret, token) =
                    directory.create_token(org, role, name.as_deref(), expires)?;
                let mut result = json!(token);
                result["token"] = secret.as_str().into();
                session.show(&result, |_| {
                    terminal::tell(
                        "created",
                        &format!("{}; it is shown only now", describe(&token)),
                    );
                    secret
                })
            }
            Self::List => {
                let tokens = directory.tokens(named)?;
                session.show(&json!({ "tokens": tokens }), |_| {
                    let lines: Vec<_> = tokens.iter().map(describe).collect();
                    if lines.is_empty() { "There are no tokens.".into() } else { lines.join("\n") }
                })
            }
            Self::Revoke { token_id } => {
                let token = directory.revoke_token(named, token_id.trim())?;
                session.show(&json!(token), |_| describe(&token))
            }
        }
    }
}

fn describe(token: &Token) -> String {
    let state = match (token.revoked_at, token.expires_at) {
        (Some(at), _) => format!("revoked {:.10}", at.to_string()),
        (None, Some(at)) if at <= Time::now() => format!("expired {:.10}", at.to_string()),
        (None, Some(at)) => format!("expires {:.10}", at.to_string()),
        (None, None) => "never expires".to_owned(),
    };
    let (Token { token_id, org, name, .. }, role) = (token, line(&json!(token.role)));
    let holder = if name == token_id { String::new() } else { format!("{name}, ") };
    plain(&format!("{token_id}  {holder}{role} of {org}, {state}"))
}
