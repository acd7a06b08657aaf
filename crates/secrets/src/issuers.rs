//! Credentials that are known by their shape: issuers' prefixes, private keys and URLs.

use std::sync::LazyLock;

use crate::Secret;
use crate::text::{
    Starts, head, is_in, is_name_letter, range_in, span, starts_with_any_case, tail,
};
use crate::values::{Look, is_random, look};

/// A kind, its prefixes, the characters besides letters and digits that may follow, and how many
/// characters must.
type Issuer = (&'static str, &'static str, &'static str, usize);

/// These prefixes start nothing else.
const DISTINCT: &[Issuer] = &[
    ("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", "", 30),
    ("GitHub token", "github_pat_", "_", 30),
    ("GitLab token", "glpat-", "_-.", 20),
    ("Stripe key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", "", 16),
    ("Google credential", "AIza ya29. GOCSPX-", "_-", 28),
    ("Moorline credential", "mlt_ mli_", "_-", 30),
    ("private key", "AGE-SECRET-KEY-1", "", 40),
    // The first line of a PEM file, in base64.
    (
        "private key",
        "LS0tLS1CRUdJTiBQUklWQVRF LS0tLS1CRUdJTiBSU0EgUFJJ LS0tLS1CRUdJTiBFQyBQUklW",
        "+/=",
        40,
    ),
    ("service token", "hf_ npm_ dop_v1_ doo_v1_ dor_v1_ shpat_ shpss_ shpca_ shppa_", "", 30),
    ("service token", "pypi-AgE", "_-", 30),
];
/// These may start names too, so what follows must be random.
const AMBIGUOUS: &[Issuer] = &[
    ("GitLab token", "gldt- glrt- glptt- glcbt- glft- gloas- glsoat- glagent-", "_-.", 20),
    ("Slack token", "xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp-", "-", 11),
    ("API key", "sk- xai- pplx- nvapi- tvly- pcsk_ lsv2_ sk_", "_-", 20),
    ("API key", "gsk_ r8_ lin_api_ ntn_ secret_ sbp_ napi_ rubygems_ pul- dapi nfp_ rnd_", "", 28),
    ("API key", "xkeysib- PMAK- NRAK- sq0atp- sq0csp- sb_secret_ figd_ phx_ re_", "_-", 22),
    ("service token", "SG. hvs. hvb. dp.pt. dp.st. pscale_tkn_ pscale_pw_ dckr_pat_", "_-.", 24),
    ("service token", "glsa_ glc_ sntrys_ sntryu_ ATATT3 ops_eyJ fm2_ tskey- CCIPAT_", "_-=+/", 30),
    ("service token", "sqp_ squ_ sqa_ AKCp bkua_ cfut_ vcp_", "", 32),
    ("service token", "django-insecure-", "!@#$%^&*(-_=+)", 30),
];
/// Whoever knows the rest of such an address can post to it.
const WEBHOOKS: [(&str, &str); 6] = [
    ("Slack token", "hooks.slack.com/services/"),
    ("Slack token", "hooks.slack.com/workflows/"),
    ("service token", "discord.com/api/webhooks/"),
    ("service token", "discordapp.com/api/webhooks/"),
    ("service token", "webhook.office.com/webhookb2/"),
    ("service token", "api.telegram.org/bot"),
];
/// No prefix and body together are shorter.
const SHORTEST: usize = 16;
/// A body is judged by this much of it.
const SAMPLE: usize = 200;

static STARTS: LazyLock<Starts> = LazyLock::new(|| {
    let prefixes = DISTINCT.iter().chain(AMBIGUOUS).map(|issuer| issuer.1);
    Starts::of(prefixes.chain(WEBHOOKS.map(|it| it.1)).chain(["AKIA ASIA eyJ"]))
});

pub(crate) fn find(text: &str, found: &mut Vec<Secret>) {
    let bytes = text.as_bytes();
    let mut at = 0;
    while at < bytes.len() {
        let rest = &text[at..];
        let (word, _) = span(rest, is_name_letter);
        let secret = match bytes[at] {
            b':' => url_password(rest).map(|it| (it, "password in a URL")),
            b'-' => private_key(rest).map(|it| (it, "private key")),
            _ if word.is_empty() => None,
            // In a string, a word may follow an escaped line end.
            b'n' | b't' if tail(&text[..at], 1) == "\\" => {
                token(rest).or_else(|| token(&rest[1..]))
            }
            _ => token(rest).or_else(|| authorization(word, rest)),
        };
        at = text.ceil_char_boundary(at + word.len().max(1));
        if let Some((secret, kind)) = secret {
            let range = range_in(text, secret);
            at = range.end;
            found.push(Secret { range, kind });
        }
    }
}

fn run<'t>(text: &'t str, others: &str) -> &'t str {
    span(text, |it| it.is_ascii_alphanumeric() || others.contains(it)).0
}

