//! `link`: letting another organisation read a part of this one's memory, and the reverse.

use std::fmt::Write;

use clap::{Args, Subcommand};
use moorline_memory::Memory;
use moorline_memory::domains::{self, Excerpt};
use moorline_memory::notes::title_for;
use moorline_team::links::{Offer, Overview, Provider, Reader, Step, spelled_out};
use moorline_team::{Address, Expiry};
use serde_json::{Value, json};

use crate::failure::{Failure, Result};
use crate::session::Session;
use crate::terminal::{self, bold, line, list};

const MOST_PREVIEWED: usize = 1000;

#[derive(Subcommand)]
pub(super) enum Link {
    /// Offer another organisation a link. The invite is shown once, and lasts a day
    Invite {
        #[command(flatten)]
        terms: TermFlags,
        /// This server's address, for a reader on another server
        #[arg(long)]
        url: Option<String>,
    },
    /// Spend a partner's invite and agree to its terms. The partner must then accept
    Redeem {
        /// The invite, or `-` to read it from standard input
        invite: String,
    },
    /// As the provider, accept the reader; as the reader, agree to amended terms
    Accept(Id),
    /// Change a link's terms. The reader must accept them before it reads again
    Amend {
        #[command(flatten)]
        link: Id,
        #[command(flatten)]
        terms: TermFlags,
        /// Drop the link's tags, and so share its domains whole
        #[arg(long, conflicts_with = "tags")]
        no_tags: bool,
    },
    /// Pause a link
    Suspend(Id),
    /// Lift this side's suspension
    Resume(Id),
    /// End a link for good
    Revoke(Id),
    /// Show what was asked and returned through a link that this organisation provides
    Audit {
        #[command(flatten)]
        link: Id,
        /// How many of the latest lines to show
        #[arg(long, default_value_t = 1000)]
        limit: usize,
    },
    /// List the links that this organisation provides and reads
    List,
}

#[derive(Args)]
pub(super) struct Id {
    /// The link's id
    link_id: String,
}

#[derive(Args)]
pub(super) struct TermFlags {
    /// A project or namespace to share; write project:NAME or namespace:NAME if it could be either
    #[arg(long = "domain", value_name = "NAME")]
    domains: Vec<String>,
    /// Share only what has one of these tags
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    /// When the link ends: a span such as 30d, a time, or `never`
    #[arg(long, value_name = "WHEN")]
    expires: Option<Expiry>,
    /// The most reads in a day
    #[arg(long, value_name = "N")]
    budget: Option<u32>,
    /// List what would be shared, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl TermFlags {
    fn offer(self, no_tags: bool) -> Offer {
        let tags = (no_tags || !self.tags.is_empty()).then_some(self.tags);
        Offer { domains: self.domains, tags, expiry: self.expires, budget: self.budget }
    }
}

impl Link {
    pub(super) fn run(self, session: &Session) -> Result<()> {
        let memory = &session.call().memory()?;
        let (provider, reader) = (Provider(memory), Reader(memory));
        let view = match self {
            Self::Invite { terms, .. } if terms.domains.is_empty() => {
                return Err(Failure::usage(
                    "a link needs a --domain",
                    "Name a project or a namespace.",
                ));
            }
            Self::Invite { terms, .. } if terms.dry_run => {
                return preview(session, memory, None, &terms.offer(false));
            }
            Self::Amend { link, terms, no_tags } if terms.dry_run => {
                return preview(session, memory, Some(&link.link_id), &terms.offer(no_tags));
            }
            Self::Invite { terms, url } => {
                let url = url.as_deref().map(Address::parse).transpose()?;
                let (link, invite) = provider.invite(&terms.offer(false), url.as_ref())?;
                Overview::from(link).with_invite(invite)
            }
            Self::Redeem { invite } if invite == "-" => {
                reader.redeem(&terminal::read_input()?)?.into()
            }
            Self::Redeem { invite } => reader.redeem(&invite)?.into(),
            Self::Amend { link, terms, no_tags } => {
                provider.amend(&link.link_id, &terms.offer(no_tags))?.into()
            }
            Self::Accept(link) => take(memory, &link, Step::Accept)?,
            Self::Suspend(link) => take(memory, &link, Step::Suspend)?,
            Self::Resume(link) => take(memory, &link, Step::Resume)?,
            Self::Revoke(link) => take(memory, &link, Step::Revoke)?,
            Self::Audit { link, limit } => {
                let events = provider.audit(&link.link_id, limit)?;
                return session.show(&json!({ "link_id": link.link_id, "events": events }), audit);
            }
            Self::List => {
                let outward = provider.links()?.into_iter().map(Overview::from);
                let views: Vec<_> =
                    outward.chain(reader.links()?.into_iter().map(Overview::from)).collect();
                return session.show(&json!({ "links": views }), |result| {
                    match list(&result["links"]) {
                        [] => "There are no links.".to_owned(),
                        links => links.iter().map(describe_listed).collect::<Vec<_>>().join("\n"),
                    }
                });
            }
        };
        session.show(&json!(view), describe)
    }
}

