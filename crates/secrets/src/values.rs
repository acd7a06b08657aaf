//! What a value looks like: a credential, or a reference, placeholder or term in its place.

use crate::text::{
    head, is_in, is_name_letter, is_number, is_upper_case, pieces, span, starts_with_any_case,
};

/// How much a value resembles a credential, the least first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Look {
    /// `$TOKEN`, `settings.KEY`, `<your key>`, `argon2id`, `Enter your password`.
    Harmless,
    /// `swordfish`, `walnut_pie`.
    Words,
    /// `walnut-pie-42`, `plum-walnut-pecan-fig`, `20481337`.
    Numbered,
    /// `hunter2`, `Walnut!`.
    Mixed,
    /// Made by a machine.
    Random,
}

/// A value of these words alone stands in for a credential, or names one.
const STAND_INS: &str = "a abc access admin an api app auth bad bar baz bearer change changeit \
    changeme changethis client credential credentials current database db default demo dev dummy example fake \
    foo foobar goes here id invalid key keys me mock my mypass mypassword mysecret new not old or \
    other pass passphrase passwd password passwords placeholder private pw pwd qux real redacted \
    refresh root sample secret secrets session some test testing testpass testpassword the this \
    todo token tokens user username valid value wrong x xx yyy zzz";
/// With one of these among its words, a value is the name of something.
const NAMING: &str = "apikey credential credentials creds key keys passwd password passwords pwd \
    secret secrets token tokens";
/// What people write where a credential could stand.
const TERMS: &str = "always any argon array auto basic bcrypt bitwarden blank bool boolean bytes \
    char confirmed cookie custom digest disabled doppler email empty enabled encrypted env \
    environment external false file generated hash hashed header hex hidden hmac include inherit \
    input integer internal jwt keychain keyring kms lastpass ldap local mandatory manual masked \
    missing mysql name never nil no none null nullable number oauth object off oidc omit on \
    optional plain plaintext postgres prompt query random read redis removed required rotated \
    same scram scrypt secure set sops ssm stdin str string text true undefined unknown unset uuid \
    varchar vault write yes";
/// With digits, these are names of algorithms, encodings, types and products.
const NUMBERED_TERMS: &str = "aes argon auth b base blake bytes chacha crc curve ec ed es fido \
    float hs http i int ipv iso k latin log md nvarchar oauth p pbkdf pkcs poly ps rfc rs rsa s \
    secp sha ssl tls u uint utf uuid uuidv v varchar win x";
const UNITS: &str = "b bit bits byte bytes char chars d day days digit digits fa gb h hour hours k \
    kb m mb min mins ms password s sec secs x";
/// A value with one of these among its words is a sentence.
const GRAMMAR: &str = "a an and are ask at be been by can cannot do does enter for from has have in \
    insert is it must no not of on or per please put replace required see should that the this to \
    via was will with you your";
const FILE_ENDINGS: &str = "asc cer conf crt der enc env gpg html ini jks js json key md p12 p8 pem \
    pfx php pub py rb rs sh toml ts txt xml yaml yml";

pub(crate) fn look(value: &str) -> Look {
    let value = head(value, 400);
    let words = || pieces(value).filter(|it| !is_number(it));
    if is_template(value) || is_elided(value) || is_location(value) || is_expression(value) {
        return Look::Harmless;
    }
    if value.contains(char::is_whitespace) {
        return look_of_phrase(value);
    }
    if is_random(value) {
        return Look::Random;
    }
    if is_number(value) {
        return if value.len() >= 6 { Look::Numbered } else { Look::Words };
    }
    let inner = value.trim_end_matches(['?', '*', ':']);
    let has_symbol = inner.contains(['!', '@', '#', '$', '%', '^', '&', '*', '+', '=', '?', '~']);
    let parts = || value.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let is_mixed =
        |part: &str| !is_number(part) && pieces(part).any(is_number) && !is_numbered_term(part);
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    let is_name = !has_symbol
        && (value.contains('_') && is_upper_case(value)
            || digits <= 1
                && words().any(|it| is_in(NAMING, it))
                && words().any(|it| is_in(NAMING, it) && it.len() < value.len())
                && is_naming(value));
    let is_stand_in = !has_symbol && digits <= 1 && words().all(|it| is_in(STAND_INS, it));
    let asks_for_one = words().next().is_some_and(|it| is_in("your insert replace enter put", it))
        || starts_with_any_case(value, "your");
    if is_name || is_stand_in || asks_for_one || words().next().is_none() || is_rule(value) {
        Look::Harmless
    } else if parts().any(is_mixed) || has_symbol {
        Look::Mixed
    } else if parts().any(is_numbered_term) || has_term(value) {
        Look::Harmless
    } else if parts().next_back().is_some_and(is_number)
        || value.matches('-').count() >= 2 && !words().any(|it| is_in(GRAMMAR, it))
    {
        Look::Numbered
    } else {
        Look::Words
    }
}

