//! What the reading organisation does: its people redeem and agree, and its agents read.

use std::time::Duration;

use moorline_memory::notes::shorten;
use moorline_memory::{Code, Error, Memory, Result, quote};
use moorline_store::partners::{self, Standing, State, Subscription};
use moorline_store::{Deadline, new_id};

use super::invite::Invite;
use super::protocol::Action;
use super::transport::{Partner, nonsense};
use super::{Content, Hit, Reason, Refusal, Reply, Step, no_such_link};
use crate::{Address, secret};

const CALL_LIMIT: Duration = Duration::from_secs(10);
const STATUS_LIMIT: Duration = Duration::from_secs(2);
/// Just longer than a call may take, so that only a crash leaves a lease to lapse.
const LEASE: Duration = Duration::from_secs(12);
const ASKED_AT_ONCE: usize = 16;
const MOST_SUMMARY_CHARS: usize = 1000;

/// The provider's name and what it gave, or why it gave nothing.
pub type Read<T> = Result<(String, T), Refusal>;

/// A link that an organisation reads.
#[derive(Debug, Clone)]
pub struct Subscribed {
    /// Its id.
    pub link_id: String,
    /// The provider's organisation.
    pub provider: String,
    /// The provider's server, unless it is this one.
    pub url: Option<String>,
    /// Its state and terms, as the provider last gave them.
    pub standing: Standing,
    /// Why the provider could not be asked just now.
    pub unreachable: Option<Refusal>,
}

impl Subscribed {
    fn new(link: Subscription, unreachable: Option<Refusal>) -> Self {
        let Subscription { id: link_id, provider, url, standing, .. } = link;
        Self { link_id, provider, url, standing, unreachable }
    }
}

/// The reading side of the links of a memory's organisation.
pub struct Reader<'a>(pub &'a Memory);

