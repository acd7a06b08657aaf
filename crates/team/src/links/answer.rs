//! How a provider answers its readers, enforcing the terms on every request.

use moorline_memory::domains::{self, Domain, Excerpt, Match, Selection};
use moorline_memory::limits::TextLimit;
use moorline_memory::{Memory, Place, Result, quote};
use moorline_store::partners::{self, AuditEvent, Grant, Side, State};
use moorline_store::{Org, Time, Tx};
use serde_json::json;

use super::protocol::Action;
use super::provider::{load, save, selection};
use super::{Content, Hit, MOST_HITS, Reason, Refusal, Reply, Request, Step, grant};
use crate::directory::check_name;
use crate::secret;

const PAGE_CHARS: usize = 8000;

type Verdict = Result<Reply, Refusal>;

/// Whether `secret` belongs to the link that a request names. `memory` only lends its store.
pub fn is_authentic(memory: &Memory, request: &Request, secret: &str) -> Result<bool> {
    let is_name = |text: &str| !text.is_empty() && TextLimit::Name.check("", text).is_ok();
    Ok(is_name(&request.org)
        && is_name(&request.link_id)
        && provider(memory, request).read(|tx| authentic(tx, request, secret))?.is_some())
}

/// Answers a reader. `memory` only lends its store: the request names the organisation.
pub fn answer(memory: &Memory, request: &Request, secret: &str) -> Result<Reply> {
    let memory = &provider(memory, request);
    let (found, now) = memory.read(|tx| Ok((authentic(tx, request, secret)?, Time(tx.now()?))))?;
    let Some(grant) = found else { return Ok(Reply::Refused(Refusal::unknown_link())) };
    let change = |act: &dyn Fn(&mut Grant, Time) -> Result<AuditEvent, Refusal>| {
        memory.write(|tx| {
            // Asked again under the lock, so that two readers cannot spend one invite.
            let Some(mut grant) = authentic(tx, request, secret)? else {
                return Ok(Err(Refusal::unknown_link()));
            };
            Ok(match act(&mut grant, Time(tx.now()?)) {
                Ok(event) => Ok(Reply::Standing(save(tx, &grant, &event)?.standing)),
                Err(refusal) => Err(refusal),
            })
        })
    };
    let take = |step| change(&|grant, now| grant::take(grant, Side::Reader, step, now));
    let verdict = match &request.action {
        Action::Status => Ok(Reply::Standing(grant::standing(&grant, now))),
        Action::Redeem { reader, secret } => {
            check_name("`reader`", reader)?;
            change(&|grant, now| redeem(grant, reader, secret, now))?
        }
        Action::Accept { version } => change(&|grant, now| {
            if *version != grant.terms.version {
                return Err(terms_changed());
            }
            grant::take(grant, Side::Reader, Step::Accept, now)
        })?,
        Action::Suspend => take(Step::Suspend)?,
        Action::Resume => take(Step::Resume)?,
        Action::Revoke => take(Step::Revoke)?,
        Action::Search { sentence, top_n, domain } => {
            TextLimit::Query.check("sentence", sentence)?;
            audited(memory, &grant, now, ("search", sentence), |shared| {
                search(memory, shared, sentence, *top_n, domain.as_deref())
            })?
        }
        Action::Content { event_id, offset } => {
            TextLimit::Query.check("event_id", event_id)?;
            audited(memory, &grant, now, ("content", event_id), |shared| {
                let found = find(memory, shared, event_id)?;
                Ok(Ok(Reply::Content(found.map(|it| page(it, *offset)).unwrap_or_default())))
            })?
        }
    };
    Ok(verdict.unwrap_or_else(Reply::Refused))
}

fn provider(memory: &Memory, request: &Request) -> Memory {
    Memory { org: Org::new(&request.org), place: Place::Nowhere, author: None, ..memory.clone() }
}

/// An invite's secret can only redeem, and a reader's can do everything else.
fn authentic(tx: &Tx<'_>, request: &Request, secret: &str) -> Result<Option<Grant>> {
    let redeems = matches!(request.action, Action::Redeem { .. });
    Ok(partners::grant(tx, &request.link_id)?.filter(|grant| {
        grant.secret_digest == secret::digest(secret) && grant.reader.is_none() == redeems
    }))
}

fn redeem(grant: &mut Grant, reader: &str, secret: &str, now: Time) -> Result<AuditEvent, Refusal> {
    let state = grant::state(grant, now);
    Refusal::of(state).filter(|_| state != State::Invited).map_or(Ok(()), Err)?;
    grant.reader = Some(reader.to_owned());
    grant.secret_digest = secret::digest(secret);
    grant.agreed_version = grant.terms.version;
    Ok(grant::event(grant, Side::Reader, "redeem", now))
}