fn token(text: &str) -> Option<(&str, &'static str)> {
    if text.starts_with(|it: char| it.is_ascii_digit()) {
        return telegram_token(text).map(|it| (it, "service token"));
    } else if !STARTS.admit(text)
        || !text.as_bytes().get(..SHORTEST)?.iter().all(u8::is_ascii_graphic)
    {
        return None;
    }
    let of_issuer = |&(kind, prefixes, others, least): &Issuer, is_fit: fn(&str) -> bool| {
        let prefix = prefixes
            .as_bytes()
            .split(|it| *it == b' ')
            .find(|it| text.as_bytes().starts_with(it))?;
        let body = &text[prefix.len()..];
        let sample = run(head(body, SAMPLE), others);
        (sample.len() >= least && is_fit(sample))
            .then(|| (text[..prefix.len() + run(body, others).len()].trim_end_matches('.'), kind))
    };
    let is_filled_in = |body: &str| body.contains(|it| !matches!(it, 'x' | 'X' | '_' | '-' | '.'));
    let has_random_run = |body: &str| {
        is_random(body)
            || body.split(['-', '_']).any(|it| it.len() >= 16 && look(it) >= Look::Mixed)
    };
    let webhook = |&(kind, start): &(&'static str, &str)| {
        let path = text.strip_prefix(start).map(|path| run(head(path, SAMPLE), "/_-:@"))?;
        path.rsplit('/').any(|it| it.len() >= 20 && is_random(it)).then_some((path, kind))
    };
    (DISTINCT.iter().find_map(|issuer| of_issuer(issuer, is_filled_in)))
        .or_else(|| AMBIGUOUS.iter().find_map(|issuer| of_issuer(issuer, has_random_run)))
        .or_else(|| WEBHOOKS.iter().find_map(webhook))
        .or_else(|| aws_key(text).map(|it| (it, "AWS access key")))
        .or_else(|| web_token(text).map(|it| (it, "JSON web token")))
}

fn aws_key(text: &str) -> Option<&str> {
    let key = (text.starts_with("AKIA") || text.starts_with("ASIA")).then(|| run(text, "_"))?;
    let is_fit = |it: u8| it.is_ascii_uppercase() || it.is_ascii_digit();
    (key.len() == 20 && key.bytes().all(is_fit) && !key.ends_with("XXXXXXXX")).then_some(key)
}

fn web_token(text: &str) -> Option<&str> {
    let header = text.starts_with("eyJ").then(|| run(head(text, 4096), "_-"))?;
    let claims =
        run(text[header.len()..].strip_prefix('.').filter(|it| it.starts_with("eyJ"))?, "_-");
    let end = header.len() + 1 + claims.len();
    let signature = run(text[end..].strip_prefix('.')?, "_-");
    (signature.len() >= 8).then(|| &text[..end + 1 + signature.len()])
}