/// `reset_password` and `db-credentials` name things, while `super-secret-walnut` may be one.
fn is_naming(value: &str) -> bool {
    let boasts = pieces(value).any(|it| is_in("super top very ultra", it));
    !boasts && pieces(value).count() <= 6
}

/// Whether it is only terms, or a term or number with what describes it: `sha-256`, `32-byte`.
fn has_term(value: &str) -> bool {
    let is_term = |it: &str| {
        is_in(TERMS, it) || it.len() > 1 && (is_in(NUMBERED_TERMS, it) || is_in(UNITS, it))
    };
    pieces(value).filter(|it| !is_number(it)).all(|it| {
        is_term(it)
            || is_in(GRAMMAR, it)
            || is_in(STAND_INS, it)
                && value.len() > it.len() + 5
                && !value.contains(|it: char| it.is_ascii_digit())
    }) || pieces(value).next().is_some_and(|it| is_in(NUMBERED_TERMS, it) && it.len() > 2)
        && value.contains('-')
}

/// `argon2id`, `HS256`, `24h`, `base64url`.
fn is_numbered_term(part: &str) -> bool {
    let mut pieces = pieces(part);
    match (pieces.next(), pieces.next()) {
        (Some(number), Some(unit)) if is_number(number) => {
            is_in(UNITS, unit) && pieces.next().is_none()
        }
        (Some(term), Some(number)) if is_number(number) && is_in(NUMBERED_TERMS, term) => {
            number.len() <= 5 && pieces.all(|it| !is_number(it) || term.len() > 2)
        }
        _ => part.strip_suffix(|it: char| it.is_ascii_digit()).is_some_and(|it| is_in("PBKDF", it)),
    }
}

/// A rule of validation or a regular expression: `required|min:8`, `^[a-z]+$`, `--password`.
fn is_rule(value: &str) -> bool {
    value.contains('|') && pieces(value).any(|it| is_in(TERMS, it))
        || value.starts_with("--")
        || value.strip_prefix('?').is_some_and(|it| it.bytes().all(|it| it.is_ascii_alphabetic()))
        || value.contains("](")
        || value.split_once('=').is_some_and(|(name, _)| {
            name.len() > 2
                && !name.contains(|it: char| it.is_ascii_digit())
                && pieces(name).any(is_wordlike)
        })
        || value.starts_with(['#', '.', '@', ':', '&', '*', '!', '%', '_'])
            && value[1..].chars().all(|it| it.is_ascii_alphabetic() || "_-/.:%*".contains(it))
}

fn look_of_phrase(value: &str) -> Look {
    let words = || value.split_whitespace();
    let is_plain =
        |word: &str| word.bytes().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit());
    let is_telling = |it: &str| is_in(GRAMMAR, it) || is_in(NAMING, it) || is_in(TERMS, it);
    if value.contains('\n')
        && words().all(|it| it.len() < 8 || is_random(it))
        && words().any(|it| it.len() >= 16)
    {
        Look::Random
    } else if words().all(is_plain) && !words().any(is_telling) && words().count() >= 2 {
        Look::Words
    } else {
        Look::Harmless
    }
}

