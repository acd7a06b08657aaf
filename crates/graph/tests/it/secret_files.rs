//! Parsing a file of credentials gives its names, and nothing else of it.

use moorline_test_support::Sandbox;

use crate::support::{claim, contents, open, read, refresh};

/// What the graph says of `DB_WORD`, before and after an edit that it has not indexed.
fn shown(path: &str, text: &str) -> String {
    let project = Sandbox::with(&[(path, text)]);
    let graph = open(&project);
    refresh(&graph);
    let claim = claim(&graph, "DB_WORD");
    let source = || read(&graph, |reader| reader.source(&reader.judge(claim.clone())?));
    let indexed = format!("{} {:?}", contents(&graph), source());
    project.write(path, text.replace("walnut", "walnuts"));
    format!("{indexed} {:?}", source())
}

const SCRIPT: &str = "# was walnut\nexport DB_USER=walnut DB_WORD=walnut\n";

#[test]
fn a_script_of_secrets_is_not_shown() {
    assert!(!shown("bin/secrets.sh", SCRIPT).contains("walnut"));
}

#[test]
fn source_that_only_sets_secrets_is_not_shown() {
    assert!(!shown("config/secrets.rb", "DB_WORD = 'walnut'\n").contains("walnut"));
}

#[test]
fn another_script_is_shown() {
    assert!(shown("bin/deploy.sh", SCRIPT).contains("DB_WORD=walnuts"));
}
