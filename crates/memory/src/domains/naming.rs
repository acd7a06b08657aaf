//! How people spell domains, and which one they mean.

use moorline_store::{entries, projects};

use super::Domain;
use crate::{Code, Domains, Error, Result, quote};

/// Whether `spelling`, with or without `project:` or `namespace:`, can mean this domain.
pub fn is_spelling_of(domain: &Domain, spelling: &str) -> bool {
    let (Domain::Project(name) | Domain::Namespace(name)) = domain;
    spelling == name || spelling == qualified(domain)
}

/// A domain's name with its kind before it.
pub fn qualified(domain: &Domain) -> String {
    match domain {
        Domain::Project(name) => format!("project:{name}"),
        Domain::Namespace(name) => format!("namespace:{name}"),
    }
}

/// The shortest spelling that means only this domain among `all`.
pub fn label(domain: &Domain, all: &[Domain]) -> String {
    let (Domain::Project(name) | Domain::Namespace(name)) = domain;
    let is_ambiguous = all.iter().any(|other| other != domain && is_spelling_of(other, name));
    if is_ambiguous { qualified(domain) } else { name.clone() }
}

impl Domains<'_> {
    /// Every project and namespace of the organisation.
    pub fn all(&self) -> Result<Vec<Domain>> {
        self.read(|tx| {
            let projects = projects::all(tx)?.into_iter().map(|it| Domain::Project(it.name));
            let namespaces = entries::namespaces(tx)?.into_iter().map(|it| Domain::Namespace(it.0));
            Ok(projects.chain(namespaces).collect())
        })
    }

    /// The one domain that a person means. With its kind before it, it need not exist yet.
    pub fn resolve(&self, spelling: &str) -> Result<Domain> {
        match spelling.split_once(':').filter(|(_, name)| !name.is_empty()) {
            Some(("project", name)) => return Ok(Domain::Project(name.to_owned())),
            Some(("namespace", name)) => return Ok(Domain::Namespace(name.to_owned())),
            _ => {}
        }
        let all = self.all()?;
        let hint = format!("Write project:{spelling} or namespace:{spelling}.");
        match &all.iter().filter(|it| is_spelling_of(it, spelling)).collect::<Vec<_>>()[..] {
            [one] => Ok((*one).clone()),
            [] => {
                let known: Vec<_> = all.iter().take(20).map(|it| label(it, &all)).collect();
                let message = format!(
                    "no project or namespace is named {}; there are {known:?}",
                    quote(spelling)
                );
                Err(Error::new(Code::NotFound, message)
                    .with_hint(format!("Is it yet to be written to? {hint}")))
            }
            _ => {
                let message = format!("{} is both a project and a namespace", quote(spelling));
                Err(Error::invalid(message).with_hint(hint))
            }
        }
    }
}
