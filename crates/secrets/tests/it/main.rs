//! Credentials are masked, and nothing else is.

mod spellings;

use moorline_secrets::{Redactor, Syntax, find, mask_file};
use serde_json::json;

const MASKED: &str = include_str!("../spellings/masked.txt");
const KEPT: &str = include_str!("../spellings/kept.txt");
/// Joined to its prefix only at run time, so that no scanner takes this file for a leak.
const RANDOM: &str = "Zq8Lm2Xv7Rt4Nb6Kc1Wd9Hy3Js5Pf0Ga8Ue2Tx";

#[test]
fn every_spelling_loses_its_value_and_nothing_else() {
    let cases = spellings::cases(MASKED).zip(0..);
    let faults: Vec<_> =
        cases.filter_map(|((path, text), seed)| spellings::fault(path, &text, seed)).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn rare_spellings_lose_their_values_but_for_a_plain_word_in_prose() {
    let cases = spellings::cases(include_str!("../spellings/rare.txt")).zip(1000..);
    let faults: Vec<_> =
        cases.filter_map(|((path, text), seed)| spellings::fault(path, &text, seed)).collect();
    // It cannot be told from "Password: forgotten".
    assert_eq!(faults, ["Password: walnutpie"]);
}

#[test]
fn hardly_any_random_token_passes_for_a_name() {
    let missed = (0..500).filter_map(|seed| spellings::fault("note", "token: ‹key›", seed));
    let missed: Vec<_> = missed.collect();
    assert!(missed.len() <= 3, "of 3,000: {missed:#?}");
}

#[test]
fn names_references_and_words_are_kept() {
    let changed =
        |(path, text): (&str, String)| Some(mask_file(path, &text)).filter(|it| *it != text);
    let faults: Vec<_> = spellings::cases(KEPT).filter_map(changed).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

macro_rules! shapes {
    ($($name:ident: $kind:literal, $text:expr;)+) => {$(
        #[test]
        fn $name() {
            let mut text = format!("é see {} here", $text);
            Redactor::new(true).mask(&mut text);
            assert_eq!(text, concat!("é see [REDACTED:", $kind, "] here"));
        }
    )+};
}

fn pem(line_end: &str) -> String {
    let armour = |word: &str| format!("-----{word} RSA PRIVATE {}-----", "KEY");
    [&armour("BEGIN"), RANDOM, RANDOM, "Zq8=", &armour("END")].join(line_end)
}

shapes! {
    a_private_key_is_masked: "private key", pem("\n");
    a_private_key_in_json_is_masked: "private key", pem("\\n");
    a_private_key_in_joined_literals_is_masked: "private key", pem("\\n\" +\n    \"");
    a_private_key_that_is_cut_short_is_masked: "private key", &pem("\n")[..109];
    an_aws_key_is_masked: "AWS access key", format!("AKIA{}", RANDOM[..16].to_uppercase());
    a_github_token_is_masked: "GitHub token", format!("ghp_{RANDOM}");
    a_gitlab_token_is_masked: "GitLab token", format!("glpat-{RANDOM}");
    a_slack_token_is_masked: "Slack token", format!("xoxb-1-{RANDOM}");
    a_stripe_key_is_masked: "Stripe key", format!("sk_live_{RANDOM}");
    a_model_key_is_masked: "API key", format!("sk-ant-api03-{RANDOM}");
    a_google_key_is_masked: "Google credential", format!("AIza{RANDOM}");
    a_hub_token_is_masked: "service token", format!("hf_{RANDOM}");
    our_own_token_is_masked: "Moorline credential", format!("mlt_{RANDOM}");
    a_web_token_is_masked: "JSON web token", format!("eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}");
}

#[test]
fn a_file_keeps_its_line_numbers() {
    let masked = mask_file("a.py", &format!("A = '''\n{}\n'''\nB = 1", pem("\n")));
    assert_eq!((masked.lines().count(), masked.contains("Zq8")), (8, false));
}

#[test]
fn a_key_of_metadata_names_its_value() {
    let mut metadata = json!({
        "password": "walnutpie", "db": { "Root Password": 20_491_337, "port": 5432 },
        "api_keys": [RANDOM], "env": [{ "name": "DB_PASSWORD", "value": "walnutpie" }],
        "api_key": "settings.KEY_V2", "commit": RANDOM, "tokens": 128_000,
    });
    let mut redactor = Redactor::new(true);
    redactor.mask_metadata(metadata.as_object_mut().unwrap());
    let mask = "[REDACTED:secret value]";
    let expected = json!({
        "password": mask, "db": { "Root Password": mask, "port": 5432 },
        "api_keys": [mask], "env": [{ "name": "DB_PASSWORD", "value": mask }],
        "api_key": "settings.KEY_V2", "commit": RANDOM, "tokens": 128_000,
    });
    assert_eq!(metadata, expected);
    assert!(redactor.warning().unwrap().contains("secret value"));
}

#[test]
fn a_redactor_that_is_off_changes_nothing() {
    let given = json!({ "password": "walnutpie", "log": format!("ghp_{RANDOM}") });
    let (mut metadata, mut redactor) = (given.clone(), Redactor::new(false));
    redactor.mask_metadata(metadata.as_object_mut().unwrap());
    assert_eq!((metadata, redactor.warning()), (given, None));
}

#[test]
fn spellings_that_are_cut_and_joined_at_random_give_ordered_ranges() {
    let letters: Vec<char> =
        [MASKED, KEPT].concat().replace('⏎', "\r\n").replace("‹key›", RANDOM).chars().collect();
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..3000 {
        let cuts = (0..6).map(|_| (random.usize(..letters.len() - 30), random.usize(..30)));
        let text: String = cuts.flat_map(|(at, length)| &letters[at..at + length]).collect();
        for syntax in [Syntax::Prose, Syntax::Settings, Syntax::Code] {
            let mut end = 0;
            for secret in find(&text, syntax) {
                assert!(
                    secret.range.start >= end && !text[secret.range.clone()].is_empty(),
                    "{text}"
                );
                end = secret.range.end;
            }
        }
    }
}
