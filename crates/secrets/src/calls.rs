//! Keys that are known by the function that they are given to, as in `Fernet(b"V")`.

use crate::literals;
use crate::names::{Label, Link};
use crate::text::{ends_with_any_case, head, is_in, range_in, tail};

/// A random literal among the arguments of these is a key.
pub(crate) const TAKE_A_KEY: &str = "aesgcm anthropic createhmac fernet mailgun openai resend \
    secretkeyspec sendgridapiclient sendgridclient stripe stripeclient algoliasearch cookieparser \
    github hmac256 hmac384 hmac512 telebot telegraf authenticationheadervalue";
/// The same for a longer literal that is no hash, after any name that ends in one of these.
const CLIENTS: &str = "api bot client credential credentials";
/// The same for these methods, after what owns them.
pub(crate) const KEYED_METHODS: [(&str, &str); 4] = [
    ("jwt.", "decode encode new sign verify"),
    ("hmac.", "new"),
    ("bot.", "login run start"),
    ("client.", "login"),
];

pub(crate) fn is_client(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
        && CLIENTS.split(' ').any(|it| ends_with_any_case(name, it))
}

fn is_named(text: &str, literal: &str) -> bool {
    let before = tail(&text[..range_in(text, literal).start], 8);
    before.trim_end_matches(['"', '\'', '`', ' ']).ends_with(['=', ':', '>'])
}

/// The keys in the call of `name`, which is a slice of `text` and is followed by its arguments.
pub(crate) fn keys<'t>(text: &'t str, name: &str) -> Vec<&'t str> {
    let place = range_in(text, name);
    let is_held = || {
        let mut methods = KEYED_METHODS.iter();
        methods.any(|it| ends_with_any_case(&text[..place.start], it.0) && is_in(it.1, name))
    };
    let is_known = is_in(TAKE_A_KEY, name) || is_held();
    if !is_known && !is_client(name) {
        return Vec::new();
    }
    let call = head(&text[place.end..], 400);
    let (call, mut depth) = (&call[call.find('(').unwrap_or(0)..], 0);
    let end = call.find(|letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth == 0
    });
    let mut found = literals::in_expression(&call[..end.unwrap_or(call.len())]);
    let label = if is_known { Label::Secret } else { Label::NamedKey };
    // One with a name of its own is judged by that.
    found.retain(|it| label.accepts(Link::Nearby, it) && (is_known || !is_named(text, it)));
    found
}
