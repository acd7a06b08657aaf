//! Masking credentials before they are stored.
//!
//! Only shapes that issuers publish, and values that the text itself labels as secret, are
//! masked. Randomness alone is no evidence: hashes and ids are what notes about code are made of.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// A kind of credential. Group 1 of its pattern is the secret.
struct Shape {
    name: &'static str,
    /// Lower-case text that every match contains, so that most patterns are never compiled.
    clues: &'static [&'static str],
    pattern: LazyLock<Regex>,
    is_secret: fn(&str) -> bool,
}

macro_rules! shapes {
    ($($name:literal, $clues:expr, $pattern:expr, $is_secret:expr;)+) => {
        static SHAPES: [Shape; [$($name),+].len()] = [$(Shape {
            name: $name,
            clues: &$clues,
            pattern: LazyLock::new(|| Regex::new($pattern).expect("a test compiles every pattern")),
            is_secret: $is_secret,
        }),+];
    };
}

shapes! {
    "private key", ["private key"],
        r"(-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:(?s:.+?)-----END [A-Z ]*PRIVATE KEY(?: BLOCK)?-----|(?:\s+[A-Za-z0-9+/=]{16,})+))", always;
    "AWS access key", ["akia", "asia"], r"(?-u:\b)((?:AKIA|ASIA)[A-Z0-9]{16})(?-u:\b)", always;
    "GitHub token", ["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"],
        r"(?-u:\b)(gh[pousr]_[A-Za-z0-9]{30,}|github_pat_[A-Za-z0-9_]{30,})", always;
    "GitLab token", ["glpat-"], r"(?-u:\b)(glpat-[A-Za-z0-9_-]{20,})", always;
    "Slack token", ["xox", "xapp-", "hooks.slack.com"],
        r"(?-u:\b)((?:xox[abeprs]|xapp)-[0-9][A-Za-z0-9-]{10,}|hooks\.slack\.com/services/[A-Za-z0-9/]{24,})", always;
    "Stripe key", ["k_live_", "k_test_", "whsec_"],
        r"(?-u:\b)((?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,})", always;
    "API key", ["sk-"], r"(?-u:\b)(sk-[A-Za-z0-9_-]{20,})", has_long_run;
    "Google credential", ["aiza", "ya29.", "gocspx-"],
        r"(?-u:\b)((?:AIza|ya29\.|GOCSPX-)[A-Za-z0-9_-]{28,})", always;
    "service token", ["hf_", "npm_", "pypi-", "dop_v1_", "shpat_", "sg."],
        r"(?-u:\b)((?:hf|npm|dop_v1|shpat)_[A-Za-z0-9]{30,}|pypi-AgE[A-Za-z0-9_-]{30,}|SG\.[A-Za-z0-9_-]{20,}\.[A-Za-z0-9_-]{20,})", always;
    "Moorline credential", ["mlt_", "mli_"], r"(?-u:\b)(ml[ti]_[A-Za-z0-9_-]{30,})", always;
    "JSON web token", ["eyj"],
        r"(?-u:\b)(eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,})", always;
    "password in a URL", ["://"], r#"[a-z0-9]://[^\s:/@"']*:([^\s/"']+)@[A-Za-z0-9\[]"#, is_literal;
    "authorization header", ["bearer ", "basic "],
        r"(?i-u:\bbearer|authorization: *basic) +([A-Za-z0-9._~+/-]{16,}=*)", looks_generated;
    "secret value", ["password", "passwd", "secret", "token", "key"],
        r#"(?i-u:password|passwd|secret|secret[_-]?(?:access[_-]?)?key|api[_-]?key|accountkey|(?:access|auth|api|refresh|session)[_-]?token)["']? *[:=] *["']?([^\s"'`,;]{8,})"#, looks_generated;
}

fn always(_: &str) -> bool {
    true
}

/// Tells `sk-…` keys from hyphenated names that begin alike.
fn has_long_run(value: &str) -> bool {
    value.split(['-', '_']).any(|run| run.len() >= 16)
}

/// Whether it is a value, and not a placeholder, a variable or an expression.
fn is_literal(value: &str) -> bool {
    const STAND_INS: &[&str] = &["password", "pass", "passwd", "pwd", "secret", "token"];
    !value.starts_with(['$', '%', '*', '.', '/', '…'])
        && !value.contains(['<', '{', '(', '['])
        && !STAND_INS.iter().any(|word| value.eq_ignore_ascii_case(word))
}

/// Words, names and plain numbers lack either letters or digits.
fn looks_generated(value: &str) -> bool {
    let has = |test: fn(&u8) -> bool| value.as_bytes().iter().any(test);
    is_literal(value) && has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic)
}

