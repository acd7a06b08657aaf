//! The server's side of [`keeping`](super::keeping): listing its journal, and taking back what it
//! has lost. Erasures are proved as [those of notes](super::erasures) are.

use std::collections::HashMap;

use moorline_secrets::Redactor;
use moorline_store::journal::kept::{Change, Record};
use moorline_store::journal::{self, Keeper, Key, Line};
use moorline_store::writes::Descent;
use moorline_store::{Org, Time, Tx, directory};

use super::erasures::{check_keys, hash, proof};
use super::records::{self, Stored};
use super::{Authority, JournalPage, JournalPosition, Offer};
use crate::limits::{TextLimit, check_size};
use crate::{Result, TeamHost, quote};

pub(super) const MOST_CHANGES: usize = 1000;
pub(super) const MOST_BYTES: usize = 4 << 20;

const UNPROVEN: &str = "The team's server has a task, link, chat turn, entry or token again that \
                        was erased or revoked. An admin must do that once more.";

/// One member's request.
struct Exchange<'a> {
    host: &'a TeamHost<'a>,
    authority: Authority,
    /// The caller's project, those that it inherits from, and the empty one of the organisation.
    projects: Vec<String>,
    secret: String,
}

impl TeamHost<'_> {
    /// Takes what a member offers, or if that is nothing, gives the next changes that it keeps.
    pub fn exchange(&self, offer: &Offer, authority: Authority) -> Result<JournalPage> {
        check_size("changes", offer.changes.len(), MOST_CHANGES, "items")?;
        for change in &offer.changes {
            TextLimit::Name.check("an id", &change.id)?;
            check_keys(&change.erasure_keys)?;
        }
        if authority != Authority::Read && offer.changes.iter().any(|it| it.record.is_some()) {
            self.home_project_id()?;
        }
        let projects = [self.project_ids()?, vec![String::new()]].concat();
        // A member can get the proof for any id that no note has, so these need their own secret.
        let secret = format!("journal {}", self.erasure_secret()?);
        let exchange = Exchange { host: self, authority, projects, secret };
        let position = &offer.position;
        if offer.changes.is_empty() {
            return self.read(|tx| exchange.answer(tx, position, |page| exchange.list(tx, page)));
        }
        let tokens = exchange.revoke_tokens(&offer.changes)?;
        let take = |tx: &Tx<'_>| {
            exchange.answer(tx, position, |page| {
                page.notices = exchange.take(tx, &offer.changes, &tokens)?;
                Ok(())
            })
        };
        if offer.changes.iter().any(|it| it.record.is_none()) {
            Ok(self.erase(take)?.0)
        } else {
            self.write(take)
        }
    }
}

