//! The `origin` remote, reduced to what names the repository.

use std::path::Path;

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

pub(super) fn local_origin(url: &str, base: &Path) -> Option<String> {
    let path = base.join(url.strip_prefix("file://").unwrap_or(url));
    let path = super::canonical(&path).unwrap_or(path);
    Some(without_git_ending(&path.to_str()?.replace('\\', "/")).to_owned())
}

fn without_git_ending(path: &str) -> &str {
    let path = path.trim_end_matches('/');
    path.strip_suffix(".git").unwrap_or(path).trim_end_matches('/')
}

/// The first `url` under `[remote "origin"]`, which is the one git fetches from.
pub(super) fn url_in_config(config: &str) -> Option<String> {
    let mut in_origin = false;
    for line in config.lines() {
        let mut line = line.trim();
        if let Some((header, rest)) = line.strip_prefix('[').and_then(|line| line.split_once(']')) {
            in_origin = header.split_once([' ', '\t', '.']).is_some_and(|(section, name)| {
                section.eq_ignore_ascii_case("remote") && name.trim().trim_matches('"') == "origin"
            });
            line = rest;
        }
        if in_origin
            && let Some((key, value)) = line.split_once('=')
            && key.trim().eq_ignore_ascii_case("url")
        {
            return Some(config_value(value)).filter(|url| !url.is_empty());
        }
    }
    None
}

fn config_value(written: &str) -> String {
    let (mut value, mut quoted) = (String::new(), false);
    let mut characters = written.chars();
    while let Some(character) = characters.next() {
        match character {
            '"' => quoted = !quoted,
            '#' | ';' if !quoted => break,
            '\\' => value.extend(characters.next()),
            other => value.push(other),
        }
    }
    value.trim().to_owned()
}
