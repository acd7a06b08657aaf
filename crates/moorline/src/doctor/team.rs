//! Whether a login works, and whether the team has all that was written for it.

use moorline_memory::notes::team::TeamCopy;

use super::Check;
use crate::failure::Result;
use crate::session::Session;

const MOST_NAMED: usize = 10;

/// Nothing if the project is not logged in.
pub(super) fn check(session: &Session) -> Option<Check> {
    let call = session.call();
    let login = call.login().transpose()?;
    Some(Check::of("team", |name| {
        let (login, memory) = (login?, call.memory()?);
        let Some(copy) = memory.team_copy()?.map(TeamCopy::patient) else {
            return Ok(Check::ok(
                name,
                format!("{} is named, and this folder is no project", login.url),
            ));
        };
        check_copy(name, &copy, &login.url)
    }))
}

fn check_copy(name: &'static str, copy: &TeamCopy<'_>, url: &str) -> Result<Check> {
    let failure = copy.sync(|| true).unwrap_or_else(Some);
    let (refused, waiting) = (copy.refused()?, copy.count_waiting()?);
    let (mut findings, mut fixes) = (Vec::new(), Vec::new());
    if let Some(error) = failure {
        findings.push(format!("{error}; notes that wait to be sent: {waiting}"));
        fixes.push(error.hint);
    }
    if !refused.is_empty() {
        let named = refused.iter().take(MOST_NAMED).map(|(id, why)| format!("{id} ({why})"));
        let (count, named) = (refused.len(), named.collect::<Vec<_>>().join(", "));
        findings
            .push(format!("notes that the server refused, and that stay here: {count}: {named}"));
        fixes.push("Edit or erase them; `moorline login --upload` tries them again.".to_owned());
    }
    Ok(if findings.is_empty() {
        Check::ok(name, format!("the copy is up to date with {url}, and nothing waits"))
    } else {
        Check::warning(name, findings.join("; "), fixes.join(" "))
    })
}
