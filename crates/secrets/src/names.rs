//! Which names are those of credentials.

use crate::text::{ends_with_any_case, is_in, is_number, pieces};
use crate::values::{Look, is_hash, look};

/// What a name says that its value is, the least telling first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Label {
    /// `key`, which is mostly that of a map or a cache.
    Key,
    /// `maps_key`, which may be either.
    NamedKey,
    /// `token` or `auth`, which often are no credential.
    Token,
    /// `api_key` or `client_secret`, which a machine makes.
    Secret,
    /// `password`, which a person chooses.
    Password,
}

/// How surely a value belongs to a name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Link {
    /// It is somewhere in what the name is bound to.
    Nearby,
    /// It follows the name, but may be a variable or the next word of a sentence.
    Likely,
    /// It is data, and bound to the name.
    Bound,
}

const PASSWORDS: &str = "password passwd passphrase passwort kennwort wachtwoord senha";
const SHORT_PASSWORDS: &str = "pass pw pwd pword passcode pin";
const GLUED_PASSWORDS: &str = "dbpass keypass masterauth requirepass rootpw sshpass storepass";
const SECRETS: &str = "accesskey accesstoken accountkey apikey apitoken appkey authkey authtoken \
    privatekey psk secret secretkey";
/// Before `key` or `token`, these make it a credential.
const CREDENTIAL_KINDS: &str = "access account admin api app application auth authentication \
    bearer bot client crypto decryption deploy encryption github gitlab hmac jwt licence license \
    master npm oauth personal priv private refresh secret security service signing \
    slack subscription vault webhook mailgun openai sendgrid stripe twilio";
const OTHER_KINDS: &str = "cache cancel cancellation composite continuation dedup foreign gpg \
    hash host idempotency lookup map next object page pagination partition pgp primary pub public \
    publishable routing row shard site sort storage sync translation unique";
/// After a credential's name, these leave it one.
const VARIANTS: &str = "b base bytes data default dev development hex live local new old plain prod \
    production raw sandbox stage staging str string test text v val value";
/// After a credential's name, these name something about it.
const ATTRIBUTES: &str = "algorithm arn checksum digest dir endpoint env error field file \
    fingerprint format hash hasher header id ids label len length message name names param path \
    pattern policy prefix ref regex sha type uri url uuid var version";
/// Before `password`, these name a page, a flag or a message.
const ABOUT: &str = "allow ask change confirm empty enable enter error existing forgot grant has \
    hide incorrect invalid is label missing msg no pull require requires reset show type update use";

/// The label of `name`. `before` is the word in front of it, as in "API key".
pub(crate) fn label(before: &str, name: &str) -> Option<Label> {
    if name.len() > 80 || !may_be_label(name) {
        return None;
    }
    let mut words: Vec<&str> = pieces(before).last().into_iter().collect();
    let first = words.len();
    words.extend(pieces(name));
    let (mut is_exact, mut at) = (true, words.len());
    while at > first {
        at -= 1;
        let (word, kind) = (words[at], at.checked_sub(1).map_or("", |it| words[it]));
        if let Some(label) = label_of_word(kind, word, at > first) {
            let is_about = words[first..at].iter().any(|it| is_in(ABOUT, it));
            return Some(if is_exact && !is_about { label } else { label.min(Label::NamedKey) })
                .filter(|label| {
                    is_exact
                        || *label > Label::Key && word.len() > 4
                        || is_in(CREDENTIAL_KINDS, kind)
                });
        }
        if is_in(ATTRIBUTES, word) {
            return None;
        }
        is_exact &= is_number(word) || is_in(VARIANTS, word);
    }
    None
}

/// Rules most names out at little cost.
fn may_be_label(name: &str) -> bool {
    name.as_bytes().windows(2).zip(0..).any(|(pair, at)| {
        let third = name.as_bytes().get(at + 2).map_or(0, u8::to_ascii_lowercase);
        let start = [pair[0].to_ascii_lowercase(), pair[1].to_ascii_lowercase(), third];
        matches!(
            &start,
            b"pas"
                | b"key"
                | b"tok"
                | b"sec"
                | b"aut"
                | b"cre"
                | b"pin"
                | b"psk"
                | b"pat"
                | b"sal"
                | b"sig"
                | b"coo"
                | b"pep"
                | b"ken"
                | b"wac"
                | b"sen"
                | b"ses"
                | b"see"
                | b"bea"
                | [b's', b'k', 0]
                | [b'p', b'w', _]
        )
    })
}