/// A text less the marks that stand in place of credentials.
pub fn without_masks(text: &str) -> String {
    if !text.contains("[REDACTED:") {
        return text.to_owned();
    }
    let remove =
        |text: String, shape: &Shape| text.replace(&format!("[REDACTED:{}]", shape.name), "");
    SHAPES.iter().fold(text.to_owned(), remove)
}

/// Masks credentials, and remembers which kinds it found.
#[derive(Debug)]
pub struct Redactor {
    enabled: bool,
    found: Vec<&'static str>,
}

impl Redactor {
    /// A redactor that does nothing unless `enabled`.
    pub fn new(enabled: bool) -> Self {
        Self { enabled, found: Vec::new() }
    }

    /// Replaces each credential in `text` with `[REDACTED:kind]`.
    pub fn mask(&mut self, text: &mut String) {
        if !self.enabled {
            return;
        }
        let lower = text.to_ascii_lowercase();
        for shape in SHAPES.iter().filter(|it| it.clues.iter().any(|clue| lower.contains(clue))) {
            let secrets: Vec<_> = (shape.pattern.captures_iter(text))
                .filter_map(|captures: Captures<'_>| captures.get(1))
                .filter(|secret| (shape.is_secret)(secret.as_str()))
                .map(|secret| secret.range())
                .collect();
            if secrets.is_empty() {
                continue;
            }
            let (mut masked, mut from) = (String::new(), 0);
            for secret in secrets {
                masked.extend([&text[from..secret.start], "[REDACTED:", shape.name, "]"]);
                from = secret.end;
            }
            *text = masked + &text[from..];
            if !self.found.contains(&shape.name) {
                self.found.push(shape.name);
            }
        }
    }

    /// Masks every string inside a caller's JSON.
    pub fn mask_json(&mut self, value: &mut serde_json::Value) {
        match value {
            serde_json::Value::String(text) => self.mask(text),
            serde_json::Value::Array(items) => items.iter_mut().for_each(|it| self.mask_json(it)),
            serde_json::Value::Object(map) => map.values_mut().for_each(|it| self.mask_json(it)),
            _ => {}
        }
    }

    /// What to tell the writer, if anything was masked.
    pub fn warning(&self) -> Option<String> {
        (!self.found.is_empty()).then(|| {
            format!("Credentials were masked before storing (redacted: {}).", self.found.join(", "))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(text: &str) -> String {
        let mut text = text.to_owned();
        Redactor::new(true).mask(&mut text);
        text
    }

    #[test]
    fn every_shape_is_masked_once_and_its_surroundings_kept() {
        // Assembled here, so that no scanner takes this file for a leak.
        let random = "Zq8Lm2Xv7Rt4Nb6Kc1Wd9Hy3Js5Pf0Ga8Ue2Tx";
        let cases = [
            format!(
                "-----BEGIN RSA PRIVATE {0}-----\n{random}\n-----END RSA PRIVATE {0}-----",
                "KEY"
            ),
            format!("AKIA{}", random[..16].to_uppercase()),
            format!("ghp_{random}"),
            format!("glpat-{random}"),
            format!("xoxb-1{random}"),
            format!("sk_live_{random}"),
            format!("sk-ant-api03-{random}"),
            format!("AIza{random}"),
            format!("hf_{random}"),
            format!("mlt_{random}"),
            format!("eyJ{random}.eyJ{random}.{random}"),
            format!("postgres://app:{random}@db.example/app"),
            format!("Authorization: Bearer {random}"),
            format!("AWS_SECRET_ACCESS_KEY=\"{random}\""),
        ];
        assert_eq!(cases.len(), SHAPES.len());
        for (case, shape) in cases.iter().zip(&SHAPES) {
            let once = masked(&format!("é use {case} here"));
            assert!(once.contains(shape.name) && !once.to_lowercase().contains("zq8lm2"), "{once}");
            assert!(once.starts_with("é use ") && once.ends_with(" here"), "{once}");
            assert_eq!(masked(&once), once);
        }
    }

    #[test]
    fn hashes_ids_and_talk_about_secrets_are_left_alone() {
        for text in [
            "fixed in 3f786850e387550fdab836ed7e6dc881de23001b, sha256:9f86d081884c7d659a2feaa0c55ad015",
            "request 550e8400-e29b-41d4-a716-446655440000 failed; cache key = user42profile",
            "the password: stored hashed; api_key = os.environ[\"KEY_2\"]; secret=${VAULT_SECRET_1}",
            "postgres://app:password@localhost:5432/app and http://localhost:8080/a@b",
            "sk-learn-compatible-estimator-wrapper uses Bearer authentication-middleware",
        ] {
            assert_eq!(masked(text), text);
        }
    }
}