/// Whether something else is put in its place: `${KEY}`, `{{ key }}`, `%s`, `<key>`, `$KEY`.
fn is_template(value: &str) -> bool {
    let encloses = |open: &str, close: char| {
        value.match_indices(open).any(|(at, _)| {
            let is_inner =
                |it: char| is_name_letter(it) || " .-:,{[]'\"()|/".contains(it) && it != close;
            let (inner, rest) = span(&value[at + open.len()..], is_inner);
            rest.starts_with(close) && !is_random(inner) && (inner.len() > 2 || value.len() < 12)
        })
    };
    let is_variable = |name: &str| {
        let name = name.trim_end_matches(['%', '@']);
        name.chars().all(|it| is_name_letter(it) || ".:->[]'/".contains(it))
            && !is_random(name)
            && look_is_name(name)
    };
    ["${", "$(", "{{", "{%", "#{", "<%", "\\(", "[REDACTED", "ENC[", "ENC(", "$ANSIBLE_VAULT", "<?"]
        .iter()
        .any(|it| value.starts_with(it))
        || encloses("{", '}')
        || value.starts_with('<') && value.contains('>')
        || value.starts_with('[') && value.ends_with(']')
        || encloses("<", '>')
        || value.contains("%(") && value.contains(")s")
        || value.len() < 24 && value.contains("%s")
        || value.strip_prefix(['$', '%']).is_some_and(is_variable)
        || value.split_once('$').is_some_and(|(start, name)| {
            start.ends_with([':', '-', '_', '/', '=']) && name.len() > 3 && is_variable(name)
        })
}

/// `ecr3t` after a `$` is leetspeak, not a variable.
fn look_is_name(name: &str) -> bool {
    is_upper_case(name)
        || name
            .trim_end_matches(|it: char| it.is_ascii_digit())
            .bytes()
            .all(|it| !it.is_ascii_digit())
        || name.contains('_')
}

/// `sk-...`, `****`, `xxxx`.
fn is_elided(value: &str) -> bool {
    ["...", "…", "***", "xxxx", "XXXX", "•••"].iter().any(|it| value.contains(it))
        || starts_with_any_case(value, "changeme") && value.len() > 16
        || value.chars().all(|it| value.starts_with(it))
}

/// Where a credential is kept: a path, an address, or a key in a vault.
fn is_location(value: &str) -> bool {
    let schemes = "arn classpath env file keychain op ref secret secretsmanager sha1 sha256 sha384 \
        sha512 ssm urn vault";
    let (scheme, rest) = span(value, |it| it.is_ascii_alphanumeric());
    let is_plain = |part: &str| {
        part.chars().all(|it| is_name_letter(it) || ".-~@#:*".contains(it)) && !is_random(part)
    };
    let parts = || value.split(['/', '\\']);
    value.contains("://")
        || is_in(schemes, scheme)
            && (rest.starts_with(':') || scheme.starts_with("sha") && rest.starts_with('-'))
        || value.rsplit_once('.').is_some_and(|(_, ending)| is_in(FILE_ENDINGS, ending))
        || parts().count() > 1
            && parts().all(is_plain)
            && !is_random(value)
            && !parts().any(look_is_leet)
        || is_mail_address(value)
}

fn look_is_leet(part: &str) -> bool {
    part.contains(|it: char| it.is_ascii_uppercase())
        && !is_upper_case(part)
        && pieces(part).any(is_number)
}

fn is_mail_address(value: &str) -> bool {
    let domain = value.split_once('@').and_then(|(_, host)| host.rsplit_once('.'));
    domain.is_some_and(|(_, top)| is_in("com org net io dev invalid test local example", top))
}