impl Exchange<'_> {
    /// Has `fill` make the page, unless the member has seen more than this store.
    fn answer(
        &self,
        tx: &Tx<'_>,
        since: &JournalPosition,
        fill: impl FnOnce(&mut JournalPage) -> Result<()>,
    ) -> Result<JournalPage> {
        let source = self.projects[0].clone();
        let restart = since.source != source || !journal::is_known(tx, since.latest)?;
        let after = if restart { 0 } else { since.after };
        let position = JournalPosition { source, after, latest: 0 };
        let mut page = JournalPage { restart, position, ..JournalPage::default() };
        if !restart && !page.position.source.is_empty() {
            fill(&mut page)?;
        }
        page.position.latest = journal::latest(tx)?;
        Ok(page)
    }

    fn list(&self, tx: &Tx<'_>, page: &mut JournalPage) -> Result<()> {
        let member = self.host.author.as_deref().unwrap_or_default();
        let lines = journal::since(tx, &self.projects, member, page.position.after, MOST_CHANGES)?;
        let (is_last, mut bytes) = (lines.len() < MOST_CHANGES, 0);
        for Line { project, id, number, made_at, key, erasure_keys } in lines {
            if bytes > MOST_BYTES {
                return Ok(());
            }
            page.position.after = number;
            let (own, is_own) = (proof(&self.secret, &id), erasure_keys.is_none());
            let mut erasure_keys = erasure_keys.unwrap_or_default();
            let mut record = None;
            if let Some(key) = key {
                let Some(stored) = records::load(tx, &self.projects, &key)? else { continue };
                bytes += serde_json::to_vec(&stored.record).map_or(0, |json| json.len());
                erasure_keys.extend(Some(hash(&own)).filter(|it| !erasure_keys.contains(it)));
                record = Some(stored.record);
            } else if is_own {
                erasure_keys.push(own);
            }
            let is_global = project.is_empty();
            page.changes.push(Change { id, is_global, made_at, record, erasure_keys });
        }
        if is_last {
            page.position.after = journal::latest(tx)?;
        }
        Ok(())
    }

    fn is_proven(&self, erasure: &Change, held: Option<&Line>) -> bool {
        let hashes = held.and_then(|it| it.erasure_keys.as_deref()).unwrap_or_default();
        let own = proof(&self.secret, &erasure.id);
        self.authority == Authority::Erase
            || erasure.erasure_keys.iter().any(|it| *it == own || hashes.contains(&hash(it)))
    }

    /// Revokes the tokens whose revocation is proved. Gives the ids of those that are not.
    fn revoke_tokens(&self, changes: &[Change]) -> Result<Vec<String>> {
        let (db, deadline) = (&self.host.store.db, &self.host.deadline);
        db.write(&Org::directory(), deadline, |tx| {
            let mut unproven = Vec::new();
            for (digest, mut token) in directory::tokens(tx)? {
                let id = Key::Token(token.token_id.clone()).id();
                let revocation = changes.iter().find(|it| it.id == id && it.record.is_none());
                let is_valid = token.org == self.host.org.as_str() && token.revoked_at.is_none();
                match revocation.filter(|_| is_valid) {
                    Some(revocation) if self.is_proven(revocation, None) => {
                        token.revoked_at = Some(revocation.made_at.min(Time(tx.now()?)));
                        directory::put_token(tx, &digest, &token)?;
                    }
                    Some(_) => unproven.push(id),
                    None => {}
                }
            }
            Ok(unproven)
        })
    }

    /// Gives what the member should know.
    fn take(&self, tx: &Tx<'_>, changes: &[Change], tokens: &[String]) -> Result<Vec<String>> {
        let (mut notices, mut erasures, mut doomed) = (Vec::new(), Vec::new(), Vec::new());
        for change in changes {
            let held = journal::get(tx, &self.projects, &change.id)?;
            match &change.record {
                Some(_) if self.authority == Authority::Read => {}
                Some(record) => notices.extend(self.restore(tx, change, record.clone(), held)?),
                None if held.as_ref().is_some_and(|it| it.key.is_none()) => {}
                None => erasures.push((change, held)),
            }
        }
        // What is older than the journal has no line in it.
        let unlisted = erasures.iter().filter(|(_, held)| held.is_none()).map(|(it, _)| &*it.id);
        let mut found: HashMap<String, (String, Key)> =
            records::find(tx, &self.projects, &unlisted.collect())?;
        let mut done = Vec::new();
        for (erasure, held) in erasures {
            let is_proven = self.is_proven(erasure, held.as_ref());
            // It was written again since. A task's id is never used again.
            let is_later =
                |it: &Line| it.made_at > erasure.made_at && !matches!(it.key, Some(Key::Task(_)));
            if held.as_ref().is_some_and(is_later) {
                continue;
            }
            let here = held.and_then(|it| Some((it.project, it.key?)));
            let here = here.or_else(|| found.remove(&erasure.id));
            if !is_proven && (here.is_some() || tokens.contains(&erasure.id)) {
                notices.push(UNPROVEN.to_owned());
            } else if is_proven || self.authority != Authority::Read {
                let home = self.home_of(erasure).to_owned();
                done.push((here.as_ref().map_or(home, |it| it.0.clone()), erasure));
                doomed.extend(here);
            }
        }
        records::erase(self.host, tx, &doomed)?;
        for (project, erasure) in done {
            journal::ended(tx, &project, erasure.id.clone())?;
            Self::date(tx, &project, erasure, &erasure.erasure_keys)?;
        }
        Ok(notices)
    }

    fn home_of(&self, change: &Change) -> &str {
        if change.is_global { "" } else { &self.projects[0] }
    }

    fn date(tx: &Tx<'_>, project: &str, change: &Change, keys: &[String]) -> Result<()> {
        let at = change.made_at.min(Time(tx.now()?));
        Ok(journal::set_origin(tx, project, &change.id, at, keys)?)
    }

    /// Stores a record unless the server's follows it. Gives a notice if there is any doubt.
    fn restore(
        &self,
        tx: &Tx<'_>,
        change: &Change,
        mut record: Record,
        held: Option<Line>,
    ) -> Result<Option<String>> {
        let is_global = match record {
            Record::Entry { .. } => true,
            Record::Link(_) => change.is_global,
            Record::Task(_) | Record::Turn(_) => false,
        };
        let project = if is_global { "" } else { &self.projects[0] };
        let key = record.key(project);
        let is_newer = held.as_ref().is_none_or(|it| it.made_at < change.made_at);
        let is_erased = held.as_ref().is_some_and(|it| it.key.is_none());
        if key.id() != change.id || (is_erased && (!is_newer || matches!(key, Key::Task(_)))) {
            return Ok(None);
        }
        if let Err(refusal) = records::admit(&mut record, &mut Redactor::new(self.host.redact)) {
            return Ok(Some(format!("The team's server did not take a record back: {refusal}.")));
        }
        let Some(Stored { project, record: ours }) = records::load(tx, &self.projects, &key)?
        else {
            records::store(self.host, tx, project, record)?;
            return Self::date(tx, project, change, &change.erasure_keys).map(|()| None);
        };
        match records::descent(&record, &ours) {
            Some(Descent::Ahead) => records::store(self.host, tx, &project, record)?,
            Some(Descent::Apart) => {
                let (what, twin) = records::set_beside(&mut record);
                if journal::get(tx, &self.projects, &record.key(&project).id())?.is_some() {
                    return Ok(None);
                }
                records::store(self.host, tx, &project, record)?;
                return Ok(Some(format!(
                    "{what} was changed both before and after the team's server was restored. \
                     The earlier change is kept as {}; compare them.",
                    quote(&twin)
                )));
            }
            // It was erased and made again, and that erasure may still come.
            None if is_newer => {
                let writer = Keeper::Writer(self.host.author.as_deref());
                let is_shared = matches!(key, Key::Task(_) | Key::Link { .. });
                journal::written(
                    tx,
                    &project,
                    [key],
                    if is_shared { Keeper::Everyone } else { writer },
                )?;
            }
            None | Some(Descent::Behind) => return Ok(None),
        }
        // Whoever could add a hash to a record that is here could erase that record.
        let keys = held.and_then(|it| it.erasure_keys).unwrap_or_default();
        Self::date(tx, &project, change, &keys).map(|()| None)
    }
}
