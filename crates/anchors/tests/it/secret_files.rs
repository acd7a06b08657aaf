use moorline_anchors::State::{Changed, Fresh, Unchecked};
use moorline_store::notes::CodeSnapshot;

use crate::project::Project;

fn kept_text(path: &str, text: &str) -> Option<String> {
    Project::new(&[(path, text), (".gitignore", "local/\n")]).moor(path).written.source
}

macro_rules! cases {
    ($is_kept:literal: $($name:ident: $path:literal, $text:literal;)+) => {$(
        #[test]
        fn $name() {
            assert_eq!(kept_text($path, $text).as_deref(), $is_kept.then_some($text));
        }
    )+};
}

cases! { true:
    a_manifest_is_kept: "package.json", r#"{"version": "3"}"#;
    a_manifest_in_a_folder_named_for_secrets_is_kept: "secrets/Cargo.toml", "edition = 3";
    a_workflow_is_kept: ".github/workflows/secret-scan.yml", "on: push";
    configuration_is_kept: "config/app.yaml", "retries: 3";
    an_ini_file_is_kept: "setup.cfg", "retries = 3";
    a_dot_file_is_kept: ".nvmrc", "22";
    a_pattern_for_env_is_kept: ".env.example", "PORT=3";
    a_page_on_secrets_is_kept: "docs/secrets.md", "Ask for them.";
    code_that_handles_credentials_is_kept: "credentials.py", "def load(): return 3";
    code_named_env_is_kept: "vite.env.ts", "export const PORT = 3";
}

cases! { false:
    env_is_not_kept: ".env", "WORD=walnut";
    env_of_a_stage_is_not_kept: ".env.production", "WORD=walnut";
    a_script_of_secrets_is_not_kept: "bin/secrets.sh", "WORD=walnut";
    terraform_variables_are_not_kept: "prod.auto.tfvars.json", r#"{"word": "walnut"}"#;
    a_key_is_not_kept: "tls/Server.KEY", "walnut";
    a_login_of_a_tool_is_not_kept: ".npmrc", "word=walnut";
    a_folder_of_secrets_is_not_kept: "deploy/secrets/prod/db", "walnut";
    a_service_account_is_not_kept: "serviceAccountKey.json", r#"{"word": "walnut"}"#;
    source_that_only_holds_secrets_is_not_kept: "secrets.py", "WORD = 'walnut'";
    an_ignored_file_is_not_kept: "local/app.toml", "word = 'walnut'";
}

#[test]
fn a_changed_setting_has_a_diff() {
    let project = Project::new(&[("app.toml", "[http]\nretries = 3\n")]);
    let anchor = project.moor("app.toml::http.retries");
    project.write("app.toml", "[http]\nretries = 5\n");
    let diff = project.judge(&anchor).diff.unwrap();
    assert!(diff.contains("-retries = 3\n+retries = 5"), "{diff}");
}

#[test]
fn a_value_is_masked_by_a_name_outside_the_anchored_lines() {
    let text = "env:\n- name: DB_PASSWORD\n  value: walnutpie\n";
    let anchor = Project::new(&[("app.yaml", text)]).moor("app.yaml:3");
    assert_eq!(
        anchor.written.source.unwrap(),
        "env:\n- name: DB_PASSWORD\n  value: [REDACTED:secret value]"
    );
}

#[test]
fn a_change_of_a_credential_alone_is_seen_but_not_shown() {
    let project = Project::new(&[("app.py", "API_KEY: str = 'madeUp2049key'\n")]);
    let anchor = project.moor("API_KEY");
    project.write("app.py", "API_KEY: str = 'madeUp2050key'\n");
    let verdict = project.judge(&anchor);
    assert!(!format!("{anchor:?} {verdict:?}").contains("madeUp"));
    assert_eq!(
        (verdict.state, verdict.reason.unwrap()),
        (Changed, "only a masked credential differs".into())
    );
}

const PRIVATE: [(&str, &str); 3] =
    [(".env", "WORD=walnut\n"), ("local/app.py", "WORD = 'walnut'\n"), (".gitignore", "local/\n")];

#[test]
fn an_anchor_on_a_private_file_holds_only_its_place() {
    let project = Project::new(&PRIVATE);
    for spelling in [".env", ".env:1", ".env::WORD", "local/app.py::WORD"] {
        let seen = project.moor(spelling).written;
        let CodeSnapshot { path, qualname, key, lines, private, .. } = seen.clone();
        assert_eq!(
            seen,
            CodeSnapshot { path, qualname, key, lines, private, ..CodeSnapshot::default() }
        );
    }
}

#[test]
fn another_machine_cannot_test_a_guess() {
    let anchor = Project::new(&PRIVATE).moor(".env::WORD");
    for files in [&PRIVATE[..], &[(".env", "WORD=pecan\n")], &[]] {
        Project::new(files).assert(&anchor, Unchecked, None);
    }
}

#[test]
fn each_machine_judges_by_what_it_has_confirmed() {
    let (writer, other) = (Project::new(&PRIVATE), Project::new(&[(".env", "WORD=pecan\n")]));
    let anchor = other.tree_view().confirm(&writer.moor(".env::WORD")).unwrap();
    other.assert(&anchor, Fresh, None);
    writer.assert(&anchor, Fresh, None);
    writer.write(".env", "WORD=pecan\n");
    writer.assert(&anchor, Changed, None);
    let confirmed = writer.tree_view().confirm(&anchor).unwrap();
    writer.assert(&confirmed, Fresh, None);
    assert!(confirmed.snapshots().all(|seen| seen.fingerprint.0 == 0));
}