/// `settings.KEY_V2`, `getpass()`, `Option<String>`, `config[name]`, `^[a-z]+$`.
fn is_expression(value: &str) -> bool {
    let (path, rest) = span(value.trim_start_matches(['&', '*', '!', '@', '(']), |it| {
        is_name_letter(it) || ".:?".contains(it)
    });
    let is_identifier =
        |it: &str| !it.starts_with(|it: char| it.is_ascii_digit()) && !is_random(it);
    let names = || path.split(['.', ':', '?']).filter(|it| !it.is_empty());
    let is_path = names().all(is_identifier) && pieces(path).any(is_wordlike);
    let is_qualified = (path.contains('.') || path.contains("::")) && names().count() > 1;
    let is_applied =
        rest.starts_with(['(', '[', '<', '{']) || rest.starts_with("->") || rest.starts_with("!(");
    let is_pattern = ["[a-z", "[A-Z", "[0-9", "\\d", "\\w", "\\s", "[^", "(?", ".*", ".+"]
        .iter()
        .any(|it| value.contains(it));
    let is_noise = || rest.len() >= 16 && is_random(rest);
    is_path
        && (is_applied && !is_noise()
            || is_qualified
                && matches!(rest, "" | "!")
                && !look_is_leet(names().next().unwrap_or_default()))
        || is_pattern
            && (value.len() < 30
                || value.contains("]+")
                || value.contains("]{")
                || value.contains("]*"))
}

/// Whether it could be a word or a common abbreviation.
fn is_wordlike(piece: &str) -> bool {
    let is_vowel = |it: char| "aeiouyAEIOUY".contains(it);
    let vowels = piece.chars().filter(|it| is_vowel(*it)).count();
    piece.len() >= 3
        && vowels * 6 >= piece.len()
        && piece.split(is_vowel).all(|consonants| consonants.len() <= 4)
        && !is_number(piece)
        && !piece.as_bytes().windows(2).any(is_rare_pair)
}

/// Whether two letters hardly ever meet within a word.
fn is_rare_pair(pair: &[u8]) -> bool {
    let followers: &[u8] = match pair[0].to_ascii_lowercase() {
        b'q' => b"ul",
        b'j' => b"aeiousw",
        b'v' | b'z' => b"aeiouyz",
        b'x' => b"aeiouycptm",
        b'w' => b"aeiouydhlnrs",
        first => return !b"aeiounbdcstr".contains(&first) && b"jqxz".contains(&pair[1]),
    };
    !followers.contains(&pair[1].to_ascii_lowercase())
}

/// Hexadecimal digits, as of a digest or a UUID.
pub(crate) fn is_hash(value: &str) -> bool {
    let digits = value.strip_prefix("0x").unwrap_or(value);
    digits.len() >= 16
        && digits.bytes().all(|it| it.is_ascii_hexdigit() || it == b'-')
        && digits.contains(|it: char| it.is_ascii_digit())
        && digits.contains(|it: char| it.is_ascii_alphabetic())
}

/// Whether little of it is words, and letters, cases and digits alternate as they do in no name.
pub(crate) fn is_random(value: &str) -> bool {
    let value = head(value, 400);
    if value.len() < 8 || !value.is_ascii() || value.contains(' ') {
        return false;
    }
    let is_judged = |part: &str| {
        let (mut letters, mut in_words, mut changes, mut longest) = (0, 0, 0, 0);
        for run in part.split(|it: char| !it.is_ascii_alphanumeric()) {
            let is_term = is_numbered_term(run) && run.len() < 16;
            changes += if is_term { 0 } else { pieces(run).count().saturating_sub(1) };
            for piece in pieces(run) {
                letters += piece.len();
                if is_term
                    || is_wordlike(piece)
                    || ["token", "password", "secret"].iter().any(|it| piece.contains(it))
                {
                    // Three random letters often pass for a word.
                    in_words += if piece.len() == 3 && run.len() > 12 { 2 } else { piece.len() };
                } else if !is_number(piece) {
                    longest = longest.max(piece.len());
                }
            }
        }
        let is_choppy = letters >= 16 && changes * 4 >= letters && in_words * 3 <= letters * 2;
        is_choppy
            || in_words * 2 <= letters && (changes >= 3 && changes * 10 >= letters || longest >= 12)
    };
    is_hash(value)
        || is_judged(value)
        || value
            .split(['-', '_', '.', ':'])
            .any(|it| it.len() >= 16 && (is_hash(it) || is_judged(it)))
}