fn label_of_word(kind: &str, word: &str, is_compound: bool) -> Option<Label> {
    let ends_in = |list: &str, word: &str| list.split(' ').any(|it| ends_with_any_case(word, it));
    let singular = word.strip_suffix(['s', 'S']).filter(|it| !it.ends_with(['s', 'S']));
    let word = singular.unwrap_or(word);
    let is_qualified = is_in(CREDENTIAL_KINDS, kind);
    let label = match word {
        _ if ends_in(PASSWORDS, word) || is_in(GLUED_PASSWORDS, word) => Label::Password,
        // A compiler has passes, a chip has pins and a shell has `pwd`.
        _ if is_in(SHORT_PASSWORDS, word) => {
            let owners = "admin auth card db ftp keystore ldap login mail mongo mysql pg postgres \
                proxy rabbitmq redis root sim smtp sql ssh user vpn wifi database default email basic";
            let is_owned = is_in(owners, kind) || is_in("passcode", word);
            match word {
                _ if is_owned || is_in("pw pwd pword", word) => Label::Password,
                _ if is_in("pin", word) => return None,
                _ => Label::Secret,
            }
        }
        _ if ends_in(SECRETS, word) || is_in("credential cred", word) => Label::Secret,
        _ if is_in("salt sk", word) && is_compound && word.chars().all(char::is_uppercase) => {
            Label::NamedKey
        }
        _ if is_in(OTHER_KINDS, kind) => return None,
        _ if is_in("key token", word) && is_qualified => Label::Secret,
        _ if ends_in("token", word)
            || is_in("auth authorization bearer pat pepper sessionid", word) =>
        {
            Label::Token
        }
        _ if is_in("key", word) && (is_compound || word == "KEY" || is_product(kind)) => {
            Label::NamedKey
        }
        _ if is_in("seed", word) && is_in("totp otp mfa wallet", kind) => Label::Secret,
        _ if is_in("key salt sig cookie", word) => Label::Key,
        _ => return None,
    };
    Some(if singular.is_some() { label.min(Label::Secret) } else { label })
}

/// "Datadog key", but not "The key".
pub(crate) fn is_product(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
        && !is_in("a an each every its my new old one our that the this", word)
}

/// Whether a name can also be that of something else than a credential, whatever its label: a
/// list, a stored secret, or a short word.
pub(crate) fn is_vague(name: &str) -> bool {
    let last = pieces(name).last().unwrap_or_default();
    let is_plural = last.ends_with(['s', 'S']) && !ends_with_any_case(last, "ss");
    is_plural
        || is_in("credential cred", name)
        || name == "pass"
        || name == "Pass"
        || is_in("credential", last)
}

impl Label {
    /// Whether `value` is a credential, if it is linked so to a name with this label.
    #[allow(clippy::match_same_arms, reason = "it reads as a table")]
    pub(crate) fn accepts(self, link: Link, value: &str) -> bool {
        let (length, is_structured) = (value.len(), value.contains([' ', '/', ':', '.']));
        match (self, link, look(value)) {
            (_, _, Look::Harmless) | (Self::Key, Link::Nearby, _) => false,
            (Self::Password, Link::Bound, _) => length >= 4,
            (Self::Secret, Link::Bound, _) => length >= 6,
            (Self::Password, Link::Likely, Look::Numbered | Look::Mixed) => length >= 6,
            (Self::Secret, Link::Likely, Look::Mixed) => length >= 7,
            (Self::Token, Link::Bound, Look::Mixed) => length >= 9 && !is_structured,
            (Self::Token, Link::Bound, Look::Random) => length >= 9,
            (Self::Token, Link::Likely, Look::Mixed) => {
                length >= 12 && !is_structured && !value.contains('_')
            }
            (Self::NamedKey, Link::Bound, Look::Mixed) => length >= 16 && !is_structured,
            (Self::Password | Self::Secret, Link::Likely, Look::Random) => true,
            (Self::Password | Self::Secret, Link::Nearby, Look::Random) => length >= 12,
            (Self::NamedKey | Self::Token, Link::Nearby, Look::Random) => {
                length >= 20 && !is_hash(value)
            }
            (Self::NamedKey | Self::Token, _, Look::Random) => length >= 12,
            (Self::Key, _, Look::Random) => length >= 20 && !is_hash(value),
            _ => false,
        }
    }
}
