//! What a person of the providing organisation does.

use moorline_memory::domains::{self, Excerpt, Selection};
use moorline_memory::limits::TextLimit;
use moorline_memory::{Code, Error, Memory, Result};
use moorline_store::partners::{self, AuditEvent, Grant, Side, Standing, State, Terms};
use moorline_store::{Time, Tx, new_id};

use super::invite::Invite;
use super::{Step, grant, no_such_link};
use crate::{Address, Expiry, secret};

/// Terms as a person gives them. What is absent stays as it was.
#[derive(Debug, Clone, Default)]
pub struct Offer {
    /// Projects and namespaces.
    pub domains: Vec<String>,
    /// Only what has one of these tags.
    pub tags: Option<Vec<String>>,
    /// When the link ends.
    pub expiry: Option<Expiry>,
    /// Reads a day.
    pub budget: Option<u32>,
}

/// A link that an organisation provides.
#[derive(Debug, Clone)]
pub struct Provided {
    /// Its id.
    pub link_id: String,
    /// What the reader calls itself, once it has redeemed the invite.
    pub reader: Option<String>,
    /// Its state and terms.
    pub standing: Standing,
}

/// The providing side of the links of a memory's organisation.
pub struct Provider<'a>(pub &'a Memory);

impl Provider<'_> {
    /// Makes a link, and gives its invite, which nothing can give again.
    pub fn invite(&self, offer: &Offer, url: Option<&Address>) -> Result<(Provided, String)> {
        let (terms, secret) = (self.terms(None, offer)?, secret::generate(secret::LINK_PREFIX)?);
        let link = self.0.write(|tx| {
            let now = Time(tx.now()?);
            let grant = Grant {
                id: new_id(),
                terms,
                secret_digest: secret::digest(&secret),
                invite_expires_at: grant::invite_end(now),
                reader: None,
                agreed_version: 0,
                accepted: false,
                suspended_by: Vec::new(),
                revoked: false,
                spent: (0, 0),
            };
            save(tx, &grant, &offered(&grant, "invite", now))
        })?;
        let (org, url) = (self.0.org.to_string(), url.map(Address::to_string));
        let invite = Invite::new(org, link.link_id.clone(), secret, url).encode();
        Ok((link, invite))
    }

    /// Visits what an offer would share, as a new link or as an amendment of `link`.
    pub fn preview(
        &self,
        link: Option<&str>,
        offer: &Offer,
        visit: impl FnMut(Excerpt),
    ) -> Result<Terms> {
        let terms = self.terms(link, offer)?;
        self.0.domains().each_excerpt(&selection(&terms), visit)?;
        Ok(terms)
    }

    /// Changes the terms. Nothing can be read until the reader has agreed to them.
    pub fn amend(&self, id: &str, offer: &Offer) -> Result<Provided> {
        let terms = self.terms(Some(id), offer)?;
        self.0.write(|tx| {
            let (mut grant, now) = (load(tx, id)?, Time(tx.now()?));
            if grant.revoked {
                return Err(conflict("the link is revoked"));
            } else if grant.terms.version + 1 != terms.version {
                return Err(conflict("someone else has just amended the link"));
            }
            grant.terms = terms;
            save(tx, &grant, &offered(&grant, "amend", now))
        })
    }

    /// Accepts the reader, or suspends, resumes or revokes the link.
    pub fn take(&self, id: &str, step: Step) -> Result<Provided> {
        self.0.write(|tx| {
            let mut grant = load(tx, id)?;
            let event = grant::take(&mut grant, Side::Provider, step, Time(tx.now()?))
                .map_err(|refusal| conflict(&refusal.detail))?;
            save(tx, &grant, &event)
        })
    }

    /// Every link that the organisation provides.
    pub fn links(&self) -> Result<Vec<Provided>> {
        self.0.read(|tx| {
            let now = Time(tx.now()?);
            Ok(partners::grants(tx)?.iter().map(|grant| provided(grant, now)).collect())
        })
    }

    /// How many of them have not ended.
    pub fn count(&self) -> Result<usize> {
        let has_ended =
            |it: &Provided| matches!(it.standing.state, State::Revoked | State::Expired);
        Ok(self.links()?.iter().filter(|link| !has_ended(link)).count())
    }

    /// The latest `limit` lines of a link's audit, oldest first.
    pub fn audit(&self, id: &str, limit: usize) -> Result<Vec<AuditEvent>> {
        self.0.read(|tx| Ok(partners::audit(tx, &load(tx, id)?.id, limit)?))
    }

    /// The terms that an offer makes of those of `link`.
    fn terms(&self, link: Option<&str>, offer: &Offer) -> Result<Terms> {
        let (earlier, now) =
            self.0.read(|tx| Ok((link.map(|id| load(tx, id)).transpose()?, Time(tx.now()?))))?;
        let none =
            Terms { version: 0, domains: vec![], tags: vec![], expires_at: None, budget: None };
        let mut terms = earlier.map_or(none, |grant| grant.terms);
        for name in offer.domains.iter().chain(offer.tags.iter().flatten()) {
            TextLimit::Name.check("--domain or --tag", name)?;
        }
        if !offer.domains.is_empty() {
            let named = offer.domains.iter().map(|spelling| self.0.domains().resolve(spelling));
            terms.domains = named.collect::<Result<_>>()?;
            terms.domains.sort();
            terms.domains.dedup();
        }
        if let Some(expiry) = offer.expiry {
            terms.expires_at = expiry.instant(now)?;
        }
        terms.tags = offer.tags.clone().unwrap_or(terms.tags);
        terms.budget = offer.budget.or(terms.budget);
        terms.version += 1;
        if terms.domains.is_empty() {
            return Err(Error::invalid("a link needs at least one `--domain`"));
        }
        Ok(terms)
    }
}

/// What terms show. Global notes are never among it.
pub(super) fn selection(terms: &Terms) -> Selection {
    Selection { domains: terms.domains.clone(), tags: terms.tags.clone(), global: false }
}

pub(super) fn load(tx: &Tx<'_>, id: &str) -> Result<Grant> {
    partners::grant(tx, id)?.ok_or_else(|| no_such_link("provides", id))
}

/// Writes a link and the line of its audit that says why.
pub(super) fn save(tx: &Tx<'_>, grant: &Grant, event: &AuditEvent) -> Result<Provided> {
    partners::put_grant(tx, grant)?;
    partners::add_audit(tx, event)?;
    Ok(provided(grant, event.at))
}

fn provided(grant: &Grant, now: Time) -> Provided {
    let (link_id, reader) = (grant.id.clone(), grant.reader.clone());
    Provided { link_id, reader, standing: grant::standing(grant, now) }
}

fn offered(grant: &Grant, action: &str, now: Time) -> AuditEvent {
    let domains = grant.terms.domains.iter().map(domains::qualified);
    let tags = grant.terms.tags.iter().map(|tag| format!("tag:{tag}"));
    let asked = Some(domains.chain(tags).collect::<Vec<_>>().join(", "));
    AuditEvent { asked, ..grant::event(grant, Side::Provider, action, now) }
}

fn conflict(message: &str) -> Error {
    Error::new(Code::Conflict, message).with_hint("`moorline link list` shows its state.")
}