fn telegram_token(text: &str) -> Option<&str> {
    let (bot, rest) = span(text, |it| it.is_ascii_digit());
    let key = run(head(rest.strip_prefix(":AA")?, SAMPLE), "_-");
    (bot.len() >= 8 && key.len() >= 32).then(|| &text[..bot.len() + 3 + key.len()])
}

/// What follows a scheme of HTTP's `Authorization` header.
fn authorization<'t>(word: &str, text: &'t str) -> Option<(&'t str, &'static str)> {
    let is_basic = word.eq_ignore_ascii_case("basic");
    if !is_basic && !word.eq_ignore_ascii_case("bearer") {
        return None;
    }
    let value = run(text[word.len()..].strip_prefix(' ')?, "._~+/-=|").trim_end_matches('.');
    let is_secret = if is_basic {
        value.len() >= 12 && value.len().is_multiple_of(4) && is_random(value)
    } else {
        value.len() >= 12 && look(value) >= Look::Mixed
    };
    is_secret.then(|| token(value).unwrap_or((value, "authorization header")))
}

/// A key in PEM's armour, which may be cut short, indented, or spread over string literals.
fn private_key(text: &str) -> Option<&str> {
    let (title, body) = head(text.strip_prefix("-----BEGIN ")?, 60).split_once("-----")?;
    if !title.contains("PRIVATE KEY") {
        return None;
    }
    let body = &text[range_in(text, body).start..];
    let next_armour = body.find("-----").unwrap_or(body.len());
    let is_base64 = |it: char| it.is_ascii_alphanumeric() || matches!(it, '+' | '/' | '=');
    let is_key = |run: &&str| run.len() >= 16 && look(run) >= Look::Mixed;
    let mut end = 0;
    for run in body[..next_armour].split(|it| !is_base64(it)).filter(is_key) {
        let range = range_in(body, run);
        // Before the first line there is room for the headers of an encrypted key.
        if range.start - end > if end == 0 { 120 } else { 40 } {
            break;
        }
        end = range.end;
    }
    let closing = head(&body[next_armour..], 60).strip_prefix("-----END ");
    let closing = closing.and_then(|it| it.split_once("-----")).map(|(_, rest)| rest);
    let last = match closing {
        _ if end == 0 => return None,
        Some(rest) if next_armour - end <= 120 => range_in(text, rest).start,
        _ => range_in(text, body).start + end,
    };
    Some(&text[..last])
}

/// The password of `://user:password@host`, or a token that stands in the place of both.
fn url_password(text: &str) -> Option<&str> {
    let is_part = |it: char| !it.is_whitespace() && !matches!(it, '"' | '\'' | '`' | '<' | '\\');
    let address = span(head(text.strip_prefix("://")?, 400), is_part).0;
    let (user, rest) = span(address, |it| !matches!(it, ':' | '@' | '/'));
    let Some(rest) = rest.strip_prefix(':') else {
        // The key of a Sentry address is public.
        let is_token = rest.starts_with('@') && user.len() >= 20 && !rest.contains("sentry");
        return (is_token && is_random(user)).then_some(user);
    };
    // People leave `@` and `/` in passwords unescaped, but a port and a path are none.
    let (port, after_port) = span(rest, |it| it.is_ascii_digit());
    let first_at = rest.find('@')?;
    let authority = first_at + span(&rest[first_at..], |it| !matches!(it, '/' | '?' | ',')).0.len();
    let (password, host) = rest[..authority].rsplit_once('@')?;
    let has_path =
        after_port.starts_with('/') || !port.is_empty() && after_port.starts_with(['?', ',', '#']);
    let is_secret = match look(password) {
        _ if has_path || user.contains('[') || host.is_empty() => false,
        Look::Harmless => false,
        Look::Words => !password.eq_ignore_ascii_case(user) && !is_in("port pw", password),
        _ => !starts_with_any_case(password, "x-oauth"),
    };
    is_secret.then_some(password)
}
