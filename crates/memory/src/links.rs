//! Typed links between notes, files, tickets and anything else that has a URI.

use std::collections::HashSet;

use moorline_secrets::Redactor;
use moorline_store::Time;
use moorline_store::links;
pub use moorline_store::links::Link;
use moorline_store::notes::Scope;

use crate::limits::check_size;
use crate::notes::ReadScope;
use crate::{Error, Links, Result, quote};

/// These schemes are written with `//`, so that one thing has one spelling.
const HIERARCHICAL: &[&str] = &["note", "file", "issue", "task", "http", "https"];
/// A link's ends and type are one key, and PostgreSQL refuses keys over 2,704 bytes.
const MOST_KEY_BYTES: usize = 2048;
/// The most links that one look-up returns.
const MOST_RELATED: usize = 200;

/// Whether a text is `scheme:rest`.
pub fn is_uri(text: &str) -> bool {
    let Some((scheme, rest)) = text.split_once(':') else { return false };
    let in_scheme = |letter: char| letter.is_ascii_alphanumeric() || "+-._".contains(letter);
    let needs_slashes = HIERARCHICAL.contains(&scheme.to_ascii_lowercase().as_str());
    let rest = if needs_slashes { rest.strip_prefix("//").unwrap_or("") } else { rest };
    scheme.starts_with(|first: char| first.is_ascii_alphabetic())
        && scheme.chars().all(in_scheme)
        && !rest.trim().is_empty()
}

/// Refuses a value of `argument` that is no URI.
pub fn check_uri(argument: &str, text: &str) -> Result<()> {
    if is_uri(text) {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "`{argument}` {} is not `scheme:rest`, such as note://ID, file://src/cart.py or jira:SHOP-7",
        quote(text)
    )))
}

/// Refuses a link that is too long to be stored.
pub fn check_ends(source: &str, target: &str, relation: &str) -> Result<()> {
    let size = source.len() + target.len() + relation.len();
    check_size("source_uri + target_uri", size, MOST_KEY_BYTES, "bytes")
}

/// The links around an entity.
#[derive(Debug, Default)]
pub struct Related {
    /// Each link with its distance from the entity, nearest first.
    pub links: Vec<(Link, u32)>,
    /// Whether there are more.
    pub truncated: bool,
}

impl Links<'_> {
    /// Links two entities. Linking twice changes nothing.
    pub fn add(&self, source: &str, target: &str, relation: &str, scope: Scope) -> Result<Link> {
        let project = if scope == Scope::Project { self.home_project()? } else { None };
        let (source, target, relation) =
            (self.masked(source), self.masked(target), relation.into());
        let link = Link { source, target, relation, created_at: Time::now() };
        self.write(|tx| Ok(links::add(tx, project.as_ref().map_or("", |it| &it.id), &link)?))
    }

    /// Removes the links from one entity to another, and says whether there were any.
    pub fn remove(&self, ends: (&str, &str), relation: Option<&str>, scope: Scope) -> Result<bool> {
        let owners = self.link_owners(scope.into())?;
        let (source, target) = (self.masked(ends.0), self.masked(ends.1));
        // Release 0.1.0 stored them as given.
        self.write(|tx| {
            let as_given = links::remove(tx, &owners, ends, relation)?;
            Ok(as_given + links::remove(tx, &owners, (&source, &target), relation)? > 0)
        })
    }

    /// An address may hold a password or a token.
    fn masked(&self, uri: &str) -> String {
        let mut uri = uri.to_owned();
        Redactor::new(self.redact).mask(&mut uri);
        uri
    }

    /// The links within `depth` steps of an entity, in either direction.
    pub fn related(
        &self,
        uri: &str,
        relation: Option<&str>,
        scope: ReadScope,
        depth: u32,
    ) -> Result<Related> {
        let owners = self.link_owners(scope)?;
        self.read(|tx| {
            let mut related = Related::default();
            let mut reached = HashSet::from([uri.to_owned(), self.masked(uri)]);
            let mut listed = HashSet::new();
            let mut frontier = Vec::from_iter(reached.clone());
            for distance in 1..=depth {
                for link in links::touching(tx, &owners, &std::mem::take(&mut frontier))? {
                    let key = (link.source.clone(), link.target.clone(), link.relation.clone());
                    if relation.is_some_and(|wanted| wanted != link.relation) || !listed.insert(key)
                    {
                        continue;
                    }
                    if related.links.len() == MOST_RELATED {
                        return Ok(Related { truncated: true, ..related });
                    }
                    let ends = [link.source.clone(), link.target.clone()];
                    frontier.extend(ends.into_iter().filter(|end| reached.insert(end.clone())));
                    related.links.push((link, distance));
                }
            }
            Ok(related)
        })
    }

    fn link_owners(&self, scope: ReadScope) -> Result<Vec<String>> {
        let reach = self.notes().reach(scope)?;
        Ok(reach.projects.into_iter().chain(reach.global.then(String::new)).collect())
    }
}
