//! A remote's address, reduced to what names the repository.

use percent_encoding::percent_decode_str;

/// Reduces a remote's URL to `host/path`: no scheme, user, port, outer slashes or `.git`.
///
/// Gives nothing for a path on this machine.
pub fn normalise_origin(url: &str) -> Option<String> {
    let url = url.trim();
    let (authority, path) = match url.split_once("://") {
        Some((scheme, _)) if scheme.eq_ignore_ascii_case("file") => return None,
        Some((_, rest)) => rest.split_once('/').unwrap_or((rest, "")),
        // One letter before the colon is a Windows drive.
        None => {
            url.split_once(':').filter(|(host, _)| host.len() > 1 && !host.contains(['/', '\\']))?
        }
    };
    let host = authority.rsplit('@').next()?;
    let host = match host.rsplit_once(':') {
        Some((name, port)) if port.bytes().all(|byte| byte.is_ascii_digit()) => name,
        _ => host,
    };
    let path = without_git_ending(path).trim_start_matches('/');
    (!host.is_empty()).then(|| format!("{}/{path}", host.to_lowercase()))
}

/// A repository's path without `.git` and slashes at its end.
pub fn without_git_ending(path: &str) -> &str {
    let path = path.trim_end_matches('/');
    path.strip_suffix(".git").unwrap_or(path).trim_end_matches('/')
}

/// Whether two origins are one address, in any of the ways that forges let it be spelt.
pub fn is_same_origin(one: &str, other: &str) -> bool {
    one == other || Address::of(one).is_some_and(|one| Some(one) == Address::of(other))
}

/// Whether two origins differ only in a host that reads like an SSH alias of the other's. Only the
/// machine that defines an alias can tell for sure.
pub(super) fn may_be_alias(one: &str, other: &str) -> bool {
    let (Some(one), Some(other)) = (Address::of(one), Address::of(other)) else { return false };
    one.path == other.path
        && (reads_as_alias(&one.host, &other.host) || reads_as_alias(&other.host, &one.host))
}

/// Such as `work`, `work.github.com`, `github.com-work` or `github.work` for `github.com`.
fn reads_as_alias(alias: &str, host: &str) -> bool {
    let Some((_, ending)) = alias.rsplit_once('.') else { return true };
    let is_made_up = ending.len() > 3 && !host.ends_with(ending);
    let forge = host.rsplit('.').nth(1);
    alias.strip_suffix(host).is_some_and(|before| before.ends_with(['.', '-']))
        || (is_made_up && alias.split(['.', '-', '_']).any(|word| Some(word) == forge))
}

/// An origin on another machine, in one spelling.
#[derive(PartialEq, Eq)]
struct Address {
    host: String,
    path: String,
}

impl Address {
    fn of(origin: &str) -> Option<Self> {
        let origin = percent_decode_str(origin).decode_utf8_lossy().to_lowercase();
        let (host, path) = without_git_ending(&origin).split_once('/')?;
        if host.is_empty() || host.ends_with(':') {
            return None;
        }
        let doors = ["www.", "ssh.", "altssh.", "vs-ssh."];
        let mut host = doors.iter().find_map(|it| host.strip_prefix(it)).unwrap_or(host);
        host = host.trim_end_matches('.');
        let mut parts: Vec<&str> = path.split('/').filter(|it| !["", "~"].contains(it)).collect();
        if let Some(account) = host.strip_suffix("visualstudio.com") {
            parts.retain(|part| *part != "defaultcollection");
            parts.splice(..0, account.strip_suffix('.'));
            host = "dev.azure.com";
        }
        // Azure DevOps leaves out a project that is named as its repository.
        if let [_, "_git", name] = parts[..] {
            parts[1] = name;
        }
        parts.retain(|part| !["_git", "_ssh"].contains(part));
        let is_public = ["github.com", "gitlab.com", "bitbucket.org"].contains(&host);
        let route = match parts[..] {
            ["v3", ..] => host == "dev.azure.com",
            // Over HTTP, Bitbucket Data Center and Gerrit put these before the path.
            ["scm", _, _] | ["a", _, ..] => !is_public,
            _ => false,
        };
        Some(Self { host: host.to_owned(), path: parts[usize::from(route)..].join("/") })
    }
}