impl Reader<'_> {
    /// Spends an invite and agrees to its terms. The provider must then accept.
    pub fn redeem(&self, invite: &str) -> Result<Subscribed> {
        let Invite { org, link_id, secret: spent, url, .. } = Invite::decode(invite)?;
        let url = url.map(|url| Address::parse(&url).map(|it| it.to_string())).transpose()?;
        // An invite that names a known link must not be able to point that link elsewhere.
        if self.0.read(|tx| Ok(partners::grant(tx, &link_id)?))?.is_some() {
            return Err(Error::invalid("this is the organisation's own invite")
                .with_hint("The reader redeems it, with its own --org."));
        } else if self.subscriptions()?.iter().any(|link| link.id == link_id) {
            return Err(Error::new(Code::Conflict, "this invite has been redeemed already")
                .with_hint("`moorline link list` shows the link."));
        }
        let secret = secret::generate(secret::LINK_PREFIX)?;
        let action = Action::Redeem { reader: self.0.org.to_string(), secret: secret.clone() };
        let partner = Partner { org: &org, link_id: &link_id, url: url.as_deref(), secret: &spent };
        let standing = standing(partner.ask(self.0, action, CALL_LIMIT)).map_err(|refusal| {
            let hint = match (refusal.reason, &url) {
                (Reason::RemoteFailure, _) => "Try again when the partner's server is back.",
                (_, None) => "Ask for a new invite, made with --url if it is from another server.",
                (_, Some(_)) => "Ask for a new invite.",
            };
            failure(refusal).with_hint(hint)
        })?;
        let link = Subscription { id: link_id, provider: org, url, secret, standing };
        self.0.write(|tx| Ok(partners::put_subscription(tx, &link)?))?;
        Ok(Subscribed::new(link, None))
    }

    /// Agrees to the latest terms, or suspends, resumes or revokes the link.
    pub fn take(&self, id: &str, step: Step) -> Result<Subscribed> {
        let found = self.subscriptions()?.into_iter().find(|link| link.id == id);
        let mut link = found.ok_or_else(|| no_such_link("provides or reads", id))?;
        let ask = |action| standing(self.ask(&link, action, CALL_LIMIT));
        let outcome = match step {
            Step::Accept => ask(Action::Status)
                .and_then(|now| ask(Action::Accept { version: now.terms.version })),
            Step::Suspend => ask(Action::Suspend),
            Step::Resume => ask(Action::Resume),
            Step::Revoke => ask(Action::Revoke),
        };
        let mut unreachable = None;
        match outcome {
            Ok(standing) => link.standing = standing,
            // A reader can always leave, whatever has become of the provider.
            Err(refusal) if step == Step::Revoke => unreachable = Some(refusal),
            Err(refusal) => return Err(failure(refusal)),
        }
        if step == Step::Revoke {
            link.standing.state = State::Revoked;
        }
        self.0.write(|tx| {
            // Another process may have revoked it meanwhile, without reaching the provider.
            let is_revoked = |it: &Subscription| it.id == id && it.standing.state == State::Revoked;
            if partners::subscriptions(tx)?.iter().any(is_revoked) {
                link.standing.state = State::Revoked;
            }
            Ok(partners::put_subscription(tx, &link)?)
        })?;
        Ok(Subscribed::new(link, unreachable))
    }

    /// Every link that the organisation reads, as its provider says that it stands now.
    pub fn links(&self) -> Result<Vec<Subscribed>> {
        let mut links = Vec::new();
        for group in self.subscriptions()?.chunks(ASKED_AT_ONCE) {
            let answers: Vec<_> = std::thread::scope(|scope| {
                let ask = |link| scope.spawn(move || self.present_standing(link));
                let threads: Vec<_> = group.iter().map(ask).collect();
                threads
                    .into_iter()
                    .map(|it| it.join().unwrap_or_else(|_| Err(nonsense())))
                    .collect()
            });
            for (known, answer) in group.iter().zip(answers) {
                let standing = answer.as_ref().unwrap_or(&known.standing).clone();
                let link = Subscription { standing, ..known.clone() };
                if link != *known {
                    self.0.write(|tx| {
                        let is_untouched = partners::subscriptions(tx)?.contains(known);
                        Ok(is_untouched
                            .then(|| partners::put_subscription(tx, &link))
                            .transpose()?)
                    })?;
                }
                links.push(Subscribed::new(link, answer.err()));
            }
        }
        Ok(links)
    }

    /// Searches a partner. Also says whether that search was less than complete.
    pub fn search(
        &self,
        id: &str,
        sentence: &str,
        top_n: usize,
        domain: Option<&str>,
    ) -> Result<Read<(Vec<Hit>, bool)>> {
        let domain = domain.map(str::to_owned);
        self.read(id, Action::Search { sentence: sentence.to_owned(), top_n, domain }, |reply| {
            let Reply::Hits { mut hits, degraded } = reply else { return None };
            hits.sort_by(|one, other| one.distance.total_cmp(&other.distance));
            hits.truncate(top_n);
            for hit in &mut hits {
                shorten(&mut hit.summary, MOST_SUMMARY_CHARS);
            }
            hits.iter().all(|hit| (0.0..=1.0).contains(&hit.distance)).then_some((hits, degraded))
        })
    }

    /// Reads a page of what a search found.
    pub fn content(&self, id: &str, event_id: &str, offset: usize) -> Result<Read<Content>> {
        let action = Action::Content { event_id: event_id.to_owned(), offset };
        self.read(id, action, |reply| match reply {
            Reply::Content(content) => Some(content),
            _ => None,
        })
    }

    fn read<T>(
        &self,
        id: &str,
        action: Action,
        expect: impl FnOnce(Reply) -> Option<T>,
    ) -> Result<Read<T>> {
        let refuse = |reason, detail: &str| Ok(Err(Refusal::new(reason, detail)));
        let (links, leased) = self
            .0
            .read(|tx| Ok((partners::subscriptions(tx)?, partners::is_leased(tx, LEASE)?)))?;
        let Some(link) = links.iter().find(|link| link.id == id) else {
            if links.is_empty() {
                return refuse(Reason::NoLinks, "this organisation reads no partner");
            }
            return refuse(Reason::LinkNotFound, &format!("there is no link {}", quote(id)));
        };
        // A read saw the lease first, so that `busy` never waits for the write lock.
        let holder = new_id();
        if leased || !self.0.write(|tx| Ok(partners::take_lease(tx, &holder, LEASE)?))? {
            return refuse(Reason::Busy, "this organisation has another link call in flight");
        }
        let reply = self.ask(link, action, CALL_LIMIT);
        // The call's own deadline may have passed. A lease that cannot be released lapses.
        let releasing = Memory { deadline: Deadline::after(LEASE), ..self.0.clone() };
        let _ = releasing.write(|tx| Ok(partners::release_lease(tx, &holder)?));
        Ok(reply.and_then(|it| Ok((link.provider.clone(), expect(it).ok_or_else(nonsense)?))))
    }

    fn subscriptions(&self) -> Result<Vec<Subscription>> {
        self.0.read(|tx| Ok(partners::subscriptions(tx)?))
    }

    fn present_standing(&self, link: &Subscription) -> Result<Standing, Refusal> {
        if link.standing.state == State::Revoked {
            return Ok(link.standing.clone());
        }
        standing(self.ask(link, Action::Status, STATUS_LIMIT))
    }

    fn ask(&self, link: &Subscription, action: Action, limit: Duration) -> Result<Reply, Refusal> {
        if link.standing.state == State::Revoked && !matches!(action, Action::Revoke) {
            return Err(Refusal::of(State::Revoked).unwrap_or_else(nonsense));
        }
        let (org, url) = (&link.provider, link.url.as_deref());
        Partner { org, link_id: &link.id, url, secret: &link.secret }.ask(self.0, action, limit)
    }
}

fn standing(reply: Result<Reply, Refusal>) -> Result<Standing, Refusal> {
    match reply? {
        Reply::Standing(standing) => Ok(standing),
        _ => Err(nonsense()),
    }
}

/// A refusal, as the failure of a person's command.
fn failure(refusal: Refusal) -> Error {
    let code = match refusal.reason {
        Reason::RemoteFailure => Code::Unavailable,
        Reason::LinkNotFound => Code::NotFound,
        _ => Code::Conflict,
    };
    Error::new(code, refusal.detail).with_hint("`moorline link list` shows the link's state.")
}