fn terms_changed() -> Refusal {
    Refusal::new(Reason::ContractVersionTooOld, "the terms changed during the call")
}

/// Runs a read, and lets its result out only once the audit has it and the terms still allow it.
fn audited(
    memory: &Memory,
    before: &Grant,
    now: Time,
    (action, asked): (&str, &str),
    read: impl FnOnce(&Selection) -> Result<Verdict>,
) -> Result<Verdict> {
    let verdict = match grant::spend(&mut before.clone(), now) {
        Ok(()) => read(&selection(&before.terms))?,
        Err(refusal) => Err(refusal),
    };
    memory.write(|tx| {
        let (mut grant, now) = (load(tx, &before.id)?, Time(tx.now()?));
        // Also for a refusal, which would otherwise leave a spent budget dated ahead.
        grant::count_for_today(&mut grant, now);
        let verdict = verdict.and_then(|reply| {
            if grant.terms != before.terms {
                return Err(terms_changed());
            }
            grant::spend(&mut grant, now).map(|()| reply)
        });
        let mut event = grant::event(&grant, Side::Reader, action, now);
        event.asked = Some(asked.to_owned());
        match &verdict {
            Ok(Reply::Hits { hits, .. }) => {
                event.returned = hits.iter().map(|hit| hit.event_id.clone()).collect();
            }
            Ok(Reply::Content(Content { found: true, .. })) => {
                event.returned.push(asked.to_owned());
            }
            Ok(_) => {}
            Err(refusal) => event.refused = json!(refusal.reason).as_str().map(str::to_owned),
        }
        save(tx, &grant, &event)?;
        Ok(verdict)
    })
}

fn search(
    memory: &Memory,
    shared: &Selection,
    sentence: &str,
    top_n: usize,
    domain: Option<&str>,
) -> Result<Verdict> {
    let mut searched = shared.clone();
    if let Some(spelling) = domain {
        searched.domains.retain(|domain| domains::is_spelling_of(domain, spelling));
        if searched.domains.is_empty() {
            let detail = format!("the link does not share {}", quote(spelling));
            return Ok(Err(Refusal::new(Reason::DomainNotShared, detail)));
        }
    }
    let (mut matches, degraded) =
        memory.domains().search(&searched, sentence, top_n.clamp(1, MOST_HITS))?;
    // An entry's id is unique only in its namespace, so one that `find` would miss gets a prefix.
    for Match { excerpt, .. } in matches.iter_mut().filter(|_| shared.domains.len() > 1) {
        if let Some(domain @ Domain::Namespace(_)) = &excerpt.domain
            && memory
                .domains()
                .excerpt(shared, &excerpt.id)?
                .is_some_and(|it| it.domain != excerpt.domain)
        {
            excerpt.id.insert_str(0, &id_prefix(domain));
        }
    }
    // The reasons name this server's model and folders, which are not the reader's business.
    Ok(Ok(Reply::Hits { hits: hits(matches, &shared.domains), degraded: !degraded.is_empty() }))
}

/// Matches as the link tools show them, each under its shortest name among `all` domains.
pub fn hits(matches: Vec<Match>, all: &[Domain]) -> Vec<Hit> {
    let hit = |Match { excerpt, summary, score }| Hit {
        event_id: excerpt.id,
        domain: excerpt.domain.map_or_else(|| "global".to_owned(), |it| domains::label(&it, all)),
        summary,
        timestamp: excerpt.updated_at,
        distance: ((1.0 - f64::from(score)) * 1e4).round() / 1e4,
    };
    matches.into_iter().map(hit).collect()
}

fn id_prefix(domain: &Domain) -> String {
    format!("{}/", domains::qualified(domain))
}

fn find(memory: &Memory, shared: &Selection, event_id: &str) -> Result<Option<Excerpt>> {
    let mut found = memory.domains().excerpt(shared, event_id)?;
    for domain in &shared.domains {
        if let (None, Some(id)) = (&found, event_id.strip_prefix(&id_prefix(domain))) {
            let one = Selection { domains: vec![domain.clone()], ..shared.clone() };
            found = memory.domains().excerpt(&one, id)?;
        }
    }
    Ok(found)
}

fn page(excerpt: Excerpt, offset: usize) -> Content {
    let mut rest = excerpt.text.chars().skip(offset);
    let content = Some(rest.by_ref().take(PAGE_CHARS).collect());
    let next_offset = rest.next().map(|_| offset + PAGE_CHARS);
    Content { found: true, title: excerpt.title, content, next_offset }
}