fn take(memory: &Memory, link: &Id, step: Step) -> Result<Overview> {
    let (provider, id) = (Provider(memory), &link.link_id);
    Ok(if provider.links()?.iter().any(|link| link.link_id == *id) {
        provider.take(id, step)?.into()
    } else {
        Reader(memory).take(id, step)?.into()
    })
}

fn joined(values: &Value) -> String {
    list(values).iter().map(line).collect::<Vec<_>>().join(", ")
}

fn describe(link: &Value) -> String {
    let (id, provides) = (line(&link["link_id"]), link["side"] == "provider");
    let mut text = format!("{}  {}\n", bold(&id), line(&link["state"]));
    let next = match link["state"].as_str() {
        Some("invited") => "the reader runs `moorline link redeem INVITE`".to_owned(),
        Some("pending") => format!("the provider runs `moorline link accept {id}`"),
        Some("amended") => format!("the reader runs `moorline link accept {id}`"),
        _ => String::new(),
    };
    for (label, value) in [
        (if provides { "read by" } else { "reads" }, line(&link["remote_org"])),
        ("server", line(&link["url"])),
        ("domains", joined(&link["domains"])),
        ("tags", joined(&link["tags"])),
        ("expires", line(&link["expires_at"])),
        ("reads a day", line(&link["budget"])),
        ("invite", line(&link["invite"])),
        ("next", next),
    ] {
        if !value.is_empty() {
            let _ = writeln!(text, "  {label:13}{value}");
        }
    }
    text
}

/// A list has no warnings of its own, so each link's are shown with it.
fn describe_listed(link: &Value) -> String {
    match joined(&link["warnings"]) {
        warnings if warnings.is_empty() => describe(link),
        warnings => format!("{}  {:13}{warnings}\n", describe(link), "warning"),
    }
}

fn audit(result: &Value) -> String {
    let mut text = String::new();
    for event in list(&result["events"]) {
        let [at, by, action, asked] = ["at", "by", "action", "asked"].map(|key| line(&event[key]));
        let outcome = line(&event["refused"]) + &joined(&event["returned"]);
        let arrow = if outcome.is_empty() { "" } else { " -> " };
        let _ = writeln!(text, "{at:.19}Z  {by:9}{action:9}{asked}{arrow}{outcome}");
    }
    text
}

fn preview(session: &Session, memory: &Memory, link: Option<&str>, offer: &Offer) -> Result<()> {
    let (mut shared, mut count) = (Vec::new(), 0);
    let terms =
        Provider(memory).preview(link, offer, |Excerpt { id, domain, title, text, .. }| {
            count += 1;
            if count <= MOST_PREVIEWED {
                let title = title.unwrap_or_else(|| title_for(&text, false));
                let domain = domain.as_ref().map(domains::qualified);
                shared.push(json!({ "event_id": id, "domain": domain, "title": title }));
            }
        })?;
    let mut result = spelled_out(&terms);
    (result["dry_run"], result["count"]) = (true.into(), count.into());
    (result["truncated"], result["shared"]) = ((count > MOST_PREVIEWED).into(), shared.into());
    session.show(&result, |result| {
        let mut text = String::new();
        for item in list(&result["shared"]) {
            let [domain, id, title] = ["domain", "event_id", "title"].map(|key| line(&item[key]));
            let _ = writeln!(text, "{domain}  {id}  {title}");
        }
        text + &format!("{count} would be shared today. Nothing was changed.")
    })
}
